"""A grid of character cells. All text reaches the screen through it, and is made harmless on the way."""

import textwrap
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from rich.cells import get_character_cell_size

from tui_vision.core import Array
from tui_vision.text import harmless
from tui_vision.ui.drawing.styles import BOLD, MUTED, TEXT

Piece = str | tuple[str, int]

SPACE = ord(" ")
SECOND_HALF = 0  # of a double-width character


# A letter with its accents or vowel signs fills one cell, so it gets one number, from Unicode's private range.
_FIRST_CLUSTER = 0x100000
CLUSTERS: dict[int, str] = {}


@lru_cache(maxsize=4096)
def codes(text: str) -> Array:
    """One number per cell."""
    text = harmless(text)
    if not text.isascii():
        cells: list[str] = []
        for glyph in text:
            if size := get_character_cell_size(glyph):
                cells += [glyph, chr(SECOND_HALF)][:size]
            elif cells and cells[-1] != chr(SECOND_HALF) and unicodedata.category(glyph).startswith("M"):
                cells[-1] += glyph
        text = "".join(cell if len(cell) == 1 else _one_character(cell) for cell in cells)
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _one_character(cluster: str) -> str:
    code = _FIRST_CLUSTER + len(CLUSTERS) % 0xFFFE
    CLUSTERS[code] = cluster
    return chr(code)


def length(*pieces: Piece) -> int:
    return sum(len(codes(piece if isinstance(piece, str) else piece[0])) for piece in pieces)


def shortened(text: str, width: int, keep_end: bool = False) -> str:
    """Cut from the middle, since names often differ only at one end; or from the start, for paths."""
    if length(text) <= width:
        return text
    for kept in range(min(width - 1, len(text)), 0, -1):
        head = 0 if keep_end else kept // 2
        if length(short := f"{text[:head]}…{text[head - kept :]}") <= width:
            return short
    return "…"


@lru_cache(maxsize=64)
def wrapped(text: str, width: int) -> list[str]:
    # textwrap counts characters, so each double-width one is given a shadow while it works.
    shadowed = "".join(f"{glyph}\0" if get_character_cell_size(glyph) == 2 else glyph for glyph in harmless(text))
    return [line.replace("\0", "") for line in textwrap.wrap(shadowed, max(1, width), break_on_hyphens=False)]


class Spot(NamedTuple):
    """A part of the screen that the mouse can use, divided evenly among `rows` and `columns`."""

    target: str
    xs: range
    ys: range
    rows: range
    columns: range


class Canvas:
    """A whole screen, or a part of one that shares its cells. What falls outside is cut off."""

    def __init__(
        self, characters: Array, styles: Array, left: int, top: int, spots: list[Spot], remarks: list[str]
    ) -> None:
        self.characters, self.styles = characters, styles
        self.height, self.width = len(characters), int(characters.shape[1])
        self.left, self.top = left, top
        self._spots = spots
        self.remarks = remarks  # on what did not fit, for the message row

    @classmethod
    def blank(cls, width: int, height: int) -> "Canvas":
        return cls(np.full((height, width), SPACE, np.uint32), np.zeros((height, width), np.int64), 0, 0, [], [])

    def part(self, x: int = 0, y: int = 0, width: int | None = None, height: int | None = None) -> "Canvas":
        x, y = max(0, x), max(0, y)
        area = (
            slice(y, None if height is None else y + max(0, height)),
            slice(x, None if width is None else x + max(0, width)),
        )
        return Canvas(self.characters[area], self.styles[area], self.left + x, self.top + y, self._spots, self.remarks)

    def centred(self, width: int, height: int) -> "Canvas":
        return self.part((self.width - width) // 2, (self.height - height) // 2, width, height)

    def clear(self) -> "Canvas":
        self.characters[:], self.styles[:] = SPACE, TEXT
        return self

    def write(self, x: int, y: int, *pieces: Piece) -> int:
        """Write along one row, and return the column after the text."""
        x = max(0, x)
        for piece in pieces:
            text, style = (piece, TEXT) if isinstance(piece, str) else piece
            cells = codes(text)
            if 0 <= y < self.height and x < self.width:
                self.characters[y, x : x + len(cells)] = cells[: self.width - x]
                self.styles[y, x : x + len(cells)] = style
            x += len(cells)
        return x

    def write_right(self, y: int, *pieces: Piece) -> None:
        self.write(self.width - length(*pieces), y, *pieces)

    def write_centred(self, y: int, *pieces: Piece) -> None:
        self.write((self.width - length(*pieces)) // 2, y, *pieces)

    def paragraph(self, y: int, text: str, style: int = TEXT) -> int:
        """Wrap text from this row, and return the row after it."""
        lines = wrapped(text, self.width)
        for row, line in enumerate(lines, y):
            self.write(0, row, (line, style))
        return y + len(lines)

    def box(self, title: Piece = "", caption: Piece = "", style: int = MUTED, sides: bool = True) -> "Canvas":
        """Draw a frame, and return its inside. Without sides, the inside is as wide as the frame."""
        if min(self.width, self.height) >= 2:
            if sides:
                self.characters[:, :: self.width - 1], self.styles[:, :: self.width - 1] = ord("│"), style
            for y, (left, right), label in ((0, "╭╮", title), (self.height - 1, "╰╯", caption)):
                self.write(0, y, (f"{left}{'─' * (self.width - 2)}{right}", style))
                text, label_style = (label, style) if isinstance(label, str) else label
                if text:
                    text = f" {shortened(text, self.width - 4)} "
                    self.write(1 if y == 0 else self.width - 1 - length(text), y, (text, label_style))
        return self.part(1, 1, self.width - 2, self.height - 2) if sides else self.part(y=1, height=self.height - 2)

    def rule(self, title: str, *caption: Piece) -> "Canvas":
        """A heading on a line, where a frame would cost too much room. Returns what lies below."""
        line = self.part(width=self.width - 1)
        line.write(0, 0, ("─" * line.width, MUTED))
        line.write_right(0, *caption)
        line.write(0, 0, (f" {title} ", BOLD))
        return self.part(y=1)

    def divide(self) -> None:
        """A line down the last column, for pictures that have no ground of their own to tell one from the next."""
        self.characters[:, -1:], self.styles[:, -1:] = ord("│"), MUTED

    def spot(self, target: str, rows: range = range(1), columns: range = range(1)) -> None:
        xs, ys = range(self.left, self.left + self.width), range(self.top, self.top + self.height)
        self._spots.append(Spot(target, xs, ys, rows, columns))

    def under(self, x: int, y: int) -> tuple[str, int, int]:
        """The target at a screen position, and the row and column within it."""
        for target, xs, ys, rows, columns in reversed(self._spots):
            if x in xs and y in ys:
                down, along = (ys.index(y) + 0.5) / len(ys), (xs.index(x) + 0.5) / len(xs)
                return target, rows[int(down * len(rows))], columns[int(along * len(columns))]
        return "", 0, 0
