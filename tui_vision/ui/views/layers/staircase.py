"""The table of layers, with a bar for each kind of change, and the answer under it."""

import numpy as np

from tui_vision.explorer.contents.layers import Inside, Selection
from tui_vision.robustness.layer_changes import NOTICEABLE, LayerChanges, Row
from tui_vision.ui.drawing.canvas import Canvas, codes, length, shortened
from tui_vision.ui.drawing.charts import bar
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, TEXT
from tui_vision.ui.panels.status import short_name

_SHAPE_AT, _STRIDE_ENDS, _PERCENT = 15, 29, 6  # columns
_REMARK_WIDTH, _ROOM_FOR_TWO_BARS = 7, 44


def rows_needed(now: Selection) -> int:
    return len(now.rows) + 2


def paint(canvas: Canvas, model: str, found: Inside, now: Selection, with_plain_change: bool = True) -> None:
    room = canvas.height - 2
    shown = window(len(now.rows), now.rows.index(now.row), room)
    spacing = 2 if room >= 2 * len(now.rows) + 1 else 1
    canvas.write(0, 0, (short_name(model, _SHAPE_AT - 1), BOLD))
    canvas.write(_SHAPE_AT, 0, ("shape   stride", MUTED))
    aligned_at = canvas.width  # With no shift there is nothing to line up, and one bar says it all.
    if any(found.changes.shift):
        bars_width = canvas.width - _STRIDE_ENDS - _REMARK_WIDTH
        has_both = with_plain_change and bars_width >= _ROOM_FOR_TWO_BARS  # They then have one scale.
        aligned_at = _STRIDE_ENDS + (bars_width // 2 if has_both else 0)
        canvas.write(aligned_at + 2, 0, ("once lined up" if has_both else "change, once lined up", MUTED))
    canvas.part(width=aligned_at).write(_STRIDE_ENDS + 2, 0, ("change", MUTED))
    for place, row in enumerate(now.rows[shown.start : shown.stop], 1):
        line = canvas.part(y=place * spacing, height=1)
        _row(line.part(width=aligned_at), row, row == now.row, MUTED if aligned_at < canvas.width else TEXT)
        _aligned(line.part(aligned_at), found.changes, row)
        line.spot(f"layer {row.name}")
        if spacing > 1:  # Solid bars carry across a room, but would run together without a row between.
            line.characters[np.isin(line.characters, codes("━╸"))] = ord("█")
    for y, hidden, arrow in ((1, shown.start, "↑"), (len(shown), len(now.rows) - shown.stop, "↓")):
        if hidden:
            canvas.write(0, y, (arrow, MUTED))
    _answers(canvas.part(y=(len(shown) + 1) * spacing), found)


def _row(canvas: Canvas, row: Row, is_selected: bool, bar_ink: int) -> None:
    ink = ACCENT | BOLD if is_selected else TEXT
    canvas.write(0, 0, ("▸ " if is_selected else "  ", ink), (row.name, ink))
    if len(row.positions) > 1 and 4 + length(row.name) < _SHAPE_AT:
        canvas.write(2 + length(row.name), 0, (" +", MUTED))
    canvas.write(_SHAPE_AT, 0, (row.layer.size, ink if is_selected else MUTED))
    canvas.part(width=_STRIDE_ENDS).write_right(0, (str(row.layer.stride or ""), ink))
    _bar(canvas.part(_STRIDE_ENDS + 1), row.layer.change, bar_ink)


def _aligned(canvas: Canvas, changes: LayerChanges, row: Row) -> None:
    """Blue while the shift is carried along, and orange once it is lost."""
    remark, loses = changes.remark(row), changes.lost_at in row.positions
    ink = POSITIVE | BOLD if row.layer.aligned_change < NOTICEABLE else MUTED if remark else TEXT
    if changes.lost_at is not None and row.positions[-1] >= changes.lost_at:
        ink = NEGATIVE | BOLD
    end = _bar(canvas.part(1, width=canvas.width - _REMARK_WIDTH - 1), row.layer.aligned_change, ink) + 1
    if remark:
        brief = remark.split()[0]
        words = next((text for text in (f" {remark} ", f" {brief} ") if end + len(text) < canvas.width), f" {brief}")
        canvas.write(min(end + 1, canvas.width - len(words)), 0, (words, NEGATIVE | BOLD | REVERSE if loses else MUTED))


def _bar(canvas: Canvas, share: float, style: int) -> int:
    """Returns the column after it."""
    percent = f"{share:.0%}" if share < 9.99 else "big"
    return canvas.write(0, 0, (f"{percent:>5} {bar(share, max(0, canvas.width - _PERCENT))}".rstrip(), style))


def _answers(canvas: Canvas, found: Inside) -> None:
    before, after = found.answers
    room = canvas.width - _SHAPE_AT - 17
    is_same = after.likeliest == before.likeliest
    if is_same and 2 * length(before.name) > room:  # A long name that stays is written once.
        names = f"{shortened(before.name, room)} ", ""
    else:
        first = shortened(before.name, max(room // 2, room - length(after.name)))
        names = f"{first} ", f"{shortened(after.name, room - length(first))} "
    old, new = (f"{name}({each.probability:.0%})" for name, each in zip(names, found.answers, strict=True))
    canvas.write(2, 0, ("answer", TEXT))
    end = canvas.write(_SHAPE_AT, 0, (old, BOLD))
    if not found.changes.alteration.changes_nothing:
        canvas.write(end, 0, " → ", (new, BOLD | (TEXT if is_same else NEGATIVE)))
