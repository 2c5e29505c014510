"""Moved, or changed? The original's map is moved as the image was, and taken from the altered image's map."""

import math
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array, Window
from tui_vision.core.geometry import shift, warp
from tui_vision.explorer.maps import Map, explore_maps, kernel_window, relative_change
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import Subject


class Comparison(NamedTuple):
    moved: Map  # the original's
    altered: Map
    difference: Map
    compared: Array  # which cells; the others read padding, or pixels that the border brought in
    stride: int  # pixels of the image from one cell to the next
    change: float  # |difference| / |moved|, over the cells that are compared
    unmoved_change: float  # the same, had the original's map been left where it was


def comparisons(state: State, subject: Subject) -> dict[str, Comparison]:
    """Of the convolved maps, and of the pooled ones."""
    before, after = explore_maps(state, subject._replace(altered=subject.original)), explore_maps(state, subject)
    convolution = kernel_window(state)
    stages = {"convolved": [convolution], "pooled": [convolution, state.setup.dials.pooling]}
    return {
        name: _compare(before[name], after[name], windows, subject.original.shape, state.alteration)
        for name, windows in stages.items()
    }


def _compare(
    before: Map, after: Map, windows: list[Window], image_shape: tuple[int, ...], alteration: Alteration
) -> Comparison:
    stride = math.prod(window.stride for window in windows)
    down, right = round(alteration.down / stride), round(alteration.right / stride)  # A map moves by whole cells.
    turned = _turned(np.stack([before.values, np.ones_like(before.values)]), alteration)
    moved, covered = shift(turned, right, down, fill=0)

    height, width = after.values.shape
    rows = _clear_of_the_border(height, windows, image_shape[0], alteration.down, down)
    columns = _clear_of_the_border(width, windows, image_shape[1], alteration.right, right)
    compared = np.outer(rows, columns) & (covered > 0.999)

    scale = max(before.scale, after.scale)
    difference = np.where(compared, np.abs(after.values - moved), 0)
    return Comparison(
        before._replace(title="original, moved", values=moved, scale=scale),
        after._replace(title="altered", scale=scale),
        Map("difference", difference, scale),
        compared,
        stride,
        relative_change(moved[compared], after.values[compared]),
        relative_change(before.values[compared], after.values[compared]),
    )


def _turned(maps: Array, alteration: Alteration) -> Array:
    """Flipped, rotated and zoomed as the image was."""
    if alteration.flip in ("horizontal", "both"):
        maps = maps[..., ::-1]
    if alteration.flip in ("vertical", "both"):
        maps = maps[..., ::-1, :]
    return warp(maps, alteration.rotate, alteration.zoom) if alteration.turns else maps


def _clear_of_the_border(cells: int, windows: list[Window], side: int, pixels_moved: float, cells_moved: int) -> Array:
    """Along one axis: the cells that read only the image's own pixels, both before and after the shift."""
    if not pixels_moved:
        return np.ones(cells, bool)
    first, last = _reach(np.arange(cells), windows)
    first_before, last_before = _reach(np.arange(cells) - cells_moved, windows)
    after_the_shift = (first >= max(0, pixels_moved)) & (last <= side - 1 + min(0, pixels_moved))
    clear: Array = after_the_shift & (first_before >= 0) & (last_before <= side - 1)
    return clear


def _reach(cells: Array, windows: list[Window]) -> tuple[Array, Array]:
    """The first and last pixel of the image that each cell depends on."""
    first = last = cells
    for window in reversed(windows):
        read, _ = window.pixels(0, 0)
        first, last = first * window.stride + read[0], last * window.stride + read[-1]
    return first, last
