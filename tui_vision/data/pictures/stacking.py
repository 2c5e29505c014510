"""What a set of pictures has in common: a size, colour or not, and a range of values."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.workers import in_parallel
from tui_vision.data.framing import PHOTOGRAPH_FRAMING, Framing, Shape, resized
from tui_vision.data.pictures.colour import can_hold_colour, settled, shows_colour
from tui_vision.data.pictures.decoding import decode, is_deep, opened, upright_shape
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.pictures.places import InMemory, PictureFile, Place
from tui_vision.data.reading import VIEWING_SIDE
from tui_vision.data.values import BLOCK, black_and_white, has_colour
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress

SMALL_SIDE = 128  # pictures of one size, up to this, are kept as they are, like the images of an array
_MOST_QUICK_FILES, _MOST_QUICK_VALUES = 15_000, 150_000_000  # about a second of reading
_SAMPLE = 64
_COLOUR_SAMPLE_PIXELS = 30_000_000  # no more of the sample is decoded


class _Header(NamedTuple):
    place: Place
    shape: Shape
    deep: bool
    may_have_colour: bool


class _Read(NamedTuple):
    values: Array
    black_and_white: tuple[float, float]
    was_resized: bool


def lazy_stack(
    places: Sequence[Place],
    shape: Shape | None = None,
    grey: bool = False,
    range_progress: OnProgress | None = None,
) -> LazyImages:
    """The pictures as one stack, judged by a sample of them. `shape` is the size that the user asked for.

    Given `range_progress`, a set of mostly deep pictures keeps its values. Otherwise each is scaled to 0..255.
    A sample cannot show that there is no colour, so a stack that seems grey `may_hide_colour`.
    """
    headers = _sample(places)
    sizes = Counter(header.shape for header in headers)
    most = max(sizes.values(), default=0)
    commonest = sorted(size for size, count in sizes.items() if count == most) or [(1, 1)]
    usual = shape or commonest[len(commonest) // 2]
    of_one_size = shape is not None or most >= 0.9 * len(headers)
    # Enlarging small pictures to a photograph's size would only make them slow.
    is_photograph = shape is None and (min(usual) >= 224 or max(usual) > 256)
    colour = not grey and _any_colour(headers)
    saw_all = (
        len(headers) == len(places) and sum(math.prod(header.shape) for header in headers) <= _COLOUR_SAMPLE_PIXELS
    )
    deep = sum(header.deep for header in headers)
    stack = LazyImages(
        places,
        PHOTOGRAPH_FRAMING if is_photograph else Framing(usual, filter="area"),
        colour,
        may_hide_colour=not (grey or colour or saw_all),
        are_scenes=not of_one_size or max(usual) > SMALL_SIDE,
        dtype=np.dtype(np.float32 if deep else np.uint8),
    )
    return _with_one_range(stack, range_progress) if range_progress and 2 * deep > len(headers) else stack


def _with_one_range(images: LazyImages, on_progress: OnProgress) -> LazyImages:
    """Deep pictures seldom use all their bits and do not say so. Only a look at every one finds their white."""
    ranges: list[tuple[float, float, bool]] = []
    files = [place for place in images.places if not isinstance(place, InMemory)]
    for start in range(0, len(files), BLOCK):
        on_progress(f"finding white in {len(files):,} pictures", start / len(files))
        ranges += filter(None, in_parallel(_deep_range, files[start : start + BLOCK]))
    if not ranges:
        return images
    lows, highs, wholes = zip(*ranges, strict=True)
    black, white = black_and_white(min(lows), max(*highs, 255 if all(wholes) else 0), all(wholes))
    return replace(images, white=white - black, deep_range=(black, white))


def is_quick_to_read(stack: LazyImages) -> bool:
    return not stack.are_scenes and len(stack) <= _MOST_QUICK_FILES and math.prod(stack.shape) <= _MOST_QUICK_VALUES


def read_all(stack: LazyImages, on_progress: OnProgress) -> tuple[Array, LazyImages, int]:
    """The pictures that can be read, the stack as they turned out to be, and how many had to be resized."""
    size = stack.shape[1:3]

    def read(file: Place) -> _Read | str:
        assert not isinstance(file, InMemory)
        try:
            picture = decode(file, VIEWING_SIDE)
        except InputError as error:
            return str(error)
        values = np.asarray(picture)
        fits = values.shape[:2] == size
        return _Read(values if fits else resized(values, stack.framing), stack.range_of(picture), not fits)

    results: list[_Read | str] = []
    for start in range(0, len(stack), BLOCK):
        on_progress(f"reading {len(stack):,} pictures", start / len(stack))
        files = stack.places[start : start + BLOCK]
        results += in_parallel(read, files) if stack.gains_from_threads else map(read, files)
    pictures = [result for result in results if not isinstance(result, str)]
    if stack.may_hide_colour:
        stack = settled(stack, any(values.ndim == 3 and has_colour(values) for values, _, _ in pictures))
    stack.unreadable.update({index: result for index, result in enumerate(results) if isinstance(result, str)})

    images = np.empty((len(pictures), *stack.shape[1:]), stack.dtype)
    for row, (values, value_range, _) in enumerate(pictures):
        images[row] = stack.conformed(values, *value_range)
    return images, stack, sum(was_resized for _, _, was_resized in pictures)


def _deep_range(file: PictureFile) -> tuple[float, float, bool] | None:
    with suppress(InputError):  # It is reported when its turn comes.
        if isinstance(values := decode(file), np.ndarray):
            return float(values.min()), float(values.max()), values.dtype.kind != "f"
    return None


def _sample(places: Sequence[Place]) -> list[_Header]:
    headers = []
    for index in sorted(set(np.linspace(0, len(places) - 1, _SAMPLE, dtype=int).tolist())):
        place = places[index]
        if isinstance(place, InMemory):
            pixels = place.pixels
            headers.append(
                _Header(place, (pixels.shape[0], pixels.shape[1]), pixels.dtype != np.uint8, pixels.ndim == 3)
            )
            continue
        with suppress(InputError), opened(place) as image:
            headers.append(_Header(place, upright_shape(image), is_deep(image), can_hold_colour(image)))
    return headers


def _any_colour(headers: list[_Header]) -> bool:
    """In a seeded order, since a few large pictures use up the pixels, and the first few are all of one class."""
    pixels_left = _COLOUR_SAMPLE_PIXELS
    for place, shape, _, may_have_colour in random.Random(0).sample(headers, len(headers)):
        if may_have_colour and pixels_left > 0:
            pixels_left -= math.prod(shape)
            if shows_colour(place):
                return True
    return False
