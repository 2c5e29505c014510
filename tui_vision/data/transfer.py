"""Testing on another source: the change of camera."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Dataset, Indices
from tui_vision.data.handwriting.preparation import prepare, restyle
from tui_vision.data.handwriting.style import style_of
from tui_vision.data.readers.reading import check_size, first_few
from tui_vision.data.resample import resample
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress


def with_test_data(dataset: Dataset, other: Dataset, progress: OnProgress | None = None) -> Dataset:
    """`dataset`'s training images, with `other`'s test images (or else all its images) held out, prepared to match."""
    chosen = other.held_out if other.own_split else np.arange(len(other.images))
    labels = _matched_labels(dataset, other, other.labels[chosen])
    check_size(other.name, 0, len(chosen) * dataset.images[0].nbytes)

    kept = np.sort(dataset.train)
    images = np.empty((len(kept) + len(chosen), *dataset.shape), dataset.images.dtype)
    images[: len(kept)] = dataset.images[kept]
    for done, index in enumerate(chosen):
        if progress and done % 100 == 0:
            progress(f"preparing {other.name}", done / len(chosen))
        image = _converted(other.images[index], other, dataset).clip(0, dataset.scale)
        images[len(kept) + done] = image.round() if images.dtype == np.uint8 else image
    return replace(
        dataset,
        name=f"{dataset.name}, tested on {other.name}",
        images=images,
        labels=np.concatenate([dataset.labels[kept], labels]),
        train=np.searchsorted(kept, dataset.train),
        held_out=np.arange(len(kept), len(images)),
        own_split=True,
        notes=dataset.notes + other.notes,
        files=("",) * len(kept) + tuple(other.files[index] for index in chosen) if other.files else (),
    )


def _converted(image: NDArray[Any], source: Dataset, target: Dataset) -> NDArray[Any]:
    pixels = image / np.float32(source.scale)
    old, new = style_of(source), style_of(target)
    if old is None or new is None or source.images[0].size > 64 * 64:
        return prepare(pixels, target).image
    # The source's ground is known, which spares the search for paper and figure.
    ink = old.ink_of(pixels)
    same_frame = resample(new.toned(ink), target.shape)
    if not ink.any() or (source.shape == target.shape and new.matches(same_frame)):
        return same_frame * target.scale
    return new.toned(restyle(ink / ink.max(), new, target.shape)["centre"]) * target.scale


def _matched_labels(dataset: Dataset, other: Dataset, labels: Indices) -> Indices:
    for side in (dataset, other):
        if not side.classes:
            raise InputError(f"{side.name}: has no labels, and --test-data needs them on both sides")
    position = {name.casefold(): place for place, name in enumerate(dataset.classes)}
    position |= {name: place for place, name in enumerate(dataset.classes)}
    places = [position.get(name, position.get(name.casefold())) for name in other.classes]
    if strangers := [name for name, place in zip(other.classes, places, strict=True) if place is None]:
        raise InputError(
            f"{other.name}: its classes {first_few(strangers)} are not among those of {dataset.name}, "
            f"{first_few(dataset.classes)}; rename them to match"
        )
    return np.array(places, np.intp)[labels]
