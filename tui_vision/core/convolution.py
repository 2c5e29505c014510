"""Convolution: slide a kernel over an image and, at each place, add up pixel × weight.

    for y, x in every place where the kernel fits:
        out[y, x] = (image[y : y + kernel_height, x : x + kernel_width] * kernel).sum()

As in every neural network, the kernel is not flipped. window.py says which pixels are read when there is padding, a
stride or dilation. Three tricks make the loop fast:

1. *Side by side.* A block of images is laid out as one wide strip, so numpy works on long rows however small
   the images are. Windows that straddle two images are computed too, and never read.
2. *Unfolding.* The strip is a map with one channel, and channels/unfolding.py convolves it by matrix products.
3. *Blocks.* The work is cut into pieces that stay in the processor's cache, and threads share them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_images, as_stack, dimensions, precision
from tui_vision.core.channels import convolve_channels
from tui_vision.core.channels.maps import copy_region
from tui_vision.core.colour import each_channel
from tui_vision.core.window import Window, unpadded
from tui_vision.core.workers import in_parallel, scratch
from tui_vision.errors import InputError

BLOCK_VALUES = 1_000_000
# Up to this many multiplications, OpenBLAS reads two matrices where they lie. Beyond it, it first copies them.
SMALL_PRODUCT = 1_000_000


class Block(NamedTuple):
    """A piece of the work: these rows of the result, for these images."""

    images: slice
    rows: slice


def convolve(
    images: ArrayLike,
    kernel: ArrayLike,
    padding: str = "valid",
    stride: int = 1,
    dilation: int = 1,
    channel_axis: int | None = None,
) -> Array:
    """(..., h, w) images -> (..., h', w') maps, or (..., k, h', w') for a bank of k kernels.

    Colour images need `channel_axis`, the axis that holds their channels. Each channel is convolved on its own.

    >>> convolve([[0, 0, 5, 5]], [[-1, 1]]).tolist()
    [[0.0, 5.0, 0.0]]
    >>> convolve([[0, 0, 5, 5]], [[-1, 1]], stride=2).tolist()  # steps over the edge, and misses it
    [[0.0, 0.0]]
    >>> convolve([[0, 0, 5, 5]], [[-1, 1]], dilation=2).tolist()  # compares pixels that are two apart
    [[5.0, 5.0]]
    """
    if channel_axis is not None:
        return each_channel(lambda grey: convolve(grey, kernel, padding, stride, dilation), images, channel_axis)
    images = as_images(images)
    stack, bank = as_stack(images), as_bank(kernel, images)
    window = as_window(bank, images, padding, stride, dilation)
    height, width = fitted_shape(images.shape, window)
    maps = np.empty((len(stack), len(bank), height, width), bank.dtype)

    def fill(block: Block) -> None:
        strips = convolve_block(stack[block.images], bank, window, range(block.rows.start, block.rows.stop))
        maps[block.images, :, block.rows] = cut_apart(strips)[..., :width]

    in_parallel(fill, blocks(stack, bank, window, height))
    return maps.reshape(*images.shape[:-2], *np.shape(kernel)[:-2], height, width)


def relu(values: ArrayLike) -> Array:
    """Keep what is positive; the rest becomes zero."""
    values = np.asarray(values)
    rectified: Array = np.maximum(values, 0, dtype=precision(values))
    return rectified


def relu_in_place(values: Array) -> Array:
    # numpy compares with a row of zeros several times faster than with a single zero.
    np.maximum(values, np.zeros(values.shape[1:], values.dtype), out=values)
    return values


def as_bank(kernels: ArrayLike, images: Array) -> Array:
    """One kernel or several -> (k, height, width), in the images' precision."""
    bank = np.asarray(kernels, dtype=precision(images))
    if bank.ndim not in (2, 3) or bank.size == 0:
        raise InputError(f"expected a kernel (height, width) or a bank (k, height, width); got shape {bank.shape}")
    if np.count_nonzero(np.isfinite(bank)) < bank.size:
        raise InputError("a kernel's weights must be finite numbers, not NaN or infinity")
    return as_stack(bank)


