"""The image in hand: one of the data set's, or the user's own."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array, alter
from tui_vision.core.geometry import resize
from tui_vision.data import UNLABELLED, Dataset, Picture, prepare
from tui_vision.explorer.state import State

PHOTO_SCALE = 255.0
_SMALLEST_PHOTO = 16

prepared = lru_cache(maxsize=8)(lambda picture, dataset, skip: prepare(picture.pixels, dataset, skip))


class Subject(NamedTuple):
    original: Array
    altered: Array
    scale: float
    label: int = UNLABELLED
    blank: bool = False


def for_models(state: State) -> Subject:
    """The image as models see it: in the data set's shape and scale."""
    dataset = state.dataset
    if state.own is None:
        image, label, blank = dataset.images[state.index].astype(np.float32), int(dataset.labels[state.index]), False
    else:
        ready = prepared(state.own, dataset, state.skip)
        image, label, blank = ready.image, UNLABELLED, ready.blank
    return Subject(
        image, alter(image, state.alteration, dataset.scale, dataset.background), dataset.scale, label, blank
    )


def for_kernels(state: State) -> Subject:
    """The same, except that a photograph is taken whole, at the terminal's resolution."""
    if state.own is None or not state.as_photo:
        return for_models(state)
    columns, rows = state.size
    alone = state.view == "explore" and state.panel is not None
    photo = _at_most(state.own, 2 * (rows - 8), (columns if alone else columns // 2) - 2)
    return Subject(photo, alter(photo, state.alteration, PHOTO_SCALE), PHOTO_SCALE)


@lru_cache(maxsize=4)
def _at_most(picture: Picture, height: int, width: int) -> Array:
    factor = min(height / picture.pixels.shape[0], width / picture.pixels.shape[1])
    new_height, new_width = (max(_SMALLEST_PHOTO, round(side * factor)) for side in picture.pixels.shape)
    return (resize(picture.pixels, new_height, new_width) * PHOTO_SCALE).clip(0, PHOTO_SCALE)


def looks_like_a_photograph(picture: Picture) -> bool:
    """Seen from far enough to lose its ruling, paper is mostly smooth, however it is lit. A scene is not."""
    small = resize(picture.pixels, 24, 24)
    detail = np.abs(np.diff(small, axis=0))[:, 1:] + np.abs(np.diff(small, axis=1))[1:]
    return bool(min(picture.pixels.shape) > 128 and np.mean(detail > 0.08) > 0.35)


def opened(state: State, picture: Picture) -> State:
    """A figure opens where its preparation is shown, and a photograph under the kernels."""
    as_photo = looks_like_a_photograph(picture)
    return state.but(own=picture, as_photo=as_photo, view="explore" if as_photo else "draw", panel=None)


def class_name(dataset: Dataset, label: int) -> str:
    """Unlabelled data has no names, so a user's model answers with a number."""
    return dataset.classes[label] if dataset.classes else str(label)


def is_held_out(state: State) -> bool:
    held_out = state.dataset.held_out
    return bool(held_out[min(int(np.searchsorted(held_out, state.index)), len(held_out) - 1)] == state.index)


def caption(state: State) -> list[str]:
    """Which image this is, such as digits #10, a 0, held out."""
    if state.own is not None:
        several = state.own in state.pictures and len(state.pictures) > 1
        return [state.own.name] + (
            [f"{state.pictures.index(state.own) + 1} of {len(state.pictures)}"] if several else []
        )
    dataset = state.dataset
    image = f"{(dataset.files and dataset.files[state.index]) or dataset.name} #{state.index}"
    if not dataset.classes:
        return [image, "unlabelled"]
    name = dataset.classes[dataset.labels[state.index]]
    article = "an" if name in ("8", "11", "18") or name[:1].lower() in "aeiou" else "a"
    kind = "held out" if is_held_out(state) else "training"
    if not isinstance(state.subset, str) and state.index in state.subset:
        kind = f"{state.subset.index(state.index) + 1} of {len(state.subset)}"
    return [image, f"{article} {name}" if name.isalnum() else name, kind]
