"""Models that see an image as one row of numbers: its pixels, or fixed measurements of its edges."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tui_vision.core import Array, Dials, pooled_features, quadrant_edges
from tui_vision.data.dataset import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.augmentation import Variety
from tui_vision.models.network.graph import Layer, Network
from tui_vision.models.network.layers import dense, maxout, relu
from tui_vision.models.network.rows import set_aside, shuffled
from tui_vision.models.network.trainer import Schedule, Trainer
from tui_vision.models.recipes.sizing import shards_for, within, working_shape
from tui_vision.models.recipes.training_set import at_size, in_channels, in_memory, read_then_train

# A stack of images -> (n, features)
Describe = Callable[[Array], Array]

MAX_FEATURES = 2**20
MAX_WEIGHTS = 2**23  # Training keeps several copies of each, and changes them all at every step.
MOST_WEIGHT_UPDATES = 2e9
CURVE_POINTS = 40
MAXOUT_UNITS, MAXOUT_PIECES = 10, 6


def pixels(images: Array) -> Array:
    return images.reshape(len(images), -1)


def pixels_and_edges(images: Array) -> Array:
    return np.hstack([pixels(images), quadrant_edges(in_channels(images, colour=False))])


def pooled_edges(dials: Dials) -> Describe:
    """Pooled features, scaled to unit length as the histogram is, so that the strength of the light drops out."""
    return lambda images: unit_length(pooled_features(images, dials))


def unit_length(rows: Array) -> Array:
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None] + 1e-12
    return rows


class Logistic:
    """Logistic regression by gradient descent. Features are worked out batch by batch, and never all kept."""

    hidden: tuple[Layer, ...] = ()

    def __init__(self, dataset: Dataset, describe: Describe, takes_colour: bool = False) -> None:
        """Unless it `takes_colour`, `describe` is given luminance."""
        self.dataset, self.shape, self.colour = dataset, dataset.shape, takes_colour and dataset.colour
        self.describe: Describe = lambda images: describe(in_channels(images, self.colour))
        self.features = self.describe(np.zeros((1, *dataset.shape), np.float32)).size
        self.weight_count = self.features * self._first_units()
        self._check_size()
        self.cost = max(self.features, math.prod(dataset.shape))  # of one image, in values touched
        self.images_at_once = within(1, 400_000 / self.cost, 512)
        readout = partial(dense, units=len(dataset.classes), role="readout")
        self.network = Network([*self.hidden, readout], self._inputs, self.images_at_once)

    def schedule(self) -> Schedule:
        batch = within(16, 4e6 / self.cost, 128)
        images = min(60 * len(self.dataset.train), 5e8 / self.cost)
        rate = 0.2 / math.sqrt(self.features)
        steps = within(400, min(images / batch, MOST_WEIGHT_UPDATES / self.weight_count), 5000)
        return Schedule(steps, batch, rate=rate, forgetting=1, smoothing=0.005)

    def train(self) -> Training:
        return read_then_train(in_memory(self.dataset, self.shape, self.colour), self._train_on)

    def scores(self, weights: Weights, images: Array) -> Array:
        return self.network.scores(weights, images)

    def _check_size(self) -> None:
        smaller = "give --image-shape 32x32" if self.dataset.files else "use smaller images"
        if self.features > MAX_FEATURES:
            raise InputError(
                f"{self.features:,} features per image are more than the limit of {MAX_FEATURES:,}; "
                f"{smaller}, or use fewer kernels or a longer stride"
            )
        if self.weight_count > MAX_WEIGHTS:
            raise InputError(
                f"{self.features:,} features per image need {self.weight_count:,} weights, more than the limit of "
                f"{MAX_WEIGHTS:,}; {smaller}, or use a model that shrinks them itself, such as strided"
            )

    def _first_units(self) -> int:
        """How many weighted sums read every feature."""
        return len(self.dataset.classes)

    def _train_on(self, dataset: Dataset) -> Training:
        return self._trainer(dataset, dataset.train).run()

    def _trainer(self, dataset: Dataset, rows: Array) -> Trainer:
        sample = shuffled(rows)[: max(16, 4 * self.images_at_once)]
        features = self.describe(dataset.images[sample].astype(np.float32))
        variance = features.var(axis=0)
        # Adding the mean variance keeps a feature that hardly ever changes from being magnified.
        standard = np.stack([features.mean(axis=0), np.sqrt(variance + variance.mean() + 1e-12)])
        return Trainer(self.network, self.schedule(), dataset, rows, {"standard": standard})

    def _inputs(self, weights: Weights, images: Array) -> Array:
        mean, spread = weights["standard"]
        features: Array = self.describe(images.astype(mean.dtype)) - mean
        features /= spread
        return features.T

    def _unscaled(self, matrix: Array, bias: Array) -> Weights:
        """Weights that apply a matrix and bias to the float64 features as they are."""
        standard = np.stack([np.zeros(self.features), np.ones(self.features)])
        return {"standard": standard, "0.readout": matrix, "0.bias": bias[:, None]}


class Guess(Logistic):
    """With no features, all that is left is how common each class is."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset, lambda images: pixels(images)[:, :0])

    def train(self) -> Training:
        yield 0.0
        counts = np.bincount(self.dataset.labels[self.dataset.train], minlength=len(self.dataset.classes))
        return self._unscaled(np.empty((len(counts), 0)), np.log(counts + 1e-30))


