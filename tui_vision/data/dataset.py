"""The one type that every reader returns."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tui_vision.core.arrays import Array
from tui_vision.data.framing import Framing
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.reading import skipped_notes
from tui_vision.data.values import compact, grey_stack
from tui_vision.text import first_few

Indices = NDArray[np.intp]
UNLABELLED = -1
PLAIN = 0.1  # a pixel this near the ground, as a share of the scale, is ground
_SAMPLE, _PHOTOGRAPH_SAMPLE = 256, 6


@dataclass(frozen=True, eq=False)
class Dataset:
    """Grey or colour images of one shape, their classes, and which of them models may learn from."""

    name: str
    images: Array | LazyImages  # (n, h, w) or (n, h, w, 3), uint8 or float32, from 0 to `scale`
    labels: Indices  # positions in `classes`, or UNLABELLED throughout
    classes: tuple[str, ...]  # empty when unlabelled
    train: Indices
    held_out: Indices  # ascending; every image, when unlabelled
    scale: float  # the value of white
    offset: float = 0.0  # `images + offset` are the values as the source had them
    own_split: bool = False  # whether the source itself said which images to hold out
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed, one line each
    files: tuple[str, ...] = ()  # each image's, where the source is a folder of pictures
    flips_change_meaning: bool = False  # as for digits
    may_be_transposed: bool = False  # they are upright here, but the source stores them transposed, as EMNIST does
    unprepared: Dataset | None = None  # the same, with the test images as they are, if these were made to fit

    @property
    def shape(self) -> tuple[int, int]:
        return self.images.shape[1], self.images.shape[2]

    @property
    def colour(self) -> bool:
        return self.images.ndim == 4

    @property
    def may_hide_colour(self) -> bool:
        """Whether it seems grey, but only a sample has been checked. `searched_for_colour` checks the rest."""
        return isinstance(self.images, LazyImages) and self.images.may_hide_colour

    @property
    def lazy(self) -> bool:
        """Whether these are photographs, which a model gets from `scenes`, each resized once from its file."""
        return isinstance(self.images, LazyImages) and self.images.are_scenes

    @property
    def examples(self) -> Indices:
        """The images to judge the data by: the training ones, or the held-out ones if there are no others."""
        return self.train if len(self.train) else self.held_out

    @property
    def framing(self) -> Framing:
        """What brings a picture of any size to the shape of `images`."""
        return self.images.framing if isinstance(self.images, LazyImages) else Framing(self.shape, filter="area")

    @property
    def unreadable(self) -> dict[int, str]:
        """Why each picture that has been asked for so far could not be read. In `images`, it is black."""
        return self.images.unreadable if isinstance(self.images, LazyImages) else {}

    def framing_for(self, framing: Framing) -> Framing:
        """The framing that `scenes` uses when asked for this one. It gives every picture the same shape."""
        if not self.lazy:
            return framing
        if framing.resize is None and framing.crop is None:
            return self.framing
        if isinstance(framing.resize, int) and framing.crop is None:
            return replace(framing, crop=(framing.resize, framing.resize))
        return framing

    def scenes(self, indices: Iterable[int], framing: Framing, cropped: bool = False) -> list[Array | None]:
        """Of lazy data: each picture resized, or None if it is unreadable. Asking for only the crop is quicker."""
        assert isinstance(self.images, LazyImages)
        return self.images.scenes(indices, self.framing_for(framing), cropped)

    def grey(self, indices: Indices | slice) -> Array:
        """Some of the images as (n, h, w), by their luminance if they have colour."""
        return grey_stack(self.images[indices]) if self.colour else self.images[indices]

    def in_memory(self) -> Dataset:
        """With small pictures decoded into one array, and the unreadable ones dropped. Photographs stay as they are."""
        if self.lazy or not isinstance(self.images, LazyImages):
            return self
        images = self.images[:]
        readable = ~np.isin(np.arange(len(images)), list(self.unreadable))
        new_index = np.cumsum(readable) - 1
        return replace(
            self,
            images=images[readable] if self.unreadable else images,
            labels=self.labels[readable],
            train=new_index[self.train[readable[self.train]]],
            held_out=new_index[self.held_out[readable[self.held_out]]],
            notes=self.notes + self.unreadable_notes(),
            files=tuple(compress(self.files, readable)),
        )

    def as_seen_by(self, learned_here: bool) -> Dataset:
        """Only a model that learned from the training images gets test images that were made to look like them."""
        return self if learned_here or self.unprepared is None else self.unprepared

    @cached_property
    def _sample(self) -> Array:
        pool = self.examples
        count = _PHOTOGRAPH_SAMPLE if self.lazy else min(_SAMPLE, 1 + 2_000_000 // math.prod(self.shape))
        return self.grey(pool[:: max(1, len(pool) // count)])

    @cached_property
    def background(self) -> float:
        """What a blank pixel holds: the usual value along the images' borders."""
        border = np.concatenate([self._sample[:, [0, -1], :].ravel(), self._sample[:, :, [0, -1]].ravel()])
        return float(np.sort(border)[border.size // 2])

    @cached_property
    def on_plain_ground(self) -> bool:
        """Whether these are like digits: much plain ground, in the corners too, and ink all lighter or all darker."""
        contrast = (self._sample.astype(np.float32) - self.background) / self.scale
        lighter, darker = (contrast > PLAIN).mean(), (contrast < -PLAIN).mean()
        plain_corners = (np.abs(contrast[:, [0, 0, -1, -1], [0, -1, 0, -1]]) <= PLAIN).mean()
        return bool(
            lighter + darker <= 0.65 and plain_corners >= 0.9 and min(lighter, darker) < 0.05 * max(lighter, darker)
        )

    @property
    def usual_border(self) -> Literal["wrap", "scene"]:
        return "wrap" if self.on_plain_ground else "scene"

    @cached_property
    def missing_classes(self) -> tuple[str, ...]:
        """Those with no held-out image, about which a score says nothing."""
        return self.classes_missing_from(self.held_out)

    def classes_missing_from(self, indices: Indices) -> tuple[str, ...]:
        present = set(self.labels[indices].tolist())
        return tuple(name for label, name in enumerate(self.classes) if label not in present)

    @cached_property
    def leaked(self) -> int:
        """How many held-out images are exact copies of a training image. This may have to read files."""
        if not len(self.train):
            return 0
        if isinstance(self.images, LazyImages):
            return self.images.count_copies(self.held_out, self.train)
        return _count_copies(self.images, self.held_out, self.train)

    def split_notes(self) -> tuple[str, ...]:
        """What would make a held-out score mislead, as far as that is quick to find."""
        notes = [] if isinstance(self.images, LazyImages) else self._leak_notes()
        if missing := self.missing_classes:
            count = f"{len(missing):,} of its {len(self.classes):,} classes"
            notes.append(f"{self.name}: {count} have no held-out image, and so are not scored: {first_few(missing)}")
        return tuple(notes)

    def late_notes(self) -> tuple[str, ...]:
        """For pictures that are not in memory: notes on copies and unreadable files. Ask after they have been used."""
        if not isinstance(self.images, LazyImages):
            return ()
        return (*self._leak_notes(), *self.unreadable_notes())

    def unreadable_notes(self) -> tuple[str, ...]:
        return tuple(skipped_notes([cause for _, cause in sorted(self.unreadable.items())]))

    def _leak_notes(self) -> list[str]:
        count = f"{self.leaked:,} of its {len(self.held_out):,} held-out images"
        return [f"{self.name}: {count} are also training images, which flatters a model"] if self.leaked else []

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever anything that a model learns from does."""
        images = self.images
        digest = hashlib.sha256(repr((images.shape[1:], self.classes, self.scale)).encode())
        for start in range(0, len(self.train), 4096):
            chosen = self.train[start : start + 4096]
            digest.update(
                images.fingerprint(chosen) if isinstance(images, LazyImages) else compact(images[chosen]).data
            )
            digest.update(self.labels[chosen].tobytes())
        return digest.hexdigest()


def _count_copies(images: Array, indices: Indices, others: Indices) -> int:
    """The sum of a sample of each image's bytes rules out nearly every pair before any is compared in full."""
    rows = np.ascontiguousarray(images).reshape(len(images), -1).view(np.uint8)
    words = rows[:, : rows.shape[1] // 8 * 8].view(np.uint64)
    middle = words.shape[1] // 2
    sums = words[:, max(0, middle - 16) : middle + 16].sum(axis=1)
    shared = list(set(sums[indices].tolist()).intersection(sums[others].tolist()))
    suspect = np.isin(sums, np.array(shared, np.uint64), kind="sort")  # The other kind overflows in NumPy 2.0.
    ours, theirs = indices[suspect[indices]], others[suspect[others]]
    seen = {hashlib.sha256(rows[index].data).digest() for index in theirs}
    return sum(hashlib.sha256(rows[index].data).digest() in seen for index in ours)
