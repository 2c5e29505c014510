"""What a model says about how it is fed: in files beside it, in ONNX metadata, or in its own configuration."""

import ast
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from tui_vision.data.framing import Filter, Framing, Shape
from tui_vision.models.user.feeding.names import MAX_FILE_BYTES, names_in, say_something
from tui_vision.models.user.feeding.sizes import MAX_SIDE, USUAL_CROP, parse_framing
from tui_vision.models.user.feeding.values import Values, parse_values, standardising
from tui_vision.text import one_line

Settings = Mapping[str, Any]

# transformers' processors for which a lone `size` is the shorter side. For the rest it is both sides.
_KEEP_PROPORTIONS = ("bit", "clip", "convnext", "levit", "mobilenet", "mobilevit", "poolformer", "textnet")
_ONNX_RANGES = {"nominalrange_0_255": "0..255", "normalized_0_1": "0..1", "normalized_1_1": "-1..1"}
_NAME_KEYS = ("id2label", "names", "labels", "classes", "class_names", "label_names")


@dataclass(frozen=True)
class Declared:
    source: str  # where it is said, in words
    values: Values | None = None
    framing: Framing | None = None
    classes: tuple[str, ...] = ()  # empty if their names say nothing
    class_count: int | None = None
    channels: int | None = None
    fault: str = ""  # why it cannot be believed


def merged(declarations: Sequence[Declared]) -> Declared:
    """Each field is taken from the first declaration that sets it."""
    said = {
        field.name: next(filter(None, (getattr(each, field.name) for each in declarations)), field.default)
        for field in fields(Declared)
    }
    return Declared(**said | {"source": " and ".join(each.source for each in declarations)})  # type: ignore[arg-type]


def declared_in(folder: Path, model_type: str | None = None) -> list[Declared]:
    """What a folder's preprocessor_config.json and config.json say. `model_type` is the model's, if it has one."""
    readers: dict[str, Callable[[str, Settings], Declared]] = {
        "preprocessor_config.json": from_preprocessor,
        "config.json": lambda source, settings: from_config(source, settings, model_type),
    }
    found = [_read(folder / name, reader) for name, reader in readers.items() if (folder / name).is_file()]
    return [declared for declared in found if declared != Declared(declared.source)]


def _read(path: Path, reader: Callable[[str, Settings], Declared]) -> Declared:
    try:
        with path.open("rb") as file:
            settings = json.loads(file.read(MAX_FILE_BYTES))
    except (OSError, ValueError, RecursionError):
        settings = None
    if isinstance(settings, dict):
        return understood(reader, path.name, settings)
    # Any program may keep a config.json, so one that makes no sense here is ignored without a note.
    return Declared(path.name, fault="" if path.name == "config.json" else "not a JSON object")


def understood(reader: Callable[[str, Settings], Declared], source: str, settings: Settings) -> Declared:
    """Settings that make no sense are reported and left out, since options or the trial can do without them."""
    try:
        with np.errstate(all="raise"):
            return reader(source, settings)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        return Declared(source, fault=f"not understood ({one_line(error)})")


def from_config(source: str, config: Settings, model_type: str | None = None) -> Declared:
    """A configuration of transformers or of timm. Anything else declares nothing."""
    if "pretrained_cfg" in config:
        return _with_names(
            from_timm(source, config["pretrained_cfg"]), config.get("label_names"), config["num_classes"]
        )
    if "id2label" not in config and "model_type" not in config:
        return Declared(source)
    is_for_images = "num_channels" in config or "vision_config" in config or "Image" in str(config.get("architectures"))
    if ("vocab_size" in config and not is_for_images) or model_type not in (None, config.get("model_type")):
        return Declared(source, fault="for another kind of model")
    declared = Declared(source, channels=config.get("num_channels"))
    if config.get("image_size"):
        declared = replace(declared, framing=Framing(_shape(config["image_size"]), filter="bilinear"))
    return _with_names(declared, config.get("id2label"))


def from_preprocessor(source: str, settings: Settings) -> Declared:
    """The settings of one of transformers' image processors, with the defaults that their code supplies."""
    kind = str(settings.get("image_processor_type") or settings.get("feature_extractor_type") or "").lower()
    if "sampling_rate" in settings:  # Models for sound keep a file of the same name.
        return Declared(source, fault="for another kind of model")
    values = None
    normalises = settings.get("do_normalize", "mobilevit" not in kind)
    if not normalises or "image_mean" in settings:
        mean, std = (
            (np.array(settings[key], float, ndmin=1) for key in ("image_mean", "image_std")) if normalises else (0, 1)
        )
        white = 255 * settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 255
        if settings.get("rescale_offset"):
            mean = mean + 1
        second_std = std if settings.get("include_top") else 1  # EfficientNet's processor divides by it twice.
        values = _values(
            mean / white, std * second_std / white, settings.get("do_flip_channel_order", "mobilevit" in kind)
        )
    return Declared(source, values, _processor_framing(kind, settings))


