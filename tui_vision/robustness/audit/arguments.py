"""From whatever a Python caller has in hand to a data set, and a model that gets its images the way they came."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_vision.core import Alteration, Array, Dials
from tui_vision.data import Dataset, dataset_of_arrays, load_dataset
from tui_vision.data.readers.assemble import square_shape
from tui_vision.data.split import stratified_split
from tui_vision.errors import InputError
from tui_vision.models import RECIPES
from tui_vision.models.catalogue import adopt, load_model
from tui_vision.models.model import FeedingOptions, Model
from tui_vision.models.user.pytorch import is_module
from tui_vision.progress import OnProgress
from tui_vision.robustness.batches import batches

_PROBED_IMAGES = 4


@dataclass(frozen=True)
class Passed:
    """The caller's images, and the form that they came in."""

    dataset: Dataset
    source: str | None = None  # what --data would be, if they were named
    channel_axis: int | None = None
    dtype: np.dtype[Any] = np.dtype(np.float32)
    are_tensors: bool = False
    are_flat: bool = False


def passed_images(images: Any, labels: Any, scale: float | None, models: list[Any], on_progress: OnProgress) -> Passed:
    if isinstance(images, Dataset | str | os.PathLike):
        if labels is not None or scale is not None:
            raise InputError("a data set has its own labels and scale; leave them out, or pass arrays")
        source = None if isinstance(images, Dataset) else os.fspath(images)
        dataset = images if isinstance(images, Dataset) else load_dataset(os.fspath(images), on_progress=on_progress)
        return Passed(dataset, source, -1 if dataset.colour else None)
    if labels is None:
        raise InputError("an audit needs a label for each image: audit(model, images, labels)")

    array = _as_array(images, "images")
    if array.dtype.kind not in "buif":
        raise InputError(f"the images should be numbers, not {array.dtype}; for picture files, pass their folder")
    channel_axis = _channel_axis(array.shape)
    white = scale if scale is not None else _white_of_built_in(models, array)
    if white is not None and not (array.size and 0 <= array.min() <= array.max() <= white and 0 < white < np.inf):
        raise InputError(f"scale is the value of white, so the images must lie from 0 to {white:g}; or leave it out")
    dataset = dataset_of_arrays(array, _as_array(labels, "labels"), "the arrays", white)
    if any(map(is_recipe, models)):  # It has to learn from some of them.
        train, held_out = stratified_split(dataset.labels)
        dataset = replace(dataset, train=train, held_out=held_out, own_split=False)
    are_tensors = _is_tensor(images[0] if isinstance(images, list | tuple) else images)
    return Passed(dataset, None, channel_axis, array.dtype, are_tensors, are_flat=array.ndim == 2)


def passed_model(model: Any, passed: Passed, feeding: FeedingOptions, on_progress: OnProgress) -> Model:
    model = os.fspath(model) if isinstance(model, os.PathLike) else model
    if isinstance(model, str) and passed.source is not None:  # Both are named, just as they are for the command.
        return load_model(model, passed.dataset, Dials(), feeding, on_progress)
    is_function = callable(model) and not is_module(model) and not hasattr(model, "classes_")
    given = _taking_rows(model) if passed.are_flat and (is_function or is_module(model)) else model

    def adopted(dtype: Any) -> Model:
        return adopt(
            given, passed.dataset, passed.channel_axis, dtype, passed.are_tensors, on_progress, feeding=feeding
        )

    if passed.dtype.kind == "f" or not is_function or feeding.input_scale:
        return adopted(passed.dtype if passed.dtype.kind == "f" else np.float32)
    # A turned image has values between the whole numbers. The function gets those, unless their type matters to it.
    candidates = []
    for dtype in (np.float32, passed.dtype):
        with suppress(InputError):
            candidates.append(_with_answers(adopted(dtype), passed.dataset))
    if not candidates:
        return adopted(passed.dtype)
    (fine, fine_answers), (whole, whole_answers) = candidates[0], candidates[-1]
    return fine if np.allclose(fine_answers, whole_answers, atol=1e-3) else whole


def is_recipe(model: Any) -> bool:
    return isinstance(model, str) and model in RECIPES


def name_of(model: Any) -> str:
    if isinstance(model, str | os.PathLike):
        return str(os.fspath(model))
    if getattr(model, "learned_here", False):
        return "built-in model"
    name = getattr(model, "__name__", None) or getattr(model, "name", None)
    return name if isinstance(name, str) and name != "<lambda>" else type(model).__name__.lstrip("_")


def _with_answers(model: Model, dataset: Dataset) -> tuple[Model, Array]:
    few = batches(model, dataset, dataset.held_out[:_PROBED_IMAGES], [Alteration()])
    return model, np.concatenate([batch.probabilities[0] for batch in few])


def _taking_rows(model: Any) -> Any:
    if is_module(model):
        import torch

        return torch.nn.Sequential(torch.nn.Flatten(), model)

    def on_rows(images: Any) -> Any:
        return model(images.reshape(len(images), -1))

    on_rows.__name__ = name_of(model)
    return on_rows


def _white_of_built_in(models: list[Any], images: Array) -> float | None:
    """A few digits may not reach 16, but a model that was trained here knows what white is."""
    whites = [model.white for model in models if getattr(model, "learned_here", False)]
    fits = whites and images.size and images.min() >= 0 and 1 < images.max() <= whites[0]
    return whites[0] if fits else None


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")  # Whoever made a tensor has imported it.
    return torch is not None and isinstance(value, torch.Tensor)


def _as_array(values: Any, what: str) -> Array:
    if _is_tensor(values):
        on_cpu = values.detach().cpu()
        return np.asarray(on_cpu.float() if str(on_cpu.dtype) == "torch.bfloat16" else on_cpu)
    if isinstance(values, list | tuple) and values and _is_tensor(values[0]):
        values = [_as_array(value, what) for value in values]
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the {what} differ in shape; for pictures of many sizes, pass their folder") from error
    if array.ndim == 0:
        raise InputError(f"the {what} should be an array or a tensor, not a {type(values).__name__}")
    return array


def _channel_axis(shape: tuple[int, ...]) -> int | None:
    """
    >>> [_channel_axis(shape) for shape in [(5, 8, 8), (5, 1, 8, 8), (5, 8, 8, 3)]]
    [None, 1, -1]
    """
    if len(shape) == 3 or (len(shape) == 2 and square_shape(shape[1])):
        return None
    if len(shape) == 4 and (shape[3] in (1, 3) or shape[1] in (1, 3)):
        return -1 if shape[3] in (1, 3) else 1
    raise InputError(f"images should be (n, h, w), or (n, c, h, w) or (n, h, w, c) with 1 or 3 channels; got {shape}")
