"""What each model is looking at: the places where a blank patch makes it doubt its answer."""

import numpy as np

from tui_vision.core import Array
from tui_vision.explorer.contents.results import reliance
from tui_vision.explorer.contents.subject import in_full
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import HEAT_MARK, in_colour, picture
from tui_vision.ui.drawing.styles import MUTED
from tui_vision.ui.panels.status import not_ready, short_name
from tui_vision.ui.scene import Scene, models_that_fit
from tui_vision.ui.views.robustness.heading import below_the_tabs

_TILE = 26, 9


def paint(canvas: Canvas, scene: Scene) -> None:
    state, appearance = scene.state, scene.appearance
    canvas = below_the_tabs(canvas, state)
    names = models_that_fit(canvas, state, max(2, canvas.width // _TILE[0] * max(1, canvas.height // _TILE[1])) - 1)
    first, *others = tiles(canvas, len(names) + 1, *_TILE)
    subject = in_full(state)
    image, white = subject.altered, subject.scale
    for tile, name in zip(others, names, strict=True):
        tile.spot(f"model {name}")
        outcome = reliance(state, scene.lab, name)
        if (found := outcome.value) is None:
            not_ready(tile.rule(name).part(1, 1, tile.width - 2), outcome, name)
            continue
        if name == state.lineup.chosen:
            image, white = found.occlusion.image, found.scale
        fall = f" {100 * found.occlusion.probability:.0f} → {found.occlusion.lowest_probability:.0%} "
        said = shortened(found.answer, max(tile.width // 3, tile.width - len(fall) - length(short_name(name, 14)) - 5))
        title = f"{short_name(name, tile.width - len(fall) - length(said) - 5)}: {said}"
        heat = standing_out(found.occlusion.reliance)
        below = tile.rule(title, (fall, MUTED)).part(width=tile.width - 1)
        picture(below, appearance, found.occlusion.image, found.scale, heat=heat)
    picture(first.rule("the image").part(width=first.width - 1), appearance, image, white)
    marked = "Yellow" if in_colour(appearance) else HEAT_MARK
    canvas.remarks.append(f"{marked}: where a blank patch hurts each model most. % sure: before → at worst")


def standing_out(reliance: Array) -> Array:
    """From 0 to 1. Most places matter a little, and would hide the image if they were all lit."""
    above_the_rest: Array = (reliance - reliance.min()) / (float(np.ptp(reliance)) or 1.0)
    return above_the_rest**2