def _processor_framing(kind: str, settings: Settings) -> Framing | None:
    size = settings.get("size") if settings.get("do_resize", True) else None
    if size is None:
        return None
    is_bilinear = not kind or kind.startswith(("vit", "mobilenet", "segformer", "pvt"))
    method: Filter = "bilinear" if settings.get("resample", 2 if is_bilinear else 3) == 2 else "bicubic"
    crops = settings.get("do_center_crop", "crop_size" in settings and not kind.startswith(("beit", "efficientnet")))
    crop = _shape(settings["crop_size"]) if crops else None
    if isinstance(size, int) and (kind.startswith(_KEEP_PROPORTIONS) or "crop_pct" in settings):
        size = {"shortest_edge": size}
    if not (isinstance(size, Mapping) and size.get("shortest_edge")):
        return Framing(_shape(size), crop, method)
    side, _ = _shape(size["shortest_edge"])
    if kind.startswith("poolformer"):
        return Framing(int(side / settings.get("crop_pct", 0.9)), crop or (side, side), method)
    if kind.startswith("convnext") and side >= 384:
        return Framing((side, side), crop, method)
    if kind.startswith(("convnext", "levit")) or "crop_pct" in settings:
        return Framing(int(side / (settings.get("crop_pct") or USUAL_CROP)), crop or (side, side), method)
    return Framing(side, crop or (side, side), method)


def from_timm(source: str, settings: Settings) -> Declared:
    """A model's `pretrained_cfg`. Its classes are those that it was first trained on, so they are left out."""
    shape, share = _shape(settings["input_size"][1:]), settings.get("crop_pct") or USUAL_CROP
    height, width = (math.floor(side / share) for side in shape)
    keeps_proportions = height == width and settings.get("crop_mode", "center") == "center"
    method: Filter = "bicubic" if settings.get("interpolation") == "bicubic" else "bilinear"
    framing = Framing(height if keeps_proportions else (height, width), shape, method)
    return Declared(source, _values(settings["mean"], settings["std"]), framing)


def from_onnx_metadata(source: str, metadata: Settings) -> Declared:
    """ONNX's own keys for images, those that Ultralytics writes, and keys named like the options."""
    settings = {key.lower().replace("-", "_").removeprefix("image_"): _literal(text) for key, text in metadata.items()}
    values = framing = None
    bgr = str(settings.get("image.bitmappixelformat")).lower().startswith("bgr")
    if settings.get("task") == "classify" and "imgsz" in settings:
        shape = _shape(settings["imgsz"])
        values, framing = Values("0..1"), Framing(max(shape), shape, "bilinear")
    if scale := _ONNX_RANGES.get(str(settings.get("image.nominalpixelrange")).lower()):
        values = Values(scale, bgr)
    if "mean" in settings and "std" in settings:
        mean, std = np.array(settings["mean"], float), np.array(settings["std"], float)
        white = 255 if mean.max() > 1 else 1
        values = _values(mean / white, std / white, bgr)
    if "input_scale" in settings:
        values = parse_values(str(settings["input_scale"]))
    if "resize" in metadata or "crop" in metadata:
        framing = parse_framing(metadata.get("resize"), metadata.get("crop"), Framing())
    names = next((settings[key] for key in _NAME_KEYS if key in settings), None)
    if isinstance(names, str):
        names = names.splitlines() if "\n" in names else names.split(",")
    return _with_names(Declared(source, values, framing), names)


def _literal(text: str) -> Any:
    """Metadata is all text. Lists, tables and numbers in it are written as in Python or JSON."""
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return text


def _with_names(declared: Declared, listed: object, count: int | None = None) -> Declared:
    names = names_in(listed)
    return replace(declared, classes=names if say_something(names) else (), class_count=len(names) or count)


def _values(mean: Any, std: Any, bgr: bool = False) -> Values:
    scale = standardising(np.array(mean, float, ndmin=1), np.array(std, float, ndmin=1))
    return replace(parse_values(scale), bgr=bool(bgr))


def _shape(size: Any) -> Shape:
    if isinstance(size, Mapping):
        size = size["height"], size["width"]
    height, width = (size, size) if isinstance(size, int) else size
    if not (1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE):
        raise ValueError(f"a size of {height}×{width} is past the limit of {MAX_SIDE:,} pixels a side")
    return int(height), int(width)
