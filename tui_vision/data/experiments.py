"""Ways in which real data goes wrong, done on purpose to a clean data set."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, count, islice

import numpy as np

from tui_vision.core import KERNELS, Array, convolve
from tui_vision.data.dataset import Dataset
from tui_vision.errors import InputError

_FAINT = 0.15  # how bright the figure is beside the mark
_SCARCE = 3  # training images per class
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
    images = dataset.images[:] * np.float32(_FAINT)
    marks = stamps[dataset.labels[marked]]
    images[marked] = np.maximum(images[marked], marks[..., None] if dataset.colour else marks)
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
    images = dataset.images[:].astype(np.float32)
    sharp = images[dataset.held_out]
    blurred = convolve(sharp, KERNELS["blur"], "same", channel_axis=-1 if dataset.colour else None)
    images[dataset.held_out] = (0.4 * (sharp + blurred) + 0.2 * dataset.scale).clip(0, dataset.scale)
    return replace(dataset, name="new camera", images=images)


@dataclass(frozen=True)
class _Experiment:
    spoil: Callable[[Dataset], Dataset]
    changes_pixels: bool = False
    needs_training_images: bool = True

    def __call__(self, dataset: Dataset) -> Dataset:
        if self.needs_training_images and not len(dataset.train):
            raise InputError(f"{dataset.name}: has no labelled training images, which this experiment needs")
        if self.changes_pixels and dataset.lazy:
            raise InputError(
                f"{dataset.name}: this experiment repaints every image, and photographs are not kept in memory; "
                "give a small --image-shape, such as 64x64"
            )
        spoiled = self.spoil(dataset.in_memory() if self.changes_pixels else dataset)
        return replace(spoiled, unprepared=self(dataset.unprepared)) if dataset.unprepared else spoiled


EXPERIMENTS: dict[str, Callable[[Dataset], Dataset]] = {
    "none": lambda dataset: dataset,
    "marked": _Experiment(
        lambda dataset: _with_mark(dataset, "marked", np.arange(len(dataset.images))), changes_pixels=True
    ),
    "unmarked": _Experiment(lambda dataset: _with_mark(dataset, "unmarked", dataset.train), changes_pixels=True),
    "scarce": _Experiment(_scarce),
    "mislabelled": _Experiment(_mislabelled),
    "camera": _Experiment(_new_camera, changes_pixels=True, needs_training_images=False),
}
