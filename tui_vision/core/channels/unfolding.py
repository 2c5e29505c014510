"""Convolution of maps that have many channels. Every network here runs on it, and so does `convolve`.

A kernel reads every channel under its window, and makes one channel of the result:

    for row, column, image, and each kernel k:
        out[row, k, column, image] = (maps[window's rows, :, window's columns, image] * kernels[k]).sum()

*Unfolding* turns that loop into a matrix product, which processors are built for. Write each kernel's weights as a row
of one matrix, and each window's values, in the same order, as a column of another. A row times a column is then one
of the sums. The price is copying the windows, so each of the two storage orders in maps.py has its own way to do that.
"""

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.channels.maps import by_pixel, is_channels_last, output_shape, overlapping_view, padded
from tui_vision.core.window import Window
from tui_vision.core.workers import scratch


def convolve_channels(maps: Array, kernels: Array, window: Window, out: Array, first_row: int = 0) -> Array:
    """Fill `out` with the convolved maps, or with the band of them that starts at `first_row`.

    Each kernel is one row of weights, in the order kernel row × kernel column × channel. `out` may be stored in
    either order, and the maps are read fastest if they are stored in the same one.

    >>> two_channels = np.array([[1.0, 2, 3], [10, 20, 30]]).reshape(1, 2, 3, 1)
    >>> kernels = np.array([[1.0, 0, 0, 1]])  # the first channel on the left, plus the second on the right
    >>> convolve_channels(two_channels, kernels, Window((1, 2)), out=np.empty((1, 1, 2, 1))).ravel().tolist()
    [21.0, 32.0]
    """
    rows = range(first_row, first_row + len(out))
    if is_channels_last(out):
        windows = _unfold_channels_last(maps, window, rows)
        np.matmul(kernels, windows, out=by_pixel(out).reshape(-1, len(kernels)).T)
    else:
        windows = unfold(maps, window, rows=rows)
        np.matmul(kernels, windows, out=out.reshape(len(out), len(kernels), -1))
    return out


def unfold(maps: Array, window: Window, purpose: str = "windows", rows: range | None = None) -> Array:
    """One matrix of windows for each row of the result: (row, weight, column × image), in scratch memory.

    *Shared rows.* Windows one row apart share all their rows but one. So each row is copied once per kernel *column*,
    and the matrices of successive rows are overlapping views of those copies: 3 copies for 3×3, not 9.
    """
    _, channels, _, count = maps.shape
    height, width = output_shape(maps, window)
    rows = rows or range(height)
    kernel_height, kernel_width = window.size
    maps, rows_apart = np.ascontiguousarray(padded(maps, window, rows, channels_last=False)), window.stride
    if window.dilation > 1:
        # A dilated window's rows are not neighbours, so list each window's own rows, one window after another.
        tops, downward = np.arange(len(rows)) * window.stride, np.arange(kernel_height) * window.dilation
        maps, rows_apart = maps[np.add.outer(tops, downward).ravel()], kernel_height

    down, next_channel, across, next_image = maps.strides
    copies = scratch(purpose, (len(maps), kernel_width, channels, width, count), maps.dtype)
    steps = (down, across * window.dilation, next_channel, across * window.stride, next_image)
    copies[:] = overlapping_view(maps, copies.shape, steps)

    down, _, next_weight, _, _ = copies.strides
    shape = (len(rows), kernel_height * kernel_width * channels, width * count)
    return overlapping_view(copies, shape, (down * rows_apart, next_weight, copies.itemsize))


def _unfold_channels_last(maps: Array, window: Window, rows: range) -> Array:
    """One matrix for all the windows: (weight, row × image × column).

    Deep in a network the rows are short and the kernels are many, so a product per row would spend its time fetching
    the kernels again. And with channels last, each pixel is a long run of memory, so a window is cheap to copy whole.
    """
    _, channels, _, count = maps.shape
    _, width = output_shape(maps, window)
    pixels = np.ascontiguousarray(by_pixel(padded(maps, window, rows, channels_last=True)))
    if window.size == (1, 1) and window.stride == 1:
        return pixels.reshape(-1, channels).T  # Each pixel is its own window, so there is nothing to copy.

    down, next_image, across, next_channel = pixels.strides
    between_windows = (down * window.stride, next_image, across * window.stride)
    within_a_window = (down * window.dilation, across * window.dilation, next_channel)
    copies = scratch("windows", (len(rows), count, width, *window.size, channels), maps.dtype)
    copies[:] = overlapping_view(pixels, copies.shape, between_windows + within_a_window)
    return copies.reshape(len(rows) * count * width, -1).T
