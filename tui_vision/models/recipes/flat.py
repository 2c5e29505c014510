"""Models that see an image as one row of numbers: its pixels, or fixed measurements of its edges."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tui_vision.core import Array, Dials, edge_histogram, pooled_features, quadrant_edges
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.graph import Layer
from tui_vision.models.network.layers import dense, maxout, relu
from tui_vision.models.network.trainer import Network, Schedule, Trainer, set_aside
from tui_vision.models.recipes.sizing import sample, shrink, shrunk_training_set, within, working_shape

Describe = Callable[[Array], Array]
CURVE_POINTS = 40


def guess(dataset: Dataset, dials: Dials) -> "Flat":
    return Guess(dataset, lambda images: np.empty((len(images), 0), np.float32))


def pixels(dataset: Dataset, dials: Dials) -> "Flat":
    return Lesson(dataset, _pixels)


def edges(dataset: Dataset, dials: Dials) -> "Flat":
    return Lesson(dataset, quadrant_edges)


def both(dataset: Dataset, dials: Dials) -> "Flat":
    return Lesson(dataset, lambda images: np.hstack([_pixels(images), quadrant_edges(images)]))


def histogram(dataset: Dataset, dials: Dials) -> "Flat":
    return Flat(dataset, edge_histogram)


def pooled(dataset: Dataset, dials: Dials) -> "Flat":
    return Flat(dataset, partial(pooled_features, dials=dials))


def pixels_maxout(dataset: Dataset, dials: Dials) -> "Flat":
    return Maxout(dataset, _pixels)


def pooled_maxout(dataset: Dataset, dials: Dials) -> "Flat":
    return Maxout(dataset, partial(pooled_features, dials=dials))


def augmented(dataset: Dataset, dials: Dials) -> "Flat":
    return Augmented(dataset, lambda images: _pixels(shrink(images, working_shape(dataset.shape))))


def _pixels(images: Array) -> Array:
    return images.reshape(len(images), -1)


class Flat:
    """Logistic regression by gradient descent, on features that are worked out batch by batch and never all kept."""

    hidden: tuple[Layer, ...] = ()
    precision: type = np.float32

    def __init__(self, dataset: Dataset, describe: Describe) -> None:
        self.dataset, self.describe = dataset, describe
        self.features = describe(np.zeros((1, *dataset.shape), np.float32)).size
        self.values = max(self.features, math.prod(dataset.shape))
        self.images_at_once = within(1, 400_000 / self.values, 512)
        readout = partial(dense, units=len(dataset.classes), role="readout")
        self.network = Network([*self.hidden, readout], self._inputs, self.images_at_once)

    def scores(self, weights: Weights, images: Array) -> Array:
        return self.network.scores(weights, images)

    def schedule(self) -> Schedule:
        images = min(60 * len(self.dataset.train), 7e8 / self.values)
        return Schedule(
            within(300, images / 128, 5000),
            min(128, self.images_at_once * 4),
            rate=0.3 / self.features**0.5 / 2,
            decay=1e-3,
        )

    def train(self) -> Training:
        trainer = self._trainer(self.dataset, self.dataset.train)
        for step, _ in enumerate(trainer.steps()):
            yield step / trainer.schedule.steps
        return trainer.weights

    def _trainer(self, dataset: Dataset, rows: Array) -> Trainer:
        features = self.describe(dataset.images[sample(rows, 4 * self.images_at_once)].astype(np.float32))
        variance = features.var(axis=0)
        spread = np.sqrt(variance + variance.mean() + 1e-12)
        return Trainer(
            self.network, self.schedule(), dataset, rows, {"standard": np.stack([features.mean(axis=0), spread])}
        )

    def _inputs(self, weights: Weights, images: Array) -> Array:
        mean, spread = weights["standard"]
        features: Array = self.describe(images.astype(mean.dtype)) - mean
        features /= spread
        return features.T

    def _as_weights(self, matrix: Array, bias: Array) -> Weights:
        unscaled = np.stack([np.zeros(self.features), np.ones(self.features)])
        return {"standard": unscaled, "0.readout": matrix, "0.bias": bias[:, None]}


class Guess(Flat):
    def train(self) -> Training:
        yield 0.0
        counts = np.bincount(self.dataset.labels[self.dataset.train], minlength=len(self.dataset.classes))
        return self._as_weights(np.empty((len(counts), 0)), np.log(counts + 1e-30))


class Lesson(Flat):
    """scikit-learn's logistic regression on the values as they are, where the job is small enough for its solver."""

    def train(self) -> Training:
        rows, classes = self.dataset.train, len(self.dataset.classes)
        if len(rows) * max(self.values, 64) * classes > 2e6:
            return (yield from super().train())
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        yield 0.5
        features = self.describe(self.dataset.images[rows].astype(np.float64))
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            fitted = LogisticRegression(max_iter=5000).fit(features, self.dataset.labels[rows])
        matrix, bias = np.zeros((classes, self.features)), np.full(classes, -np.inf)
        bias[fitted.classes_] = 0
        scored = fitted.classes_[-len(fitted.coef_) :]  # Of two classes, it scores only the second.
        matrix[scored], bias[scored] = fitted.coef_, fitted.intercept_
        return self._as_weights(matrix, bias)


class Maxout(Flat):
    hidden = (partial(dense, units=10 * 5), partial(maxout, pieces=5))

    def schedule(self) -> Schedule:
        return replace(super().schedule(), rate=0.01, decay=2e-3)

    def train(self) -> Training:
        rows, validation = set_aside(self.dataset.train, 4 * self.images_at_once)
        trainer, curves = self._trainer(self.dataset, rows), []
        steps = trainer.schedule.steps
        for step, _ in enumerate(trainer.steps(), 1):
            if step * CURVE_POINTS // steps > len(curves):
                curves.append([trainer.accuracy(rows[: 4 * self.images_at_once]), trainer.accuracy(validation)])
            yield step / steps
        return trainer.weights | {"curves": np.array(curves).T}


class Augmented(Flat):
    hidden = (partial(dense, units=512), relu)

    def schedule(self) -> Schedule:
        images = min(250 * len(self.dataset.train), 1_000_000)
        return Schedule(max(300, images // 256), 256, rate=0.01, decay=1e-3, smoothing=0.05, augment=True)

    def train(self) -> Training:
        dataset = shrunk_training_set(self.dataset)
        trainer = self._trainer(dataset, dataset.train)
        for step, _ in enumerate(trainer.steps()):
            yield step / trainer.schedule.steps
        return trainer.weights
