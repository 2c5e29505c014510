"""The pictures of the Explore and Bank views, and the sums behind them."""

from typing import Literal, NamedTuple

import numpy as np

from tui_vision.core import Array, Window, convolve, edge_histogram, pool, pooled_features, quadrant_edges, relu
from tui_vision.core.convolution import fitted_shape
from tui_vision.core.pooling import pooled_shape
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.subject import Subject, is_figure, is_photograph, shape_for_kernels, shown_data
from tui_vision.explorer.kernel import Kernel, Response, kernel_of
from tui_vision.explorer.state import Cursor, InspectedMap, State
from tui_vision.robustness.layer_changes import relative_change

# Few edges are as strong as an edge can be, so a scale starts smaller: at 40, not 64, for `vertical` on digits.
EDGE_HEADROOM = 40 / 64
_SCENE_SOFTNESS = 0.5  # A scene's edges are gentler than ink's.

Filling = Literal["constant", "wrap", "edge"]  # as numpy's `pad` names them


class Map(NamedTuple):
    title: str
    values: Array
    scale: float  # the value that is usually drawn brightest
    signed: bool = False
    offset: float = 0.0  # added when the values are shown as numbers
    detail: str = ""  # a word for how it was made

    @property
    def limit(self) -> float:
        """No value is further from zero."""
        return max(self.scale, float(np.abs(self.values).max()))


def brightest(state: State, map: Map) -> float:
    """A figure's map is never clipped. A scene's is, or its few strongest edges would leave the rest dark."""
    return map.limit if is_figure(state) else map.scale


