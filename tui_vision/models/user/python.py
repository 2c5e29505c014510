"""FILE.py:NAME, where NAME is a function, a fitted scikit-learn classifier or a PyTorch module."""

import sys
import threading
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.data.labels import class_name
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.answers import Answer, as_scores, two_logits
from tui_vision.models.user.feeding.declarations import declared_in
from tui_vision.models.user.feeding.intake import Intake, Offer, Opened, flat_row
from tui_vision.models.user.pytorch import is_module, open_module
from tui_vision.text import first_few

_VALUES_AT_ONCE = 5_000_000  # 33 photographs. Some functions take long over every call, however small.
_WEIGHTS = (".onnx", ".safetensors", ".bin")

_importing = threading.Lock()  # A file changes sys.path and sys.modules while it runs.


def open_python(spec: str, path: Path, name: str | None) -> Opened:
    with _importing:
        module, lock = _run(path.resolve(), path.read_bytes())
    names = vars(module)
    if name not in names:
        own = [key for key, value in names.items() if _is_offered(value, module.__name__) and key[0] != "_"]
        fault = f"has nothing named {name!r}" if name else "needs a name after it, as in FILE.py:NAME"
        raise InputError(
            f"{fault}; choose from {first_few(own)}" if own else f"{fault}, and defines no function or classifier"
        )
    model = names[name]
    opened = open_object(spec, model, lock)
    beside = declared_in(path.parent, getattr(getattr(model, "config", None), "model_type", None))
    if not is_module(model) and any(file.suffix in _WEIGHTS for file in path.parent.iterdir()):
        # The settings are for those weights, and a function that wraps them may well apply the settings itself.
        beside = [replace(declared, values=None, framing=None, channels=None) for declared in beside]
    return replace(opened, declarations=[*opened.declarations, beside])


def open_object(name: str, model: Any, lock: AbstractContextManager[Any]) -> Opened:
    """`lock` is held for each call, since users' code is seldom written for two threads at once."""
    if is_module(model):
        return open_module(name, model, lock)
    is_classifier = hasattr(model, "classes_")
    if isinstance(model, type) or not (is_classifier or callable(model)):
        kind = f"the class {model.__name__}" if isinstance(model, type) else f"a {type(model).__name__}"
        raise InputError(f"is {kind}, but should be a function or a fitted classifier, or a torch.nn.Module object")

    def intake_for(offer: Offer) -> Intake:
        def ask(images: Array) -> Answer:
            with lock:
                if is_classifier:
                    return _ask_classifier(model, images)
                return Answer(as_scores(model(images), len(images), offer.class_count))

        intake = Intake(ask, "plain", offer.channels, _VALUES_AT_ONCE)
        length = getattr(model, "n_features_in_", None)  # scikit-learn records the length of the second axis
        if not is_classifier or length == offer.shape[0]:
            return intake
        shape, channels = flat_row(length, offer) or (None, offer.channels)
        return replace(intake, layout="flat", channels=channels, fixed_shape=shape)

    return Opened(name, intake_for, is_network=False)


@lru_cache(maxsize=8)
def _run(path: Path, source: bytes) -> tuple[ModuleType, AbstractContextManager[Any]]:
    """Run a file once, as a module that can import the files beside it. Its models share one lock."""
    folder = path.parent
    module = ModuleType(f"user_model_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    sys.path.insert(0, str(folder))
    known = set(sys.modules)
    try:
        exec(SourceFileLoader(module.__name__, str(path)).source_to_code(source, path), vars(module))
    finally:
        # Forget its neighbours, or a model in another folder would get this one's utils.py in place of its own.
        for name in set(sys.modules) - known:
            top = name.partition(".")[0]
            origin = getattr(sys.modules[name], "__file__", None) or ""
            if top not in known and origin.startswith(str(folder / top)):
                del sys.modules[name]
    return module, threading.RLock()


def _is_offered(value: Any, module_name: str) -> bool:
    is_own_function = callable(value) and getattr(value, "__module__", None) == module_name
    return not isinstance(value, type) and (is_own_function or is_module(value) or hasattr(value, "classes_"))


def _ask_classifier(model: Any, images: Array) -> Answer:
    names = tuple(map(class_name, np.asarray(model.classes_).tolist()))
    if hasattr(model, "predict_proba"):
        return Answer(as_scores(model.predict_proba(images), len(images), len(names)), names)
    labels = np.asarray(model.predict(images)).reshape(len(images))
    if not hasattr(model, "decision_function"):
        return Answer(None, names, labels)
    margins = as_scores(model.decision_function(images), len(images), len(names))
    if margins.shape[1] == 1:  # two classes: the margin of the second
        margins = two_logits(margins)
    return Answer(margins, names, labels)
