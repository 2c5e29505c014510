"""The table of built-in models. Pickers, `--help` and the cache all follow it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tui_vision.core import Array, Dials
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.recipes import convolutional, flat


class Method(Protocol):
    """A recipe, sized to one data set. Making one is quick, and raises if the images do not suit it."""

    @property
    def images_at_once(self) -> int: ...

    def train(self) -> Training: ...

    def scores(self, weights: Weights, images: Array) -> Array:
        """(n, h, w) images -> (class, image) scores, whose softmax is the probabilities."""
        ...


@dataclass(frozen=True)
class Recipe:
    note: str
    method: Callable[[Dataset, Dials], Method]
    uses_dials: bool = False


RECIPES = {
    "guess": Recipe("always the commonest class", flat.guess),
    "pixels": Recipe("logistic regression on raw pixels", flat.pixels),
    "edges": Recipe("logistic regression on 8 quadrant edges", flat.edges),
    "both": Recipe("logistic regression on pixels and edges", flat.both),
    "histogram": Recipe("logistic regression on the edge histogram", flat.histogram),
    "pooled": Recipe("logistic regression on pooled edges", flat.pooled, uses_dials=True),
    "pixels-maxout": Recipe("ten maxout units on raw pixels", flat.pixels_maxout),
    "pooled-maxout": Recipe("ten maxout units on pooled edges", flat.pooled_maxout, uses_dials=True),
    "augmented": Recipe("pixels, a hidden layer and altered copies", flat.augmented),
    "convnet": Recipe("learned kernels, blind to wrapped shifts", convolutional.convnet),
    "robust": Recipe("the convnet, trained on altered copies", convolutional.robust),
}