def as_window(bank: Array, images: Array, padding: str, stride: int, dilation: int) -> Window:
    """The kernels' window. Any stride as long as the image gives one cell, so a longer one is cut to that length."""
    window, longest = Window(bank.shape[1:], stride, dilation, padding), max(images.shape[-2:])
    return window if stride <= longest else Window(window.size, longest, dilation, padding)


def fitted_shape(image: tuple[int, ...], window: Window) -> tuple[int, int]:
    """The (height, width) of the convolved map. Even with padding, a kernel must be no larger than the image."""
    height, width = window.span
    if height > image[-2] or width > image[-1]:
        kernel = f"a {dimensions(window.size)} kernel"
        if window.dilation > 1:
            kernel += f" with dilation {window.dilation} covers {height}×{width}, which"
        raise InputError(f"{kernel} is larger than the {dimensions(image)} image; use one up to {dimensions(image)}")
    return window.output_shape(image)


def blocks(images: Array, bank: Array, window: Window, rows: int, pooling_stride: int = 1) -> list[Block]:
    """Cut up a result with this many rows: many small images to a block, or a band of rows from one large image.

    If the result is pooled, each of its rows needs `pooling_stride` more rows of the convolved maps.
    """
    count, _, width = images.shape
    columns = _cells_across(width, window)
    # Each cell takes a value for every kernel, and before that a copy of the rows that its window does not share.
    unshared_rows = window.stride if window.dilation == 1 else max(window.stride, window.size[0])
    values_per_row = max(len(bank), unshared_rows * window.size[1]) * columns * pooling_stride
    if 0 < count * rows * values_per_row <= BLOCK_VALUES // 4:  # It is done before a second thread could wake.
        return [Block(slice(None), slice(0, rows))]
    half_the_job = (count + 1) // 2 * rows * values_per_row  # A middling job is halved for two threads.
    rows_at_once = max(1, min(BLOCK_VALUES, half_the_job) // values_per_row)
    images_at_once = max(1, min(rows_at_once // rows, SMALL_PRODUCT // (bank.size * columns)))
    return [
        Block(slice(first, first + images_at_once), slice(top, min(top + rows_at_once, rows)))
        for first in range(0, count, images_at_once)
        for top in range(0, rows, rows_at_once)
    ]


def convolve_block(images: Array, bank: Array, window: Window, rows: range) -> Array:
    """Some rows of every map, side by side in scratch memory: (row, kernel, image, column).

    The last few columns of each map come from windows that straddle two images, and mean nothing.
    """
    count, _, width = images.shape
    columns = _cells_across(width, window)
    padded_width, (left, _) = columns * window.stride, window.margins[1]
    down, across = window.region(rows, range(1))[0], range(-left, padded_width - left)

    # The spare columns at the end let the last image have as many windows as the others.
    strip = scratch("strip", (len(down), count * padded_width + window.span[1] - 1), bank.dtype)
    strip[:, count * padded_width :] = 0
    side_by_side = strip[:, : count * padded_width].reshape(len(down), count, padded_width)
    copy_region(images.swapaxes(0, 1), down, across, side_by_side, window.wraps)

    maps = scratch("maps", (len(rows), len(bank), count * columns, 1), bank.dtype)
    convolve_channels(strip[:, None, :, None], bank.reshape(len(bank), -1), unpadded(window), out=maps)
    return maps.reshape(len(rows), len(bank), count, columns)


def cut_apart(strips: Array) -> Array:
    """(row, kernel, image, column) -> (image, kernel, row, column)."""
    return strips.transpose(2, 1, 0, 3)


def _cells_across(width: int, window: Window) -> int:
    """How many strides one padded image takes up in a strip. Rounded up, so that a window starts at every left edge."""
    return math.ceil((width + sum(window.margins[1])) / window.stride)