def brightest_cell(values: Array) -> tuple[int, int]:
    """In the middle part, since a border may be bright only because of its padding."""
    top, left = (side // 4 for side in values.shape)
    middle = values[top : len(values) - top, left : values.shape[1] - left]
    row, column = divmod(int(middle.argmax()), middle.shape[1])
    return top + row, left + column


def response_of(state: State) -> Response:
    return state.setup.response or state.setup.kernel.usual_response


def kernel_window(state: State) -> Window:
    dials, side = state.setup.dials, len(state.setup.kernel.weights)
    return Window((side, side), dials.conv_stride, dials.dilation, dials.padding)


def filling_of(state: State) -> Filling:
    """What padding holds. A photograph repeats its outermost pixels, since zeros would make false edges round it."""
    if state.setup.dials.padding == "wrap":
        return "wrap"
    is_small_photograph = shown_data(state).colour and not shown_data(state).on_plain_ground
    return "edge" if is_photograph(state) or is_small_photograph else "constant"


def _convolved(state: State, image: Array, kernels: Array, window: Window) -> Array:
    padded = np.pad(as_grey(image), window.margins, filling_of(state))
    return convolve(padded, kernels, "valid", window.stride, window.dilation)


def explore_maps(state: State, subject: Subject) -> dict[str, Map]:
    kernel, response = state.setup.kernel, response_of(state)
    values = _convolved(state, subject.altered, kernel.array, kernel_window(state))
    if response != "signed":
        values = relu(values) if response == "relu" else np.abs(values)
    detail = {"absolute": "abs", "relu": "ReLU", "signed": ""}[response]
    convolved = Map("convolved", values, _map_scale(state, subject, kernel), response == "signed", detail=detail)
    offset = 0.0 if state.setup.shows_photo else state.dataset.offset
    return {
        "original": Map("original", subject.original, subject.scale, offset=offset),
        "altered": Map("altered", subject.altered, subject.scale, offset=offset),
        "convolved": convolved,
        "pooled": _pooled(state, convolved),
    }


def _map_scale(state: State, subject: Subject, kernel: Kernel) -> float:
    if not kernel.finds_edges:
        return subject.scale * kernel.gain
    return subject.scale * kernel.gain * EDGE_HEADROOM * (1 if is_figure(state) else _SCENE_SOFTNESS)


def _pooled(state: State, source: Map) -> Map:
    """On the scale of the map that feeds it, so that the two can be compared."""
    dials = state.setup.dials
    gain = dials.window if dials.how == "sum" else 1  # An edge seldom fills more than one row of a window.
    values = pool(source.values, dials.window, dials.stride, dials.how)
    return Map("pooled", values, brightest(state, source) * gain, source.signed, detail=dials.how)


def bank_maps(state: State, subject: Subject) -> dict[str, Map]:
    """Each map holds a stack, with one picture per kernel."""
    dials = state.setup.dials
    scale = _map_scale(state, subject, kernel_of("", dials.bank[0]))
    raw = _convolved(state, subject.altered, dials.bank, dials.convolution)
    positive = Map("ReLU", relu(raw), scale)
    return {
        "convolved": Map("convolved", raw, scale, signed=True),
        "relu": positive,
        "pooled": _pooled(state, positive),
    }


def histograms(state: State, subject: Subject) -> Array:
    """(2, kernels): the original's and the altered image's."""
    pair = np.stack([as_grey(subject.original), as_grey(subject.altered)])
    return edge_histogram(pair, state.setup.dials.bank, state.focus.norm)


def map_shapes(state: State) -> dict[InspectedMap, tuple[int, int]]:
    """The shapes of the convolved and pooled maps. Raises, and says why, if a kernel or window cannot fit."""
    image, dials = shape_for_kernels(state), state.setup.dials
    dials.maps_shape(image)
    convolved = fitted_shape(image, kernel_window(state))
    return {"convolved": convolved, "pooled": pooled_shape(convolved, dials.window, dials.stride, dials.how)}


def fitted(state: State) -> State:
    """Keep the cursor on its map. Raises, and says why, if the kernel or the dials no longer fit the image."""
    shapes = map_shapes(state)
    if state.focus.cursor is None:
        return state
    panel, row, column = state.focus.cursor
    height, width = shapes[panel]
    return state.looking(cursor=Cursor(panel, max(0, min(row, height - 1)), max(0, min(column, width - 1))))


class Change(NamedTuple):
    changed: int
    pixels: int
    mean: float  # absolute difference, over all pixels
    relative: dict[str, float]  # |altered - original| / |original|, for each description of the image


def change_of(state: State, subject: Subject) -> Change:
    height, width = subject.original.shape[:2]
    has_quadrants = min(height, width) >= 4
    if state.alteration.changes_nothing:
        names = ("pixels", "edges", "pooled") if has_quadrants else ("pixels", "pooled")
        return Change(0, height * width, 0.0, dict.fromkeys(names, 0.0))
    pair = np.stack([as_grey(subject.original), as_grey(subject.altered)])
    pixels = np.stack([subject.original, subject.altered]).astype(pair.dtype)
    difference = np.atleast_3d(np.abs(pixels[1] - pixels[0]))
    descriptions = {"pixels": pixels.reshape(2, -1), "pooled": pooled_features(pair, state.setup.dials)}
    if has_quadrants:
        descriptions = {"pixels": descriptions["pixels"], "edges": quadrant_edges(pair)} | descriptions
    relative = {name: relative_change(before[None], after[None]) for name, (before, after) in descriptions.items()}
    changed = np.count_nonzero(difference.max(axis=-1) > subject.scale * 1e-6)
    return Change(int(changed), height * width, float(difference.mean()), relative)


class Inspection(NamedTuple):
    """How one cell came to hold its value."""

    source: str  # the panel that fed it
    source_shape: tuple[int, ...]
    window: Window
    padded: Array  # the source in grey, with its ring of padding
    rows: range  # that the window read, counted from the image's first; any outside the image are padding
    columns: range
    inputs: Array
    weights: Array | None  # None for pooling
    value: float  # as the panel shows it


def inspect(state: State, maps: dict[str, Map]) -> Inspection:
    assert state.focus.cursor is not None
    panel, row, column = state.focus.cursor
    if panel == "pooled":
        source, window, weights = "convolved", state.setup.dials.pooling, None
    else:
        source, window, weights = "altered", kernel_window(state), state.setup.kernel.array
    values = as_grey(maps[source].values)
    padded = np.pad(values, window.margins, filling_of(state))
    (rows, columns), ((top, _), (left, _)) = window.pixels(row, column), window.margins
    inputs = padded[np.ix_(np.add(rows, top), np.add(columns, left))]
    value = float(maps[panel].values[row, column])
    return Inspection(source, values.shape, window, padded, rows, columns, inputs, weights, value)
