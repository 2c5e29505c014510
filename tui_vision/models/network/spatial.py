"""Layers on (row, channel, column, image) maps."""

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.convolution import unfold
from tui_vision.core.workers import scratch
from tui_vision.models.network.graph import Context, OutputAndBackward

SIDE = 3


def convolution(x: Array, context: Context, channels: int, padding: str = "wrap") -> OutputAndBackward:
    """Learned 3×3 kernels. Each is a row of weights: kernel row × kernel column × channel."""
    height, inputs, width, count = x.shape
    kernels = context.weight("kernels", lambda: context.random(channels, SIDE * SIDE * inputs))
    windows = _windows(x, padding, f"{context.index}.windows" if context.learning else "windows")

    def backward(dy: Array) -> Array:
        context.learn(kernels=(_strips(dy) @ windows.mT).sum(axis=0))
        if context.first:
            return x
        # A pixel hears back from every window that it was in: a convolution again, with the kernels turned round.
        turned = kernels.reshape(channels, SIDE * SIDE, inputs)[:, ::-1].T.reshape(inputs, -1)
        dx = context.memory("dx", x.shape, x)
        np.matmul(turned, _windows(dy, padding, "windows"), out=_strips(dx))
        return dx

    y = context.memory("y", (height, channels, width, count), x)
    np.matmul(kernels, windows, out=_strips(y))
    return y, backward


def max_pool(x: Array, context: Context) -> OutputAndBackward:
    """The largest of each 2×2 square. An odd last row or column is dropped."""
    height, channels, width, count = x.shape
    corners = [
        np.s_[row : height - 1 + row : 2, :, column : width - 1 + column : 2] for row, column in np.ndindex(2, 2)
    ]
    y = np.maximum(x[corners[0]], x[corners[1]], out=context.memory("y", (height // 2, channels, width // 2, count), x))
    for corner in corners[2:]:
        np.maximum(y, x[corner], out=y)

    def backward(dy: Array) -> Array:
        dx = context.memory("dx", x.shape, x)
        dx[height // 2 * 2 :] = dx[:, :, width // 2 * 2 :] = 0
        for corner in corners:
            won = np.multiply(dy, x[corner] == y, out=dx[corner])
            dy -= won  # In a tie, the first takes all.
        return dx

    return y, backward


def normalise(x: Array, context: Context) -> OutputAndBackward:
    """Batch normalisation: give each channel mean 0 and variance 1, and then add a learned bias.

    While learning, the mean and variance are the batch's own. Afterwards they are the running averages of those.
    """
    strips, channels = _strips(x), x.shape[1]
    bias = context.weight("bias", lambda: np.zeros((channels, 1)))
    moments = context.weight("moments", lambda: np.stack([np.zeros((channels, 1)), np.ones((channels, 1))]))
    y = context.memory("y", strips.shape, x)
    if context.learning:
        mean = _channel_mean(strips)
        centred = np.subtract(strips, mean, out=context.memory("centred", strips.shape, x))
        variance = _channel_mean(centred, centred)
    else:
        mean, variance = moments
    gain = (variance + 1e-5) ** -0.5
    np.multiply(strips, gain, out=y)
    y += bias - mean * gain

    def backward(dy: Array) -> Array:
        dx = _strips(dy)
        drift = _channel_mean(dx)
        context.learn(bias=drift * (x.size // channels), moments=moments - np.stack([mean, variance]))
        # Moving or stretching a whole channel changes nothing, so those two parts of the gradient go.
        dx -= np.multiply(centred, _channel_mean(dx, centred) * gain**2, out=centred)
        dx -= drift
        dx *= gain
        return dx.reshape(x.shape)

    return y.reshape(x.shape), backward


def global_max(x: Array, context: Context) -> OutputAndBackward:
    """Each channel's strongest response anywhere, which forgets where things were: -> (channel, image)."""
    y = x.max(axis=0).max(axis=1)

    def backward(dy: Array) -> Array:
        winners: Array = np.equal(x, y[:, None], out=context.memory("dx", x.shape, x))
        winners *= (dy / winners.sum(axis=0).sum(axis=1))[:, None]
        return winners

    return y, backward


def flatten(x: Array, context: Context) -> OutputAndBackward:
    """Every value as a feature of its own, which remembers where things were: -> (feature, image)."""
    return x.reshape(-1, x.shape[-1]), lambda dy: dy.reshape(x.shape)


def _strips(maps: Array) -> Array:
    """A view with each row's columns and images as one long axis: (row, channel, column × image)."""
    return maps.reshape(*maps.shape[:2], -1)


def _channel_mean(strips: Array, times: Array | None = None) -> Array:
    """(channel, 1) means of the strips, or of their product with others. A dot product is numpy's fastest sum."""
    height, _, length = strips.shape
    sums = np.vecdot(strips, np.ones(length, strips.dtype) if times is None else times).sum(axis=0)
    means: Array = sums[:, None] / (height * length)
    return means


def _windows(maps: Array, padding: str, purpose: str) -> Array:
    height, channels, width, count = maps.shape
    padded = scratch("padded", (height + 2, channels, width + 2, count), maps.dtype)
    padded[1:-1, :, 1:-1] = maps
    if padding == "wrap":
        padded[1:-1, :, 0], padded[1:-1, :, -1] = maps[:, :, -1], maps[:, :, 0]
        padded[0], padded[-1] = padded[-2], padded[1]
    else:
        padded[0] = padded[-1] = padded[:, :, 0] = padded[:, :, -1] = 0
    return unfold(_strips(padded), SIDE, SIDE, step=count, purpose=purpose)
