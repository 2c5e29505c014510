"""From a data set's images to what a recipe looks at: in its colours, at its size, and in memory."""

import math
from collections.abc import Callable, Generator

import numpy as np

from tui_vision.core.arrays import Array, luminance
from tui_vision.core.geometry import resize
from tui_vision.core.workers import in_parallel
from tui_vision.data.dataset import Dataset
from tui_vision.data.framing import Framing, Shape, framed
from tui_vision.errors import InputError
from tui_vision.models.model import Training
from tui_vision.models.network.rows import in_blocks, shuffled

# From a folder of photographs, a recipe learns from a seeded sample within both of these limits.
MOST_PICTURES = 20_000
MOST_BYTES = 300_000_000
READING_SHARE = 0.4  # of the progress figure
PICTURES_AT_ONCE = 32

# Yields the share that is read, from 0 to 1, and returns a data set whose images are an array.
Reading = Generator[float, None, Dataset]


def with_colour(images: Array, colour: bool) -> Array:
    """A stack of either kind -> (n, h, w, 3) if `colour`, or else (n, h, w) luminance."""
    if colour == (images.ndim == 4):
        return images
    return np.repeat(images[..., None], 3, axis=-1) if colour else luminance(images)


def shrink(images: Array, shape: Shape) -> Array:
    """A grey or colour stack at this height and width."""
    if images.shape[1:3] == shape:
        return images
    if images.ndim == 3:
        return resize(images, *shape)
    return np.moveaxis(resize(np.moveaxis(images, -1, 1).copy(), *shape), 1, -1)


def in_memory(dataset: Dataset, shape: Shape, colour: bool, most_pictures: int = MOST_PICTURES) -> Reading:
    """The training images at this shape, so that each is decoded and shrunk once and not in every epoch."""
    if shape == dataset.shape and not dataset.lazy:
        return dataset
    # Whole numbers take a quarter of the room, and 256 levels lose nothing that matters.
    dtype = np.dtype(np.uint8 if dataset.scale == 255 else np.float32)
    image_shape = (*shape, 3) if colour else shape
    rows = dataset.train
    if dataset.lazy:
        rows = shuffled(rows)[: min(most_pictures, MOST_BYTES // (math.prod(image_shape) * dtype.itemsize))]

    def reduced(block: Array) -> Array:
        small = shrink(with_colour(block, colour), shape)
        return small if small.dtype == dtype or dtype.kind == "f" else np.rint(small)

    images = np.empty((len(rows), *image_shape), dtype)
    kept: list[int] = []
    for done, block in enumerate(blocks := in_blocks(rows, PICTURES_AT_ONCE), 1):
        readable, pictures = _read(dataset, block)
        if readable:
            images[len(kept) : len(kept) + len(readable)] = np.concatenate(in_parallel(reduced, in_blocks(pictures, 8)))
            kept += readable
        yield done / len(blocks)
    labels, places = dataset.labels[kept], np.arange(len(kept))
    if (labels == labels[:1]).all():
        raise InputError(f"{dataset.name} has readable training pictures of fewer than two classes; a model needs two")
    return Dataset(dataset.name, images[: len(kept)], labels, dataset.classes, places, places[:0], dataset.scale)


def _read(dataset: Dataset, rows: Array) -> tuple[list[int], Array]:
    """Those of the rows that can be read, and their images."""
    if not dataset.lazy:
        return rows.tolist(), dataset.images[rows]
    crop = Framing(crop=dataset.shape)
    scenes = zip(rows.tolist(), dataset.scenes(rows, Framing()), strict=True)
    pictures = {row: framed(scene[None], crop)[0] for row, scene in scenes if scene is not None}
    return list(pictures), np.array(list(pictures.values()))


def with_progress(reading: Reading, train: Callable[[Dataset], Training]) -> Training:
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
        return trained.value  # type: ignore[no-any-return]