class ExactLogistic(Logistic):
    """scikit-learn's logistic regression, on the values as they are, where the job is small enough for it."""

    def _train_on(self, dataset: Dataset) -> Training:
        rows, classes = dataset.train, len(dataset.classes)
        if len(rows) * self.cost * classes > 2e6:
            return (yield from super()._train_on(dataset))
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        yield 0.5  # The import takes as long as the fit.
        # On unscaled values the solver may stop at its limit, a little short of the optimum, and that is good enough.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            features = self.describe(dataset.images[rows].astype(np.float64))
            fitted = LogisticRegression(max_iter=5000).fit(features, dataset.labels[rows])
        matrix, bias = np.zeros((classes, self.features)), np.full(classes, -np.inf)
        bias[fitted.classes_] = 0
        scored = fitted.classes_[-len(fitted.coef_) :]  # Of two classes, it scores only the second.
        matrix[scored], bias[scored] = fitted.coef_, fitted.intercept_
        return self._unscaled(matrix, bias)


class Maxout(Logistic):
    """Ten hidden units, each the largest of several weighted sums. It keeps its learning curves."""

    hidden = (partial(dense, units=MAXOUT_UNITS * MAXOUT_PIECES), partial(maxout, pieces=MAXOUT_PIECES))

    def schedule(self) -> Schedule:
        return replace(super().schedule(), rate=0.01, forgetting=12, smoothing=0)

    def _first_units(self) -> int:
        return MAXOUT_UNITS * MAXOUT_PIECES

    def _train_on(self, dataset: Dataset) -> Training:
        checked = max(64, 4 * self.images_at_once)
        rows, validation = set_aside(dataset.train, checked)
        trainer = self._trainer(dataset, rows)
        points: list[tuple[float, float]] = []
        for done in trainer.run():
            if done * CURVE_POINTS >= len(points) + 1:
                points.append((trainer.accuracy(rows[:checked]), trainer.accuracy(validation)))
            yield done
        return trainer.weights | {"curves": np.array(points).T}


class Augmented(Logistic):
    """Pixels, with a hidden layer, since a linear model is too small to absorb altered copies."""

    # Mostly shifts, each of which it must learn as a new picture.
    variety = Variety(bent=0.25, moved=0.95, wrapped=0.7, moved_anywhere=0, restroked=0.1, noisy=0.1)

    def __init__(self, dataset: Dataset) -> None:
        shape = working_shape(dataset.shape)
        self.units = within(256, 2**16 / math.prod(shape), 1024)
        self.hidden = (partial(dense, units=self.units), relu)
        super().__init__(dataset, lambda images: pixels(at_size(images, shape)), takes_colour=True)
        self.shape = shape

    def schedule(self) -> Schedule:
        most_images = 500_000 if self.colour else 1_500_000  # Colour costs three times as much.
        images, batch = within(150_000, 380 * len(self.dataset.train), most_images), 512
        shards = shards_for(images * self.features / 5)  # A pixel costs about a fifth of what it does a convnet.
        return Schedule(images // (batch * shards), batch, shards, forgetting=1, smoothing=0.2, variety=self.variety)

    def _first_units(self) -> int:
        return self.units
