"""What each model is looking at: the places where a blank patch makes it doubt its answer."""

from tui_vision.explorer.results import reliance
from tui_vision.explorer.subject import class_name, for_models
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.styles import ACCENT, MUTED
from tui_vision.ui.scene import Scene, models_that_fit, tiles
from tui_vision.ui.standings import not_ready

_TILE = 26, 9


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    subject = for_models(state)
    names = models_that_fit(canvas, state, max(2, canvas.width // _TILE[0] * max(1, canvas.height // _TILE[1])) - 1)
    first, *others = tiles(canvas, len(names) + 1, *_TILE)
    picture(first.rule("the image"), scene, subject.altered, subject.scale)
    canvas.remarks.append("Heavy marks: a blank patch there hurts most. Probability: uncovered→at worst")
    for tile, name in zip(others, names, strict=True):
        tile.spot(f"model {name}")
        result = reliance(state, scene.lab, name, subject.altered)
        if (found := result.value) is None:
            not_ready(tile.rule(name).part(1), result, name)
            continue
        answer = shortened(class_name(state.dataset, found.answer), tile.width // 3)
        title = f"{shortened(name, tile.width - 15 - len(answer), keep_end=True)}: {answer}"
        below = tile.rule(title, (f" {found.probability:.0%}→{found.lowest_probability:.0%} ", MUTED))
        picture(below, scene, found.reliance, float(found.reliance.max()) or 1.0, ink=ACCENT)
