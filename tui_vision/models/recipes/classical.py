"""The best that fixed kernels can do: smoothly pooled edge directions, compared with those of remembered images.

The classifier is ridge regression with a Gaussian measure of likeness. Its cost grows as the cube of the images
remembered, so on a large set it starts from a sample, and in each round adds the images that it finds hardest.
"""

import math
from functools import cache, partial

import numpy as np

from tui_vision.core import KERNELS, Array, convolve, relu
from tui_vision.core.workers import in_parallel, single_threaded_blas
from tui_vision.data.dataset import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.rows import in_blocks, shuffled
from tui_vision.models.recipes.flat import Describe, unit_length
from tui_vision.models.recipes.sizing import within, working_shape
from tui_vision.models.recipes.training_set import at_size, in_channels, in_memory, read_then_train

DIRECTIONS = 12
GRID = 7
COMPONENTS = 128
MOST_IMAGES = 100_000
MOST_VOTES = 20_000_000  # Each image has one for each class.
MAX_CLASSES = 2000
# How many images are remembered in each round.
ROUNDS = (3000, 3600, 4200, 4900, 5600, 6300, 7000, 8000)
RIDGE = 0.01
# Ridge regression aims at scores of 0 and 1. This many times those makes a softmax about as sure as it is right.
SHARPNESS = 10

_ANGLES = np.arange(DIRECTIONS)[:, None, None] * 2 * np.pi / DIRECTIONS
_BANK = np.cos(_ANGLES) * KERNELS["vertical"] + np.sin(_ANGLES) * KERNELS["horizontal"]


class Classical:
    def __init__(self, dataset: Dataset) -> None:
        if len(dataset.classes) > MAX_CLASSES:
            raise InputError(f"classical remembers too few images for more than {MAX_CLASSES:,} classes; use convnet")
        self.dataset, self.shape = dataset, working_shape(dataset.shape)
        self.images_at_once = within(1, 100_000 / math.prod(dataset.shape), 128)
        self._describe(np.zeros((1, *dataset.shape)))  # Raises if the kernels do not fit.

    def scores(self, weights: Weights, images: Array) -> Array:
        return SHARPNESS * _votes(weights, self._place(weights, images)).T

    def train(self) -> Training:
        return read_then_train(in_memory(self.dataset, self.shape, colour=False), self._train_on)

    def _train_on(self, dataset: Dataset) -> Training:
        def of_each_block(work: Describe, rows: Array) -> list[Array]:
            return in_parallel(lambda block: work(dataset.images[block]), in_blocks(rows, self.images_at_once))

        rows = shuffled(dataset.train)[: min(MOST_IMAGES, MOST_VOTES // len(dataset.classes))]
        weights = _principal_axes(np.concatenate(of_each_block(self._describe, rows[:5000])))
        places = []
        for group in in_blocks(rows, 5000):
            places += of_each_block(partial(self._place, weights), group)
            yield 0.1 * len(places) * self.images_at_once / (len(rows) + 5000)
        wanted = dataset.labels[rows, None] == np.arange(len(dataset.classes))
        return weights | (yield from _remember_hardest(np.concatenate(places), wanted))

    def _describe(self, images: Array) -> Array:
        """Images -> (n, features) of unit length: how much edge runs each way, around each point of a grid."""
        ink = at_size(in_channels(images.astype(np.float32), colour=False), self.shape) - self.dataset.background
        edges = convolve(ink, _BANK, "same")
        # An edge excites every kernel within 90° of it. Only those near the strongest should count.
        edges = relu(edges - 0.7 * edges.max(axis=1, keepdims=True))
        count, _, height, width = edges.shape
        across = (edges.reshape(-1, width) @ _bells(width).T).reshape(count * DIRECTIONS, height, -1)
        return unit_length(np.sqrt(_bells(height) @ across).reshape(count, -1))

    def _place(self, weights: Weights, images: Array) -> Array:
        places: Array = (self._describe(images) - weights["mean"]) @ weights["axes"]
        return places


@cache
def _bells(length: int) -> Array:
    """(grid point, pixel): Gaussian pooling windows along one axis."""
    points = min(GRID, length)
    distances = (np.arange(length) + 0.5) * points / length - (np.arange(points)[:, None] + 0.5)
    bells: Array = np.exp(-2 * distances**2).astype(np.float32)
    return bells * (bells > 1e-6)  # Smaller values would make subnormal products, which are slow.


def _principal_axes(features: Array) -> Weights:
    """The directions in which the features vary most, scaled to put two typical images 0.7 apart."""
    mean = features.mean(axis=0)
    with single_threaded_blas():
        variances, axes = np.linalg.eigh(np.cov(features, rowvar=False))
    spread = math.sqrt(max(variances[-COMPONENTS:].sum(), 1e-3))
    return {"mean": mean, "axes": (axes[:, -COMPONENTS:] * (0.5 / spread)).astype(np.float32)}


def _remember_hardest(places: Array, wanted: Array) -> Training:
    sizes = sorted({min(size, len(places)) for size in ROUNDS})
    progress = 0.1 + 0.9 * np.cumsum(np.square(sizes)) / np.square(sizes).sum()
    margins = np.zeros(len(places))
    for size, done in zip(sizes, progress, strict=True):
        chosen = np.argsort(margins, kind="stable")[:size]
        weights = _ridge(places[chosen], wanted[chosen])
        votes = np.concatenate(in_parallel(partial(_votes, weights), in_blocks(places, 128)))
        margins = votes[wanted] - np.where(wanted, -np.inf, votes).max(axis=1)
        margins[chosen] = -np.inf
        yield min(float(done), 1)
    return weights


def _ridge(places: Array, wanted: Array) -> Weights:
    from scipy.linalg import cho_factor, cho_solve
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        likeness = _likeness(places, places)
        likeness[np.diag_indices(len(places))] += RIDGE
        # It is symmetric, and its transpose is in the order that LAPACK can factor without a copy.
        votes = cho_solve(cho_factor(likeness.T, overwrite_a=True), wanted.astype(np.float32))
    return {"remembered": places, "votes": votes}


def _votes(weights: Weights, places: Array) -> Array:
    votes: Array = _likeness(places, weights["remembered"]) @ weights["votes"]
    return votes


def _likeness(these: Array, those: Array) -> Array:
    """exp(−distance²) from each of these to each of those."""
    likeness: Array = (2 * these) @ those.T
    likeness -= np.vecdot(these, these)[:, None]
    likeness -= np.vecdot(those, those)
    np.exp(likeness, out=likeness)
    return likeness
