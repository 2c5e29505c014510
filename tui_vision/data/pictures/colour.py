"""Whether a set of pictures has colour. One picture can prove that, but to prove it grey means checking them all."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL.Image import Image

from tui_vision.core.workers import in_parallel
from tui_vision.data.pictures.decoding import decode, opened
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.pictures.places import InMemory, Place
from tui_vision.data.values import has_colour
from tui_vision.errors import InputError
from tui_vision.files import cache_folder
from tui_vision.progress import SoFar, Work

_AT_ONCE = 32  # pictures between two chances to stop
_WORTH_REMEMBERING = 200  # pictures


def can_hold_colour(header: Image) -> bool:
    return header.mode == "P" or len(header.getbands()) > 2


def shows_colour(place: Place) -> bool:
    """Grey pictures are often saved with three equal channels, so this decodes it, though at a small size."""
    with suppress(InputError):  # It is reported when its turn comes.
        values = place.pixels if isinstance(place, InMemory) else np.asarray(decode(place, longest=256))
        return values.ndim == 3 and has_colour(values)
    return False


def search_for_colour(stack: LazyImages) -> Work[bool]:
    """Look at each picture until one has colour. If none has, that is remembered until the files change."""
    record = _record_of_grey(stack) if len(stack) >= _WORTH_REMEMBERING else None
    with suppress(OSError):
        if record and record.exists():
            yield SoFar(1.0, False)
            return
    for start in range(0, len(stack), _AT_ONCE):
        suspects = [place for place in stack.places[start : start + _AT_ONCE] if _may_have_colour(place)]
        looks = in_parallel(shows_colour, suspects) if stack.gains_from_threads else map(shows_colour, suspects)
        if stack.met_colour or any(looks):
            yield SoFar(1.0, True)
            return
        yield SoFar(start / len(stack))
    with suppress(OSError):  # Without a cache, the next search only takes as long as this one.
        if record:
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
    yield SoFar(1.0, False)


def settled(stack: LazyImages, has_any_colour: bool) -> LazyImages:
    return replace(stack, colour=has_any_colour, may_hide_colour=False)


def _may_have_colour(place: Place) -> bool:
    if isinstance(place, InMemory):
        return True
    with suppress(InputError), opened(place) as header:
        return can_hold_colour(header)
    return False


def _record_of_grey(stack: LazyImages) -> Path:
    return cache_folder() / "grey" / stack.fingerprint(np.arange(len(stack))).hex()
