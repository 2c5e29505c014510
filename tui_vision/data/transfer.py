"""`--test-data`: training on the images of one source, and testing on those of another."""

import math
from dataclasses import replace

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.geometry import resize
from tui_vision.data.dataset import Dataset, Indices
from tui_vision.data.framing import Framing
from tui_vision.data.handwriting.preparation import prepare, restyle
from tui_vision.data.handwriting.style import style_of
from tui_vision.data.labels import matched_classes
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.pictures.places import InMemory, Place
from tui_vision.data.reading import check_size
from tui_vision.data.values import USUAL_WHITES, as_grey, compact, with_colour
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress, silently

_LARGEST_KNOWN_FIGURE = 64 * 64  # pixels; a larger image may be a page, on which the figure has to be found


def with_test_data(dataset: Dataset, other: Dataset, on_progress: OnProgress = silently) -> Dataset:
    """`dataset`'s training images, with `other`'s test images (or else all its images) held out.

    The test images stay as they are. Only if their size or colour is not the training images' are they made to fit,
    for the models that learn from those, and `unprepared` keeps them for all other models.
    """
    dataset, other = _in_common_units(dataset.in_memory(), other.in_memory())
    kept = np.sort(dataset.train)
    chosen = other.held_out if other.own_split else np.arange(len(other.images))
    labels = _matched_labels(dataset, other)
    alike = dataset.lazy == other.lazy and (dataset.lazy or dataset.shape == other.shape)

    images: Array | LazyImages
    if dataset.lazy:
        images = _joined(dataset, kept, other, chosen, like=dataset)
    else:
        test_images, chosen = _fitted(other, chosen, dataset, on_progress)
        images = np.concatenate([dataset.images[kept], test_images])
    notes = dataset.notes + other.notes + other.unreadable_notes()
    mixed = replace(
        dataset,
        name=f"{dataset.name}, tested on {other.name}",
        images=images,
        labels=np.concatenate([dataset.labels[kept], labels[chosen]]),
        train=np.searchsorted(kept, dataset.train),
        held_out=np.arange(len(kept), len(images)),
        own_split=True,
        notes=notes,
        files=_files(dataset, kept) + _files(other, chosen) if dataset.files or other.files else (),
        may_be_transposed=other.may_be_transposed,
    )
    if alike and (dataset.colour or not other.colour):
        return mixed
    change = "made grey" if alike else f"prepared to look like those of {dataset.name}"
    mixed = replace(
        mixed,
        notes=(
            *notes,
            f"{other.name}: for models trained here, its images are {change}; any other model gets them as they are",
        ),
    )
    return replace(mixed, unprepared=replace(mixed, images=_joined(dataset, kept, other, chosen, like=other)))


def _in_common_units(dataset: Dataset, other: Dataset) -> tuple[Dataset, Dataset]:
    """Measurements have no true white, so each source guessed its own. Give both one range, and keep their values."""
    sides = dataset, other
    if not all(side.offset or side.scale > 255 or side.scale not in USUAL_WHITES for side in sides):
        return sides
    black, white = min(side.offset for side in sides), max(side.offset + side.scale for side in sides)

    def moved(side: Dataset) -> Dataset:
        images = side.images
        if isinstance(images, LazyImages):
            images = replace(images, white=white - black, deep_range=(black, white))
        else:
            images = images + np.float32(side.offset - black)
        return replace(side, images=images, scale=white - black, offset=black)

    return moved(dataset), moved(other)


def _joined(dataset: Dataset, kept: Indices, other: Dataset, chosen: Indices, like: Dataset) -> LazyImages:
    """Training and test images in one stack, each brought to the size and colour of `like` when it is asked for."""
    places: list[Place] = []
    deep_range = None
    for side, indices in ((other, chosen), (dataset, kept)):
        if isinstance(side.images, LazyImages):
            places = [*side.images.only(indices).places, *places]
            deep_range = side.images.deep_range or deep_range
        else:
            places = [*(InMemory(side.images[index], side.scale) for index in indices), *places]
    are_bytes = dataset.images.dtype == other.images.dtype == np.uint8 and dataset.scale == other.scale
    dtype = np.dtype(np.uint8 if are_bytes else np.float32)
    return LazyImages(places, like.framing, like.colour or dataset.colour, like.lazy, dtype, dataset.scale, deep_range)


def _fitted(other: Dataset, chosen: Indices, target: Dataset, on_progress: OnProgress) -> tuple[Array, Indices]:
    """The chosen images in the target's size, colour and range, and which of them could be read."""
    size = target.images.shape[1:]
    check_size(other.name, 0, len(chosen) * math.prod(size) * target.images.dtype.itemsize)
    same_size = not other.lazy and other.shape == target.shape
    if same_size and (other.colour, other.scale) == (target.colour, target.scale):
        return other.images[chosen], chosen

    rounded = not same_size and target.images.dtype == np.uint8
    images = np.zeros((len(chosen), *size), np.uint8 if rounded else np.float32)
    for row, index in enumerate(chosen):
        if row % (1 if other.lazy else 100) == 0:
            on_progress(f"preparing {other.name}", row / len(chosen))
        whole = (
            other.images.scenes([index], Framing(filter="area"))[0]
            if isinstance(other.images, LazyImages)
            else other.images[index]
        )
        if whole is None:
            continue
        if same_size:
            images[row] = with_colour(whole, target.colour) * np.float32(target.scale) / np.float32(other.scale)
        else:
            image = _prepared(whole / np.float32(other.scale), other, target)
            images[row] = image.clip(0, target.scale).round() if rounded else image
    readable = ~np.isin(chosen, list(other.unreadable))
    if not readable.any():
        raise InputError(f"{other.name}: none of its pictures can be read; {other.unreadable[int(chosen[0])]}")
    return compact(images[readable].clip(0, np.array(target.scale, images.dtype))), chosen[readable]


def _prepared(pixels: Array, source: Dataset, target: Dataset) -> Array:
    is_small = not source.lazy and math.prod(source.shape) <= _LARGEST_KNOWN_FIGURE
    old, new = style_of(source) if is_small else None, style_of(target)
    if old is None or new is None:
        return prepare(pixels, target).image
    # The source's ground is known, which spares the search for paper and figure.
    ink = old.ink_of(as_grey(pixels))
    ink = restyle(ink / ink.max(), new, target.shape)["centre"] if ink.any() else resize(ink, *target.shape)
    return with_colour(new.toned(ink), target.colour) * target.scale


def _files(dataset: Dataset, indices: Indices) -> tuple[str, ...]:
    return tuple(dataset.files[index] if dataset.files else "" for index in indices)


def _matched_labels(dataset: Dataset, other: Dataset) -> Indices:
    """The label of each of `other`'s images, as a position among `dataset`'s classes."""
    for side in (dataset, other):
        if not side.classes:
            raise InputError(f"{side.name}: has no labels, and --test-data needs them on both sides")
    names = matched_classes(other.name, other.classes, dataset.name, dataset.classes)
    position = {name: place for place, name in enumerate(dataset.classes)}
    return np.array([position[names[name]] for name in other.classes], np.intp)[other.labels]
