"""Models that are handed over in Python. They get images as the caller had them, and there is no trial."""

import os
import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core import Array
from tui_vision.data import Dataset
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.models.model import Choice, FeedingOptions, Layers, Model
from tui_vision.models.user.feeding.answers import Answer
from tui_vision.models.user.feeding.classes import Matching, are_numbers_below, match, numbers
from tui_vision.models.user.feeding.intake import Intake, Layout, Offer, accepts, blamed_on
from tui_vision.models.user.feeding.settling import settle
from tui_vision.models.user.opening import open_user_model
from tui_vision.models.user.python import open_object
from tui_vision.models.user.pytorch import is_module
from tui_vision.text import first_few

_LAYOUTS: dict[int | None, Layout] = {None: "plain", 1: "channels first", -1: "channels last"}


def adopt_object(
    model: Any, dataset: Dataset, channel_axis: int | None, dtype: DTypeLike, tensors: bool, feeding: FeedingOptions
) -> Model:
    """A function, a classifier, a module, or the path of a file that holds a model."""
    if isinstance(model, str | os.PathLike):
        opened = open_user_model(os.fspath(model))
    else:
        dtype = dtype if feeding.input_scale is None or np.dtype(dtype).kind == "f" else np.float32
        name = getattr(model, "__name__", type(model).__name__)
        with blamed_on(name, "cannot be used"):
            as_it_is = open_object(name, model, threading.RLock())

        def intake_for(offer: Offer) -> Intake:
            return _as_given(as_it_is.intake_for(offer), offer, model, _LAYOUTS[channel_axis], dtype, tensors)

        opened = replace(as_it_is, intake_for=intake_for)
    # The caller has prepared the images already, so only the names of the classes are of use.
    names = [[replace(each, values=None, framing=None) for each in group] for group in opened.declarations]
    return settle(replace(opened, declarations=names), dataset, feeding, trial=False)


def _as_given(intake: Intake, offer: Offer, model: Any, layout: Layout, dtype: DTypeLike, tensors: bool) -> Intake:
    if is_module(model):
        # Few modules take anything but (n, channels, height, width), so that is what they get if nothing else will do.
        axes = (*offer.shape, offer.channels) if layout == "channels last" or offer.channels == 3 else offer.shape
        is_taken = layout != "channels first" and offer.channels == intake.channels and accepts(intake.ask, (2, *axes))
        return replace(intake, layout=layout) if is_taken else intake
    if intake.layout == "flat":
        return _with_planar_rows(intake) if layout == "channels first" else intake
    if not tensors:
        return replace(intake, layout=layout, dtype=dtype)

    def ask(images: Array) -> Answer:
        import torch

        with torch.no_grad():
            return intake.ask(torch.from_numpy(images))  # type: ignore[arg-type]

    return replace(intake, ask=ask, layout=layout, dtype=dtype)


def _with_planar_rows(intake: Intake) -> Intake:
    return replace(intake, layout="channels first", ask=lambda images: intake.ask(images.reshape(len(images), -1)))


def matched_to(model: Model, dataset: Dataset) -> Model:
    """A model that was made for some data, with its classes in the order of this data's."""
    if not dataset.classes or (model.knows_data and model.classes[: len(dataset.classes)] == dataset.classes):
        return model
    matching = match(model.classes, dataset.classes)
    if not matching.knows_data and are_numbers_below(len(model.classes), dataset.classes):
        matching = match(numbers(len(model.classes)), dataset.classes, shown=model.classes)
    if not matching.knows_data:
        theirs = first_few(matching.unmatched)
        raise InputError(f"the labels {theirs} are not among the model's classes, {first_few(model.classes)}")
    shared = (model.framing, model.white, model.learned_here, model.reads_figures, model.feeding, model.layers)
    return _Rematched(model, matching, *shared)


@dataclass(frozen=True, eq=False)
class _Rematched:
    model: Model
    matching: Matching
    framing: Framing
    white: float
    learned_here: bool
    reads_figures: bool
    feeding: tuple[Choice, ...]
    layers: Layers | None

    knows_data = True

    @property
    def classes(self) -> tuple[str, ...]:
        return self.matching.classes

    def probabilities(self, images: Array) -> Array:
        return self.matching.arranged(np.asarray(self.model.probabilities(images)))
