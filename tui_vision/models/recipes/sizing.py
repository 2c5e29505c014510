"""What keeps time and memory bounded, however many or large the images are."""

import math
from dataclasses import replace

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.geometry import resize
from tui_vision.core.workers import in_parallel
from tui_vision.data.dataset import Dataset
from tui_vision.models.network.rows import in_blocks

WORKING_SIDE = 32


def working_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """The shape, shrunk if need be to about the area of a square of WORKING_SIDE."""
    factor = min(1, WORKING_SIDE / math.sqrt(math.prod(shape)))
    return math.ceil(shape[0] * factor), math.ceil(shape[1] * factor)


def shrink(images: Array, shape: tuple[int, int]) -> Array:
    return images if images.shape[1:] == shape else resize(images, *shape)


def shrunk_training_set(dataset: Dataset) -> Dataset:
    """The training images at the working shape, so that they are shrunk once and not in every epoch."""
    shape = working_shape(dataset.shape)
    if shape == dataset.shape:
        return dataset
    images = np.concatenate(in_parallel(lambda rows: shrink(dataset.images[rows], shape), in_blocks(dataset.train, 64)))
    rows = np.arange(len(images))
    return replace(dataset, images=images, labels=dataset.labels[dataset.train], train=rows, held_out=rows[:0])


def shards_for(work: float) -> int:
    """A small job keeps to one thread, since a whole class may be sharing the machine. Work is in pixels convolved."""
    return 2 if work > 2e7 else 1


def within(low: int, value: float, high: int) -> int:
    return min(max(round(value), low), high)
