"""From the arrays that a reader found to a Dataset: shape, colour, value range, classes and split."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.labels import find_classes, one_label_each
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import SPLIT_ADVICE, choose_parts
from tui_vision.data.reading import check_size
from tui_vision.data.split import stratified_split
from tui_vision.data.values import BLOCK, black_and_white, compact, grey_stack, has_colour, on_a_ground
from tui_vision.errors import InputError
from tui_vision.text import first_few

CHANNEL_COUNTS = (1, 3, 4)


class Part(NamedTuple):
    """Some of a source's images, as it stores them."""

    images: Array
    labels: Array | None
    held_out: bool | Array = False  # for all of them, or for each


def assemble(
    source: str,
    parts: Sequence[Part],
    shape: tuple[int, ...] | None = None,
    scale: float | None = None,
    notes: Sequence[str] = (),
    grey: bool = False,
    keep_channels: bool = False,
) -> Dataset:
    """Join the parts. `shape` folds flat rows, and `scale` is for formats that fix the value of white."""
    parts = [part for part in parts if part.images.size]
    if not parts:
        raise InputError(f"{source}: holds no images")
    stacks = [_channels_last(source, _folded(source, part, shape)) for part in parts]
    if len(sizes := {"×".join(map(str, stack.shape[1:])) for stack in stacks}) > 1:
        raise InputError(f"{source}: its parts hold images of different sizes, {' and '.join(sorted(sizes))}")
    check_size(source, sum(map(len, stacks)), 0)
    _check_one_range(source, stacks)
    images = stacks[0] if len(stacks) == 1 else np.concatenate(stacks)

    notes = list(notes)
    black, white = (0.0, scale) if scale else _value_range(source, images, notes)
    if black:
        images = np.subtract(images, black, dtype=np.float32)
    if images.ndim == 4 and images.shape[3] == 4:
        images = _without_alpha(images, white - black)
    if images.ndim == 4 and (grey or not (keep_channels or has_colour(images))):
        images = grey_stack(images)

    labels = None
    if any(part.labels is not None for part in parts):
        labels = [label for part in parts for label in one_label_each(source, part.labels, len(part.images))]
    held_out = np.concatenate([np.broadcast_to(part.held_out, len(part.images)) for part in parts])
    return labelled_and_split(source, compact(images), labels, held_out, (black, white), notes)


def assemble_as_asked(source: str, parts: Sequence[Part], request: Request, notes: Sequence[str] = ()) -> Dataset:
    """`assemble`, for a file of the user's. --image-shape is obeyed if the images end up with that shape."""
    shape = request.options.shape
    dataset = assemble(source, parts, shape, notes=notes, grey=request.options.grey)
    if shape and dataset.shape == shape[:2]:
        request.obeyed.add("image_shape")
    return dataset


def split_by_rows(source: str, part: Part, names: Sequence[str] | None, notes: list[str]) -> Part:
    """Obey a table that names each image's part, if it does. The images keep their order."""
    if names is None or part.labels is None:
        return part
    sides = choose_parts(source, dict.fromkeys(names, True), notes, lambda *_: SPLIT_ADVICE)
    kept = np.array([name in sides for name in names])
    return Part(part.images[kept], part.labels[kept], np.array([sides[name] for name in names if name in sides]))


def labelled_and_split(
    source: str,
    images: Array | LazyImages,
    given: Sequence[object] | None,
    marked: Array,
    value_range: tuple[float, float],
    notes: list[str],
) -> Dataset:
    """`given` holds each image's label, and `marked` whether the source holds it out."""
    everything = np.arange(len(images))
    labels, classes = (np.full(len(images), UNLABELLED), ()) if given is None else find_classes(source, given, notes)
    own_split = bool(classes and 0 < marked.sum() < len(marked))
    if own_split:
        train, held_out = everything[~marked], everything[marked]
        notes += _unseen_class_notes(source, classes, np.unique(labels[train]), np.unique(labels[held_out]))
    elif classes and len(classes) < len(labels):
        train, held_out = stratified_split(labels)
    else:  # unlabelled, or one image per class: nothing to spare for training
        train, held_out = everything[:0], everything
    black, white = value_range
    unique_notes = tuple(dict.fromkeys(notes))
    return Dataset(source, images, labels, classes, train, held_out, white - black, black, own_split, unique_notes)


def range_notes(source: str, black: float, white: float) -> list[str]:
    """Says which values were taken for black and white, unless they are the two usual pairs."""
    if black:
        return [f"{source}: took {black:,g} for black and {white:,g} for white"]
    return [] if white in (1, 255) else [f"{source}: took {white:,g} for white"]


def square_shape(values: int) -> tuple[int, int] | None:
    """The square image that a row of so many values holds, if there is one."""
    side = math.isqrt(values)
    return (side, side) if side > 1 and side * side == values else None


