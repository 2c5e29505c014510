"""All that a view is given, and the rows of tabs that views share."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas, Piece
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED


class Scene(NamedTuple):
    state: State
    lab: Lab

    @property
    def appearance(self) -> Appearance:
        return self.state.appearance


def models_that_fit(canvas: Canvas, state: State, room: int) -> Sequence[str]:
    models = state.lineup.models
    shown = window(len(models), models.index(state.lineup.chosen), room)
    if len(shown) < len(models):
        canvas.remarks.insert(0, f"There is room for {len(shown)} of the {len(models)} models; m moves through them")
    return [models[place] for place in shown]


def tabs(
    canvas: Canvas, kind: str, names: Sequence[str], current: str, selected: int, ends: str = "  ", gap: int = 2
) -> int:
    """A row of names to click on. `ends` go round the current one. Returns the column after them."""
    x = 0
    for name in names:
        if name == current:
            canvas.write(x, 0, (f"{ends[0]}{name.title()}{ends[1]}", selected))
        else:
            canvas.write(x + 1, 0, (name.title(), MUTED))
        canvas.part(x, 0, len(name) + 2, 1).spot(f"{kind} {name}")
        x += len(name) + gap
    return x + 2 - gap


def page_tabs(canvas: Canvas, state: State, *status: Piece) -> Canvas:
    """The view's pages on the first row. Returns the rest."""
    assert state.page is not None
    canvas.part(width=canvas.width - 1).write_right(0, *status)
    # Brackets mark the page without colour, and are the keys that turn it.
    tabs(canvas, "page", state.view.page_names, state.page.name, ACCENT | BOLD, ends="[]")
    return canvas.part(y=1)


def paint_page(canvas: Canvas, scene: Scene) -> None:
    """The painter of a view that is all pages."""
    assert scene.state.page is not None
    scene.state.page.paint(canvas, scene)
