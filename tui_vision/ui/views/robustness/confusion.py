"""Which classes the chosen model takes for which, under the current alteration."""

import numpy as np

from tui_vision.explorer.contents.results import is_scored_by_labels
from tui_vision.explorer.contents.scoreboards import Confusions, confusions
from tui_vision.explorer.contents.subject import data_image, shown_data
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, SELECTED
from tui_vision.ui.panels.status import coverage, not_ready, short_name
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.robustness.heading import below_the_tabs


def paint(canvas: Canvas, scene: Scene) -> None:
    state, name = scene.state, scene.state.lineup.chosen
    canvas = below_the_tabs(canvas, state)
    if not is_scored_by_labels(state):
        canvas.part(1).paragraph(1, "There are no labels here, so no answer can be called a mistake.")
        return
    outcome = confusions(state, scene.lab)
    x = canvas.write(1, 0, (short_name(name, 24), ACCENT | BOLD), "  ")
    if (found := outcome.value) is None:
        not_ready(canvas.part(x), outcome, name)
        return
    survey = found.survey
    score = percent(survey.accuracy), (f" of {coverage(survey.covered, survey.total)} held out", MUTED)
    canvas.write(x, 0, *score, (f"  {state.alteration.describe()}", ACCENT))

    if found.listed is None:
        used = _matrix(canvas.part(1, 2, canvas.width - max(20, canvas.width // 4)), scene, found)
        canvas.remarks.append("Each cell counts images. The commonest mistakes are boxed")
    else:
        used = _list(canvas.part(1, 2, min(canvas.width * 3 // 5, 72)), found)
        canvas.remarks.append("The commonest mistakes, and the images behind the one that is selected")
    if found.listed != []:
        _examples(canvas.part(used + 3, 2), scene, found)


def _matrix(canvas: Canvas, scene: Scene, found: Confusions) -> int:
    """Returns the columns used."""
    classes, (truth, answer), survey = found.classes, found.cell, found.survey
    longest, true_classes = max(map(length, classes)), len(scene.state.dataset.classes)
    least = max(len(str(survey.total // true_classes * 2)) + 1, 4)
    # Names that are too long to head a column are cut, or else numbered beside their rows.
    is_long = longest >= max(least, canvas.width // (len(classes) + 1))
    headings = [name[:3] for name in classes] if is_long else list(classes)
    numbered = len(set(headings)) < len(classes) or (is_long and max(map(length, headings)) > 3)
    if numbered:
        headings = [f"#{place}" for place in range(len(classes))]
    number_width = 5 if numbered else 0
    label_width = min(max(longest + number_width, 4), canvas.width // 2) + 1
    across = max(least, min((canvas.width - label_width) // len(classes), 7 if is_long else max(longest + 2, 7)))
    tall = max(1, min((canvas.height - 2) // true_classes, across // 2))
    rows = window(true_classes, truth, (canvas.height - 2) // tall)
    columns = window(len(classes), answer, (canvas.width - label_width) // across)
    if len(rows) < true_classes or len(columns) < len(classes):
        canvas.remarks.append(f"This is part of a {true_classes}×{len(classes)} matrix; the arrows move over the rest")

    canvas.write(label_width + 1, 0, ("the model says", MUTED))
    canvas.write(0, 1, ("true", MUTED))
    canvas.write(label_width, 1, ("".join(f"{headings[column]:>{across - 1}} " for column in columns), BOLD))
    area = canvas.part(label_width, 2, across * len(columns), tall * len(rows))
    matrix = survey.confusion(rows, columns)
    commonest = int(np.where(np.equal.outer(rows, columns), 0, matrix).max())
    for place, (row, counts) in enumerate(zip(rows, matrix.tolist(), strict=True)):
        label = shortened(classes[row], label_width - 1 - number_width)
        canvas.part(0, 2 + place * tall, label_width - 1).write_right(
            0, (f"{label} {headings[row]:>4}" if numbered else label, BOLD)
        )
        for x, (column, count) in enumerate(zip(columns, counts, strict=True)):
            ink = MUTED if not count else POSITIVE if column == row else NEGATIVE | BOLD
            if column != row and count >= max(2, commonest / 2):  # The commonest mistakes stand out.
                ink |= REVERSE
            text = f"{count or '·'} "
            if (row, column) == (truth, answer):
                text, ink = text if scene.appearance.colours else f"[{text.strip()}]", SELECTED
            area.write(x * across, place * tall, (text.rjust(across)[-across:], ink))
    area.spot("confusion", rows, columns)
    return label_width + area.width


def _list(canvas: Canvas, found: Confusions) -> int:
    """Returns the columns used."""
    if not found.listed:
        canvas.write(0, 0, "No mistakes." if found.survey.covered == found.survey.total else "No mistakes so far.")
        return canvas.width
    width, cells = (canvas.width - 8) // 2, [(truth, answer) for truth, answer, _ in found.listed]
    canvas.write(0, 0, (f"images {'true class':{width}} the model says", MUTED))
    for y, place in enumerate(window(len(cells), cells.index(found.cell), canvas.height - 1), 1):
        truth, answer, count = found.listed[place]
        canvas.write(0, y, (f"{count:6,} ", NEGATIVE | BOLD), shortened(found.classes[truth], width))
        canvas.write(8 + width, y, shortened(found.classes[answer], width))
        row = canvas.part(0, y, height=1)
        row.spot("confusion", range(truth, truth + 1), range(answer, answer + 1))
        if cells[place] == found.cell:
            row.styles[:] = SELECTED
    return canvas.width


def _examples(canvas: Canvas, scene: Scene, found: Confusions) -> None:
    state, dataset = scene.state, shown_data(scene.state)
    images = found.survey.images_in_cell(*found.cell)
    gallery = canvas.part(y=canvas.paragraph(0, f"{found.cell_in_words}: {len(images)}", BOLD))
    side = max(dataset.shape)
    width = min(gallery.width, 18 if side <= 16 else side + 2 if side <= 40 else 2 * min(gallery.height, 20))
    if width < 4:
        return
    across, down = gallery.width // width, max(1, (gallery.height + 1) // (width // 2))
    for place, index in enumerate(images[: across * down].tolist()):
        tile = gallery.part(place % across * width, place // across * (width // 2), width - 2, width // 2 - 1)
        picture(tile, scene.appearance, data_image(dataset, index, state.alteration), dataset.scale)
