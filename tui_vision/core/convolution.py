"""Convolution: slide a kernel over an image and, at each place, add up pixel × weight.

    for y, x in every place where the kernel fits:
        out[y, x] = (image[y : y + kernel_height, x : x + kernel_width] * kernel).sum()

As in every neural network, the kernel is not flipped. Three tricks make that loop fast:

1. *Side by side.* A block of images is laid out as one wide strip, so numpy works on long rows however small
   the images are. Windows that straddle two images are computed too, and never read.
2. *Unfolding.* With each window's pixels written as a column, and each kernel's weights as a row, all the sums
   of products are one matrix product.
3. *Blocks.* The work is cut into pieces that stay in the processor's cache, and threads share them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tui_vision.core.arrays import Array, as_images, as_stack, dimensions, precision
from tui_vision.core.channels import convolve_channels
from tui_vision.core.window import PADDINGS as PADDINGS
from tui_vision.core.window import Window
from tui_vision.core.workers import in_parallel, scratch
from tui_vision.errors import InputError

BLOCK_VALUES = 1_000_000


class Block(NamedTuple):
    """A piece of the work: these rows of the result, for these images."""

    images: slice
    rows: slice


def convolve(images: ArrayLike, kernel: ArrayLike, padding: str = "valid", stride: int = 1, dilation: int = 1) -> Array:
    """(..., h, w) images -> (..., h', w') maps, or (..., k, h', w') for a bank of k kernels.

    >>> convolve([[0, 0, 5, 5]], [[-1, 1]]).tolist()
    [[0.0, 5.0, 0.0]]
    """
    images = as_images(images)
    stack, bank = as_stack(images), as_bank(kernel, images)
    window = Window(bank.shape[1:], stride, dilation, padding)
    height, width = fitted_shape(images.shape, window)
    maps = np.empty((len(stack), len(bank), height, width), bank.dtype)

    def fill(block: Block) -> None:
        strips = convolve_block(stack[block.images], bank, window, block.rows)
        maps[block.images, :, block.rows] = cut_apart(strips)[..., :width]

    in_parallel(fill, blocks(len(stack), height, values_per_row=len(bank) * stack.shape[2]))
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
    if not np.isfinite(bank).all():
        raise InputError("a kernel's weights must be finite numbers, not NaN or infinity")
    return as_stack(bank)


def fitted_shape(image: tuple[int, ...], window: Window) -> tuple[int, int]:
    """The (height, width) of the convolved map. Even with padding, a kernel must be no larger than the image."""
    height, width = window.span
    if height > image[-2] or width > image[-1]:
        kernel = f"a {dimensions(window.size)} kernel"
        if window.dilation > 1:
            kernel += f" with dilation {window.dilation} covers {height}×{width}, which"
        raise InputError(f"{kernel} is larger than the {dimensions(image)} image; use one up to {dimensions(image)}")
    return window.output_shape(image)


def convolved_shape(image: tuple[int, ...], kernel: tuple[int, ...], padding: str) -> tuple[int, int]:
    return fitted_shape(image, Window((kernel[-2], kernel[-1]), padding=padding))


def border(kernel_length: int, padding: str) -> tuple[int, int]:
    return Window((kernel_length, kernel_length), padding=padding).margins[0]


def blocks(count: int, rows: int, values_per_row: int) -> list[Block]:
    """Cut the work up: many small images to a block, or a band of rows from one large image."""
    # A middling job is halved for two threads. A small one is done before a second thread could wake.
    half_the_job = (count + 1) // 2 * rows * values_per_row
    rows_at_once = max(1, min(BLOCK_VALUES, max(half_the_job, BLOCK_VALUES // 4)) // values_per_row)
    images_at_once = max(1, rows_at_once // rows)
    return [
        Block(slice(first, first + images_at_once), slice(top, min(top + rows_at_once, rows)))
        for first in range(0, count, images_at_once)
        for top in range(0, rows, rows_at_once)
    ]


def convolve_block(images: Array, bank: Array, window: Window, rows: slice) -> Array:
    """Some rows of every map, side by side in scratch memory: (row, kernel, image, column).

    The last few columns of each map come from windows that straddle two images, and mean nothing.
    """
    strip = _side_by_side(images, window, rows, bank.dtype)
    unpadded = Window(window.size, window.stride, window.dilation)
    height, length = unpadded.output_shape(strip.shape)
    maps = scratch("maps", (height, len(bank), length, 1), bank.dtype)
    convolve_channels(strip[:, None, :, None], bank.reshape(len(bank), -1), unpadded, out=maps)
    return maps.reshape(height, len(bank), len(images), -1)


def cut_apart(strips: Array) -> Array:
    """(row, kernel, image, column) -> (image, kernel, row, column)."""
    return strips.transpose(2, 1, 0, 3)


def unfold(strip: Array, kernel_height: int, kernel_width: int, step: int = 1, purpose: str = "windows") -> Array:
    """Write every window as a column: (row, channel, length) -> (row', kernel row × kernel column × channel, length').

    A pixel's right-hand neighbour lies `step` further along the strip. The result is in scratch memory.

    Windows one row apart share all their rows but one. So each row is copied once per kernel *column*, and
    the matrices of successive output rows are overlapping views of those copies: 3 copies for 3×3, not 9.
    """
    rows, channels, length = strip.shape
    length -= (kernel_width - 1) * step
    copies = scratch(purpose, (rows, kernel_width, channels, length), strip.dtype)
    for column in range(kernel_width):
        copies[:, column] = strip[:, :, column * step : column * step + length]
    shape = (rows - kernel_height + 1, kernel_height * kernel_width * channels, length)
    return np.ndarray(shape, strip.dtype, copies, strides=(copies.strides[0], *copies.strides[2:]))


def _side_by_side(images: Array, window: Window, rows: slice, dtype: DTypeLike) -> Array:
    """The padded pixels that these rows of the maps depend on, as one strip: (row, image × column)."""
    count, height, width = images.shape
    band, (left, right) = window.rows_read(rows), window.margins[1]
    first, last = band.start, band.stop
    # Each image takes up a whole number of strides, so that a window starts at the left edge of every one.
    right += -(left + width + right) % window.stride
    padded_width = left + width + right

    # The spare columns at the end let the last image have as many windows as the others.
    strip = scratch("strip", (last - first, count * padded_width + window.span[1] - 1), dtype)
    strip.fill(0)
    padded = strip[:, : count * padded_width].reshape(-1, count, padded_width).transpose(1, 0, 2)
    if window.padding == "wrap":
        wrapped_rows = images.take(np.arange(first, last), axis=1, mode="wrap")
        padded[:] = wrapped_rows.take(np.arange(-left, width + right), axis=2, mode="wrap")
    else:
        top, bottom = max(first, 0), min(last, height)
        padded[:, top - first : bottom - first, left : left + width] = images[:, top:bottom]
    return strip
