"""Where a picture landed, so that its pixels can be pointed at."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.ui.drawing.blocks import paint_dots
from tui_vision.ui.drawing.canvas import SPACE, Canvas
from tui_vision.ui.drawing.styles import ACCENT, BOLD, PAPER, POSITIVE, REVERSE, TEXT

# By ink, each as (over black, over white).
_TINTS = {ACCENT: ((0, 95, 0), (0, 255, 135)), POSITIVE: ((0, 0, 135), (135, 175, 255))}
_PLAIN_TINT = (135, 0, 95), (255, 95, 255)
_ACCENT_OUTLINE, _PLAIN_OUTLINE = (0, 255, 135), (255, 0, 215)


class Placed(NamedTuple):
    area: Canvas
    rows: range  # of the picture, that are on the screen
    columns: range
    dots: Array | None = None  # what coloured blocks were made from
    colours: int = 0

    def light(self, rows: Iterable[int], columns: Iterable[int], style: int) -> None:
        """Pick out the pixels where these rows and columns cross.

        Characters take the style. Blocks keep their brightness, and are tinted: the accent green, for one.
        """
        pixels = np.ix_(*self._covered(rows, columns))
        if self.dots is None:
            self.area.styles[pixels] = style
            return
        dark, bright = np.array(_TINTS.get(style % PAPER, _PLAIN_TINT), np.float32)
        self.dots[pixels] = dark + (bright - dark) * self.dots[pixels].max(axis=-1, keepdims=True) / 255
        paint_dots(self.area, self.dots, self.colours)

    def outline(self, rows: Iterable[int], columns: Iterable[int], style: int = ACCENT) -> None:
        """Mark pixels and leave their colours alone: blocks get a ring round them, and characters are reversed."""
        down, across = self._covered(rows, columns)
        if self.dots is None:
            self.area.styles[np.ix_(down, across)] ^= REVERSE
            self.area.styles[np.ix_(down, across)] |= BOLD
            return
        thickness = len(across) // self.area.width
        ring = np.outer(_widened(down, 1), _widened(across, thickness)) & ~np.outer(
            _inside(down, 1), _inside(across, thickness)
        )
        self.dots[ring] = _ACCENT_OUTLINE if style % PAPER == ACCENT else _PLAIN_OUTLINE
        paint_dots(self.area, self.dots, self.colours)

    def mark_the_blanks(self, rows: Iterable[int], columns: Iterable[int], mark: str) -> None:
        """So that pixels of zero can be seen among characters."""
        if self.dots is None:
            self.area.characters[np.outer(*self._covered(rows, columns)) & (self.area.characters == SPACE)] = ord(mark)

    def erase(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        down, across = _places(rows, self.rows, self.area.height), _places(columns, self.columns, self.area.width)
        self.area.characters[np.ix_(down, across)], self.area.styles[np.ix_(down, across)] = SPACE, TEXT

    def spot(self, target: str) -> None:
        self.area.spot(target, self.rows, self.columns)

    def _covered(self, rows: Iterable[int], columns: Iterable[int]) -> tuple[Array, Array]:
        height, width = (self.area.characters if self.dots is None else self.dots).shape[:2]
        return _places(rows, self.rows, height), _places(columns, self.columns, width)


def _places(pixels: Iterable[int], shown: range, room: int) -> Array:
    """Which of `room` places, along one side, show these pixels."""
    covered = np.zeros(room, bool)
    for place in (pixel - shown.start for pixel in pixels if pixel in shown):
        first = min(round(place * room / len(shown)), room - 1)
        covered[first : max(first + 1, round((place + 1) * room / len(shown)))] = True
    return covered


def _inside(covered: Array, reach: int) -> Array:
    """A ring has no room beyond the picture's edge, so a large one gives up its outermost dots there."""
    inside = covered.copy()
    if covered.sum() > 6 * reach:
        inside[:reach] = inside[-reach:] = False
    return inside


def _widened(covered: Array, reach: int) -> Array:
    return np.convolve(covered, np.ones(2 * reach + 1))[reach:-reach] > 0
