"""Exhibits that draw a method: cross-validation, and the layers of a small network."""

import math
from itertools import product

from tui_vision.explorer.lesson import Staging
from tui_vision.explorer.tour.folds import FOLDS, window_scores
from tui_vision.models.recipes.flat import MAXOUT_PIECES, MAXOUT_UNITS
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import Canvas, wrapped
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, SELECTED, TEXT
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.tour.scores import solid_bar


def folds(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """How cross-validation shares out the training images: a row for each round."""
    training = canvas.box(
        (f"{len(scene.state.dataset.train):,} training images", BOLD), "the held-out ones are not used"
    )
    across, down = (training.width - 1) // FOLDS, max(1, training.height // FOLDS)
    grid = training.centred(across * FOLDS - 1, down * FOLDS)
    for row, column in product(range(FOLDS), repeat=2):
        cell = grid.part(column * across, row * down, across - 1, max(1, down - 1))
        cell.write_centred((cell.height - 1) // 2, "TEST" if row == column else "train")
        cell.styles[:] = (NEGATIVE if row == column else POSITIVE) | REVERSE


def scores_by_window(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    outcome, box = window_scores(scene.state, scene.lab), canvas.box((f"mean of the {FOLDS} tests", BOLD))
    if not (scores := outcome.value):
        not_ready(box.part(1, 1), outcome, "pooled")
        return
    chart = box.centred(box.width - 2, 3 * len(scores) - 1)
    for place, (window, score) in enumerate(scores.items()):
        is_lit = str(window) in staging.highlight
        chart.write(
            0, 3 * place, (f"window {window}×{window}", SELECTED if is_lit else TEXT), (percent(score).rjust(7), BOLD)
        )
        solid_bar(chart.part(y=3 * place + 1, height=1), score, ACCENT if is_lit else MUTED)


def maxout_network(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    dataset = scene.state.dataset
    stages = {
        "input": (math.prod(dataset.images.shape[1:]), "pixels"),
        "sums": (MAXOUT_UNITS * MAXOUT_PIECES, "weighted sums of the pixels"),
        "maxout": (MAXOUT_UNITS, f"the largest of each {MAXOUT_PIECES} sums"),
        "scores": (len(dataset.classes), "weighted sums, one for each answer"),
    }
    step = (canvas.width + 3) // len(stages)
    row = canvas.centred(step * len(stages) - 3, 9)
    for place, (name, (count, words)) in enumerate(stages.items()):
        ink = ACCENT if name in staging.highlight else MUTED
        box = row.part(place * step, width=step - 3).box((name, ink | BOLD), style=ink)
        box.write_centred(1, (f"{count:,} numbers", BOLD))
        for y, line in enumerate(wrapped(words, box.width - 1), 3):
            box.write_centred(y, line)
        row.write(place * step + step - 3, row.height // 2, (" → ", BOLD))
