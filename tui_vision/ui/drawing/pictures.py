"""Arrays as pictures: in the ramp, in half blocks, or as numbers."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tui_vision.core import RAMP, Array
from tui_vision.core.geometry import resize
from tui_vision.core.ramp import ramp_levels
from tui_vision.ui.drawing.canvas import SPACE, Canvas, codes
from tui_vision.ui.drawing.styles import ACCENT, BOLD, GREYS, MUTED, NEGATIVE, POSITIVE, TEXT, fixed
from tui_vision.ui.scene import Scene, window

NEGATIVE_RAMP = " irvcxoaNM"  # letters, so that sign shows without colour
_SIGNED_RAMP = codes(RAMP + NEGATIVE_RAMP)
_HALF_BLOCKS = codes(" ▄▀█")
_GREY_PAIRS = np.array([[fixed(upper, lower) for lower in GREYS] for upper in GREYS])
_SIGNS = {1: ("+ ", POSITIVE), 0: ("· ", MUTED), -1: ("- ", NEGATIVE)}
_COUNTABLE = 16  # up to this many a side, every pixel is drawn the same size


class Placed(NamedTuple):
    """Where a picture landed, and which of its rows and columns are there."""

    area: Canvas
    rows: range
    columns: range

    def light(self, rows: Iterable[int], columns: Iterable[int], style: int) -> None:
        down, across = _cells(rows, self.rows, self.area.height), _cells(columns, self.columns, self.area.width)
        self.area.styles[np.ix_(down, across)] = style

    def label(self, values: Array) -> None:
        """Write each value in its pixel, if pixels are large enough to spare the room."""
        down, across = self.area.height // len(self.rows), self.area.width // len(self.columns)
        for (row, column), value in np.ndenumerate(values) if across >= 8 else ():
            pixel = self.area.part(column * across, row * down, across)
            pixel.write_centred(down // 2, (f" {number(float(value))} ", ACCENT | BOLD))

    def spot(self, target: str) -> None:
        self.area.spot(target, self.rows, self.columns)


def _cells(pixels: Iterable[int], shown: range, room: int) -> Array:
    covered = np.zeros(room, bool)
    for place in (pixel - shown.start for pixel in pixels if pixel in shown):
        first = int(place * room / len(shown))
        covered[first : max(first + 1, round((place + 1) * room / len(shown)))] = True
    return covered


def fit(shape: tuple[int, ...], width: int, height: int) -> tuple[int, int]:
    """The (columns, rows) of the largest picture that fits. A cell is twice as tall as it is wide."""
    cells_a_pixel = max(0, min(width / shape[1], 2 * height / shape[0]))
    if cells_a_pixel >= 2 and max(shape) <= _COUNTABLE:
        cells_a_pixel = cells_a_pixel // 2 * 2
    elif cells_a_pixel >= 1 and (cells_a_pixel % 1 < 0.2 or max(shape) <= _COUNTABLE):
        cells_a_pixel //= 1  # Resampling would blur it for little gain.
    columns, rows = round(shape[1] * cells_a_pixel), math.ceil(shape[0] * cells_a_pixel / 2 - 1e-9)
    return max(0, min(max(columns, 1), width)), max(0, min(max(rows, 1), height))


def picture(canvas: Canvas, scene: Scene, values: Array, scale: float, signed: bool = False, ink: int = TEXT) -> Placed:
    """Draw in the middle of the canvas, as large as fits."""
    area = canvas.centred(*fit(values.shape, canvas.width, canvas.height))
    colours = scene.terminal.colours
    inspecting = scene.state.view == "explore" and scene.state.cursor  # A lit window needs the cell's colours.
    blocks = scene.state.style == "blocks" and not (scene.terminal.ascii or inspecting or (signed and colours < 256))
    if area.characters.size and blocks:
        shares = resize(values, 2 * area.height, area.width) / scale
        _half_blocks(area, (shares + 1) / 2 if signed else shares, colours, ink)
    elif area.characters.size:
        cells = resize(values, area.height, area.width)
        area.characters[:] = ramp_codes(cells, scale)
        area.styles[:] = np.where(cells < 0, NEGATIVE, POSITIVE) if signed else ink
        if area.height > 12 and not signed:  # Across a large pixel, the characters' weights alone look too alike.
            area.styles[cells < scale * 0.55] = MUTED
    return Placed(area, range(values.shape[0]), range(values.shape[1]))


def ramp_codes(values: Array, scale: float) -> Array:
    characters: Array = _SIGNED_RAMP[ramp_levels(np.abs(values), scale) + len(RAMP) * (values < 0)]
    return characters


def _half_blocks(area: Canvas, shares: Array, colours: int, ink: int) -> None:
    if colours < 256:
        lit = shares > 0.35
        area.characters[:], area.styles[:] = _HALF_BLOCKS[2 * lit[::2] + lit[1::2]], ink
        return
    levels = (shares.clip(0, 1) * (len(GREYS) - 1)).round().astype(np.intp)
    area.characters[:] = np.where(levels[::2] == levels[1::2], SPACE, ord("▀"))
    area.styles[:] = _GREY_PAIRS[levels[::2], levels[1::2]]


def number(value: float, digits: int = 3) -> str:
    """
    >>> [number(value) for value in (16.0, 1 / 9, -0.0, 1234.5, 1e-12)]
    ['16', '.111', '0', '1234', '0']
    """
    text = f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{round(value, digits) + 0.0:.{digits}g}"
    return text.replace("0.", ".") if abs(value) < 1 else text


def numbers(canvas: Canvas, values: Array, focus: tuple[int, int], digits: int = 2, roomy: bool = True) -> Placed:
    """Write the values that fit, round the focus."""
    rows = window(len(values), focus[0], canvas.height)
    near = window(values.shape[1], focus[1], canvas.width // 2)
    texts = [
        [number(value, digits) for value in row]
        for row in values[rows.start : rows.stop, near.start : near.stop].tolist()
    ]
    across = 1 + max(len(text) for row in texts for text in row)
    columns = window(values.shape[1], focus[1], canvas.width // across)
    down = min(2, max(1, canvas.height // len(rows))) if roomy else 1
    across = max(across, min(canvas.width // len(columns), 2 * down + 2)) if roomy else across
    area = canvas.centred(across * len(columns), down * len(rows))
    for y, row in enumerate(texts):
        area.write(
            0, y * down, "".join(text.rjust(across) for text in row[columns.start - near.start :][: len(columns)])
        )
    shown = values[rows.start : rows.stop, columns.start : columns.stop]
    inks = np.where(shown == 0, MUTED, np.where(shown < 0, NEGATIVE, POSITIVE if values.min() < 0 else TEXT))
    area.styles[:] = inks.repeat(down, axis=0).repeat(across, axis=1)[: area.height, : area.width]
    return Placed(area, rows, columns)


def weights(canvas: Canvas, scene: Scene, kernel: Array) -> None:
    """A kernel as numbers where they fit, and as signs or a picture where they do not."""
    widest = max(len(number(value, 2)) for value in kernel.ravel().tolist())
    if len(kernel) <= canvas.height and (widest + 1) * len(kernel) <= canvas.width:
        numbers(canvas, kernel, (0, 0), roomy=False)
    elif len(kernel) <= canvas.height and 2 * len(kernel) - 1 <= canvas.width and np.isin(kernel, (-1, 0, 1)).all():
        for y, row in enumerate(kernel.tolist(), (canvas.height - len(kernel)) // 2):
            canvas.part(1).write_centred(y, *(_SIGNS[int(weight)] for weight in row))
    else:
        picture(canvas, scene, kernel, float(np.abs(kernel).max()) or 1.0, signed=True)
