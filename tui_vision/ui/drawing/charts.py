"""Bars and curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.ui.drawing.canvas import SPACE, Canvas, codes
from tui_vision.ui.drawing.styles import MUTED

_RISING = " ▁▂▃▄▅▆▇█"
_AXIS_WIDTH = 5


def bar(share: float, width: int) -> str:
    """
    >>> bar(0.5, 5)
    '━━╸  '
    """
    full, rest = divmod(round(min(max(share, 0), 1) * width * 2), 2)
    return ("━" * full + "╸" * rest).ljust(width)


def sparkline(shares: Array) -> str:
    return "".join(_RISING[1 + round(share * 7)] for share in shares.tolist())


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
    marker: str
    style: int
    reach: float = 1.0  # how much of the axis they span


def plot(canvas: Canvas, curves: Sequence[Curve], ticks: Sequence[str], floor: float = 0.0) -> Canvas:
    """Curves from `floor` to 100%, with axes; later ones lie on top. Returns the area inside the axes."""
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
    for shares, marker, style, reach in curves:
        xs = np.arange(max(1, round(reach * area.width)))
        heights = np.interp(xs, np.linspace(0, xs[-1], len(shares)), shares)
        ys = ((1 - heights) / (1 - floor) * last_row).round().clip(0, last_row).astype(np.intp)
        area.characters[ys, xs], area.styles[ys, xs] = ord(marker), style
    return area
