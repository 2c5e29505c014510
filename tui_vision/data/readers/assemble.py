"""From the arrays that a reader found to a Dataset: shape, colour, value range, classes and split."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.labels import find_classes, one_label_each
from tui_vision.data.readers.reading import check_size
from tui_vision.data.split import stratified_split
from tui_vision.errors import InputError

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R 601, as in Pillow
CHANNEL_COUNTS = (1, 3, 4)
USUAL_SCALES = (1, 16, 255, 4095, 65535)
_BLOCK = 256  # images converted at a time, so that no full-size copy is made on the way


class Part(NamedTuple):
    """Some of a source's images, as it stores them."""

    images: NDArray[Any]
    labels: NDArray[Any] | None
    held_out: bool = False


def assemble(
    source: str,
    parts: Sequence[Part],
    shape: tuple[int, ...] | None = None,
    scale: float | None = None,
    notes: Sequence[str] = (),
) -> Dataset:
    """Join the parts. `shape` folds flat rows; `scale` is for formats that fix the value range."""
    parts = [part for part in parts if part.images.size]
    if not parts:
        raise InputError(f"{source}: holds no images")
    stacks = [_grey(source, _folded(source, part.images, shape)) for part in parts]
    if len(sizes := {"{}×{}".format(*stack.shape[1:]) for stack in stacks}) > 1:
        raise InputError(f"{source}: its parts hold images of different sizes, {' and '.join(sorted(sizes))}")
    check_size(source, sum(map(len, stacks)), 0)
    images = stacks[0] if len(stacks) == 1 else np.concatenate(stacks)
    offset = 0.0
    if scale is None:
        images, scale, offset = _from_zero(source, images)

    everything = np.arange(len(images))
    marked = np.repeat([part.held_out for part in parts], [len(stack) for stack in stacks])
    labels, classes = np.full(len(images), UNLABELLED), tuple[str, ...]()
    notes = list(notes)
    if any(part.labels is not None for part in parts):
        given = [label for part in parts for label in one_label_each(source, part.labels, len(part.images))]
        labels, classes = find_classes(source, given, notes)
    own_split = bool(classes) and 0 < marked.sum() < len(marked)
    if own_split:
        train, held_out = everything[~marked], everything[marked]
    elif classes and len(classes) < len(labels):
        train, held_out = stratified_split(labels)
    else:  # unlabelled, or one image a class: nothing to spare for training
        train, held_out = everything[:0], everything
    unique_notes = tuple(dict.fromkeys(notes))
    return Dataset(source, images, labels, classes, train, held_out, scale, offset, bool(own_split), unique_notes)


def compact(values: NDArray[Any]) -> NDArray[Any]:
    """As uint8 if that loses nothing, and else as float32: the same values make the same data set in any type."""
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    blocks = (values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK))
    with np.errstate(invalid="ignore"):
        fits = all((block.astype(np.uint8) == block).all() for block in blocks)
    return np.ascontiguousarray(values, np.uint8 if fits else np.float32)


def part_of(name: str) -> str | None:
    """The part of a split that a folder or an array is named for: "train", "test", "val" or None."""
    named = re.fullmatch(r"(?:.*[-_ ])?(train|test|val)(?:ing|id|idation)?(?:[-_ ]?(?:set|data))?", name.lower())
    return named[1] if named else None


def choose_parts(source: object, names: Mapping[str | None, str], notes: list[str]) -> dict[str, bool]:
    """Given each part's name, the names to read and whether to hold each out. Validation stands in for a test part."""
    sides = {"train": False, "test" if "test" in names else "val": True}
    chosen = {names[part]: held_out for part, held_out in sides.items() if part in names} or {names[None]: False}
    notes += [f"{source}: left out {name}" for name in names.values() if name not in chosen]
    return chosen


def square_shape(values: int) -> tuple[int, int] | None:
    """The square image that a row of so many values holds, if there is one."""
    side = math.isqrt(values)
    return (side, side) if side > 1 and side * side == values else None


def _folded(source: str, images: NDArray[Any], shape: tuple[int, ...] | None) -> NDArray[Any]:
    if images.dtype.kind not in "buif" or images.ndim not in (2, 3, 4):
        raise InputError(f"{source}: images should be numbers of shape (n, h, w), not {images.dtype} {images.shape}")
    if images.ndim == 3 and images.shape[2] in CHANNEL_COUNTS and images.shape[1] > 4 * images.shape[2]:
        raise InputError(f"{source}: shape {images.shape} looks like one colour image; images should be (n, h, w)")
    if images.ndim > 2:
        return images
    values = images.shape[1]
    if shape and math.prod(shape) != values:
        raise InputError(f"{source}: --image-shape asks for {math.prod(shape)} pixels, but each row has {values}")
    shape = shape or square_shape(values)
    if not shape:
        raise InputError(f"{source}: rows of {values} pixels make no square image; give --image-shape HxW or HxWx3")
    if len(shape) == 3 and _is_planar(images, shape):
        return np.moveaxis(images.reshape(-1, shape[2], *shape[:2]), 1, -1)
    return images.reshape(-1, *shape)


def _is_planar(rows: NDArray[Any], shape: tuple[int, ...]) -> bool:
    """Whether flat colour rows run RR…GG…BB…, as in CIFAR. In the right layout, neighbours are alike."""
    sample = rows[:_BLOCK].astype(np.float32)
    planar = sample.reshape(len(sample), shape[2], -1)
    interleaved = sample.reshape(len(sample), -1, shape[2]).swapaxes(1, 2)
    roughness = [np.abs(np.diff(layout, axis=2)).mean() for layout in (planar, interleaved)]
    return bool(roughness[0] < roughness[1])


def _grey(source: str, images: NDArray[Any]) -> NDArray[Any]:
    if images.ndim == 3:
        return images
    if images.shape[3] not in CHANNEL_COUNTS:
        if images.shape[1] not in CHANNEL_COUNTS:
            raise InputError(f"{source}: shape {images.shape} has no axis of 1, 3 or 4 channels; volumes are not read")
        images = np.moveaxis(images, 1, -1)
    if images.shape[3] == 1:
        return images[..., 0]
    grey = np.empty(images.shape[:3], np.float32 if images.dtype.kind in "bf" else images.dtype)
    for start in range(0, len(images), _BLOCK):
        block = images[start : start + _BLOCK, ..., :3] @ LUMA
        grey[start : start + _BLOCK] = block if grey.dtype.kind == "f" else block.round()
    return grey


def _from_zero(source: str, images: NDArray[Any]) -> tuple[NDArray[Any], float, float]:
    """The images moved to start at zero, their scale, and the offset that moves them back."""
    low, high = float(images.min()), float(images.max())
    if not abs(low) + abs(high) < 1e30:  # NaN fails every comparison
        first = np.argmin((np.abs(images, dtype=float) < 5e29).all(axis=(1, 2)))
        raise InputError(f"{source}: image {first} holds NaN or an infinite value; remove it or fill it in")
    offset = min(low, 0.0)
    span = (high - offset) or 1.0
    scale = next((usual for usual in USUAL_SCALES if usual / 2 < span <= usual + 1e-6), span)
    if offset:
        images = np.subtract(images, offset, dtype=np.float32)
    return compact(images), float(scale), offset
