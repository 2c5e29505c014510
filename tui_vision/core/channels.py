"""Convolution of maps with many channels, which are (row, channel, column, image)."""

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.window import Window
from tui_vision.core.workers import scratch


def convolve_channels(maps: Array, kernels: Array, window: Window, out: Array | None = None) -> Array:
    """Each kernel is a row of weights, kernel row × kernel column × channel, and makes one channel of the result."""
    height, _, width, count = maps.shape
    height, width = window.output_shape((height, width))
    if out is None:
        out = np.empty((height, len(kernels), width, count), maps.dtype)
    np.matmul(kernels, unfold(maps, window), out=out.reshape(height, len(kernels), -1))
    return out


def unfold(maps: Array, window: Window, purpose: str = "windows") -> Array:
    """Every window as a column, in scratch memory: (row, kernel row × kernel column × channel, column × image)."""
    height, channels, width, count = maps.shape
    height, width = window.output_shape((height, width))
    kernel_height, kernel_width = window.size
    maps, rows_apart = padded(maps, window), window.stride
    if window.dilation > 1:
        rows = np.add.outer(np.arange(height) * window.stride, np.arange(kernel_height) * window.dilation)
        maps, rows_apart = maps[rows.ravel()], kernel_height
    copies = scratch(purpose, (len(maps), kernel_width, channels, width, count), maps.dtype)
    for column in range(kernel_width):
        copies[:, column] = maps[:, :, column * window.dilation :: window.stride][:, :, :width]
    shape = (height, kernel_height * kernel_width * channels, width * count)
    return np.ndarray(shape, maps.dtype, copies, 0, (rows_apart * copies.strides[0], copies.strides[2], maps.itemsize))


def padded(maps: Array, window: Window) -> Array:
    if window.padding == "valid":
        return maps
    height, channels, width, count = maps.shape
    (top, bottom), (left, right) = window.margins
    out = scratch("padded", (top + height + bottom, channels, left + width + right, count), maps.dtype)
    inside = out[top : top + height]
    inside[:, :, left : left + width] = maps
    wrap = window.padding == "wrap"
    for column in (*range(-left, 0), *range(width, width + right)):
        inside[:, :, left + column] = maps[:, :, column % width] if wrap else 0
    for row in (*range(-top, 0), *range(height, height + bottom)):
        out[top + row] = inside[row % height] if wrap else 0
    return out
