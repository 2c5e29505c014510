"""Classifiers: the built-in recipes, trained on first use and cached, and a transformer for scikit-learn."""

from typing import TYPE_CHECKING

from tui_vision.models.builtin import build, cached, finish, train, trained
from tui_vision.models.model import Model, Weights
from tui_vision.models.recipes import RECIPES, Recipe

if TYPE_CHECKING:
    from tui_vision.models.transformer import PooledEdges

__all__ = ["RECIPES", "Model", "PooledEdges", "Recipe", "Weights", "build", "cached", "finish", "train", "trained"]


def __getattr__(name: str) -> object:
    # scikit-learn takes a second to import, and only this class needs it at once.
    if name == "PooledEdges":
        from tui_vision.models.transformer import PooledEdges

        return PooledEdges
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
