"""Layers on (row, channel, column, image) maps."""

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.channels import convolve_channels, unfold
from tui_vision.core.pooling import pool_channels
from tui_vision.core.window import Window
from tui_vision.models.network.graph import Context, OutputAndBackward

SIDE = 3
WRAPPED = Window((SIDE, SIDE), padding="wrap")
ZERO_PADDED = Window((SIDE, SIDE), padding="same")
HALVING = Window((2, 2), stride=2)


def convolution(x: Array, context: Context, channels: int, window: Window = WRAPPED) -> OutputAndBackward:
    """Learned kernels, WRAPPED or ZERO_PADDED. Each is a row of weights: kernel row × kernel column × channel."""
    height, inputs, width, count = x.shape
    kernels = context.weight("kernels", lambda: context.random(channels, SIDE * SIDE * inputs))
    # Learning reads the unfolded windows again, so each layer then keeps its own.
    windows = unfold(x, window, f"{context.index}.windows" if context.learning else "windows")

    def backward(dy: Array) -> Array:
        context.learn(kernels=(_strips(dy) @ windows.mT).sum(axis=0))
        if context.first:
            return x
        # A pixel's gradient adds up those of all the windows that read it. That is a convolution too, with the kernels
        # turned round.
        turned = kernels.reshape(channels, SIDE * SIDE, inputs)[:, ::-1].T.reshape(inputs, -1)
        return convolve_channels(dy, turned, window, out=context.memory("dx", x.shape, x))

    y = context.memory("y", (height, channels, width, count), x)
    np.matmul(kernels, windows, out=_strips(y))
    return y, backward


def max_pool(x: Array, context: Context) -> OutputAndBackward:
    """The largest of each 2×2 square. An odd last row or column is dropped."""
    height, channels, width, count = x.shape
    y = pool_channels(x, HALVING, "max", out=context.memory("y", (height // 2, channels, width // 2, count), x))

    def backward(dy: Array) -> Array:
        dx = context.memory("dx", x.shape, x)
        dx[height // 2 * 2 :] = dx[:, :, width // 2 * 2 :] = 0
        for row, column in np.ndindex(2, 2):
            corner = np.s_[row : height - 1 + row : 2, :, column : width - 1 + column : 2]
            won = np.multiply(dy, x[corner] == y, out=dx[corner])
            dy -= won  # If two corners tie, only the first gets the gradient.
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
