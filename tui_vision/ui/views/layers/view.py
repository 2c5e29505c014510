"""The parts of the Layers view, and where each goes."""

from tui_vision.explorer.contents.layers import EXAMPLE, Inside, Selection, inside, layer_focus, selection
from tui_vision.robustness.layer_changes import NO_LAYERS, WITH_LAYERS
from tui_vision.ui.drawing.canvas import Canvas, wrapped
from tui_vision.ui.drawing.styles import ACCENT, BOLD, TEXT
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.layers import channels, maps, staircase

_SIDE_SHARE = 0.26  # of the width, for the image and the strongest channels
_LOST = "Lost: from there on, the maps do not just slide with the image. They change"
_IN_THE_MIDDLE = ". The last column slides the old map, and leaves out the sides"
_LEAST_FOR_MAPS = 13  # rows; with fewer, as under a lesson's text, the table is alone


def paint(canvas: Canvas, scene: Scene) -> None:
    state, name = scene.state, scene.state.lineup.chosen
    outcome = inside(state, scene.lab)
    if outcome.error == NO_LAYERS:
        _without_layers(canvas.part(2, 1, min(canvas.width - 4, 76)), name)
        return
    if (found := outcome.value) is None:
        not_ready(canvas.rule(name).part(1, 1, canvas.width - 2), outcome, name)
        return
    now = selection(state, found)
    sentence = found.changes.sentence(layer_focus(state).unfolded)
    if found.changes.alteration.changes_nothing:
        sentence += " Press d to shift it."
    lines = wrapped(sentence, canvas.width - 2)
    for y, line in enumerate(lines, canvas.height - len(lines)):
        canvas.write(1, y, (line, BOLD))
    _panels(canvas.part(1, 0, canvas.width - 1, canvas.height - len(lines)), scene, found, now)
    if not outcome.done:  # What is shown is still the result from before the last key.
        canvas.write(0, 0, ("…", ACCENT | BOLD))


def _panels(canvas: Canvas, scene: Scene, found: Inside, now: Selection) -> None:
    appearance, side = scene.appearance, round(canvas.width * _SIDE_SHARE)
    left = canvas.width - side
    match scene.state.focus.panel:
        case "maps" if now.cell:
            maps.paint_image(canvas.part(left), appearance, found, now)
            maps.paint_channel(canvas.part(width=left), appearance, found, now, with_difference=False)
        case "maps":
            maps.paint_channel(canvas, appearance, found, now, with_difference=False)
        case "channels":
            channels.paint_pairs(canvas, appearance, found, now)
        case "kernels":
            channels.paint_kernels(canvas, appearance, found, now)
        case _:
            spare = max(canvas.height - staircase.rows_needed(now), canvas.height * 2 // 5)
            below = min(spare, left // 6 + 1) if canvas.height >= _LEAST_FOR_MAPS else 0
            top, bottom = canvas.part(height=canvas.height - below), canvas.part(y=canvas.height - below)
            staircase.paint(top.part(width=left - 1), scene.state.lineup.chosen, found, now)
            maps.paint_image(top.part(left), appearance, found, now)
            if found.changes.lost_at is not None and layer_focus(scene.state).channel is None:
                canvas.remarks.append(_LOST + (_IN_THE_MIDDLE if canvas.width > 145 else ""))
            if below:
                maps.paint_channel(bottom.part(width=left), appearance, found, now, with_difference=True)
                channels.paint_strongest(bottom.part(left), appearance, found, now)


def _without_layers(canvas: Canvas, name: str) -> None:
    y = canvas.paragraph(0, f"{name} has no layers to look into.", BOLD)
    y = canvas.paragraph(y + 1, f"This view follows a shift through a network. These have layers: {WITH_LAYERS}.", TEXT)
    for row, (key, does) in enumerate([("L", f"shows {EXAMPLE}, a small network"), ("M", "lists every model")], y + 1):
        canvas.write(0, row, (key, ACCENT | BOLD), f" {does}")
