"""A torch.nn.Module as it is, and hf:NAME. Nothing here imports PyTorch until such a model is in hand."""

import json
import math
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.data.reading import user_path
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput, Layers
from tui_vision.models.user.feeding.answers import Answer, as_scores
from tui_vision.models.user.feeding.declarations import Declared, declared_in, from_config, from_timm, understood
from tui_vision.models.user.feeding.intake import Intake, Offer, Opened
from tui_vision.models.user.torch_layers import TorchLayers, first_convolution_weights
from tui_vision.text import first_few, one_line

# 64 images of CIFAR, or 4 photographs. The maps of a larger batch are given fresh memory each time, which is slow.
_VALUES_AT_ONCE, _LEAST_IMAGES = 200_000, 4
_PREPROCESSOR = "preprocessor_config.json"
# No pickle and no Python file is ever fetched.
_HUB_FILES = ["config.json", _PREPROCESSOR, "model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]


def is_module(model: object) -> bool:
    torch = sys.modules.get("torch")  # Whoever made a module has imported it.
    return torch is not None and isinstance(model, torch.nn.Module)


def open_module(name: str, module: Any, lock: AbstractContextManager[Any]) -> Opened:
    _keep_freed_memory()
    run = _Runner(module, lock)
    kernels = first_convolution_weights(module)
    own_channels = kernels.shape[1] if kernels is not None and kernels.shape[1] in (1, 3) else None

    def intake_for(offer: Offer) -> Intake:
        def ask(images: Array) -> Answer:
            return Answer(as_scores(run(images), len(images), offer.class_count))

        channels = own_channels or offer.channels
        values_at_once = max(_VALUES_AT_ONCE, _LEAST_IMAGES * channels * math.prod(offer.shape))
        return Intake(ask, "channels first", channels, values_at_once, takes_views=channels == 3)

    return Opened(name, intake_for, [_declared_by(module)], _LockedLayers(TorchLayers(module), lock))


def _keep_freed_memory() -> None:
    """Linux's allocator hands each freed map back to the system, and fetching it again takes a fifth of a call's time.

    It stops doing so for blocks up to the largest that it has seen freed, to a limit of 32 MiB. So free one such block.
    """
    np.empty(31 * 2**20, np.uint8)


class _Runner:
    """Calls a module in evaluation mode and without gradients, and leaves it as it was."""

    def __init__(self, module: Any, lock: AbstractContextManager[Any]) -> None:
        self._module, self._lock = module, lock
        self._parts = list(module.modules())
        tensors = chain(module.parameters(), module.buffers())
        self._like = next((tensor for tensor in tensors if tensor.is_floating_point()), None)
        self._takes_channels_last: bool | None = None  # until the first call tells

    def __call__(self, images: Array) -> Any:
        import torch

        tensor = torch.from_numpy(images)
        if self._like is not None and tensor.is_floating_point():
            tensor = tensor.to(self._like.device, self._like.dtype)
        with self._lock, self._evaluating(), torch.no_grad():
            # Convolutions are quicker if each pixel's channels lie together in memory, but `view` refuses that.
            if self._takes_channels_last is None and not tensor.is_contiguous():
                with suppress(RuntimeError):
                    answer = self._module(tensor.clone())
                    self._takes_channels_last = True
                    return answer
                self._takes_channels_last = False
            return self._module(tensor if self._takes_channels_last else tensor.contiguous())

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        training = [part for part in self._parts if getattr(part, "training", False)]
        if training:
            self._module.eval()
        try:
            yield
        finally:
            for part in training:
                part.training = True


@dataclass(frozen=True)
class _LockedLayers:
    layers: Layers
    lock: AbstractContextManager[Any]

    recentres = False

    @property
    def first_kernels(self) -> Array | None:
        return self.layers.first_kernels

    def outputs(self, images: Array) -> Sequence[LayerOutput]:
        with self.lock:
            return self.layers.outputs(np.ascontiguousarray(images))


def _declared_by(module: Any) -> list[Declared]:
    """What timm or transformers keeps on a module."""
    if isinstance(settings := getattr(module, "pretrained_cfg", None), dict) and "mean" in settings:
        return [understood(from_timm, "its pretrained_cfg", settings)]
    config: Any = getattr(module, "config", None)
    if not hasattr(config, "id2label") or not hasattr(config, "to_dict"):
        return []
    folder = _preprocessor_folder(str(getattr(config, "name_or_path", "")))
    preprocessor = [each for each in declared_in(folder) if each.source == _PREPROCESSOR] if folder else []
    return [*preprocessor, understood(from_config, "its config", config.to_dict())]


def _preprocessor_folder(origin: str) -> Path | None:
    """A model from transformers remembers where it came from, but does not hold its preprocessor's settings."""
    if not origin or Path(origin).is_dir():
        return Path(origin) if origin else None
    from huggingface_hub import hf_hub_download

    for local_files_only in (True, False):
        with suppress(Exception):  # It may have none, or the hub may be out of reach. The trial can do without.
            return Path(hf_hub_download(origin, _PREPROCESSOR, local_files_only=local_files_only)).parent
    return None


@lru_cache(maxsize=4)
def open_from_hub(spec: str) -> Opened:
    """hf:NAME, where NAME is a repository on the Hugging Face Hub or a folder that holds one."""
    try:
        import torch  # noqa: F401
        from transformers import AutoModelForImageClassification
        from transformers.utils import logging
    except ImportError as error:
        raise InputError(
            "needs PyTorch and transformers; install them with: pip install 'vision-tui[torch]'"
        ) from error

    folder = hub_folder(spec)
    config = json.loads((folder / "config.json").read_bytes())
    _refuse_remote_code(config)
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    module, loading = AutoModelForImageClassification.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(key for key in loading["missing_keys"] if not key.endswith("num_batches_tracked")):
        raise InputError(f"is not a trained image classifier: it has no weights for {first_few(missing[:3])}")
    opened = open_module(spec, module.float(), threading.RLock())
    count = module.config.num_labels if module.config.num_labels > 1 else None
    return replace(opened, intake_for=lambda offer: replace(opened.intake_for(offer), output_count=count))


def _refuse_remote_code(config: dict[str, Any]) -> None:
    """`auto_map` names Python files in the repository, and an implementation with a slash is fetched from another."""
    own_class = "AutoModelForImageClassification" in config.get("auto_map", {})
    if own_class or any("_implementation" in key and "/" in str(value) for key, value in config.items()):
        raise InputError("needs code from the hub, which is never run; if you trust it, load it in FILE.py:NAME")


def hub_folder(spec: str, download: bool = True) -> Path:
    """The folder with its settings and weights. One that is already on this machine needs no network."""
    name = spec.removeprefix("hf:")
    if not name:
        raise InputError("needs a name after it, as in hf:microsoft/resnet-50")
    folder = user_path(name)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

        with suppress(Exception):
            folder = Path(snapshot_download(name, allow_patterns=_HUB_FILES, local_files_only=True))
        if download and not _has_weights(folder):
            disable_progress_bars()
            try:
                folder = Path(snapshot_download(name, allow_patterns=_HUB_FILES))
            except Exception as error:
                raise InputError(f"cannot be downloaded; check the name and the network: {one_line(error)}") from error
    if not _has_weights(folder):
        raise InputError("has no config.json with model.safetensors; other weights are pickles, which are never loaded")
    return folder


def _has_weights(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("model*.safetensors"))
