"""The exhibits that a step can show in place of a whole view, and how they share the room."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tui_vision.explorer.dialogs import KernelEditor
from tui_vision.explorer.lesson import Bookmark, Staging
from tui_vision.explorer.state import State
from tui_vision.explorer.tour import race
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.tour import diagrams, features, images, models, scores, working


class Exhibit(NamedTuple):
    paint: Callable[[Canvas, Scene, Staging], None]
    width: float = 1.0  # its share, beside the others
    rows: int = 0  # if it is a strip under the others instead


EXHIBITS = {
    **{name: Exhibit(partial(images.panel, name)) for name in ("original", "altered", "convolved", "pooled")},
    "kernel": Exhibit(images.kernel, width=0.7),
    "copies": Exhibit(images.copies, width=3),
    "examples": Exhibit(images.examples, width=3),
    "comparison": Exhibit(images.comparison),
    "sum": Exhibit(working.cell_sum, rows=5),
    "size": Exhibit(working.map_size, rows=1),
    "formula": Exhibit(working.formula, rows=2),
    "convolution-code": Exhibit(partial(working.code, [race.convolve]), width=2.8),
    "race-code": Exhibit(partial(working.code, [race.loops, race.tensors])),
    "quadrants": Exhibit(features.quadrants, width=3.2),
    "changes": Exhibit(features.changes, rows=4),
    "bank": Exhibit(features.bank, width=3.4),
    "histogram": Exhibit(features.histogram, width=1.6),
    "shapes": Exhibit(features.shapes),
    "shape-histograms": Exhibit(features.shape_histograms),
    "directions": Exhibit(features.directions),
    "answer": Exhibit(models.large_answer),
    "likeliest": Exhibit(models.likeliest_classes, width=0.7),
    "accuracy": Exhibit(scores.accuracy, width=2.4),
    "consistency": Exhibit(scores.consistency, width=2.4),
    "folds": Exhibit(diagrams.folds, width=1.8),
    "window-scores": Exhibit(diagrams.scores_by_window),
    "maxout": Exhibit(diagrams.maxout_network),
    "occlusion": Exhibit(models.occlusion),
    "learned": Exhibit(models.learned_kernels),
    "learning-curve": Exhibit(models.learning_curve),
    "layers": Exhibit(models.layers, width=3.2),
    "channel": Exhibit(models.channel),
}


def shows_exhibits(state: State, bookmark: Bookmark[State]) -> bool:
    """A user who wanders to another view, or opens the editor, gets the whole of it."""
    step_state = bookmark.spoken_of
    has_wandered = (state.view, state.page, state.focus.panel, state.focus.comparing) != (
        step_state.view,
        step_state.page,
        step_state.focus.panel,
        step_state.focus.comparing,
    )
    wants_the_inspector = state.focus.cursor is not None and step_state.focus.cursor is None
    is_editing = isinstance(state.overlay.dialog, KernelEditor)
    return bool(bookmark.staging.only) and not (has_wandered or wants_the_inspector or is_editing)


def paint_stage(canvas: Canvas, scene: Scene, bookmark: Bookmark[State]) -> None:
    staging = bookmark.staging
    if not shows_exhibits(scene.state, bookmark):
        scene.state.view.paint(canvas, scene)
        return
    exhibits = [EXHIBITS[name] for name in staging.only]
    for strip in reversed([exhibit for exhibit in exhibits if exhibit.rows]):
        strip.paint(canvas.part(y=canvas.height - strip.rows), scene, staging)
        canvas = canvas.part(height=canvas.height - strip.rows)
    in_a_row = [exhibit for exhibit in exhibits if not exhibit.rows]
    total, used = sum(exhibit.width for exhibit in in_a_row), 0.0
    for exhibit in in_a_row:
        left, right = (round(canvas.width * share / total) for share in (used, used + exhibit.width))
        exhibit.paint(canvas.part(left, width=right - left), scene, staging)
        used += exhibit.width
