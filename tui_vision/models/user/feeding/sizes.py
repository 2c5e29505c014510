"""What `--resize` and `--crop` mean, and how pictures are fitted to a model when nobody says."""

import re
from dataclasses import replace
from typing import cast, get_args

from tui_vision.core.arrays import dimensions
from tui_vision.data import Dataset
from tui_vision.data.framing import Filter, Framing, Shape
from tui_vision.errors import InputError

MAX_SIDE = 4096
USUAL_CROP = 0.875  # the share of a photograph's shorter side that ImageNet's models are shown
_SMALLEST_CROPPED = 128  # Models for smaller images are seldom trained on crops.
_SIZE = r"(\d{1,9})(?:[x×](\d{1,9}))?"


def parse_framing(resize: str | None, crop: str | None, before: Framing) -> Framing:
    """`before`, with whatever the options change.

    >>> parse_framing("256,bilinear", "224", Framing())
    Framing(resize=256, crop=(224, 224), filter='bilinear')
    """
    framing = before
    if resize is not None:
        size, _, method = resize.replace(" ", "").lower().partition(",")
        if method and method not in get_args(Filter):
            raise InputError(f"--resize {resize!r}: the filter after the comma should be area, bilinear or bicubic")
        sides = _sides("--resize", size)
        # Both sides are the whole answer, unless --crop asks for more.
        crop_before = before.crop if isinstance(sides, int) and sides >= max(before.crop or (0,)) else None
        framing = Framing(sides, crop_before, cast(Filter, method or before.filter))
    if crop is not None:
        sides = _sides("--crop", crop.replace(" ", "").lower())
        framing = replace(framing, crop=(sides, sides) if isinstance(sides, int) else sides)
    return framing


def _sides(option: str, text: str) -> int | Shape:
    size = re.fullmatch(_SIZE, text)
    sides = [int(side) for side in size.groups() if side] if size else []
    if not sides or not all(1 <= side <= MAX_SIDE for side in sides):
        raise InputError(f"{option} {text!r} should be like 224 or 224x224, from 1 to {MAX_SIDE:,} pixels a side")
    return sides[0] if len(sides) == 1 else (sides[0], sides[1])


def shape_after(framing: Framing, dataset: Dataset | None) -> Shape | None:
    """The shape of the images that come out, if that can be told."""
    if framing.crop or isinstance(framing.resize, tuple):
        return framing.crop or framing.resized_shape((1, 1))
    if dataset is not None and not dataset.lazy:
        return framing.resized_shape(dataset.shape)
    if framing.resize:
        return framing.resize, framing.resize
    return None if dataset is None else dataset.shape


def completed_framing(framing: Framing, fixed: Shape | None, dataset: Dataset | None) -> Framing:
    """A framing that somebody asked for, with the half that they left out. `fixed` is the only shape that will do."""
    has_one_shape = dataset is not None and not dataset.lazy
    if isinstance(framing.resize, int) and not framing.crop:
        framing = replace(framing, crop=fixed or shape_after(framing, dataset))
    if framing.resize is None and framing.crop and not has_one_shape:
        framing = replace(framing, resize=round(max(framing.crop) / USUAL_CROP))
    smallest = framing.resized_shape(dataset.shape if dataset and has_one_shape else (1, 1))
    if framing.crop and (framing.crop[0] > smallest[0] or framing.crop[1] > smallest[1]):
        crop = dimensions(framing.crop)
        raise InputError(f"a crop of {crop} does not fit in images of {dimensions(smallest)}; give a larger --resize")
    shape = shape_after(framing, dataset)
    if fixed and shape and shape != fixed:
        raise InputError(f"takes images of {dimensions(fixed)}, but --resize and --crop make {dimensions(shape)}")
    return framing


def usual_framings(shape: Shape, grey: bool, dataset: Dataset | None) -> list[Framing]:
    """The ways in which pictures are commonly brought to `shape`, the likeliest first."""
    method: Filter = "area" if grey else "bicubic"
    squashed = Framing(shape, None, method)
    if shape[0] != shape[1]:
        return [dataset.framing if dataset and dataset.lazy and dataset.shape == shape else squashed]
    square, middle = (Framing(side, shape, method) for side in (shape[0], round(shape[0] / USUAL_CROP)))
    is_large = shape[0] >= _SMALLEST_CROPPED
    framings = [middle, square, squashed] if is_large else [square, squashed]
    if dataset is None:
        return framings
    if _already_has(shape, dataset):
        return [square]  # It leaves the data as it is, and fits any other picture.
    if dataset.lazy:
        return list(dict.fromkeys([dataset.framing, *framings])) if dataset.shape == shape else framings
    if dataset.on_plain_ground:
        return [squashed, square]  # A crop could cut the figure.
    return framings[:-1] if dataset.shape[0] == dataset.shape[1] else framings


def _already_has(shape: Shape, dataset: Dataset) -> bool:
    """Whether the images have this shape without resizing. For photographs, a few files are checked."""
    if not dataset.lazy:
        return dataset.shape == shape
    spread = range(0, len(dataset.images), 1 + len(dataset.images) // 4)
    scenes = (dataset.scenes([index], Framing(crop=shape))[0] for index in spread)
    return all(scene is not None and scene.shape[:2] == shape for scene in scenes)


def framing_options(framing: Framing) -> tuple[str, ...]:
    """
    >>> framing_options(Framing(256, (224, 224))), framing_options(Framing((28, 20), filter="area"))
    (('--resize', '256', '--crop', '224'), ('--resize', '28x20,area'))
    """
    options: list[str] = []
    if framing.resize:
        size = str(framing.resize) if isinstance(framing.resize, int) else "{}x{}".format(*framing.resize)
        options += ["--resize", size if framing.filter == "bicubic" else f"{size},{framing.filter}"]
    if framing.crop:
        height, width = framing.crop
        options += ["--crop", str(height) if height == width else f"{height}x{width}"]
    return tuple(options)


def describe_framing(framing: Framing, dataset: Dataset | None) -> str:
    if dataset is not None and not dataset.lazy:
        resized = framing.resized_shape(dataset.shape)
        if resized == dataset.shape == (framing.crop or resized):
            return dimensions(resized)
    steps = []
    if isinstance(framing.resize, int):
        steps.append(f"shorter side {framing.resize}")
    elif framing.resize:
        steps.append(f"resized to {dimensions(framing.resize)}")
    if framing.crop:
        steps.append(f"centre {dimensions(framing.crop)}")
    return ", ".join(steps)
