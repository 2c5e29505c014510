"""Where each model breaks, over all the held-out images."""

from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.styles import ACCENT, MUTED
from tui_vision.ui.scene import Scene, page_tabs
from tui_vision.ui.views import confusion, curves, occlusion, shifts, standard

_PAGES = {
    "shifts": shifts.paint,
    "curves": curves.paint,
    "table": standard.paint,
    "confusion": confusion.paint,
    "occlusion": occlusion.paint,
}


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    page = str(state.current_page)
    body = page_tabs(canvas, state, ("border ", MUTED), (state.alteration.border, ACCENT))
    if state.dataset.classes or page == "occlusion":
        _PAGES[page](body, scene)
    else:
        body.part(1).paragraph(1, f"{state.dataset.name} has no labels, so there is nothing to score against.")
