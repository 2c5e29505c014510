"""How gradients become changes to the weights."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.models.model import Weights

MOMENTUM = 0.9
MUON_RATE = 0.02
PLAIN_RATE, PLAIN_DECAY = 0.1, 0.1


class Optimiser:
    """Muon for kernels and hidden matrices, Adam for biases and the readout, each with weight decay.

    Muon learns faint patterns as fast as strong ones, so its kernels work well and look like noise. The weights named
    in `plain` follow the gradient as it is, decay quickly, and `balancing` pulls their sum to zero. They forget their
    random start, and end as the images' strongest useful contrasts, such as edges.
    """

    def __init__(
        self, weights: Weights, rate: float, decay: float, plain: Collection[str] = (), balancing: float = 0.0
    ) -> None:
        self.weights, self.rate, self.decay, self.plain = weights, rate, decay, plain
        self.balancing = balancing
        self.steps = 0
        self.means: dict[str, Any] = defaultdict(float)
        self.squares: dict[str, Any] = defaultdict(float)

    def step(self, gradients: Weights, pace: float) -> None:
        """Move every weight downhill, at `pace` times the full rate."""
        self.steps += 1
        for key, gradient in gradients.items():
            weight, role = self.weights[key], key.partition(".")[2]
            if role == "moments":  # A running mean and variance. Their "gradient" is how far they are from the batch's.
                weight -= gradient * max(0.05 + 0.25 * pace, 1 / self.steps)
                continue
            self.means[key] += (1 - MOMENTUM) * (gradient - self.means[key])
            decay = self.decay
            if key in self.plain:
                lengths = np.linalg.norm(self.means[key], axis=1, keepdims=True)
                change, decay = PLAIN_RATE * self.means[key] / (lengths + 1e-12), PLAIN_DECAY
                change += self.balancing * weight.mean(axis=1, keepdims=True)
            elif role in ("kernels", "hidden"):
                change = MUON_RATE * _evened_out(gradient + MOMENTUM * (self.means[key] - gradient))
            else:
                self.squares[key] += 0.01 * (gradient**2 - self.squares[key])
                typical = np.sqrt(self.squares[key] / (1 - 0.99**self.steps))
                change = self.rate * self.means[key] / (typical + 1e-8)
            if role != "bias":
                weight *= 1 - pace * decay
            weight -= pace * change


def _evened_out(matrix: Array) -> Array:
    """The matrix with all its singular values brought near 1, so that a step learns in every direction at once.

    This is the Newton-Schulz iteration of Keller Jordan's Muon, with its coefficients. Each round multiplies the
    matrix by a polynomial of its Gram matrix, so the rounds can all be made on that, which is much smaller.
    """
    rows, columns = matrix.shape
    if rows > columns:
        return _evened_out(matrix.T).T * math.sqrt(rows / columns)
    gram = matrix @ matrix.T
    identity, size = np.eye(rows, dtype=matrix.dtype), gram.trace() + 1e-24
    gram, product = gram / size, identity / np.sqrt(size)
    for _ in range(4):
        factor = 3.4445 * identity - 4.775 * gram + 2.0315 * (gram @ gram)
        gram, product = factor @ gram @ factor, factor @ product
    evened: Array = product @ matrix
    return evened
