"""Layers on (feature, image) arrays, and the loss. `dy` is the gradient of a layer's output `y`, `dx` of its input."""

import numpy as np

from tui_vision.core.arrays import Array, softmax
from tui_vision.core.convolution import relu_in_place
from tui_vision.models.network.graph import Context, OutputAndBackward


def dense(x: Array, context: Context, units: int, role: str = "hidden") -> OutputAndBackward:
    """Each unit is a weighted sum of every input. A "hidden" matrix starts at random, and a "readout" at zero."""
    shape = (units, len(x))
    matrix = context.weight(role, lambda: context.random(*shape) if role == "hidden" else np.zeros(shape))
    bias = context.weight("bias", lambda: np.zeros((units, 1)))

    def backward(dy: Array) -> Array:
        context.learn(**{role: dy @ x.T}, bias=dy.sum(axis=1, keepdims=True))
        return x if context.first else np.matmul(matrix.T, dy, out=context.memory("dx", x.shape, x))

    y = np.matmul(matrix, x, out=context.memory("y", (units, x.shape[1]), x))
    y += bias
    return y, backward


def relu(x: Array, context: Context) -> OutputAndBackward:
    def backward(dy: Array) -> Array:
        dy *= y > 0
        return dy

    # In place, since no layer that feeds a ReLU needs its own output again.
    y = relu_in_place(x)
    return y, backward


def maxout(x: Array, context: Context, pieces: int) -> OutputAndBackward:
    """Each unit is the largest of several inputs, and only the winner learns."""
    rivals = x.reshape(pieces, -1, x.shape[-1])
    y = rivals.max(axis=0)
    return y, lambda dy: ((rivals == y) * dy).reshape(x.shape)


def cross_entropy(scores: Array, labels: Array, smoothing: float = 0.0) -> tuple[float, Array]:
    """The mean loss, and its gradient. Smoothing spreads that share of each label over all the classes.

    Smoothed labels would leave a network unsure even of easy images. So the loss sees the scores toned down, and
    at full strength they give probabilities that can be shown.
    """
    classes, count = scores.shape
    temperature = 1 + 3 * smoothing
    wanted = np.full_like(scores, smoothing / classes)
    wanted[labels, np.arange(count)] += 1 - smoothing
    probabilities = softmax(scores / temperature, axis=0)
    loss = -(wanted * np.log(probabilities + 1e-30)).sum() / count
    return float(loss), (probabilities - wanted) / (count * temperature)
