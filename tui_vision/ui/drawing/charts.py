"""Bars and curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.drawing.canvas import SPACE, Canvas, codes
from tui_vision.ui.drawing.styles import BOLD, MUTED

_RISING = " ▁▂▃▄▅▆▇█"
_AXIS_WIDTH = 5
_STEEP = 0.5  # rows for each column
_LETTER_GAP = 12  # columns
_BRAILLE, _BRAILLE_BITS = 0x2800, np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)


def bar(share: float, width: int) -> str:
    """
    >>> bar(0.5, 5)
    '━━╸  '
    """
    full, half = divmod(round(min(max(share, 0), 1) * width * 2), 2)
    return ("━" * full + ("╸" if half else "")).ljust(width)


def paired_bar(share: float, width: int, appearance: Appearance, is_upper: bool) -> str:
    """Half a row thick, so that the bars of two rows lie against each other and show a small difference.

    >>> paired_bar(0.6, 4, Appearance(), is_upper=True)
    '▄▄▖ '
    """
    thin = bar(share, width)
    return thin if appearance.ascii else thin.translate(str.maketrans("━╸", "▄▖" if is_upper else "▀▘"))


def sparkline(shares: Array) -> str:
    """None is a whole row high, or it would run into the one above."""
    return "".join(_RISING[1 + round(share * 6)] for share in shares.tolist())


def columns(canvas: Canvas, shares: Array, styles: Sequence[int], step: int) -> None:
    """Columns `step` apart, rising from the bottom. Nothing is still a thin line, to show that the column is there."""
    eighths = (
        np.maximum(1, (shares * canvas.height * 8).round().astype(np.intp)) - 8 * np.arange(canvas.height)[::-1, None]
    )
    area = canvas.part(width=step * len(shares))
    area.characters[:] = codes(_RISING).take(eighths, mode="clip").repeat(step, axis=1)[:, : area.width]
    area.characters[:, step - 1 :: step] = SPACE
    area.styles[:] = np.repeat(styles, step)[: area.width]


class Curve(NamedTuple):
    shares: Sequence[float] | Array  # at even steps
    letter: str  # where there is no colour to tell lines apart
    style: int
    reach: float = 1.0  # how much of the axis they span


def curve_key(appearance: Appearance, letter: str) -> str:
    """What stands for a curve in a legend: two cells."""
    return "━━" if _draws_lines(appearance) else letter.rjust(2)


def _draws_lines(appearance: Appearance) -> bool:
    """Lines are told apart only by their colours."""
    return appearance.colours > 0 and not appearance.ascii


def plot(
    canvas: Canvas, appearance: Appearance, curves: Sequence[Curve], ticks: Sequence[str], floor: float = 0.0
) -> Canvas:
    """Curves from `floor` to 100%, with axes. Returns the area inside the axes."""
    canvas = canvas.part(y=int(canvas.height > 8 and canvas.height % 2 == 0))  # An odd height has a middle row.
    area = canvas.part(_AXIS_WIDTH, 0, canvas.width - _AXIS_WIDTH - 2, canvas.height - 2)
    if min(area.height, area.width) < 2:
        return area
    last_row = area.height - 1
    labelled = {0, last_row} | ({last_row // 2} if last_row >= 4 and last_row % 2 == 0 else set())
    for y in range(area.height):
        canvas.write(0, y, (f"{1 - (1 - floor) * y / last_row:4.0%}┤" if y in labelled else "    │", MUTED))
    canvas.write(_AXIS_WIDTH - 1, area.height, ("└" + "─" * area.width, MUTED))
    gaps = max(1, len(ticks) - 1)
    room = max(map(len, ticks)) + 2
    every = next((every for every in range(1, gaps) if gaps % every == 0 and area.width * every >= room * gaps), gaps)
    for place in range(0, len(ticks), every):
        x, tick = _AXIS_WIDTH + round(place * (area.width - 1) / gaps), ticks[place]
        canvas.write(x, area.height, ("┬", MUTED))
        canvas.write(min(x - len(tick) // 2, canvas.width - len(tick)), area.height + 1, (tick, MUTED))
    drawn = [curve for curve in curves if len(curve.shares)]
    for place, curve in enumerate(drawn):
        if _draws_lines(appearance):
            _line(area, curve, floor, place, len(drawn))
        else:
            _strokes(area, curve, floor, in_letters=len(drawn) > 2)
    for place, curve in enumerate([] if _draws_lines(appearance) else drawn):
        _letters(area, curve, floor, place, len(drawn))
    return area


def _depths(curve: Curve, floor: float, width: int) -> Array:
    """How far down the chart the curve is, at each of the `width` places that it reaches. Past 1 is off it."""
    xs = np.arange(max(1, round(curve.reach * width)))
    heights = np.interp(xs, np.linspace(0, xs[-1], len(curve.shares)), curve.shares)
    depths: Array = np.nan_to_num((1 - heights) / (1 - floor), nan=1).clip(min=0)
    return depths


def _line(area: Canvas, curve: Curve, floor: float, place: int, count: int) -> None:
    """A braille character is 4 dots by 2, and has one colour. Curves that share cells take turns to colour them."""
    depths = _depths(curve, floor, 2 * area.width)
    ys = 1.5 + depths * 4 * (area.height - 1)  # The ticks are halfway down their rows.
    # Each column of dots runs halfway to its neighbours, so that a steep line has no gaps.
    halfway = np.concatenate([ys[:1], (ys[1:] + ys[:-1]) / 2, ys[-1:]])
    ends = np.stack([halfway[:-1], ys, halfway[1:]])
    rows = np.arange(4 * area.height)[:, None]
    dots = np.zeros((4 * area.height, 2 * area.width), np.uint32)
    dots[:, : len(ys)] = (rows == ys.round()) | ((rows >= ends.min(axis=0)) & (rows <= ends.max(axis=0)))
    dots[:, : len(ys)][:, depths > 1] = 0
    bits = (dots.reshape(area.height, 4, area.width, 2) * _BRAILLE_BITS[:, None]).sum(axis=(1, 3))
    is_free, crossed = area.characters == SPACE, bits > 0
    area.styles[crossed & (is_free | (np.arange(area.width) % count == place))] = curve.style
    area.characters[crossed] = (np.where(is_free, _BRAILLE, area.characters) | bits)[crossed]


def _strokes(area: Canvas, curve: Curve, floor: float, in_letters: bool) -> None:
    """An unbroken line of strokes that lie as the curve does. Several would be a tangle, so each has its own letter."""
    depths = _depths(curve, floor, area.width)
    ys = depths * (area.height - 1)
    slopes = np.gradient(ys) if len(ys) > 1 else np.zeros(1)
    letter = curve.letter.lower() if in_letters else ""
    for x in np.flatnonzero(depths <= 1).tolist():
        row = round(ys[x])
        if abs(slopes[x]) < _STEEP and not in_letters:
            row, is_low = divmod(round(2 * ys[x]), 2)
            area.write(x, row, ("_" if is_low else "-", curve.style))
            continue
        halfway = [round((ys[x] + ys[beside]) / 2) for beside in (max(x - 1, 0), min(x + 1, len(ys) - 1))]
        rows = range(min(row, *halfway), max(row, *halfway) + 1) if abs(slopes[x]) > 1.2 else [row]
        for y in rows:
            area.write(x, y, (letter or ("|" if abs(slopes[x]) > 3 else "/" if slopes[x] < 0 else "\\"), curve.style))


def _letters(area: Canvas, curve: Curve, floor: float, place: int, count: int) -> None:
    """They say whose line it is. The curves take turns at the columns, so that none hides another."""
    depths = _depths(curve, floor, area.width)
    for x in range(2 * place, len(depths), max(_LETTER_GAP, 2 * count)):
        if depths[x] <= 1:
            area.write(x, round(depths[x] * (area.height - 1)), (curve.letter, curve.style | BOLD))
