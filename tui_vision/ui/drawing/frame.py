"""A finished canvas, and what must be sent to turn the last frame into it."""

from typing import NamedTuple

import numpy as np
from rich.cells import get_character_cell_size

from tui_vision.core import Array
from tui_vision.text import ascii_only
from tui_vision.ui.drawing.canvas import CLUSTERS, SECOND_HALF, SPACE, Canvas
from tui_vision.ui.drawing.styles import FILLS_CELL, TEXT

_JOINED_GAP = 8  # cells; jumping over fewer costs more bytes than sending them again


class Run(NamedTuple):
    """Neighbouring cells of one style."""

    row: int
    column: int
    text: str
    style: int
    follows_on: bool  # from the run before, so the cursor is already there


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

    def row(self, y: int) -> list[Run]:
        width = self.characters.shape[1]
        return self._runs(np.arange(y * width, (y + 1) * width))

    def changes_from(self, old: "Frame") -> list[Run]:
        differs = ((self.characters != old.characters) | (self.styles != old.styles)).ravel()
        halves = np.flatnonzero(self.characters == SECOND_HALF)
        differs[halves] = differs[halves - 1] = differs[halves] | differs[halves - 1]
        changed = np.flatnonzero(differs)
        gaps = np.diff(changed)
        for step in range(1, _JOINED_GAP):
            differs[changed[:-1][(gaps > step) & (gaps <= _JOINED_GAP)] + step] = True
        return self._runs(np.flatnonzero(differs))

    def _runs(self, cells: Array) -> list[Run]:
        if not len(cells):
            return []
        characters, styles = self.characters.ravel()[cells], self.styles.ravel()[cells]
        # Each run costs bytes, so a plain space takes whatever ink came before it.
        inked = np.where((characters != SPACE) | (styles != TEXT), np.arange(len(cells)), 0)
        before = styles[np.maximum.accumulate(inked)]
        styles = np.where(before & FILLS_CELL, styles, before)
        rows, columns = np.divmod(cells, self.characters.shape[1])
        jumps = (np.diff(cells, prepend=-2) > 1) | (columns == 0)
        starts = np.flatnonzero(jumps | (np.diff(styles, prepend=0) != 0))
        text, bounds = _decoded(characters), starts.tolist()
        texts = [text[start:end] for start, end in zip(bounds, [*bounds[1:], None], strict=True)]
        if CLUSTERS or chr(SECOND_HALF) in text:
            texts = list(map(_spelled_out, texts))
        places = rows[starts].tolist(), columns[starts].tolist()
        return list(map(Run, *places, texts, styles[starts].tolist(), (~jumps[starts]).tolist()))


def _decoded(characters: Array) -> str:
    return characters.tobytes().decode("utf-32-le")


def _spelled_out(cells: str) -> str:
    return cells.replace(chr(SECOND_HALF), "").translate(CLUSTERS)
