"""From any `--model` value to a model. What opens a user's model is imported only when one is named."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core import Dials
from tui_vision.data import Dataset
from tui_vision.errors import InputError, unknown
from tui_vision.models.builtin import build, finish, train
from tui_vision.models.model import FeedingOptions, Model
from tui_vision.models.pretrained import PRETRAINED, download, downloaded_folder
from tui_vision.models.recipes import RECIPES
from tui_vision.progress import OnProgress, completed, silently

if TYPE_CHECKING:
    from tui_vision.models.user.feeding.intake import Opened

DEFAULT_MODELS = ("pixels", "pooled", "augmented", "convnet", "robust")
NO_OPTIONS = FeedingOptions()


def model_names() -> list[str]:
    return [*RECIPES, *PRETRAINED, "FILE.onnx", "FILE.py:NAME", "hf:NAME"]


def kind_of(name: str) -> Literal["recipe", "pretrained", "user"]:
    """
    >>> [kind_of(name) for name in ("pixels-maxout", "resnet18", "net.onnx", "lab/net.py:predict", "hf:owner/net")]
    ['recipe', 'pretrained', 'user', 'user', 'user']
    """
    if name in RECIPES:
        return "recipe"
    if name in PRETRAINED:
        return "pretrained"
    if any(mark in name for mark in "./\\:"):
        return "user"
    raise unknown("model", name, model_names())


def load_model(
    name: str, dataset: Dataset | None, dials: Dials, feeding: FeedingOptions, on_progress: OnProgress = silently
) -> Model:
    """Train, download or open it. `dataset` is None for a model that is only shown pictures. A recipe needs one."""
    if kind_of(name) != "recipe":
        return _fed(name, dataset, feeding, on_progress, trial=True)
    if dataset is None:
        raise InputError(f"{name} learns from data; give --data")
    weights = finish(train(name, dataset, dials), lambda share: on_progress(f"training {name}", share))
    return build(name, weights, dataset, dials)


def _fed(name: str, dataset: Dataset | None, feeding: FeedingOptions, on_progress: OnProgress, trial: bool) -> Model:
    from tui_vision.models.user.feeding.settling import settle

    return settle(open_model(name, on_progress), dataset, feeding, trial, on_progress)


def open_model(name: str, on_progress: OnProgress = silently) -> "Opened":
    """Download or read a model that is no recipe, and ask it nothing. It stays open for `load_model`."""
    from tui_vision.models.user.opening import open_resnet, open_user_model

    if name in PRETRAINED:
        doing = f"downloading {name} ({PRETRAINED[name].size / 1e6:.0f} MB)"
        return open_resnet(name, downloaded_folder(name) or completed(download(name), doing, on_progress))
    on_progress(f"opening {name}", 0.0)
    return open_user_model(name)


def adopt(
    model: Any,
    dataset: Dataset,
    channel_axis: int | None = None,
    dtype: DTypeLike = np.float32,
    tensors: bool = False,
    on_progress: OnProgress = silently,
    feeding: FeedingOptions = NO_OPTIONS,
) -> Model:
    """A function, a scikit-learn classifier, a module, an ONNX path, or a built-in model or its name, as a `Model`.

    It gets `dataset`'s images as the caller had them: with their values, their channel axis (None, 1 or -1) and their
    type, as tensors or as arrays, unless `feeding` says otherwise.
    Only a model that is named, such as `resnet18`, is fed as it declares.
    """
    from tui_vision.models.user.adopting import adopt_object, matched_to

    is_ready = hasattr(model, "probabilities") and hasattr(model, "knows_data")
    is_recipe = isinstance(model, str) and kind_of(model) == "recipe"
    if (is_ready or is_recipe) and feeding != NO_OPTIONS:
        raise InputError("this model already knows how it is fed; leave out input_scale, resize, crop and classes")
    if is_ready:
        return matched_to(model, dataset)
    if is_recipe:
        return load_model(model, dataset, Dials(), feeding, on_progress)
    if isinstance(model, str) and (model in PRETRAINED or model.startswith("hf:")):
        return _fed(model, dataset, feeding, on_progress, trial=False)
    return adopt_object(model, dataset, channel_axis, dtype, tensors, feeding)


def fingerprint_of(name: str) -> str | None:
    """The SHA-256 of the model's file, if it has one on this machine."""
    try:
        path = _file_of(name)
        if path is None:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, InputError):
        return None


def _file_of(name: str) -> Path | None:
    from tui_vision.models.user.opening import file_and_name
    from tui_vision.models.user.pytorch import hub_folder

    if name in PRETRAINED or name.startswith("hf:"):
        folder = downloaded_folder(name) if name in PRETRAINED else hub_folder(name, download=False)
        return folder and folder / "model.safetensors"
    return file_and_name(name)[0] if kind_of(name) == "user" else None
