"""Moved, or changed? For each stage: the original's map after moving, the altered image's, and what is left."""

import numpy as np

from tui_vision.explorer.contents.comparison import Comparison, comparisons
from tui_vision.explorer.contents.subject import in_full, is_figure, is_photograph
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.lettering import large_text
from tui_vision.ui.drawing.numbers import number
from tui_vision.ui.drawing.pictures import fit, in_blocks
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.views.explore.panels import FEW_CELLS, SMALL_FIGURE, drawn, framed, write_values

_VERDICT_WIDTH = 18
_WIDEST_CELL = 8  # columns; a wider one is a wall of characters
_NOTHING = 1e-4  # less than this is rounding


def paint_comparison(canvas: Canvas, state: State, names: tuple[str, ...]) -> None:
    """The stages that are named, or both."""
    subject = in_full(state)  # in the pixels that the shift was made in
    stages = comparisons(state, subject)
    stages = {name: stage for name, stage in stages.items() if name in names} or stages
    hint = "" if all(stage.compared.all() for stage in stages.values()) else ": cells by the border are left out"
    if state.appearance.style == "auto" and state.appearance.colours and max(subject.altered.shape[:2]) > SMALL_FIGURE:
        state = state.appearing(style="blocks")  # Six shrunken maps in characters would be only specks.
    if is_photograph(state):
        hint = f", at full size{hint}"
    if state.alteration.changes_nothing:
        hint = ": d shifts it, and E sets the stride"
    canvas.write(
        1, canvas.height - 1, (shortened(state.alteration.describe(), canvas.width - 2), ACCENT), (hint, MUTED)
    )
    rest, blocks = canvas.part(height=canvas.height - 1), in_blocks(state.appearance, is_figure(state))
    width = (canvas.width - max(_VERDICT_WIDTH, canvas.width // 6)) // 3
    for place, (name, stage) in enumerate(stages.items()):
        still_to_come = len(stages) - place - 1
        tallest = max(rest.height // 2, min(10, rest.height - 5)) if still_to_come else rest.height
        rows = fit(stage.altered.values.shape, width - 2, tallest - 2, blocks)[1]
        band = rest.part(height=min(tallest, max(rows + 2, 10)))
        _maps(band, state, stage, width)
        _verdict(band.part(3 * width + 1), state, name, stage)
        rest = rest.part(y=band.height)


def _maps(canvas: Canvas, state: State, stage: Comparison, width: int) -> None:
    limit = max(map.limit for map in (stage.moved, stage.altered, stage.difference))
    # Most of a scene's edges are faint beside its strongest, and shrinking makes them fainter.
    scale = limit if is_figure(state) else float(np.quantile(np.abs(stage.altered.values), 0.95)) or limit
    for place, map in enumerate((stage.moved, stage.altered, stage.difference)):
        map = map._replace(scale=scale, detail="")
        is_difference = place == 2
        caption = f"largest: {number(float(map.values.max()))}" if is_difference else ""
        inside = framed(canvas.part(place * width, width=width), map, caption=caption)
        is_orange = is_difference and in_blocks(state.appearance, is_figure(state)) and state.appearance.colours > 0
        shown = map._replace(values=-map.values, signed=True) if is_orange and not state.appearance.numbers else map
        placed = drawn(inside, state, shown, _WIDEST_CELL, NEGATIVE if is_difference else TEXT)
        if max(map.values.shape) <= FEW_CELLS and not state.appearance.numbers:
            write_values(placed, map.values, stage.compared if is_difference else None)


def _verdict(canvas: Canvas, state: State, name: str, stage: Comparison) -> None:
    heading = f"{name}, stride {stage.stride}"
    canvas.write(0, 0, (heading if len(heading) <= canvas.width else name, BOLD))
    if not stage.compared.any():
        canvas.paragraph(1, "No cell is clear of the border.", MUTED)
        return
    only_moved = stage.change < _NOTHING
    ink = POSITIVE if only_moved else NEGATIVE
    percent = "0%" if only_moved else f"{max(1, round(100 * stage.change))}%"
    figure = canvas.part(0, 1, min(canvas.width, 8 * len(percent) - 2), min(5, canvas.height - 5))
    if figure.height:
        figure = figure.part(width=min(figure.width, 4 * len(percent))) if canvas.width < 30 else figure
        large_text(figure, state.appearance, percent, ink)
    y = figure.height + 1
    word = "changed" if not only_moved else "only moved" if stage.unmoved_change >= _NOTHING else "the same"
    canvas.write(0, y, (word, ink | BOLD))
    if not only_moved and (state.alteration.right % stage.stride or state.alteration.down % stage.stride):
        canvas.paragraph(y + 1, "The shift is not a multiple of the stride.", MUTED)
    elif abs(stage.unmoved_change - stage.change) >= _NOTHING and not state.overlay.tour:
        canvas.write(0, y + 1, (f"{stage.unmoved_change:.0%} if not slid", MUTED))
