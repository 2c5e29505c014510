"""How a data set's images reach a model: read, altered, framed, and put into its range of values.

A photograph is resized for the model first and altered afterwards, so a shift of one pixel is one of the model's
pixels, and what lies outside the crop can come in. An array's images are altered in their own pixels.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.core.alterations import alter_each
from tui_vision.data import Dataset
from tui_vision.data.framing import Shape, centre_cropped, framed
from tui_vision.errors import InputError
from tui_vision.models.model import Choice, Model


class Covered(NamedTuple):
    """An altered image, with a blank patch over part of it."""

    alteration: Alteration
    rows: slice
    columns: slice


Pose = Alteration | Covered


def _alteration_of(pose: Pose) -> Alteration:
    return pose.alteration if isinstance(pose, Covered) else pose


class Presenter:
    """One data set's images, for one model. `posed_shape` is the size that they are altered at."""

    def __init__(self, model: Model, dataset: Dataset) -> None:
        self.model, self.dataset = model, dataset.as_seen_by(model.learned_here)
        self._framing = self.dataset.framing_for(model.framing)
        resized = self._framing.resized_shape(self.dataset.shape)
        self.model_shape: Shape = self._framing.crop or resized
        self.posed_shape: Shape = self.model_shape if self.dataset.lazy else self.dataset.shape

    def posed(self, indices: Array, poses: Sequence[Pose]) -> tuple[Array, Iterator[Array]]:
        """The indices of the images that can be read, and a stack of those images in each pose."""
        dataset = self.dataset
        if dataset.lazy:
            sees_past_crop = any(each.border == "scene" and each.uses_border for each in map(_alteration_of, poses))
            scenes = dataset.scenes(indices, self._framing, cropped=not sees_past_crop)
            readable = np.array([scene is not None for scene in scenes], bool)
            streams = [self._in_poses(self._filling_frame(scene), poses) for scene in scenes if scene is not None]
            return indices[readable], map(np.concatenate, zip(*streams, strict=True))
        images = dataset.images[indices]
        if dataset.unreadable:
            readable = np.array([index not in dataset.unreadable for index in indices.tolist()])
            indices, images = indices[readable], images[readable]
        return indices, self._in_poses(images, poses)

    def fed(self, posed: Array) -> Array:
        """A stack of posed images, as the model takes them. A user's model gets a copy, since it may write to it."""
        images = posed if self.dataset.lazy else framed(posed, self._framing)
        if self.model.learned_here and self.model.white == self.dataset.scale:
            return np.ascontiguousarray(images, np.float32)
        return np.multiply(images, self.model.white / self.dataset.scale, dtype=np.float32, order="C")

    def _filling_frame(self, scene: Array) -> Array:
        """As a stack of one, with a black margin if the picture is smaller than the crop."""
        (height, width), (least_height, least_width) = scene.shape[:2], self.posed_shape
        return centre_cropped(scene[None], (max(height, least_height), max(width, least_width)))

    def _in_poses(self, images: Array, poses: Sequence[Pose]) -> Iterator[Array]:
        dataset = self.dataset
        alterations = [_alteration_of(pose) for pose in poses]
        # Finding the background reads several pictures, and the scene border never shows it.
        background = 0.0 if all(each.border == "scene" for each in alterations) else dataset.background
        channel_axis = -1 if images.ndim == 4 else None
        altered = alter_each(images, alterations, dataset.scale, background, channel_axis, self.posed_shape)
        for pose, stack in zip(poses, altered, strict=True):
            if isinstance(pose, Covered):
                stack = stack.copy()
                stack[:, pose.rows, pose.columns] = dataset.background
            yield stack


def posed_image(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> Array:
    """One image in the pixels that it is altered in, from 0 to the data's scale."""
    presenter = Presenter(model, dataset)
    readable, stacks = presenter.posed(np.array([index]), [alteration])
    if not len(readable):
        raise InputError(presenter.dataset.unreadable[index])
    image: Array = next(stacks)[0]
    return image


def presented(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> Array:
    """Exactly what the model is given for one image: (height, width) or (height, width, 3)."""
    image: Array = Presenter(model, dataset).fed(posed_image(model, dataset, index, alteration)[None])[0]
    return image


def feeding_of(model: Model, dataset: Dataset) -> tuple[Choice, ...]:
    """How the model is fed from this data, for a result to say."""
    if model.learned_here and dataset.unprepared is not None:
        return (*model.feeding, Choice("test images", "prepared to look like the training images", "default"))
    return model.feeding
