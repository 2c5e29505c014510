"""Layers on (feature, image) arrays, and the loss. `dy` is the gradient of a layer's output `y`, `dx` of its input."""

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.convolution import relu_in_place
from tui_vision.models.network.graph import Slot, Step


def dense(x: Array, slot: Slot, units: int, role: str = "hidden") -> Step:
    """Each unit is a weighted sum of every input. A "hidden" matrix starts at random, and a "readout" at zero."""
    matrix = slot.weight(role, lambda: slot.random(units, len(x)) * (role == "hidden"))
    bias = slot.weight("bias", lambda: np.zeros((units, 1)))

    def backward(dy: Array) -> Array:
        slot.learn(**{role: dy @ x.T}, bias=dy.sum(axis=1, keepdims=True))
        return x if slot.first else np.matmul(matrix.T, dy, out=slot.memory("dx", x.shape, x))

    y = np.matmul(matrix, x, out=slot.memory("y", (units, x.shape[1]), x))
    y += bias
    return y, backward


def relu(x: Array, slot: Slot) -> Step:
    def backward(dy: Array) -> Array:
        dy *= y > 0
        return dy

    # In place, since no layer that feeds a ReLU needs its own output again.
    y = relu_in_place(x)
    return y, backward


def maxout(x: Array, slot: Slot, pieces: int) -> Step:
    """Each unit is the largest of several inputs, and only the winner learns."""
    rivals = x.reshape(pieces, -1, x.shape[-1])
    y = rivals.max(axis=0)
    return y, lambda dy: ((rivals == y) * dy).reshape(x.shape)


def softmax(scores: Array) -> Array:
    """(class, image) scores -> probabilities."""
    odds = np.exp(scores - scores.max(axis=0))
    probabilities: Array = odds / odds.sum(axis=0)
    return probabilities


def cross_entropy(scores: Array, labels: Array, smoothing: float = 0.0) -> tuple[float, Array]:
    """The mean loss, and its gradient. Smoothing spreads that share of each label over all the classes.

    Smoothed labels would leave a network unsure even of easy images. So the loss sees the scores toned down, and
    at full strength they give probabilities that can be shown.
    """
    classes, count = scores.shape
    temperature = 1 + 3 * smoothing
    wanted = np.full_like(scores, smoothing / classes)
    wanted[labels, np.arange(count)] += 1 - smoothing
    probabilities = softmax(scores / temperature)
    loss = -(wanted * np.log(probabilities + 1e-30)).sum() / count
    return float(loss), (probabilities - wanted) / (count * temperature)
