"""The one type that every reader returns."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Progress = Callable[[str, float], None]  # what is being done, and how much of it, from 0 to 1
UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Grey images of one shape, their classes, and which of them models may learn from."""

    name: str
    images: NDArray[Any]  # (n, height, width), uint8 or float32, from 0 to `scale`
    labels: Indices  # positions in `classes`, or UNLABELLED throughout
    classes: tuple[str, ...]  # empty when unlabelled
    train: Indices
    held_out: Indices  # ascending; every image, when unlabelled
    scale: float  # the brightest value that a pixel can take
    offset: float = 0.0  # `images + offset` are the values as the source had them
    own_split: bool = False  # whether the source itself said which images to hold out
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed, one line each
    files: tuple[str, ...] = ()  # each image's, where the source is a folder of pictures

    @property
    def shape(self) -> tuple[int, int]:
        return self.images.shape[1], self.images.shape[2]

    @cached_property
    def background(self) -> float:
        """What a blank pixel holds: the usual value along the images' borders."""
        pool = self.train if len(self.train) else self.held_out
        sample = self.images[pool[:: max(1, len(pool) // 256)]]
        border = np.concatenate([sample[:, [0, -1], :].ravel(), sample[:, :, [0, -1]].ravel()])
        return float(np.sort(border)[border.size // 2])

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever anything that a model learns from does."""
        digest = hashlib.sha256(repr((self.shape, self.images.dtype.str, self.classes, self.scale)).encode())
        for start in range(0, len(self.train), 4096):
            chosen = self.train[start : start + 4096]
            digest.update(self.images[chosen].tobytes())
            digest.update(self.labels[chosen].tobytes())
        return digest.hexdigest()
