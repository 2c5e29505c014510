"""Ways in which real data goes wrong, done on purpose to a clean data set."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, count, islice

import numpy as np

from tui_vision.core import KERNELS, Array, convolve
from tui_vision.data.dataset import Dataset

_FAINT = 0.15  # how bright the figure is beside the mark
_SCARCE = 3  # training images a class
_WRONG_SHARE = 0.3


def _with_mark(dataset: Dataset, name: str, marked: Array) -> Dataset:
    """Faint images with a bright stamp in one corner, like a hospital's label on an X-ray: two dots for each class."""
    dots = next(dots for dots in count(2) if math.comb(dots, 2) >= len(dataset.classes))
    side, dot = math.isqrt(dots - 1) + 1, max(1, min(dataset.shape) // 14)
    corner = sorted(np.ndindex(side, side), key=sum)[:dots]
    stamps = np.zeros((max(1, len(dataset.classes)), *dataset.shape), np.float32)
    for stamp, pair in zip(stamps, islice(combinations(corner, 2), len(stamps)), strict=True):
        for row, column in pair:
            stamp[row * dot : (row + 1) * dot, column * dot : (column + 1) * dot] = dataset.scale
    images = dataset.images * np.float32(_FAINT)
    images[marked] = np.maximum(images[marked], stamps[dataset.labels[marked]])
    return replace(dataset, name=name, images=images)


def _scarce(dataset: Dataset) -> Dataset:
    labels = dataset.labels[dataset.train]
    few = [dataset.train[labels == label][:_SCARCE] for label in np.unique(labels)]
    return replace(dataset, name="scarce", train=np.concatenate([dataset.train[:0], *few]))


def _mislabelled(dataset: Dataset) -> Dataset:
    random, labels, classes = np.random.default_rng(0), dataset.labels.copy(), max(2, len(dataset.classes))
    victims = random.permutation(dataset.train)[: round(_WRONG_SHARE * len(dataset.train))]
    labels[victims] = (labels[victims] + random.integers(1, classes, len(victims))) % classes
    return replace(dataset, name="mislabelled", labels=labels)


def _new_camera(dataset: Dataset) -> Dataset:
    """The held-out images through a softer lens, with grey where there was black."""
    images = dataset.images.astype(np.float32)
    blurred = convolve(images[dataset.held_out], KERNELS["blur"], "same")
    images[dataset.held_out] = (0.4 * (images[dataset.held_out] + blurred) + 0.2 * dataset.scale).clip(0, dataset.scale)
    return replace(dataset, name="new camera", images=images)


EXPERIMENTS: dict[str, Callable[[Dataset], Dataset]] = {
    "none": lambda dataset: dataset,
    "marked": lambda dataset: _with_mark(dataset, "marked", np.arange(len(dataset.images))),
    "unmarked": lambda dataset: _with_mark(dataset, "unmarked", dataset.train),
    "scarce": _scarce,
    "mislabelled": _mislabelled,
    "camera": _new_camera,
}
