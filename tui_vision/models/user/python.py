"""FILE.py:NAME, where NAME is a function or a fitted scikit-learn classifier."""

import sys
import threading
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.readers.reading import first_few
from tui_vision.errors import InputError
from tui_vision.models.user.feeding import Answer, Scaling, Scorer

_importing = threading.Lock()  # A file changes sys.path and sys.modules while it runs.


def load_python(path: Path, name: str | None, scaling: Scaling) -> Scorer:
    if scaling.channels > 1:
        raise InputError("takes grey images, so --input-scale needs one mean and one std")
    with _importing:
        names = vars(_run(path))
    if name not in names:
        own = [key for key, value in names.items() if _is_offered(value, names["__name__"]) and key[0] != "_"]
        fault = f"has nothing named {name!r}" if name else "needs a name after it, as in FILE.py:NAME"
        raise InputError(
            f"{fault}; choose from {first_few(own)}" if own else f"{fault}, and defines no function or classifier"
        )
    model = names[name]
    is_classifier = hasattr(model, "classes_")
    if isinstance(model, type) or not (is_classifier or callable(model)):
        raise InputError(f"is a {type(model).__name__}, but should be a function or a fitted classifier")

    def score(images: NDArray[np.float32]) -> Answer:
        return _ask_classifier(model, images[..., 0]) if is_classifier else (model(images[..., 0]), None)

    return score


def _run(path: Path) -> ModuleType:
    """Run a file as a module that can import the files beside it."""
    folder = path.resolve().parent
    module = ModuleType(f"user_model_{path.stem}")
    module.__file__ = str(folder / path.resolve().name)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    sys.path.insert(0, str(folder))
    known = set(sys.modules)
    try:
        exec(SourceFileLoader(module.__name__, str(path)).source_to_code(path.read_bytes(), path), vars(module))
    finally:
        # Forget its neighbours, or a model in another folder would get this one's utils.py in place of its own.
        for name in set(sys.modules) - known:
            top = name.partition(".")[0]
            origin = getattr(sys.modules[name], "__file__", None) or ""
            if top not in known and origin.startswith(str(folder / top)):
                del sys.modules[name]
    return module


def _is_offered(value: Any, module_name: str) -> bool:
    is_own_function = callable(value) and getattr(value, "__module__", None) == module_name
    return not isinstance(value, type) and (is_own_function or hasattr(value, "classes_"))


def _ask_classifier(model: Any, images: NDArray[np.float32]) -> Answer:
    classes = np.asarray(model.classes_)
    takes_stacks = getattr(model, "n_features_in_", None) == images.shape[1]  # scikit-learn records the second axis
    inputs = images if takes_stacks else images.reshape(len(images), -1)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(inputs), classes.tolist()
    if hasattr(model, "decision_function"):
        scores = model.decision_function(inputs)
        if scores.ndim == 1:  # two classes: the margin of the second
            scores = np.stack([np.zeros_like(scores), scores], axis=1)
        if scores.shape[1] == len(classes):  # and not one a pair of classes
            return scores, classes.tolist()
    return np.asarray(model.predict(inputs)).reshape(-1, 1) == classes, classes.tolist()
