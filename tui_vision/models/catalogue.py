"""From any `--model` value to a model."""

from typing import Literal

from tui_vision.core import Dials
from tui_vision.data import Dataset
from tui_vision.errors import unknown
from tui_vision.models.builtin import build, finish, train
from tui_vision.models.model import FeedingOptions, Model
from tui_vision.models.recipes import RECIPES
from tui_vision.models.user.loading import is_user_model, load_user_model
from tui_vision.progress import OnProgress, silently

DEFAULT_MODELS = ("pixels", "pooled", "augmented", "convnet", "robust")


def kind_of(name: str) -> Literal["recipe", "pretrained", "user"]:
    if name in RECIPES:
        return "recipe"
    if is_user_model(name):
        return "user"
    raise unknown("model", name, [*RECIPES, "FILE.onnx", "FILE.py:NAME"])


def load_model(
    name: str, dataset: Dataset | None, dials: Dials, feeding: FeedingOptions, on_progress: OnProgress = silently
) -> Model:
    """Train, download or open it. `dataset` is None for a model that is only shown pictures, which no recipe is."""
    assert dataset is not None
    if kind_of(name) == "recipe":
        weights = finish(train(name, dataset, dials), lambda share: on_progress(f"training {name}", share))
        return build(name, weights, dataset, dials)
    return load_user_model(name, dataset, feeding.input_scale)