def _unseen_class_notes(source: str, classes: Sequence[str], trained: Array, held_out: Array) -> list[str]:
    """A rare class may fall on one side by chance. Parts that number their classes differently are refused."""
    unseen = [classes[label] for label in np.setdiff1d(held_out, trained)]
    is_shifted = any(np.array_equal(trained + step, held_out) for step in (-1, 1))
    if is_shifted or len(unseen) == len(held_out):
        ours, theirs = (first_few([classes[label] for label in side]) for side in (trained, held_out))
        raise InputError(f"{source}: its training classes are {ours}, but its held-out ones {theirs}; label both alike")
    return [f"{source}: no training image has these held-out classes: {first_few(unseen)}"] if unseen else []


def _check_one_range(source: str, stacks: Sequence[Array]) -> None:
    """Refuse parts of which one is still in bytes and another was scaled down: that one would be all but black."""
    if len(stacks) > 1:
        dimmest, *_, brightest = sorted(float(stack.max()) for stack in stacks)
        if 0 < 50 * dimmest < brightest <= 255:
            raise InputError(
                f"{source}: one part's values reach {dimmest:g} and another's {brightest:g}; scale them alike"
            )


def _folded(source: str, part: Part, shape: tuple[int, ...] | None) -> Array:
    images = part.images
    if images.dtype.kind not in "buif" or images.ndim not in (2, 3, 4):
        raise InputError(f"{source}: images should be numbers of shape (n, h, w), not {images.dtype} {images.shape}")
    if images.ndim > 2:
        if not shape:
            _check_first_axis_counts(source, part)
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


def _check_first_axis_counts(source: str, part: Part) -> None:
    """Refuse a stack whose first axis is more likely the height. One label for each row of it settles the matter."""
    shape = part.images.shape
    if part.labels is not None and part.labels.shape[:1] == shape[:1]:
        return
    if len(shape) == 3 and shape[2] in CHANNEL_COUNTS and shape[1] > 4 * shape[2]:
        raise InputError(f"{source}: shape {shape} looks like one colour image; images should be (n, h, w)")
    counts_last = shape[1] != shape[2] if len(shape) == 3 else shape[2] in CHANNEL_COUNTS and shape[3] > 4
    if counts_last and (shape[0] == shape[1] or (part.labels is not None and part.labels.size == shape[-1])):
        raise InputError(
            f"{source}: shape {shape} seems to count its images on the last axis; save numpy.moveaxis(images, -1, 0), "
            f"or give --image-shape {shape[1]}x{shape[2]} if the first axis is right"
        )


def _is_planar(rows: Array, shape: tuple[int, ...]) -> bool:
    """Whether flat colour rows run RR…GG…BB…, as in CIFAR. In the right layout, neighbours are alike."""
    sample = rows[:BLOCK].astype(np.float32)
    planar = sample.reshape(len(sample), shape[2], -1)
    interleaved = sample.reshape(len(sample), -1, shape[2]).swapaxes(1, 2)
    roughness = [np.abs(np.diff(layout, axis=2)).mean() for layout in (planar, interleaved)]
    return bool(roughness[0] < roughness[1])


def _channels_last(source: str, images: Array) -> Array:
    if images.ndim == 3:
        return images
    if images.shape[3] not in CHANNEL_COUNTS or (images.shape[3] == 4 and images.shape[1] in (1, 3)):
        if images.shape[1] not in CHANNEL_COUNTS:
            raise InputError(f"{source}: shape {images.shape} has no axis of 1, 3 or 4 channels; volumes are not read")
        images = np.moveaxis(images, 1, -1)
    return images[..., 0] if images.shape[3] == 1 else images


def _value_range(source: str, images: Array, notes: list[str]) -> tuple[float, float]:
    low, high = float(images.min()), float(images.max())
    if not abs(low) + abs(high) < 1e30:  # NaN fails every comparison
        first = np.argmin((np.abs(images, dtype=float) < 5e29).reshape(len(images), -1).all(axis=1))
        raise InputError(f"{source}: image {first} holds NaN or an infinite value; remove it or fill it in")
    if images.dtype == np.uint8 and high not in (1, 16):  # Bytes are pictures, but for masks and the 8×8 digits.
        return 0.0, 255.0
    whole_numbers = images.dtype.kind != "f" or not (images[:BLOCK] % 1).any()
    black, white = black_and_white(low, high, whole_numbers)
    notes += range_notes(source, black, white)
    return black, white


def _without_alpha(images: Array, white: float) -> Array:
    """(n, h, w, 4) -> (n, h, w, 3), as each would be read from a PNG file."""
    solid = images[..., :3].astype(np.uint8 if images.dtype == np.uint8 else np.float32)
    opaque = float(images[..., 3].max())
    for index in np.flatnonzero((images[..., 3] < opaque).any(axis=(1, 2))):
        tone = on_a_ground(solid[index], images[index, ..., 3] / np.float32(opaque), white)
        solid[index] = tone.round() if solid.dtype == np.uint8 else tone
    return solid
