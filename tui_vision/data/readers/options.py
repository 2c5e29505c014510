"""The options that settle what a file leaves open."""

import re
from dataclasses import dataclass

from tui_vision.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """Each is the text that the user typed. A reader ignores those that it has no use for."""

    label_column: str | None = None  # of a CSV file: first, last, none, or a name in its header
    image_shape: str | None = None  # HxW, for images stored as flat rows
    labels: str | None = None  # a file of labels, for an .npy file
    grey: bool = False  # whether colour is read as grey

    @property
    def shape(self) -> tuple[int, ...] | None:
        """`image_shape` as numbers.

        >>> ReadOptions(image_shape="12x16").shape
        (12, 16)
        """
        if self.image_shape is None:
            return None
        if not re.fullmatch(r"[1-9]\d{0,5}[x×][1-9]\d{0,5}([x×][134])?", text := self.image_shape.strip().lower()):
            raise InputError(f"--image-shape {self.image_shape!r} should be like 28x28, or 32x32x3 for colour")
        return tuple(map(int, re.split("[x×]", text)))
