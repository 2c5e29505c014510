"""The selected channel, before and after, and the part of the image that reaches the cursor's cell."""

import math
from collections.abc import Sequence

import numpy as np

from tui_vision.core import Array
from tui_vision.core.geometry import resize, shift
from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.contents.layers import Inside, Selection
from tui_vision.models.model import LayerOutput
from tui_vision.robustness.layer_changes import NOTICEABLE
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.numbers import number
from tui_vision.ui.drawing.pictures import in_blocks, in_colour, least_room, picture
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import BOLD, MUTED, NEGATIVE, POSITIVE
from tui_vision.ui.panels.status import alteration_that_fits


def channel_of(output: LayerOutput, channel: int) -> Array:
    """A layer without a map is cut into rows, only so that it can be drawn."""
    values: Array = output.values[0]
    side = math.ceil(math.sqrt(len(values)))
    cells = values[channel] if values.ndim == 3 else np.pad(values, (0, -len(values) % side)).reshape(-1, side)
    finite: Array = np.nan_to_num(cells, posinf=0, neginf=0)
    return finite


def scale_of(canvas: Canvas, *maps: Array) -> float:
    """A few very bright cells must not leave the rest black. Nor must shrinking, which averages them away."""
    sizes = np.abs(resize(np.stack(maps), *np.minimum(maps[0].shape, max(1, 2 * canvas.height)).tolist()))
    return float(max(np.quantile(sizes, 0.99), sizes.max() / 3)) or 1.0


def draw_map(canvas: Canvas, appearance: Appearance, values: Array, scale: float, signed: bool) -> Placed:
    return picture(canvas.part(width=canvas.width - 1), appearance, values, scale, signed=signed, outlines=True)


def paint_image(canvas: Canvas, appearance: Appearance, found: Inside, now: Selection) -> None:
    area = canvas.rule(f"input, {alteration_that_fits(found.changes.alteration, canvas.width - 10)}")
    placed = picture(area.part(width=area.width - 1), appearance, found.image, 1.0)
    if now.cell is None or not placed.area.characters.size:
        return
    output, (height, width) = found.after[now.position], found.image.shape[:2]
    rows, columns = _reaching(output, now.cell[0], height), _reaching(output, now.cell[1], width)
    if found.changes.recentres or (len(rows), len(columns)) == (height, width):
        reach = "The whole image can reach it"
    else:
        placed.outline(rows, columns)
        reach = f"Only the marked {len(rows)}×{len(columns)} pixels can reach it"
    before = float(found.before[now.position].values[0, now.channel][_cell_before(found, now)])
    after = float(output.values[0, now.channel][now.cell])
    canvas.remarks.insert(0, f"Cell {now.cell[0]},{now.cell[1]}: {number(before)} → {number(after)}. {reach}")


def _cell_before(found: Inside, now: Selection) -> tuple[int, int]:
    """Where the cursor's cell was before the image moved."""
    assert now.cell is not None
    (down, right), (_, height, width) = found.changes.cells_moved(now.row.layer.stride), now.row.layer.shape
    return (now.cell[0] - down) % height, (now.cell[1] - right) % width


def _reaching(output: LayerOutput, cell: int, side: int) -> Sequence[int]:
    """The pixels along one side of the image."""
    if output.reach is None or output.stride is None:
        return range(side)
    first = round(output.first_centre + cell * output.stride - (output.reach - 1) / 2)
    if output.wraps:
        return sorted({pixel % side for pixel in range(first, first + output.reach)})
    return range(max(first, 0), min(first + output.reach, side))


def paint_channel(canvas: Canvas, appearance: Appearance, found: Inside, now: Selection, with_difference: bool) -> None:
    before, after = (channel_of(outputs[now.position], now.channel) for outputs in (found.before, found.after))
    signed = bool(min(before.min(), after.min()) < 0)
    width = canvas.width // (3 if with_difference else 2)
    which = f" {'channel' if width > 24 else 'ch.'} {now.channel} " if now.row.layer.has_map else ""
    rows, columns = range(before.shape[0]), range(before.shape[1])
    if now.cell:  # A cursor needs every cell to be distinct, so a large map shows only the cells round it.
        across, down = least_room((2, 2), appearance)
        rows = window(len(rows), now.cell[0], 2 * (canvas.height - 1) // down)
        columns = window(len(columns), now.cell[1], 2 * (width - 1) // across)
    part = np.ix_(rows, columns)
    scale = scale_of(canvas, before[part], after[part])
    which = which if before[part].shape == before.shape else " close up"
    areas = [
        canvas.part(place * width, width=width).rule(title, (which if width > 9 + len(which) else "", MUTED))
        for place, title in enumerate(("original", "altered"))
    ]
    cursors = (_cell_before(found, now), now.cell) if now.cell else (None, None)
    for area, values, cursor in zip(areas, (before, after), cursors, strict=True):
        placed = draw_map(area, appearance, values[part], scale, signed)._replace(rows=rows, columns=columns)
        if now.row.layer.has_map:
            placed.spot("layer-cell")
        if cursor and placed.area.characters.size:
            placed.outline([cursor[0]], [cursor[1]])
        if not in_blocks(appearance):
            area.divide()
    if with_difference:
        area = canvas.part(2 * width, width=width)
        _paint_difference(area, appearance, _difference(found, now, before, after)[part], scale, now)
        if not in_blocks(appearance):
            area.part(y=1).divide()
    canvas.remarks.append(_caption(found, now, with_difference))


def _difference(found: Inside, now: Selection, before: Array, after: Array) -> Array:
    """After moving the original with the image. Cells that came in from outside have nothing to be compared with."""
    down, right = found.changes.cells_moved(now.row.layer.stride)
    difference: Array = np.abs(after - shift(before, right, down))
    if found.changes.alteration.border != "wrap":
        difference *= shift(np.ones_like(difference), right, down, fill=0)
    return difference


def _paint_difference(canvas: Canvas, appearance: Appearance, difference: Array, scale: float, now: Selection) -> None:
    is_nothing = difference.max() < NOTICEABLE * scale
    # Differences are often faint beside the maps themselves.
    gain = 1 if is_nothing else round(scale / min(max(float(np.quantile(difference, 0.95)), scale / 8), scale))
    canvas = canvas.rule("difference" if gain == 1 else f"difference ×{gain}")
    inside, scale = canvas.part(width=canvas.width - 1), scale / gain
    if is_nothing:
        inside.write_centred(canvas.height // 2, ("none", POSITIVE | BOLD))
        return
    if in_colour(appearance):  # Negative values are orange, like the bars.
        picture(inside, appearance, -difference, scale, signed=True)
    else:
        picture(inside, appearance, difference, scale, ink=NEGATIVE)
    if now.row.layer.aligned_change < NOTICEABLE <= now.row.layer.change:
        inside.write_centred(canvas.height // 2, ("border only", POSITIVE | BOLD))


def _caption(found: Inside, now: Selection, with_difference: bool) -> str:
    if not now.row.layer.has_map:
        return f"Its {now.row.layer.size} numbers are cut into rows; they have no place in the image"
    channel = f"Channel {now.channel} ({now.rank + 1} of {len(now.channels):,} by strength)"
    if with_difference and any(found.changes.cells_moved(now.row.layer.stride)):
        return f"{channel}; the difference once they are lined up"
    return f"{channel} of {now.row.name}"
