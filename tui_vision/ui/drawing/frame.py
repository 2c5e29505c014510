"""A finished canvas, and what must be sent to turn the last frame into it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rich.cells import get_character_cell_size

from tui_vision.core import Array
from tui_vision.text import ascii_only
from tui_vision.ui.drawing.canvas import CLUSTERS, SECOND_HALF, SPACE, Canvas
from tui_vision.ui.drawing.styles import FILLS_CELL, TEXT

_JOINED_GAP = 8  # cells; jumping over fewer costs more bytes than sending them again


class Stretch(NamedTuple):
    """Neighbouring cells of one style."""

    text: str
    style: int


class Frame:
    """Frames that look the same are equal, cell for cell."""

    def __init__(self, canvas: Canvas, ascii: bool) -> None:
        self.characters, self.styles, self.under = canvas.characters, canvas.styles, canvas.under
        self.styles[(self.characters == SPACE) & (self.styles & FILLS_CELL == 0)] = TEXT
        if ascii:
            text = ascii_only(_decoded(self.characters).replace(chr(SECOND_HALF), " "))
            self.characters[:] = np.frombuffer(text.encode(), np.uint8).reshape(self.characters.shape)
        else:
            self._mend_wide_characters()

    def _mend_wide_characters(self) -> None:
        """An edge or a dialog may have cut a double-width character in two. The half that is left becomes a space."""
        halves = self.characters == SECOND_HALF
        wide = np.zeros_like(halves)
        for code in set(self.characters[self.characters > 0x10FF].tolist()):
            if get_character_cell_size(chr(code)) == 2:
                wide |= self.characters == code
        whole = wide[:, :-1] & halves[:, 1:]
        wide[:, :-1] &= ~whole
        halves[:, 1:] &= ~whole
        self.characters[wide | halves] = SPACE

    @property
    def text(self) -> str:
        return "\n".join(_spelled_out(_decoded(row)).rstrip() for row in self.characters)

    def row(self, y: int) -> list[Stretch]:
        starts = np.flatnonzero(np.diff(self.styles[y], prepend=-1))
        return list(map(Stretch, texts_between(self.characters[y], starts), self.styles[y, starts].tolist()))

    def changes_from(self, old: "Frame") -> Array:
        """The cells to send, numbered in reading order."""
        differs = ((self.characters != old.characters) | (self.styles != old.styles)).ravel()
        halves = np.flatnonzero(self.characters == SECOND_HALF)
        differs[halves] = differs[halves - 1] = differs[halves] | differs[halves - 1]
        changed = np.flatnonzero(differs)
        gaps = np.diff(changed)
        # In or beside a picture, even one cell may cost more than a jump, since its colour must be sent.
        in_a_picture = (self.styles & FILLS_CELL != 0).ravel()
        joined = (gaps <= _JOINED_GAP) & (np.diff(np.cumsum(in_a_picture)[changed]) == 0)
        for step in range(1, _JOINED_GAP):
            differs[changed[:-1][joined & (gaps > step)] + step] = True
        return np.flatnonzero(differs)


def texts_between(characters: Array, starts: Array) -> list[str]:
    """The characters as text, cut at each of `starts`."""
    text, bounds = _decoded(characters), [*starts.tolist(), None]
    texts = [text[start:end] for start, end in pairwise(bounds)]
    return list(map(_spelled_out, texts)) if CLUSTERS or chr(SECOND_HALF) in text else texts


def _decoded(characters: Array) -> str:
    return characters.tobytes().decode("utf-32-le")


def _spelled_out(cells: str) -> str:
    return cells.replace(chr(SECOND_HALF), "").translate(CLUSTERS)
