"""From the name of a model that was not trained here to the model. Each is opened once, however often it is fed."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tui_vision.data.reading import user_path
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.answers import Answer
from tui_vision.models.user.feeding.declarations import declared_in, merged
from tui_vision.models.user.feeding.intake import Intake, Opened, blamed_on

_PICKLE_ADVICE = {
    **dict.fromkeys([".pkl", ".pickle", ".joblib", ".sav"], "import joblib; model = joblib.load({name!r})"),
    **dict.fromkeys([".pt", ".pth", ".ckpt"], "import torch; model = torch.load({name!r}, weights_only=False)"),
}
_RESNET_VALUES_AT_ONCE = 10_000_000  # It splits a batch among its threads itself.


def open_user_model(spec: str) -> Opened:
    if spec.startswith("hf:"):
        from tui_vision.models.user.pytorch import open_from_hub

        with blamed_on(spec, "cannot be loaded"):
            return open_from_hub(spec)
    path, name = file_and_name(spec)
    if advice := _PICKLE_ADVICE.get(Path(path.name.partition(":")[0]).suffix.lower()):
        raise InputError(
            f"{path}: pickles can run any code, so they are never loaded; if you trust this one, "
            f"give --model wrap.py:model, where wrap.py holds: {advice.format(name=str(path))}"
        )
    if path.suffix.lower() not in (".py", ".onnx"):
        raise InputError(f"{spec}: not a kind of model that is read; give FILE.onnx or FILE.py:NAME, or hf:NAME")
    with blamed_on(spec, "cannot be loaded"):
        if not path.is_file():
            raise InputError("no such file")
        if path.suffix.lower() == ".py":
            from tui_vision.models.user.python import open_python

            return open_python(spec, path, name)
        from tui_vision.models.user.onnx import open_onnx

        return open_onnx(spec, path)


def file_and_name(spec: str) -> tuple[Path, str | None]:
    """
    >>> [(path.name, name) for path, name in map(file_and_name, ["lab/net.py:predict", "net.onnx"])]
    [('net.py', 'predict'), ('net.onnx', None)]
    """
    python = re.fullmatch(r"(.*\.py)(?::(.*))?", spec, re.IGNORECASE | re.DOTALL)
    return (user_path(python[1]), python[2]) if python else (user_path(spec), None)


@lru_cache(maxsize=2)
def open_resnet(name: str, folder: Path) -> Opened:
    """One of the pretrained networks, from the folder that it was downloaded to."""
    from tui_vision.models.pretrained.resnet import ResNet

    with blamed_on(name, f"cannot be loaded from {folder}"):
        network, declared = ResNet(folder), declared_in(folder)
    intake = Intake(lambda images: Answer(network.logits(images)), "channels last", 3, _RESNET_VALUES_AT_ONCE)
    intake = replace(intake, output_count=merged(declared).class_count)
    return Opened(name, lambda offer: intake, [declared], network)
