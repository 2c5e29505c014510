"""Pooling: one number for each window of a map, so that an edge may move a little and count the same.

    for y, x in every `stride`-th place where the window fits:
        out[y, x] = map[y * stride : y * stride + size, x * stride : x * stride + size].max()

A square's maximum is the maximum of its columns' maxima, and likewise its sum. So pooling down and then across
gives the same answer in 2·size passes, not size².
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_floats, dimensions
from tui_vision.core.channels.maps import is_channels_last, padded, scratch_maps
from tui_vision.core.colour import each_channel
from tui_vision.core.window import WHOLE_NUMBERS, Window
from tui_vision.errors import InputError, unknown

POOLINGS: dict[str, np.ufunc] = {"max": np.maximum, "sum": np.add, "mean": np.add}


def pool(maps: ArrayLike, size: int = 3, stride: int = 2, how: str = "max", channel_axis: int | None = None) -> Array:
    """(..., h, w) -> (..., h', w'). Windows may overlap; one that would hang over the border is dropped.

    >>> pool([[1, 2, 3, 4], [5, 6, 7, 8]], size=2, stride=2).tolist()
    [[6.0, 8.0]]
    """
    if channel_axis is not None:
        return each_channel(lambda grey: pool(grey, size, stride, how), maps, channel_axis)
    maps = as_floats(maps)
    pooled_shape(maps.shape, size, stride, how)
    down = pool_first_axis(np.moveaxis(maps, -2, 0), size, stride, how)
    across = pool_first_axis(np.moveaxis(down, -1, 0), size, stride, how)
    return np.ascontiguousarray(np.moveaxis(across, (0, 1), (-1, -2)))


def pooled_shape(shape: tuple[int, ...], size: int, stride: int, how: str) -> tuple[int, int]:
    """The (height, width) that pooling leaves of a map of this shape."""
    if how not in POOLINGS:
        raise unknown("pooling", how, POOLINGS)
    if not (isinstance(size, WHOLE_NUMBERS) and isinstance(stride, WHOLE_NUMBERS) and min(size, stride) >= 1):
        raise InputError(f"the pooling window and stride must be whole numbers from 1; got {size} and {stride}")
    if size > min(shape[-2:]):
        raise InputError(
            f"a {size}×{size} pooling window is larger than the {dimensions(shape)} map; "
            f"use one up to {min(shape[-2:])}"
        )
    return pooling_window(size, stride).output_shape(shape)


@lru_cache
def pooling_window(size: int, stride: int) -> Window:
    return Window((size, size), stride)


def pool_first_axis(values: Array, size: int, stride: int, how: str, out: Array | None = None) -> Array:
    """Pool runs of `size` along the first axis, by combining every run's first member with its second, and so on."""
    starts = len(values) - size + 1
    pooled: Array = values[:starts:stride]
    if size == 1:
        pooled = np.positive(pooled, out=out)  # a copy
    for offset in range(1, size):
        pooled = out = POOLINGS[how](pooled, values[offset : offset + starts : stride], out=out)
    if how == "mean":
        pooled /= size
    return pooled


def pool_channels(maps: Array, window: Window, how: str, out: Array, first_row: int = 0) -> Array:
    """Fill `out` with pooled (row, channel, column, image) maps, from `first_row` on. The window has no dilation."""
    _, channels, _, count = maps.shape
    channels_last = is_channels_last(out)
    maps = padded(maps, window, range(first_row, first_row + len(out)), channels_last)
    down = scratch_maps("down", (len(out), channels, maps.shape[2], count), maps.dtype, channels_last)
    pool_first_axis(maps, window.size[0], window.stride, how, down)
    pool_first_axis(down.swapaxes(0, 2), window.size[1], window.stride, how, out.swapaxes(0, 2))
    return out
