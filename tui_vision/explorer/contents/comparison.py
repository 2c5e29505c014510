"""Moved, or changed? The original's map is moved as the image was, and subtracted from the altered image's map."""

from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array, convolve, pool
from tui_vision.core.alterations import FLIP_AXES
from tui_vision.core.geometry import shift, warp
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.maps import Map, explore_maps, filling_of, kernel_window
from tui_vision.explorer.contents.subject import Subject
from tui_vision.explorer.state import State
from tui_vision.robustness.layer_changes import relative_change


class Comparison(NamedTuple):
    moved: Map  # the original's
    altered: Map
    difference: Map
    compared: Array  # which cells; the others differ because of the border alone
    stride: int  # pixels of the image from one cell to the next
    change: float  # |difference| / |moved|, over the cells that are compared
    unmoved_change: float  # the same, had the original's map been left where it was


def comparisons(state: State, subject: Subject) -> dict[str, Comparison]:
    """Of the convolved maps, and of the pooled ones."""
    before, after = explore_maps(state, subject._replace(altered=subject.original)), explore_maps(state, subject)
    window, dials = kernel_window(state), state.setup.dials
    # A cell is spoiled if it reads any spoiled pixel, so the count of those goes through the same two steps.
    spoiled = convolve(_spoiled_pixels(state, subject), np.ones(window.size), "valid", window.stride, window.dilation)
    stages = {
        "convolved": (window.stride, spoiled),
        "pooled": (window.stride * dials.stride, pool(spoiled, dials.window, dials.stride)),
    }
    return {
        name: _compare(before[name], after[name], stride, counts == 0, state)
        for name, (stride, counts) in stages.items()
    }


def _compare(before: Map, after: Map, stride: int, unspoiled: Array, state: State) -> Comparison:
    alteration = state.alteration
    down, right = round(alteration.down / stride), round(alteration.right / stride)  # A map moves by whole cells.
    turned = _turned(np.stack([before.values, np.ones_like(before.values)]), alteration)
    moved, covered = shift(turned, right, down, fill=0)
    if alteration.border == filling_of(state) == "wrap":  # What left one side of the map came back at the other.
        moved = shift(turned[0], right, down)
    compared = unspoiled & (covered > 0.999)
    scale = max(before.scale, after.scale)
    return Comparison(
        before._replace(title="old map, slid" if down or right else "old map", values=moved, scale=scale),
        after._replace(title="new map", scale=scale),
        Map("difference", np.where(compared, np.abs(after.values - moved), 0), scale),
        compared,
        stride,
        relative_change(moved[None, compared], after.values[None, compared]),
        relative_change(before.values[None, compared], after.values[None, compared]),
    )


def _turned(maps: Array, alteration: Alteration) -> Array:
    """Flipped, rotated and zoomed as the image was."""
    maps = np.flip(maps, FLIP_AXES[alteration.flip])
    return warp(maps, alteration.rotate, alteration.zoom) if alteration.turns else maps


def _spoiled_pixels(state: State, subject: Subject) -> Array:
    """Of the padded, altered image: where the border has put something other than the shifted original."""
    original, altered = as_grey(subject.original), as_grey(subject.altered)
    margins, filling = kernel_window(state).margins, filling_of(state)
    steps = np.clip((state.alteration.down, state.alteration.right), np.negative(original.shape), original.shape)
    down, right = (np.sign(steps) * np.ceil(np.abs(steps))).astype(int).tolist()

    from_inside = np.pad(shift(np.ones_like(original), right, down, fill=0), margins) > 0
    room = max(abs(down), abs(right))
    shifted = shift(np.pad(original, np.add(margins, room), filling), right, down)
    expected = shifted[room : room + from_inside.shape[0], room : room + from_inside.shape[1]]
    spoiled: Array = ~from_inside & (np.pad(altered, margins, filling) != expected)
    return spoiled
