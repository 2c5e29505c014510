"""A network is a list of layers. Values run forward through it, and gradients run back.

A layer is a function. It returns its output, and with it a `backward` function, which is given the loss's gradient
with respect to that output and returns the gradient with respect to the input. `backward` may overwrite its argument.
The image is always the *last* axis, so that numpy's inner loops are long even where the maps are small.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.workers import scratch
from tui_vision.models.model import Weights

Backward = Callable[[Array], Array]
OutputAndBackward = tuple[Array, Backward]


@dataclass
class Context:
    """What a layer needs in one pass through a network. Layers keep nothing themselves, so threads can share them."""

    index: int
    weights: Weights
    gradients: Weights
    learning: bool

    @property
    def first(self) -> bool:
        """Nobody reads the gradient of the first layer's input, so it need not be worked out."""
        return self.index == 0

    def weight(self, name: str, initial: Callable[[], Array]) -> Array:
        """One of this layer's arrays. The first pass creates it, and so no layer needs telling its input's size."""
        key = f"{self.index}.{name}"
        if key not in self.weights:
            self.weights[key] = initial().astype(np.float32)
        return self.weights[key]

    def random(self, rows: int, columns: int) -> Array:
        """A seeded matrix that leaves the size of what it multiplies about the same."""
        return np.random.default_rng(self.index).normal(0, columns**-0.5, (rows, columns))

    def learn(self, **gradients: Array) -> None:
        self.gradients.update({f"{self.index}.{name}": gradient for name, gradient in gradients.items()})

    def memory(self, purpose: str, shape: tuple[int, ...], like: Array) -> Array:
        return scratch(f"{self.index}.{purpose}", shape, like.dtype)


Layer = Callable[[Array, Context], OutputAndBackward]


def forward(
    layers: Sequence[Layer], weights: Weights, x: Array, learning: bool = False
) -> tuple[Array, Callable[[Array], Weights]]:
    """The network's output, and a function from the gradient of that to the gradient of every weight."""
    gradients: Weights = {}
    backwards = []
    for index, layer in enumerate(layers):
        x, backward = layer(x, Context(index, weights, gradients, learning))
        backwards.append(backward)

    def backpropagate(gradient: Array) -> Weights:
        for backward in reversed(backwards):
            gradient = backward(gradient)
        return gradients

    return x, backpropagate


def each_output(layers: Sequence[Layer], weights: Weights, x: Array) -> Iterator[Array]:
    """Every layer's output in turn. The next layer may overwrite it."""
    for index, layer in enumerate(layers):
        x, _ = layer(x, Context(index, weights, {}, learning=False))
        yield x


@dataclass(frozen=True)
class Network:
    layers: Sequence[Layer]
    # A stack of images -> what the first layer takes. It may read the weights, and does not learn.
    inputs: Callable[[Weights, Array], Array]
    images_at_once: int

    def scores(self, weights: Weights, images: Array) -> Array:
        """(class, image) scores, in scratch memory."""
        return forward(self.layers, weights, self.inputs(weights, images))[0]
