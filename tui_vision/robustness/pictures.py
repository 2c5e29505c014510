"""A user's own pictures, as a data set that a model can be asked about."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tui_vision.core import Array
from tui_vision.core.geometry import resize
from tui_vision.data import UNLABELLED, Dataset, Picture, Prepared, pictures_as_data, prepare
from tui_vision.models.model import Model

_SMALLEST_SCENE = 32  # pixels a side


@lru_cache(maxsize=8)
def looks_like_a_photograph(picture: Picture) -> bool:
    """Seen from far enough to lose its ruling, paper is mostly smooth, however it is lit. A scene is not."""
    small = resize(picture.grey, 24, 24)
    detail = np.abs(np.diff(small, axis=0))[:, 1:] + np.abs(np.diff(small, axis=1))[1:]
    return bool(min(picture.grey.shape) > 128 and np.mean(detail > 0.08) > 0.35)


def takes_tiny_images(model: Model) -> bool:
    """Too small for a scene. Such a model is likely to be for figures, and to misread one that is not prepared."""
    return max(model.framing.crop or model.framing.resized_shape((_SMALLEST_SCENE, _SMALLEST_SCENE))) < _SMALLEST_SCENE


def needs_preparing(picture: Picture, model: Model) -> bool:
    """Whether to make it look like the data's figures first. A recipe that learned figures always needs that."""
    return model.reads_figures and (model.learned_here or not looks_like_a_photograph(picture))


@lru_cache(maxsize=8)
def prepared(picture: Picture, dataset: Dataset, skip: frozenset[str]) -> Prepared:
    return prepare(picture.pixels, dataset, skip)


def picture_data(
    picture: Picture, dataset: Dataset | None, model: Model, skip: frozenset[str] = frozenset()
) -> Dataset:
    """An unlabelled data set of this one image. Asking again soon gives the same object."""
    if dataset is not None and needs_preparing(picture, model):
        return _one_figure(picture, dataset, skip)
    return _one_scene(picture)


def figures_as_data(figures: Array, files: Sequence[str], dataset: Dataset) -> Dataset:
    """Pictures that have been prepared for `dataset`."""
    everything = np.arange(len(figures))
    data = Dataset(
        name=files[0],
        images=figures,
        labels=np.full(len(figures), UNLABELLED),
        classes=(),
        train=everything[:0],
        held_out=everything,
        scale=dataset.scale,
        offset=dataset.offset,
        files=tuple(files),
        flips_change_meaning=dataset.flips_change_meaning,
    )
    # A few figures are too few to judge these from, so they are filled in as if they had been worked out already.
    vars(data).update(background=dataset.background, on_plain_ground=dataset.on_plain_ground)
    return data


@lru_cache(maxsize=8)
def _one_figure(picture: Picture, dataset: Dataset, skip: frozenset[str]) -> Dataset:
    return figures_as_data(prepared(picture, dataset, skip).image[None], [picture.name], dataset)


@lru_cache(maxsize=8)
def _one_scene(picture: Picture) -> Dataset:
    return pictures_as_data([picture], grey=picture.pixels.ndim == 2)
