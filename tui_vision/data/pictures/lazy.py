"""A stack of pictures that are decoded only when they are asked for."""

from __future__ import annotations

import hashlib
import math
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core.arrays import Array
from tui_vision.core.workers import in_parallel
from tui_vision.data.framing import Framing, centre_cropped, framed_picture
from tui_vision.data.pictures.places import InMemory, Place, digest_of, version_of
from tui_vision.data.reading import VIEWING_SIDE, check_size
from tui_vision.data.values import BLOCK, has_colour, own_range, with_colour
from tui_vision.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_SCENE_CACHE_BYTES = 48_000_000  # a screenful of photographs, and the batch in hand
_SMALL_CACHE_BYTES = 200_000_000  # all of CIFAR, so that training decodes each picture once


class _Cache:
    """The pictures most lately used, up to a number of bytes. Any thread may use it."""

    def __init__(self) -> None:
        self._pictures: OrderedDict[tuple[int, Framing], Array] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type[_Cache], tuple[()]]:
        return _Cache, ()  # Another process starts with an empty one.

    def get(self, key: tuple[int, Framing]) -> Array | None:
        with self._lock:
            if key in self._pictures:
                self._pictures.move_to_end(key)
            return self._pictures.get(key)

    def put(self, key: tuple[int, Framing], picture: Array, most_bytes: int) -> None:
        with self._lock:
            if self._pictures.setdefault(key, picture) is picture:
                self._bytes += picture.nbytes
            while self._bytes > most_bytes:
                self._bytes -= self._pictures.popitem(last=False)[1].nbytes


@dataclass(frozen=True, eq=False)
class LazyImages:
    """Pictures that can be indexed like an (n, h, w) or (n, h, w, 3) array. An unreadable one comes out black."""

    places: Sequence[Place]
    framing: Framing  # gives every picture the same shape
    colour: bool
    are_scenes: bool  # whether a model gets each picture from its file, and not at this framing
    dtype: np.dtype[Any] = np.dtype(np.uint8)
    white: float = 255.0
    deep_range: tuple[float, float] | None = None  # black and white in files of over eight bits; else each has its own
    may_hide_colour: bool = False  # a sample showed no colour, and the rest have not been searched yet
    # These two cover the pictures that have been asked for so far.
    unreadable: dict[int, str] = field(default_factory=dict, init=False)  # and why
    met_colour: set[int] = field(default_factory=set, init=False)  # those with colour; one is enough to end that search
    _cache: _Cache = field(default_factory=_Cache, init=False)

    @property
    def shape(self) -> tuple[int, ...]:
        size = self.framing.crop or self.framing.resized_shape((1, 1))
        return (len(self), *size, 3) if self.colour else (len(self), *size)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def gains_from_threads(self) -> bool:
        """Decoding a tiny picture is mostly Python's work, which threads would only fight over."""
        return self.are_scenes or math.prod(self.shape[1:3]) > 64 * 64

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Array]:
        for start in range(0, len(self), BLOCK):
            yield from self[start : start + BLOCK]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: int | np.integer[Any] | slice | Sequence[int] | Array) -> Array:
        if isinstance(key, int | np.integer):
            index = range(len(self))[key]
            self.scenes([index], self.framing)  # One picture is for the screen, where it is likely to be altered next.
            return np.asarray(self[[index]][0])
        indices = np.arange(len(self))[key]
        size = self.shape[1:]
        check_size("a stack of these pictures", 0, len(indices) * math.prod(size) * self.dtype.itemsize)
        images = np.zeros((len(indices), *size), self.dtype)

        def fill(row: int) -> None:
            if (image := self._picture(int(indices[row]), self.framing)) is not None:
                images[row] = image

        if self.gains_from_threads:
            in_parallel(fill, range(len(indices)))
        else:
            for row in range(len(indices)):
                fill(row)
        return images

    def scenes(self, indices: Iterable[int], framing: Framing, cropped: bool = False) -> list[Array | None]:
        """Each picture, resized. They are shared with the cache, so do not write to them."""
        framing = framing if cropped else replace(framing, crop=None)
        return in_parallel(lambda index: self._picture(index, framing), [int(index) for index in indices])

    def only(self, indices: Iterable[int]) -> LazyImages:
        return replace(self, places=[self.places[index] for index in indices])

    def fingerprint(self, indices: Array) -> bytes:
        """Changes when one of these files does, or the way in which they are read."""
        versions = [version_of(self.places[index]) for index in indices.tolist()]
        return hashlib.sha256(repr((self.framing, self.colour, self.deep_range, versions)).encode()).digest()

    def count_copies(self, indices: Array, others: Array) -> int:
        """How many of some files are exact copies of other ones. Only files of equal size are read."""
        sides = [[self.places[index] for index in side.tolist()] for side in (indices, others)]
        sizes = [[version_of(place)[0] for place in side] for side in sides]
        shared = set(sizes[0]) & set(sizes[1])
        ours, theirs = (
            [digest_of(place) for place, size in zip(*side, strict=True) if size in shared]
            for side in zip(sides, sizes, strict=True)
        )
        return sum(map(set(theirs).__contains__, ours))

    def _picture(self, index: int, framing: Framing) -> Array | None:
        if framing.crop and (scene := self._cache.get((index, replace(framing, crop=None)))) is not None:
            return np.asarray(centre_cropped(scene[None], framing.crop)[0])
        picture = self._cache.get((index, framing))
        if picture is None and index not in self.unreadable:
            try:
                picture = self._read(index, framing)
            except InputError as error:
                self.unreadable[index] = str(error)
            else:
                self._cache.put(
                    (index, framing), picture, _SCENE_CACHE_BYTES if self.are_scenes else _SMALL_CACHE_BYTES
                )
        return picture

    def _read(self, index: int, framing: Framing) -> Array:
        from tui_vision.data.pictures.decoding import decode

        place = self.places[index]
        # An average over large areas loses nothing if the decoder does part of it, which is far quicker.
        may_reduce = framing.filter == "area" and 4 * max(framing.resized_shape((1, 1))) <= VIEWING_SIDE
        picture = place.pixels if isinstance(place, InMemory) else decode(place, VIEWING_SIDE if may_reduce else None)
        value_range = (0.0, place.white) if isinstance(place, InMemory) else self.range_of(picture)
        try:
            scene = framed_picture(picture, framing)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        if self.may_hide_colour and scene.ndim == 3 and has_colour(scene):
            self.met_colour.add(index)
        return self.conformed(scene, *value_range)

    def range_of(self, picture: Array | Image) -> tuple[float, float]:
        """The values of black and white in a decoded file."""
        return (self.deep_range or own_range(picture)) if isinstance(picture, np.ndarray) else (0.0, 255.0)

    def conformed(self, picture: Array, black: float, white: float) -> Array:
        """With the stack's colour, range and type."""
        picture = with_colour(picture, self.colour)
        if (black, white) != (0, self.white):
            picture = (picture.astype(np.float32) - black) * (self.white / (white - black))
        if picture.dtype == np.uint8:
            return picture.astype(self.dtype, copy=False)
        picture = picture.clip(0, self.white)
        return (picture.round() if self.dtype == np.uint8 else picture).astype(self.dtype)
