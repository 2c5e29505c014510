"""The options that settle what a file leaves open, and making sure that none is ignored."""

import re
from dataclasses import dataclass, field

from tui_vision.errors import InputError
from tui_vision.progress import OnProgress, silently

_PURPOSES = {
    "labels": "an array that has no labels, or pictures that it lists by name",
    "label_column": "a CSV file",
    "image_shape": "images stored as flat rows, or a folder of pictures",
}


@dataclass(frozen=True)
class ReadOptions:
    """Each is the text that the user typed."""

    label_column: str | None = None  # of a CSV file: first, last, none, or a name in its header
    image_shape: str | None = None  # HxW, of flat rows, or to bring a folder's pictures to
    labels: str | None = None  # a file of labels, for an array or for pictures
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


@dataclass
class Request:
    """One reading of the user's data: two sources, with --test-data. Readers record the options that they obey."""

    options: ReadOptions
    on_progress: OnProgress = silently
    two_sources: bool = False
    in_a_hurry: bool = False  # The caller will search for colour itself, once it has shown something.
    known_classes: tuple[str, ...] = ()  # the first source's, once it is read
    obeyed: set[str] = field(default_factory=set)

    def refuse_ignored(self, source: str) -> None:
        for name, purpose in _PURPOSES.items():
            if getattr(self.options, name) is not None and name not in self.obeyed:
                option = "--" + name.replace("_", "-")
                raise InputError(f"{option} does not apply to {source}: it is for {purpose}; leave it out")
