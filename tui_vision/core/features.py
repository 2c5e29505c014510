"""Descriptions of an image by its edges."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_images, as_stack, dimensions, precision
from tui_vision.core.colour import each_channel
from tui_vision.core.convolution import (
    Block,
    as_bank,
    as_window,
    blocks,
    convolve,
    convolve_block,
    cut_apart,
    fitted_shape,
    relu_in_place,
)
from tui_vision.core.kernels import EDGE_BANK, KERNELS, oriented_kernels
from tui_vision.core.pooling import pool_first_axis, pooled_shape, pooling_window
from tui_vision.core.window import WHOLE_NUMBERS, Window
from tui_vision.core.workers import in_parallel, scratch
from tui_vision.errors import InputError, unknown

NORMS = {"l1": 1, "l2": 2}


def feature_maps(
    images: ArrayLike,
    kernels: ArrayLike = EDGE_BANK,
    size: int = 3,
    stride: int = 2,
    how: str = "max",
    padding: str = "same",
    conv_stride: int = 1,
    dilation: int = 1,
    channel_axis: int | None = None,
) -> Array:
    """`pool(relu(convolve(images, kernels)))` for a bank of k kernels: (n, h, w) -> (n, k, h', w').

    Each block goes through all three steps while it is still in the cache, so the full-size maps never exist.
    `size`, `stride` and `how` are the pooling's; `padding`, `conv_stride` and `dilation` are the convolution's.

    >>> feature_maps(np.ones((5, 28, 28))).shape
    (5, 8, 13, 13)
    """
    if channel_axis is not None:
        options = (kernels, size, stride, how, padding, conv_stride, dilation)
        return each_channel(lambda grey: feature_maps(grey, *options), images, channel_axis)
    images = as_images(images)
    stack, bank = as_stack(images), as_bank(kernels, images)
    convolution = as_window(bank, images, padding, conv_stride, dilation)
    height, width = pooled_shape(fitted_shape(images.shape, convolution), size, stride, how)
    features = np.empty((len(stack), len(bank), height, width), bank.dtype)
    # ReLU never reorders two values, so it can follow a maximum, when fewer are left. It must precede a sum.
    relu_can_wait = how == "max"

    def fill(block: Block) -> None:
        rows = range(block.rows.start * stride, (block.rows.stop - 1) * stride + size)
        strips = convolve_block(stack[block.images], bank, convolution, rows)
        if not relu_can_wait:
            relu_in_place(strips)
        pooled = _pool_strips(strips, size, stride, how)
        if relu_can_wait:
            relu_in_place(pooled)
        features[block.images, :, block.rows] = cut_apart(pooled)[..., : width * stride : stride]

    in_parallel(fill, blocks(stack, bank, convolution, height, stride))
    return features.reshape(*images.shape[:-2], *features.shape[1:])


def _pool_strips(strips: Array, size: int, stride: int, how: str) -> Array:
    """Pool (row, kernel, image, column) strips down at the stride, then across at every column.

    One unbroken pass over every column is faster than a pass that skips, so the caller does the skipping.
    """
    shape = ((len(strips) - size) // stride + 1, *strips.shape[1:])
    down = pool_first_axis(strips, size, stride, how, out=scratch("down", shape, strips.dtype))
    across = strips[: len(down)]  # These rows have been read, and are warm in the cache.
    pool_first_axis(down.ravel(), size, 1, how, out=across.ravel()[: down.size - size + 1])
    return across


@dataclass(frozen=True)
class Dials:
    """The choices behind pooled features."""

    n_kernels: int = 8
    kernel_size: int = 3
    window: int = 3  # of the pooling, as are the next two
    stride: int = 2
    how: str = "max"
    padding: str = "same"  # of the convolution, as are the next two
    conv_stride: int = 1
    dilation: int = 1

    @property
    def bank(self) -> Array:
        return oriented_kernels(self.n_kernels, self.kernel_size)

    @property
    def convolution(self) -> Window:
        return Window((self.kernel_size, self.kernel_size), self.conv_stride, self.dilation, self.padding)

    @property
    def pooling(self) -> Window:
        return pooling_window(self.window, self.stride)

    def maps_shape(self, image: tuple[int, ...]) -> tuple[int, int, int]:
        """(kernels, height, width) of an image's pooled maps. A setting that cannot fit raises, and says why."""
        if not (isinstance(self.n_kernels, WHOLE_NUMBERS) and 1 <= self.n_kernels <= 360):
            raise InputError(f"the number of kernels must be a whole number from 1 to 360; got {self.n_kernels}")
        if not (isinstance(self.kernel_size, WHOLE_NUMBERS) and self.kernel_size >= 3 and self.kernel_size % 2):
            raise InputError(f"the kernel size must be odd and at least 3, such as 3, 5 or 7; got {self.kernel_size}")
        convolved = fitted_shape(image, self.convolution)
        return self.n_kernels, *pooled_shape(convolved, self.window, self.stride, self.how)


def pooled_features(images: ArrayLike, dials: Dials) -> Array:
    """The oriented kernels' pooled maps, as one row per image: (..., h, w) -> (..., features)."""
    images = as_images(images)
    count = math.prod(dials.maps_shape(images.shape))
    maps = feature_maps(
        images, dials.bank, dials.window, dials.stride, dials.how, dials.padding, dials.conv_stride, dials.dilation
    )
    return maps.reshape(*images.shape[:-2], count)


def edge_histogram(images: ArrayLike, kernels: ArrayLike = EDGE_BANK, norm: str = "l2") -> Array:
    """How much edge runs each way, wherever it lies: (..., h, w) -> (..., k), of unit length unless blank."""
    if norm not in NORMS:
        raise unknown("norm", norm, NORMS)
    images = as_images(images)
    stack, bank = as_stack(images), as_bank(kernels, images)

    def total(block: Block) -> Array:
        sums: Array = feature_maps(stack[block.images], bank, size=1, stride=1).sum(axis=(2, 3))
        return sums

    # Summing pools each whole map into one row.
    whole_images = blocks(stack, bank, Window(bank.shape[1:], padding="same"), rows=1, pooling_stride=stack.shape[1])
    sums = np.concatenate([np.empty((0, len(bank)), bank.dtype), *in_parallel(total, whole_images)])
    lengths = np.linalg.norm(sums, NORMS[norm], axis=1, keepdims=True)
    histograms: Array = sums / np.where(lengths > 0, lengths, 1)
    return histograms.reshape(*images.shape[:-2], len(bank))


def quadrant_edges(images: ArrayLike) -> Array:
    """Mean vertical, then horizontal, edge strength in each quarter, in reading order: (..., h, w) -> (..., 8)."""
    images = as_images(images)
    if min(images.shape[-2:]) < 4:
        raise InputError(f"quadrant edges need images of at least 4×4; got {dimensions(images.shape)}")
    edges = convolve(images, np.stack([KERNELS["vertical"], KERNELS["horizontal"]]))
    np.abs(edges, out=edges)
    middle_row, middle_column = edges.shape[-2] // 2, edges.shape[-1] // 2
    quarters = [
        edges[..., rows, columns].mean(axis=(-2, -1))
        for rows in (slice(middle_row), slice(middle_row, None))
        for columns in (slice(middle_column), slice(middle_column, None))
    ]
    return np.concatenate(quarters, axis=-1, dtype=precision(images))
