"""What each model is looking at: the places where a blank patch makes it doubt its answer."""

from tui_vision.explorer.results import reliance
from tui_vision.explorer.subject import class_name, for_models
from tui_vision.ui.canvas import Canvas
from tui_vision.ui.pictures import picture
from tui_vision.ui.scene import Scene, models_that_fit, tiles
from tui_vision.ui.standings import not_ready
from tui_vision.ui.styles import ACCENT, BOLD

_TILE = 26, 10


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    subject = for_models(state)
    names = models_that_fit(state, max(2, canvas.width // _TILE[0] * max(1, canvas.height // _TILE[1])) - 1)
    first, *others = tiles(canvas, len(names) + 1, *_TILE)
    picture(first.box(("the image", BOLD), state.alteration.describe()), scene, subject.altered, subject.scale)
    for tile, name in zip(others, names, strict=True):
        tile.spot(f"model {name}")
        result = reliance(state, scene.lab, name, subject.altered)
        if (found := result.value) is None:
            not_ready(tile.box((name, BOLD)).part(1), result, name)
            continue
        title = f"{name[-(tile.width - 12) :]} says {class_name(state.dataset, found.answer)}"
        inside = tile.box((title, BOLD), f"{found.probability:.0%}, covered {found.lowest_probability:.0%}")
        picture(inside, scene, found.reliance, float(found.reliance.max()) or 1.0, ink=ACCENT)
