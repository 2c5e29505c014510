"""Maps with many channels: how they are stored, and how they are padded.

Their axes are always (row, channel, column, image). numpy is quick only along values that lie side by side in memory,
so they are stored in whichever of two orders makes those runs long:

- *Images last*, the order of the axes, suits a batch of small images with few channels, as in training.
- *Channels last*, (row, image, column, channel), suits a few images with many channels, as in a ResNet.
"""

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core.arrays import Array
from tui_vision.core.window import NO_MARGINS, Window
from tui_vision.core.workers import scratch


def scratch_maps(purpose: str, shape: tuple[int, ...], dtype: DTypeLike, channels_last: bool) -> Array:
    """Uninitialised maps in scratch memory, stored in either order."""
    if not channels_last:
        return scratch(purpose, shape, dtype)
    height, channels, width, count = shape
    return scratch(purpose, (height, count, width, channels), dtype).swapaxes(1, 3)


def is_channels_last(maps: Array) -> bool:
    """Which of the two orders they are stored in. Images last is numpy's usual order, which it calls C's."""
    return not maps.flags.c_contiguous


def by_pixel(maps: Array) -> Array:
    """A view as (row, image, column, channel), which for channels-last maps is their order in memory."""
    return maps.swapaxes(1, 3)


def overlapping_view(values: Array, shape: tuple[int, ...], steps: tuple[int, ...]) -> Array:
    """Read an unbroken array's memory in another shape, moving `steps` bytes along each axis. Nothing is copied.

    >>> overlapping_view(np.arange(4, dtype=np.uint8), shape=(3, 2), steps=(1, 1)).tolist()
    [[0, 1], [1, 2], [2, 3]]
    """
    return np.ndarray(shape, values.dtype, values, 0, steps)


def output_shape(maps: Array, window: Window) -> tuple[int, int]:
    """The (height, width) of what the window makes from these maps."""
    return window.output_shape((maps.shape[0], maps.shape[2]))


def padded(maps: Array, window: Window, rows: range, channels_last: bool) -> Array:
    """All that the window reads to make these rows of its result, padding included."""
    if window.margins == NO_MARGINS:
        return maps[rows.start * window.stride : (rows.stop - 1) * window.stride + window.span[0]]
    down, across = window.region(rows, range(output_shape(maps, window)[1]))
    shape = (len(down), maps.shape[1], len(across), maps.shape[3])
    out = scratch_maps("padded", shape, maps.dtype, channels_last)
    return copy_region(maps, down, across, out, window.wraps)


def copy_region(maps: Array, rows: range, columns: range, out: Array, wrap: bool = False) -> Array:
    """Copy a rectangle that may hang over the border. Beyond the border lie zeros, or else the opposite side."""
    height, width = maps.shape[0], maps.shape[2]
    tops = lefts = range(1)
    if wrap:  # Picture the maps repeated in every direction, like tiles, and copy a piece of each tile in reach.
        tops = range(rows.start // height * height, rows.stop, height)
        lefts = range(columns.start // width * width, columns.stop, width)
    else:
        out.fill(0)
    for top in tops:
        rows_in_tile, rows_in_out = _overlap(rows, top, height)
        for left in lefts:
            columns_in_tile, columns_in_out = _overlap(columns, left, width)
            out[rows_in_out, :, columns_in_out] = maps[rows_in_tile, :, columns_in_tile]
    return out


def _overlap(wanted: range, start: int, length: int) -> tuple[slice, slice]:
    """Where a tile meets the wanted places along one axis: counted from the tile's start, and from their own."""
    first, last = max(wanted.start, start), min(wanted.stop, start + length)
    return slice(first - start, last - start), slice(first - wanted.start, last - wanted.start)
