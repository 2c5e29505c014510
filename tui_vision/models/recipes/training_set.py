"""From a data set's images to what a recipe looks at: in its colours, at its size, and in memory."""

import math
from collections.abc import Callable, Generator

import numpy as np

from tui_vision.core.arrays import Array, luminance
from tui_vision.core.geometry import resize
from tui_vision.core.workers import in_parallel
from tui_vision.data.dataset import Dataset
from tui_vision.data.framing import Shape
from tui_vision.errors import InputError
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.rows import in_blocks, shuffled
from tui_vision.models.recipes.sizing import within

# Of pictures that are still in their files, a recipe learns from a seeded sample within these limits.
MOST_PHOTOGRAPHS = 20_000
MOST_SMALL_PICTURES = 100_000
MOST_BYTES = 300_000_000
READING_SHARE = 0.4  # of the progress figure
PIXELS_AT_ONCE = 1_000_000

# Yields the share that is read, from 0 to 1, and returns a data set whose images are an array.
Reading = Generator[float, None, Dataset]


def in_channels(images: Array, colour: bool) -> Array:
    """A stack of either kind -> (n, h, w, 3) if `colour`, or else (n, h, w) luminance."""
    if colour == (images.ndim == 4):
        return images
    return np.repeat(images[..., None], 3, axis=-1) if colour else luminance(images)


def at_size(images: Array, shape: Shape) -> Array:
    """A grey or colour stack at this height and width."""
    if images.shape[1:3] == shape:
        return images
    return resize(images, *shape, channel_axis=-1 if images.ndim == 4 else None)


def in_memory(dataset: Dataset, shape: Shape, colour: bool, most_photographs: int = MOST_PHOTOGRAPHS) -> Reading:
    """The readable training images at this shape, so that each is decoded and shrunk once and not in every epoch."""
    in_files = not isinstance(dataset.images, np.ndarray)
    if shape == dataset.shape and not in_files:
        return dataset
    # Bytes take a quarter of the room of fractions, and 256 levels lose nothing that matters.
    dtype = np.dtype(np.uint8 if dataset.scale == 255 else np.float32)
    image_shape = (*shape, 3) if colour else shape
    most = most_photographs if dataset.lazy else MOST_SMALL_PICTURES
    most = min(most, MOST_BYTES // (math.prod(image_shape) * dtype.itemsize))
    rows = np.sort(shuffled(dataset.train)[:most]) if in_files else dataset.train

    def reduced(pictures: Array) -> Array:
        small = at_size(in_channels(pictures, colour), shape)
        return np.rint(small) if small.dtype.kind == "f" and dtype == np.uint8 else small

    images = np.empty((len(rows), *image_shape), dtype)
    blocks = in_blocks(rows, within(1, PIXELS_AT_ONCE / math.prod(dataset.shape), 512))
    kept: list[int] = []
    for done, block in enumerate(blocks, 1):
        small = np.concatenate(in_parallel(reduced, in_blocks(dataset.images[block], math.ceil(len(block) / 4))))
        readable = np.array([row not in dataset.unreadable for row in block.tolist()])
        images[len(kept) : len(kept) + readable.sum()] = small[readable]
        kept += block[readable].tolist()
        yield done / len(blocks)
    labels, places = dataset.labels[kept], np.arange(len(kept))
    if (labels == labels[:1]).all():
        raise InputError(f"{dataset.name} has readable training pictures of fewer than two classes; a model needs two")
    return Dataset(dataset.name, images[: len(kept)], labels, dataset.classes, places, places[:0], dataset.scale)


def read_then_train(reading: Reading, train: Callable[[Dataset], Training]) -> Training:
    """Read the images and then train on them, under one progress figure."""
    done = 0.0
    try:
        while True:
            yield (done := READING_SHARE * next(reading))
    except StopIteration as read:
        training = train(read.value)
    try:
        while True:
            yield min(done + (1 - done) * next(training), 1.0)
    except StopIteration as trained:
        weights: Weights = trained.value
        return weights
