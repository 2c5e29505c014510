"""The pictures of the Explore and Bank views, and the sums behind them."""

from typing import NamedTuple

import numpy as np

from tui_vision.core import Array, Window, convolve, edge_histogram, pool, pooled_features, quadrant_edges, relu
from tui_vision.core.convolution import fitted_shape
from tui_vision.data.values import as_grey
from tui_vision.explorer.kernel import Kernel, Response, kernel_of
from tui_vision.explorer.state import Cursor, InspectedMap, State
from tui_vision.explorer.subject import Subject, for_kernels

# Few edges are as strong as an edge can be, so the ramp ends sooner: at 40, not 64, for `vertical` on digits.
EDGE_HEADROOM = 40 / 64


class Map(NamedTuple):
    title: str
    values: Array
    scale: float
    signed: bool = False
    offset: float = 0.0  # added when the values are shown as numbers


def response_of(state: State) -> Response:
    return state.setup.response or state.setup.kernel.usual_response


def explore_maps(state: State, subject: Subject) -> dict[str, Map]:
    kernel, dials, response = state.setup.kernel, state.setup.dials, response_of(state)
    raw = convolve(as_grey(subject.altered), kernel.array, dials.padding, dials.conv_stride, dials.dilation)
    title, convolved = {
        "absolute": ("|convolved|", np.abs(raw)),
        "relu": ("ReLU(conv.)", relu(raw)),
        "signed": ("convolved", raw),
    }[response]
    scale, signed = _map_scale(state, subject, kernel), response == "signed"
    offset = 0.0 if state.setup.shows_photo else state.dataset.offset
    return {
        "original": Map("original", subject.original, subject.scale, offset=offset),
        "altered": Map("altered", subject.altered, subject.scale, offset=offset),
        "convolved": Map(title, convolved, scale * (EDGE_HEADROOM if kernel.finds_edges else 1), signed),
        "pooled": _pooled(state, convolved, scale, signed)._replace(
            title=f"{dials.how} {dials.window}×{dials.window} by {dials.stride}"
        ),
    }


def _map_scale(state: State, subject: Subject, kernel: Kernel) -> float:
    softness = 0.4 if state.setup.shows_photo and kernel.finds_edges else 1  # A scene's edges are gentler than ink's.
    return subject.scale * kernel.gain * softness


def _pooled(state: State, maps: Array, scale: float, signed: bool = False) -> Map:
    dials = state.setup.dials
    # A sum is as large as its window, though an edge seldom fills more than one row of it.
    gain = {"max": 1, "sum": dials.window, "mean": 1 / dials.window}[dials.how]
    return Map("pooled", pool(maps, dials.window, dials.stride, dials.how), scale * gain, signed)


def bank_maps(state: State, subject: Subject) -> dict[str, Map]:
    """Each map holds a stack, one picture a kernel."""
    dials = state.setup.dials
    bank = dials.bank
    scale = _map_scale(state, subject, kernel_of("", bank[0]))
    raw = convolve(as_grey(subject.altered), bank, dials.padding, dials.conv_stride, dials.dilation)
    return {
        "convolved": Map("conv.", raw, scale * EDGE_HEADROOM, signed=True),
        "relu": Map("ReLU", relu(raw), scale * EDGE_HEADROOM),
        "pooled": _pooled(state, relu(raw), scale),
    }


def histograms(state: State, subject: Subject) -> Array:
    """(2, kernels): the original's and the altered image's."""
    return edge_histogram(
        np.stack([as_grey(subject.original), as_grey(subject.altered)]), state.setup.dials.bank, state.focus.norm
    )


def kernel_window(state: State) -> Window:
    dials, side = state.setup.dials, len(state.setup.kernel.weights)
    return Window((side, side), dials.conv_stride, dials.dilation, dials.padding)


def map_shapes(state: State) -> dict[InspectedMap, tuple[int, int]]:
    """The shapes of the convolved and pooled maps. Raises, and says why, if a kernel or window cannot fit."""
    image = for_kernels(state).original.shape[:2] if state.setup.shows_photo else state.dataset.shape
    dials = state.setup.dials
    dials.maps_shape(image)
    convolved = fitted_shape(image, kernel_window(state))
    return {
        "convolved": convolved,
        "pooled": pool(np.zeros(convolved, np.float32), dials.window, dials.stride, dials.how).shape,
    }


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
    pair = np.stack([as_grey(subject.original), as_grey(subject.altered)])
    difference = np.abs(pair[1] - pair[0])
    descriptions = {"pixels": pair.reshape(2, -1), "pooled": pooled_features(pair, state.setup.dials)}
    if min(pair.shape[1:]) >= 4:
        descriptions = {"pixels": descriptions["pixels"], "edges": quadrant_edges(pair)} | descriptions
    relative = {
        name: float(np.linalg.norm(after - before) / (np.linalg.norm(before) or np.linalg.norm(after) or 1))
        for name, (before, after) in descriptions.items()
    }
    changed = np.count_nonzero(difference > subject.scale * 1e-6)
    return Change(int(changed), difference.size, float(difference.mean()), relative)


class Inspection(NamedTuple):
    """How one cell came to hold its value."""

    source: str  # the panel that fed it
    rows: Array  # of that panel; those outside it are zero padding
    columns: Array
    inputs: Array
    weights: Array | None  # None for pooling
    value: float  # as the panel shows it


def inspect(state: State, maps: dict[str, Map]) -> Inspection:
    assert state.focus.cursor is not None
    panel, row, column = state.focus.cursor
    if panel == "pooled":
        source, weights, size, stride, margin = "convolved", None, state.setup.dials.window, state.setup.dials.stride, 0
    else:
        source, weights, size, stride = "altered", state.setup.kernel.array, len(state.setup.kernel.weights), 1
        margin = kernel_window(state).margins[0][0]
    values = as_grey(maps[source].values)
    rows, columns = (start * stride - margin + np.arange(size) for start in (row, column))
    if state.setup.dials.padding == "wrap":
        rows, columns = rows % values.shape[0], columns % values.shape[1]
    inputs = np.pad(values, margin)[np.ix_(rows + margin, columns + margin)]
    return Inspection(source, rows, columns, inputs, weights, float(maps[panel].values[row, column]))
