"""From a recipe's name to a model: train it, or find it in the cache."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_vision.core import Array, Dials
from tui_vision.core.arrays import as_images, dimensions, softmax
from tui_vision.core.workers import in_parallel, single_threaded_blas
from tui_vision.data.dataset import Dataset
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError, unknown
from tui_vision.models.cache import Entry, code_digest
from tui_vision.models.model import Layers, Model, Training, Weights
from tui_vision.models.recipes import RECIPES, Method
from tui_vision.models.recipes.convolutional import Convnet, ConvnetLayers

USUAL_DIALS = Dials()


def trained(name: str, dataset: Dataset, dials: Dials = USUAL_DIALS) -> Model:
    """The model, trained now unless it is in the cache."""
    return build(name, finish(train(name, dataset, dials)), dataset, dials)


def finish(training: Training, report: Callable[[float], None] = lambda share: None) -> Weights:
    try:
        while True:
            report(next(training))
    except StopIteration as finished:
        weights: Weights = finished.value
        return weights


def train(name: str, dataset: Dataset, dials: Dials = USUAL_DIALS) -> Training:
    """Train and cache a model. Of several processes that ask for the same one, the first trains and the rest wait."""
    method, entry = _method(name, dataset, dials), _entry(name, dataset, dials)
    if (weights := entry.load()) is None:
        with entry.locked():
            if (weights := entry.load()) is None:
                yield 0.0
                weights = yield from method.train()
                entry.save(weights)
    yield 1.0
    return weights


def cached(name: str, dataset: Dataset, dials: Dials = USUAL_DIALS) -> Weights | None:
    _method(name, dataset, dials)  # What could never be trained is refused, not reported missing.
    return _entry(name, dataset, dials).load()


def build(name: str, weights: Weights, dataset: Dataset, dials: Dials = USUAL_DIALS) -> Model:
    return _BuiltIn(_method(name, dataset, dials), weights, dataset)


def check_learnable(dataset: Dataset) -> None:
    if not dataset.classes:
        raise InputError(f"{dataset.name} has no labels, so no model can learn from it; use data with classes")
    labels = dataset.labels[dataset.train]
    if (labels == labels[:1]).all():
        raise InputError(f"{dataset.name} has training images of fewer than two classes; a model needs at least two")


def _method(name: str, dataset: Dataset, dials: Dials) -> Method:
    if name not in RECIPES:
        raise unknown("model", name, RECIPES)
    check_learnable(dataset)
    return RECIPES[name].method(dataset, dials)


def _entry(name: str, dataset: Dataset, dials: Dials) -> Entry:
    return Entry(name, code_digest(__name__), dataset.fingerprint, dials if RECIPES[name].uses_dials else None)


@dataclass(frozen=True, eq=False)
class _BuiltIn:
    method: Method
    weights: Weights
    dataset: Dataset

    knows_data = learned_here = True
    feeding = ()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    @property
    def framing(self) -> Framing:
        return self.dataset.framing if self.dataset.lazy else Framing()

    @property
    def reads_figures(self) -> bool:
        return not self.dataset.lazy

    @property
    def white(self) -> float:
        return self.dataset.scale

    @property
    def layers(self) -> Layers | None:
        return ConvnetLayers(self.method, self.weights) if isinstance(self.method, Convnet) else None

    def probabilities(self, images: Array) -> Array:
        images = as_images(images)
        if images.shape[1:] not in (self.dataset.shape, (*self.dataset.shape, 3)):
            raise InputError(f"expected a stack of {dimensions(self.dataset.shape)} images; got shape {images.shape}")
        answers = np.empty((len(images), len(self.dataset.classes)), np.float32)

        def answer(block: slice) -> None:
            answers[block] = softmax(self.method.scores(self.weights, images[block]), axis=0).T

        size = self.method.images_at_once
        with single_threaded_blas():
            in_parallel(answer, [slice(first, first + size) for first in range(0, len(images), size)])
        return answers
