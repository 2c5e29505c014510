"""Arrays as numbers."""

import numpy as np

from tui_vision.core import Array
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.pictures import kernel_picture
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, TEXT

_SIGNS = {1: ("+ ", POSITIVE), 0: ("· ", MUTED), -1: ("- ", NEGATIVE)}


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


def weights(canvas: Canvas, appearance: Appearance, kernel: Array) -> None:
    """A kernel as numbers where they fit, and as signs or a picture where they do not."""
    widest = max(len(number(value, 2)) for value in kernel.ravel().tolist())
    if len(kernel) <= canvas.height and (widest + 1) * len(kernel) <= canvas.width:
        numbers(canvas, kernel, (0, 0), roomy=False)
    elif len(kernel) <= canvas.height and 2 * len(kernel) - 1 <= canvas.width and np.isin(kernel, (-1, 0, 1)).all():
        for y, row in enumerate(kernel.tolist(), (canvas.height - len(kernel)) // 2):
            canvas.part(1).write_centred(y, *(_SIGNS[int(weight)] for weight in row))
    else:
        kernel_picture(canvas, appearance, kernel)


def label(placed: Placed, values: Array) -> None:
    """Write each value in its pixel, if pixels are large enough to spare the room."""
    down, across = placed.area.height // len(placed.rows), placed.area.width // len(placed.columns)
    if across >= 8 and values.ndim == 2:
        for (row, column), value in np.ndenumerate(values):
            pixel = placed.area.part(column * across, row * down, across)
            pixel.write_centred(down // 2, (f" {number(float(value))} ", ACCENT | BOLD))
