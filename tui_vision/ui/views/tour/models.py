"""Exhibits of what models say, and what is inside them."""

from tui_vision.explorer.contents.layers import inside, selection
from tui_vision.explorer.contents.learning import learning
from tui_vision.explorer.contents.results import answer, reliance
from tui_vision.explorer.contents.subject import for_models
from tui_vision.explorer.lesson import Staging
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD
from tui_vision.ui.panels.standings import likeliest, paint_large_answer
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene
from tui_vision.ui.views import learn
from tui_vision.ui.views.layers import maps, staircase
from tui_vision.ui.views.robustness.occlusion import standing_out
from tui_vision.ui.views.tour.images import brightened, in_brief


def large_answer(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    paint_large_answer(canvas, scene, for_models(scene.state).blank)


def likeliest_classes(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    name = scene.state.lineup.chosen
    outcome, box = answer(scene.state, scene.lab, name), canvas.box((f"{name} says", BOLD))
    if outcome.value is None:
        not_ready(box.part(1, 1), outcome, name)
    else:
        likeliest(box.centred(box.width - 2, 5), outcome.value)


def occlusion(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    name = scene.state.lineup.chosen
    outcome, box = reliance(scene.state, scene.lab, name), canvas.box(("what the model relies on", BOLD))
    if (found := outcome.value) is None:
        not_ready(box.part(1, 1), outcome, name)
        return
    image = brightened(found.occlusion.image, found.scale, staging)
    picture(box, scene.appearance, image, found.scale, heat=standing_out(found.occlusion.reliance))


def learned_kernels(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    outcome = learning(scene.state, scene.lab)
    if (history := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, "convnet")
    else:
        learn.paint_kernels(canvas, scene, history[0], history[-1])


def learning_curve(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    outcome = learning(scene.state, scene.lab)
    if (history := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, "convnet")
    else:
        learn.paint_progress(canvas, scene, history[-1])


def layers(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    state, outcome = scene.state, inside(scene.state, scene.lab)
    if (found := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, state.lineup.chosen)
    else:
        table = canvas.box((f"the image: {in_brief(state.alteration)}", BOLD))
        staircase.paint(table, state.lineup.chosen, found, selection(state, found), with_plain_change=False)


def channel(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    state, outcome = scene.state, inside(scene.state, scene.lab)
    if (found := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, state.lineup.chosen)
    else:
        now = selection(state, found)
        title = f"{now.row.name}, stride {now.row.layer.stride or 'none'}; the image: {in_brief(state.alteration)}"
        maps.paint_channel(canvas.box((title, ACCENT | BOLD)), scene.appearance, found, now, with_difference=True)
