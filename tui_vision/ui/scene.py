"""All that a view is given, and the layout that views share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tui_vision.explorer.lab import Lab
from tui_vision.explorer.state import PAGES, State
from tui_vision.ui.drawing.canvas import Canvas, Piece
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED
from tui_vision.ui.terminal.capabilities import Terminal


class Scene(NamedTuple):
    state: State
    lab: Lab
    terminal: Terminal


def tiles(canvas: Canvas, count: int, width: float, height: float) -> list[Canvas]:
    """Equal parts in reading order, arranged so that things of about this size come out as large as they can."""

    def roominess(columns: int) -> float:
        return min(canvas.width // columns / width, canvas.height // math.ceil(count / columns) / height)

    columns = max(range(count, 0, -1), key=roominess)
    across, down = canvas.width // columns, canvas.height // math.ceil(count / columns)
    margin = (canvas.width - across * columns) // 2
    return [
        canvas.part(margin + place % columns * across, place // columns * down, across, down) for place in range(count)
    ]


def window(count: int, focus: int, room: int) -> range:
    """As many of `count` things as there is room for, with the focus among them."""
    room = max(1, min(room, count))
    first = max(0, min(focus - room // 2, count - room))
    return range(first, first + room)


def models_that_fit(canvas: Canvas, state: State, room: int) -> Sequence[str]:
    shown = window(len(state.models), state.models.index(state.chosen), room)
    if len(shown) < len(state.models):
        canvas.remarks.insert(
            0, f"There is room for {len(shown)} of the {len(state.models)} models; m moves through them"
        )
    return [state.models[place] for place in shown]


def tabs(canvas: Canvas, kind: str, names: Sequence[str], current: str | None, selected: int) -> int:
    """A row of names to click on. Returns the column after them."""
    x = 0
    for name in names:
        end = canvas.write(x, 0, (f" {name.title()} ", selected if name == current else MUTED))
        canvas.part(x, 0, end - x, 1).spot(f"{kind} {name}")
        x = end
    return x


def page_tabs(canvas: Canvas, state: State, *status: Piece) -> Canvas:
    """The view's pages on the first row. Returns the rest."""
    canvas.part(width=canvas.width - 1).write_right(0, *status)
    tabs(canvas, "page", PAGES[state.view], state.current_page, ACCENT | BOLD)
    # Brackets mark the page without colour, and are the keys that turn it.
    before = sum(len(page) + 2 for page in PAGES[state.view][: PAGES[state.view].index(str(state.current_page))])
    canvas.write(before, 0, (f"[{str(state.current_page).title()}]", ACCENT | BOLD))
    return canvas.part(y=1)
