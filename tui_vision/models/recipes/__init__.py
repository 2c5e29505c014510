"""The table of built-in models. Pickers, `--help` and the cache all follow it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from tui_vision.core import Array, Dials, edge_histogram, quadrant_edges
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.recipes.classical import Classical
from tui_vision.models.recipes.convolutional import Convnet, Robust, Strided
from tui_vision.models.recipes.flat import (
    Augmented,
    ExactLogistic,
    Guess,
    Logistic,
    Maxout,
    pixels,
    pixels_and_edges,
    pooled_edges,
)


class Method(Protocol):
    """A recipe, sized to one data set. Making one is quick, and raises if the images do not suit it."""

    @property
    def images_at_once(self) -> int: ...

    def train(self) -> Training: ...

    def scores(self, weights: Weights, images: Array) -> Array:
        """Grey or colour images -> (class, image) scores, whose softmax is the probabilities."""
        ...


@dataclass(frozen=True)
class Recipe:
    note: str
    method: Callable[[Dataset, Dials], Method]
    uses_dials: bool = False
    group: str = ""  # the heading that it stands under in a picker


def _group(heading: str, recipes: dict[str, Recipe]) -> dict[str, Recipe]:
    return {name: replace(recipe, group=heading) for name, recipe in recipes.items()}


_ON_PIXELS = {
    "guess": Recipe("always the commonest class", lambda data, _: Guess(data)),
    "pixels": Recipe(
        "logistic regression on raw pixels", lambda data, _: ExactLogistic(data, pixels, takes_colour=True)
    ),
    "pixels-maxout": Recipe("ten maxout units on raw pixels", lambda data, _: Maxout(data, pixels, takes_colour=True)),
    "augmented": Recipe("pixels, a hidden layer and altered copies", lambda data, _: Augmented(data)),
}
_WITH_FIXED_KERNELS = {
    "edges": Recipe("logistic regression on 8 quadrant edges", lambda data, _: ExactLogistic(data, quadrant_edges)),
    "both": Recipe(
        "logistic regression on pixels and edges",
        lambda data, _: ExactLogistic(data, pixels_and_edges, takes_colour=True),
    ),
    "histogram": Recipe("logistic regression on the edge histogram", lambda data, _: Logistic(data, edge_histogram)),
    "pooled": Recipe(
        "logistic regression on pooled edges", lambda data, dials: Logistic(data, pooled_edges(dials)), uses_dials=True
    ),
    "pooled-maxout": Recipe(
        "ten maxout units on pooled edges", lambda data, dials: Maxout(data, pooled_edges(dials)), uses_dials=True
    ),
    "classical": Recipe("the best that fixed kernels can do", lambda data, _: Classical(data)),
}
_WITH_LEARNED_KERNELS = {
    "strided": Recipe("an ordinary convnet, with strides", lambda data, _: Strided(data)),
    "convnet": Recipe("learned kernels, blind to wrapped shifts", lambda data, _: Convnet(data)),
    "robust": Recipe("learned kernels and altered copies", lambda data, _: Robust(data)),
}
RECIPES = (
    _group("Pixels", _ON_PIXELS)
    | _group("Fixed kernels", _WITH_FIXED_KERNELS)
    | _group("Learned kernels", _WITH_LEARNED_KERNELS)
)
