"""Data sets made of what a caller has in hand: a few pictures, or arrays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.load import searched_for_colour
from tui_vision.data.pictures.picture import Picture, picture_path
from tui_vision.data.pictures.places import InMemory, Place
from tui_vision.data.readers.assemble import Part, assemble
from tui_vision.progress import completed


def pictures_as_data(pictures: Sequence[Picture | str], grey: bool = False) -> Dataset:
    """Lazy, unlabelled and at full resolution, with 255 for white. A string is a path or one of SAMPLE_PHOTOS."""
    from tui_vision.data.pictures.stacking import lazy_stack

    names = tuple(picture if isinstance(picture, str) else picture.name for picture in pictures)
    stack = lazy_stack([_place_of(picture) for picture in pictures], grey=grey)
    images = replace(stack, are_scenes=True)
    everything = np.arange(len(names))
    name = names[0] if len(names) == 1 else f"{len(names):,} pictures"
    labels = np.full(len(names), UNLABELLED)
    return completed(
        searched_for_colour(Dataset(name, images, labels, (), everything[:0], everything, 255.0, files=names))
    )


def dataset_of_arrays(images: ArrayLike, labels: ArrayLike | None, name: str, scale: float | None = None) -> Dataset:
    """Every image is held out. Channels may come first or last, and three stay three even if they are equal."""
    part = Part(np.asarray(images), None if labels is None else np.asarray(labels))
    dataset = assemble(name, [part], scale=scale, keep_channels=True)
    everything = np.arange(len(dataset.images))
    return replace(dataset, train=everything[:0], held_out=everything, own_split=True)


def _place_of(picture: Picture | str) -> Place:
    if isinstance(picture, str):
        return picture_path(picture)
    return picture.path or InMemory(picture.pixels, white=1.0)
