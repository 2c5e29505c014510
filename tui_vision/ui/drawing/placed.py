"""Where a picture landed, so that its pixels can be pointed at."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.ui.drawing.blocks import paint_dots
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.styles import ACCENT, BOLD, PAPER, REVERSE

# Colours that no grey or signed picture holds, each as (over black, over white).
_ACCENT_LIGHT = np.array([(0, 95, 0), (0, 255, 135)], np.float32)
_PLAIN_LIGHT = np.array([(135, 0, 95), (255, 95, 255)], np.float32)
_ACCENT_OUTLINE, _PLAIN_OUTLINE = (0, 255, 135), (255, 0, 215)


class Placed(NamedTuple):
    area: Canvas
    rows: range  # of the picture, that are on the screen
    columns: range
    dots: Array | None = None  # what coloured blocks were made from
    colours: int = 0

    def light(self, rows: Iterable[int], columns: Iterable[int], style: int) -> None:
        """Pick out the pixels where these rows and columns cross.

        Characters take the style. Blocks keep their brightness, and turn green for the accent and pink otherwise.
        """
        pixels = np.ix_(*self._covered(rows, columns))
        if self.dots is None:
            self.area.styles[pixels] = style
            return
        dark, bright = _ACCENT_LIGHT if style % PAPER == ACCENT else _PLAIN_LIGHT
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
        ring = np.outer(_widened(down, 1), _widened(across, thickness)) & ~np.outer(down, across)
        self.dots[ring] = _ACCENT_OUTLINE if style % PAPER == ACCENT else _PLAIN_OUTLINE
        paint_dots(self.area, self.dots, self.colours)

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


def _widened(covered: Array, reach: int) -> Array:
    return np.convolve(covered, np.ones(2 * reach + 1))[reach:-reach] > 0
