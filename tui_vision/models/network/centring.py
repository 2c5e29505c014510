"""Where the pooling grid starts.

Wrapped convolutions and a global maximum cannot tell where anything is, but 2×2 pooling can: a shift of one pixel
puts different pixels together. The cure is a grid that moves with the image. Adaptive polyphase sampling does that
by choosing among the grid's offsets, if the stride divides the size. Tying the grid to the centre of mass makes the
same kind of choice at any size, and also makes every shifted copy add up its floats in the same order.
"""

from functools import cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tui_vision.core.arrays import Array


def centre(stack: Array) -> Array:
    """Roll each of (n, c, h, w) images, blank at 0, until its mass is in the middle. All its shifts give one result."""
    height, width = stack.shape[2:]
    # Sums of whole numbers are exact in any order.
    mass = np.rint(np.abs(stack) * 255).sum(axis=1, dtype=np.float64)
    rows, columns = mass @ np.ones(width) @ _centrality(height), np.ones(height) @ mass @ _centrality(width)
    top, left = rows.argmax(axis=1), columns.argmax(axis=1)

    best_rows, best_columns = (merit == merit.max(axis=1, keepdims=True) for merit in (rows, columns))
    tied = np.flatnonzero(best_rows.sum(axis=1) + best_columns.sum(axis=1) > 2)
    if len(tied):
        ranks = _signatures(stack[tied]) * (best_rows[tied, :, None] & best_columns[tied, None, :])
        top[tied], left[tied] = np.divmod(ranks.reshape(len(tied), -1).argmax(axis=1), width)
    return roll_each(stack, top, left)


def roll_each(stack: Array, top: Array, left: Array) -> Array:
    """Wrap each image round so that it begins at its own row `top` and column `left`."""
    count, _, height, width = stack.shape
    windows = sliding_window_view(np.tile(stack, (2, 2)), (height, width), axis=(2, 3))
    rolled: Array = windows[np.arange(count), :, top % height, left % width]
    return rolled


@cache
def _centrality(length: int) -> Array:
    """(place, start): how near the middle a place lies, in whole numbers, when the axis begins at `start`."""
    places = (np.arange(length)[:, None] - np.arange(length)) % length
    nearness: Array = np.rint(-1024 * np.cos(2 * np.pi * (places + 0.5) / length))
    return nearness


def _signatures(stack: Array) -> Array:
    """For each pixel, a hash of the whole image as seen from there. Two agree only where the image repeats."""
    channels = (stack + 0).view(np.uint32).astype(np.uint64).swapaxes(0, 1)  # Adding 0 turns -0.0 into 0.0.
    hashes = reduce(lambda mixed, channel: mixed * 0x94D049BB133111EB + channel, channels)
    for axis in (1, 2):
        for doubling in range((hashes.shape[axis] - 1).bit_length()):
            hashes = (hashes * 0x9E3779B97F4A7C15 + np.roll(hashes, 2**doubling, axis)) * 0xBF58476D1CE4E5B9
            hashes ^= hashes >> 31
    signatures: Array = hashes | 1
    return signatures
