"""How much edge faces each way: for each kernel, a bar for the original and one for the image as it is now."""

import math

from tui_vision.core import Array
from tui_vision.core.kernels import ARROWS
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import columns, paired_bar
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED

_INKS = MUTED, ACCENT
_SHARE_WIDTH = 3
_UPRIGHT_FROM = 6  # rows; in fewer, bars that lie flat are the finer


def arrow(kernel: int, count: int) -> str:
    return ARROWS[round(8 * kernel / count) % 8]


def direction(kernel: int, count: int, appearance: Appearance) -> str:
    """ASCII has no arrows, and > 0 or / 45 would read as arithmetic."""
    degrees = f"{360 * kernel / count:.0f}"
    return f"{degrees}deg" if appearance.ascii else f"{arrow(kernel, count)} {degrees}°"


def brief_direction(kernel: int, count: int, appearance: Appearance) -> str:
    return f"{360 * kernel / count:.0f}" if appearance.ascii else arrow(kernel, count)


def _share(value: float) -> str:
    return f"{value:.2f}".removeprefix("0")[:_SHARE_WIDTH]


def flat_bars(canvas: Canvas, appearance: Appearance, histogram: Array, kernel: int) -> None:
    """Two rows: an arrow, then each bar and its number."""
    largest = float(histogram.max()) or 1
    name = brief_direction(kernel, histogram.shape[1], appearance).rjust(3 if appearance.ascii else 1)
    x = canvas.write(0, 0, (name, BOLD)) + 1
    gap = " " if appearance.ascii else ""
    for y, (value, ink) in enumerate(zip(histogram[:, kernel].tolist(), _INKS, strict=True)):
        figure = gap + _share(value)
        length = canvas.width - x - _SHARE_WIDTH - len(gap)
        canvas.write(x, y, (paired_bar(value / largest, length, appearance, y == 0) + figure, ink))


def paint_histogram(canvas: Canvas, appearance: Appearance, histogram: Array, norm: str) -> None:
    """Every kernel's bars, under a heading if there is room for one."""
    count = histogram.shape[1]
    bands = 1 if count <= 4 else math.ceil(count / 16) * 2
    if canvas.height != 2 * bands:
        canvas = canvas.rule(f"edge in each direction, {norm.upper()}", (" before ", MUTED), ("now ", ACCENT))
    if canvas.height >= _UPRIGHT_FROM or canvas.height < 2 * bands:
        _upright(canvas, appearance, histogram)
        return
    across = math.ceil(count / bands)
    step = (canvas.width + 1) // across
    for kernel in range(count):
        tile = canvas.part(1 + kernel % across * step, kernel // across * 2, step - 1, 2)
        flat_bars(tile.part(width=step - 2), appearance, histogram, kernel)
        if appearance.ascii:
            tile.divide()


def _upright(canvas: Canvas, appearance: Appearance, histogram: Array) -> None:
    count, largest = histogram.shape[1], float(histogram.max()) or 1
    step = max(2, (canvas.width + 1) // count)
    has_numbers = step >= 8 and canvas.height > 4
    bar_step = max(1, min((step - 1) // 2, 8)) if step != 8 else 4
    for kernel in range(count):
        cell = canvas.part(kernel * step, width=step).centred(2 * bar_step, canvas.height)
        bars = cell.part(height=cell.height - (2 if has_numbers else 1))
        inset = 1 if 2 * bar_step == step > 4 else 0  # so that a kernel's two bars are closer than its neighbours'
        columns(bars.part(inset), histogram[:, kernel] / largest, _INKS, bar_step - inset)
        for place, ink in enumerate(_INKS if has_numbers else ()):
            number = _share(float(histogram[place, kernel]))
            cell.part(place * bar_step, bars.height, bar_step - 1).write_centred(0, (number, ink))
        name = direction(kernel, count, appearance) if step >= 8 else brief_direction(kernel, count, appearance)
        cell.write_centred(cell.height - 1, (name, BOLD))
