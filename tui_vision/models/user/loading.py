"""Users' own models, FILE.onnx and FILE.py:NAME, behind the same protocol as the built-in ones."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data import Dataset
from tui_vision.data.framing import Framing
from tui_vision.data.labels import class_name
from tui_vision.data.readers.reading import first_few, one_line, user_path
from tui_vision.errors import InputError
from tui_vision.models.model import Model
from tui_vision.models.user.feeding import Scaling, Scorer, batch_size, parse_scaling

_SKLEARN_WRAPPER = "import joblib; model = joblib.load({name!r})"
_TORCH_WRAPPER = (
    "import torch; net = torch.load({name!r}, weights_only=False).eval(); "
    "model = lambda images: net(torch.from_numpy(images)[:, None]).detach()"
)
_WRAPPERS = {
    **dict.fromkeys([".pkl", ".pickle", ".joblib", ".sav"], _SKLEARN_WRAPPER),
    **dict.fromkeys([".pt", ".pth", ".ckpt"], _TORCH_WRAPPER),
}


def is_user_model(spec: str) -> bool:
    """Whether a `--model` value is meant as a file, and not as the name of a built-in model.

    >>> is_user_model("net.onnx"), is_user_model("lab/net.py:predict"), is_user_model("pixels-maxout")
    (True, True, False)
    """
    return any(mark in spec for mark in "./\\:")


def load_user_model(spec: str, dataset: Dataset, scaling: str | None = None) -> Model:
    """`scaling` is the text of `--input-scale`. By default a model gets the values that the data's source held."""
    scale = parse_scaling(scaling, dataset)
    python = re.fullmatch(r"(.*\.py)(?::(.*))?", spec, re.IGNORECASE)
    path = user_path(python[1] if python else spec)
    if wrapper := _WRAPPERS.get(Path(path.name.partition(":")[0]).suffix.lower()):
        raise InputError(
            f"{path}: pickles can run any code, so they are never loaded; if you trust this one, "
            f"give --model wrap.py:model, where wrap.py holds: {wrapper.format(name=str(path))}"
        )
    if not python and path.suffix.lower() != ".onnx":
        raise InputError(f"{spec}: not a kind of model that is read; give FILE.onnx or FILE.py:NAME")
    with _blamed_on(spec, "cannot be loaded"):
        if not path.is_file():
            raise InputError("no such file")
        if python:
            from tui_vision.models.user.python import load_python

            return _UserModel(spec, load_python(path, python[2], scale), scale, dataset)
        from tui_vision.models.user.onnx import OnnxScorer

        return _UserModel(spec, OnnxScorer(path, dataset.shape, scale), scale, dataset)


@dataclass(frozen=True, eq=False)
class _UserModel:
    spec: str
    scorer: Scorer
    scaling: Scaling
    dataset: Dataset

    knows_data = reads_figures = True
    learned_here = False
    framing = Framing()
    feeding = ()
    layers = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    @property
    def white(self) -> float:
        return self.dataset.scale

    def probabilities(self, images: NDArray[Any]) -> NDArray[Any]:
        if not len(images):
            return np.empty((0, len(self.dataset.classes)), np.float32)
        step = batch_size(images[0].size)
        with _blamed_on(self.spec, "failed"):
            return np.concatenate([self._batch(images[start : start + step]) for start in range(0, len(images), step)])

    def _batch(self, images: NDArray[Any]) -> NDArray[np.float32]:
        scores, names = self._scores(images)
        classes = self.dataset.classes
        if scores.shape[1] == 1 and len(names or classes) == 2:
            pair = [1 - scores, scores] if self._lone_score_is_probability else [np.zeros_like(scores), scores]
            scores = np.hstack(pair)
        if names is None and classes and scores.shape[1] != len(classes):
            data = f"{self.dataset.name} has {len(classes)} classes"
            raise InputError(f"gives {scores.shape[1]} scores an image, but {data}; see --data")
        probabilities = _as_probabilities(scores).astype(np.float32)
        if names is None or not classes:
            return probabilities
        in_order = np.zeros((len(images), len(classes)), np.float32)
        in_order[:, _positions(names, classes)] = probabilities
        return in_order

    def _scores(self, images: NDArray[Any]) -> tuple[NDArray[np.float64], Sequence[object] | None]:
        answer, names = self.scorer(self.scaling(images))
        scores = np.asarray(answer)
        if scores.dtype.kind not in "buif":
            raise InputError(f"should return an array of numbers, not {one_line(repr(answer))[:60]}")
        is_lone_score = scores.ndim == 1 and len(names or self.dataset.classes) == 2
        is_table = scores.ndim > 1 and scores.size > 0 and np.squeeze(scores[0]).ndim <= 1  # (n, k, 1, 1) will do
        if not (is_table or is_lone_score) or len(scores) != len(images):
            raise InputError(f"should return scores of shape ({len(images)}, classes), not {scores.shape}")
        scores = scores.reshape(len(images), -1).astype(np.float64)
        if not np.isfinite(scores.max(axis=1)).all():  # minus infinity beside a finite score is the log of zero
            raise InputError("returned NaN or infinite scores; check the model, and --input-scale")
        return scores, names

    @cached_property
    def _lone_score_is_probability(self) -> bool:
        """One image cannot tell a probability from a logit, so a spread of the data's own images is asked."""
        images = self.dataset.images
        count = min(len(images), 64, batch_size(images[0].size))
        scores, _ = self._scores(images[np.linspace(0, len(images) - 1, count, dtype=int)])
        return bool(((scores >= 0) & (scores <= 1)).all())


def _as_probabilities(scores: NDArray[np.float64]) -> NDArray[Any]:
    """Rows that are probabilities stay so. Any other row is taken for logits, and goes through a softmax."""
    are_probabilities = (scores >= 0).all(axis=1) & (np.abs(scores.sum(axis=1) - 1) < 0.02)
    weights = np.where(are_probabilities[:, None], scores, np.exp(scores - scores.max(axis=1, keepdims=True)))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _positions(labels: Sequence[object], classes: tuple[str, ...]) -> list[int]:
    """Where each of a model's own classes is among the data's: by name, or else by number."""
    names = [class_name(label) for label in labels]
    by_name = {name: place for place, name in enumerate(classes)}
    by_number = {str(place): place for place in range(len(classes))}
    for position in (by_name, by_number):
        if position.keys() >= set(names):
            return [position[name] for name in names]
    raise InputError(f"its classes ({first_few(names)}) are not all among the data's ({first_few(classes)})")


@contextmanager
def _blamed_on(spec: str, verdict: str) -> Iterator[None]:
    """Whatever a user's code raises becomes one line that names the model."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{spec}: {error}") from error
    except SystemExit as error:
        raise InputError(f"{spec}: called sys.exit; put its script part under if __name__ == '__main__'") from error
    except Exception as error:
        raise InputError(f"{spec}: {verdict}: {type(error).__name__}: {one_line(error)}") from error
