"""Which classes the chosen model takes for which, under the current alteration."""

from tui_vision.core import alter
from tui_vision.explorer.results import scores_under
from tui_vision.models.scoring import Survey
from tui_vision.ui.canvas import Canvas, length, shortened
from tui_vision.ui.pictures import Placed, picture
from tui_vision.ui.scene import Scene, window
from tui_vision.ui.standings import coverage, not_ready
from tui_vision.ui.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED


def paint(canvas: Canvas, scene: Scene) -> None:
    state, classes = scene.state, scene.state.dataset.classes
    result = scores_under(state, scene.lab, state.chosen, state.alteration)
    x = canvas.write(1, 0, (shortened(state.chosen, 24, keep_end=True), ACCENT | BOLD), "  ")
    if (survey := result.value) is None:
        not_ready(canvas.part(x), result, state.chosen)
        return
    score = f"{survey.accuracy:.1%}", (f" of {coverage(survey.covered, survey.total)} held out", MUTED)
    canvas.write(x, 0, *score, (f"  {state.alteration.describe()}", ACCENT))

    matrix = canvas.part(1, 2, canvas.width * 2 // 3)
    label_width = min(max(*map(length, classes), 4), 10) + 1
    least = max(len(str(survey.total // len(classes) * 2)) + 1, 4)
    across = max(least, min((matrix.width - label_width) // len(classes), max(label_width, 7)))
    tall = max(1, min((matrix.height - 2) // len(classes), across // 2))
    rows = window(len(classes), state.cell[0], (matrix.height - 2) // tall)
    columns = window(len(classes), state.cell[1], (matrix.width - label_width) // across)
    counts = survey.confusion(rows, columns)
    matrix.write(label_width + 1, 0, ("the model says", MUTED))
    matrix.write(0, 1, ("true", MUTED))
    area = matrix.part(label_width, 2, across * len(columns), tall * len(rows))
    for place, answer in enumerate(columns):
        matrix.part(label_width + place * across, 1, across).write_right(0, (classes[answer][: across - 2] + " ", BOLD))
    for row, truth in enumerate(rows):
        matrix.part(0, 2 + row * tall, label_width - 1).write_right(
            0, (shortened(classes[truth], label_width - 1), BOLD)
        )
        cells = zip(columns, counts[row].tolist(), strict=True)
        area.write(
            0,
            row * tall,
            *(
                (
                    f"{count or '·':>{across - 1}} ",
                    MUTED if not count else POSITIVE if answer == truth else NEGATIVE | BOLD,
                )
                for answer, count in cells
            ),
        )
    placed = Placed(area, rows, columns)
    placed.spot("confusion")
    area.part((state.cell[1] - columns.start) * across, (state.cell[0] - rows.start) * tall, across, 1).styles[:] = (
        SELECTED
    )
    _examples(canvas.part(1 + label_width + area.width + 2, 2), scene, survey)


def _examples(canvas: Canvas, scene: Scene, survey: Survey) -> None:
    state, dataset = scene.state, scene.state.dataset
    truth, answer = state.cell
    images = survey.images_in_cell(truth, answer)
    y = canvas.paragraph(0, f"{len(images)} of class {dataset.classes[truth]}, called {dataset.classes[answer]}", BOLD)
    gallery = canvas.part(y=y)
    width = min(gallery.width, 18 if max(dataset.shape) <= 8 or gallery.width < 60 else 30)
    across, down = gallery.width // max(1, width), max(1, gallery.height // max(1, width // 2))
    for place, index in enumerate(images[: across * down]):
        tile = gallery.part(place % across * width, place // across * (width // 2), width - 2, width // 2 - 1)
        picture(
            tile,
            scene,
            alter(dataset.images[index], state.alteration, dataset.scale, dataset.background),
            dataset.scale,
        )
