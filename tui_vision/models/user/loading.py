"""The explorer's way in to users' models."""

from tui_vision.data import Dataset
from tui_vision.models.model import FeedingOptions, Model
from tui_vision.models.pretrained import PRETRAINED


def is_user_model(spec: str) -> bool:
    return spec in PRETRAINED or any(mark in spec for mark in "./\\:")


def load_user_model(spec: str, dataset: Dataset, scaling: str | None = None) -> Model:
    from tui_vision.models.user.feeding.settling import settle
    from tui_vision.models.user.opening import open_user_model

    return settle(open_user_model(spec), dataset, FeedingOptions(scaling))
