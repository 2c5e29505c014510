"""Exhibits of what models say, how well they do, and what is inside them."""

from itertools import product

from tui_vision.explorer.contents.layers import inside, selection
from tui_vision.explorer.contents.learning import learning
from tui_vision.explorer.contents.results import answer, reliance, standing
from tui_vision.explorer.contents.subject import for_models
from tui_vision.explorer.lesson import Staging
from tui_vision.ui.drawing.canvas import Canvas, length
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, SELECTED
from tui_vision.ui.panels.standings import likeliest, paint_large_answer
from tui_vision.ui.panels.status import LARGE_FALL, not_ready
from tui_vision.ui.scene import Scene
from tui_vision.ui.views import learn
from tui_vision.ui.views.layers import maps, staircase
from tui_vision.ui.views.robustness.occlusion import standing_out
from tui_vision.ui.views.tour.images import brightened, in_brief

_FOLDS = 5


def large_answer(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    paint_large_answer(canvas, scene, for_models(scene.state).blank)


def likeliest_classes(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    name = scene.state.lineup.chosen
    outcome, box = answer(scene.state, scene.lab, name), canvas.box((f"{name} says", BOLD))
    if outcome.value is None:
        not_ready(box.part(1, 1), outcome, name)
    else:
        likeliest(box.centred(box.width - 2, 5), outcome.value)


def accuracy(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    _scores(canvas, scene, staging, with_consistency=False)


def consistency(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    _scores(canvas, scene, staging, with_consistency=True)


def _scores(canvas: Canvas, scene: Scene, staging: Staging, with_consistency: bool) -> None:
    """For each model, a bar for the unaltered images and one for the altered; or the altered, and its consistency."""
    state, names = scene.state, scene.state.lineup.models
    is_altered, change = not state.alteration.changes_nothing, in_brief(state.alteration)
    title = f"{len(state.dataset.held_out):,} held-out images"
    box = canvas.box((f"{title}, {change}" if with_consistency else f"accuracy on {title}", BOLD))
    labels = ["accuracy", "consistency"] if with_consistency else ["unaltered", change] if is_altered else [""]
    rows_per_bar = max(1, min((box.height // len(names) - 2) // len(labels), 4))
    thickness, rows_per_model = max(1, rows_per_bar - 1), 1 + rows_per_bar * len(labels)
    spacing = min(rows_per_model + 1, max(rows_per_model, box.height // len(names)))
    chart = box.centred(box.width - 2, spacing * (len(names) - 1) + rows_per_model)
    label_width = max(map(length, labels))
    for place, name in enumerate(names):
        row, area = standing(state, scene.lab, name), chart.part(y=place * spacing, height=spacing)
        area.write(0, 0, (f" {name} ", SELECTED | BOLD if name in staging.highlight else BOLD))
        if row.both is None:
            not_ready(area.part(1, 1, height=1), row.answer, name)
            continue
        before, after = row.both.accuracies.tolist()
        now_ink = NEGATIVE if after < before - LARGE_FALL else POSITIVE
        if with_consistency:
            bars = [(after, now_ink), (float(row.both.consistencies[1]), ACCENT)]
        else:
            bars = [(before, MUTED), (after, now_ink)] if is_altered else [(before, POSITIVE)]
        for line, (label, (share, ink)) in enumerate(zip(labels, bars, strict=True)):
            top = 1 + line * rows_per_bar
            x = area.write(1, top + (thickness - 1) // 2, (label.ljust(label_width), MUTED), (f"{share:7.1%} ", BOLD))
            _solid_bar(area.part(x, top, height=thickness), share, ink)


def _solid_bar(canvas: Canvas, share: float, ink: int) -> None:
    filled = round(share * canvas.width)
    for y in range(canvas.height):
        canvas.write(0, y, ("█" * filled, ink), ("·" * (canvas.width - filled), MUTED))


def folds(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """How cross-validation shares out the training images: a row for each round."""
    dataset = scene.state.dataset
    training = canvas.part(width=canvas.width * 3 // 4).box((f"{len(dataset.train):,} training images", BOLD))
    across, down = (training.width - 1) // _FOLDS, max(1, training.height // _FOLDS)
    grid = training.centred(across * _FOLDS - 1, down * _FOLDS)
    for row, column in product(range(_FOLDS), repeat=2):
        cell = grid.part(column * across, row * down, across - 1, max(1, down - 1))
        cell.write_centred((cell.height - 1) // 2, "TEST" if row == column else "train")
        cell.styles[:] = (NEGATIVE if row == column else POSITIVE) | REVERSE
    held_out = canvas.part(canvas.width * 3 // 4).box((f"{len(dataset.held_out):,} held out", BOLD))
    held_out.write_centred(held_out.height // 2, ("not used", MUTED))


def occlusion(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    name = scene.state.lineup.chosen
    outcome, box = reliance(scene.state, scene.lab, name), canvas.box((f"what {name} relies on", BOLD))
    if (found := outcome.value) is None:
        not_ready(box.part(1, 1), outcome, name)
        return
    image = brightened(found.occlusion.image, found.scale, staging)
    picture(box, scene.appearance, image, found.scale, ink=ACCENT, heat=standing_out(found.occlusion.reliance))


def learned_kernels(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    outcome = learning(scene.state, scene.lab)
    if (history := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, "convnet")
    else:
        learn.paint_kernels(canvas, scene, history[0].kernels, history[-1].kernels)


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
        staircase.paint(canvas.part(1, 0, canvas.width - 2), state.lineup.chosen, found, selection(state, found))


def channel(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    state, outcome = scene.state, inside(scene.state, scene.lab)
    if (found := outcome.value) is None:
        not_ready(canvas.part(1, 1), outcome, state.lineup.chosen)
    else:
        maps.paint_channel(canvas, scene.appearance, found, selection(state, found), with_difference=True)
