"""Which classes the chosen model takes for which, under the current alteration."""

from tui_vision.core import alter
from tui_vision.explorer.results import scores_under
from tui_vision.robustness.scoring import Survey
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED
from tui_vision.ui.scene import Scene, window
from tui_vision.ui.standings import coverage, not_ready


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    result = scores_under(state, scene.lab, state.chosen, state.alteration)
    x = canvas.write(1, 0, (shortened(state.chosen, 24, keep_end=True), ACCENT | BOLD), "  ")
    if (survey := result.value) is None:
        not_ready(canvas.part(x), result, state.chosen)
        return
    score = f"{survey.accuracy:.1%}", (f" of {coverage(survey.covered, survey.total)} held out", MUTED)
    canvas.write(x, 0, *score, (f"  {state.alteration.describe()}", ACCENT))

    used = _matrix(canvas.part(1, 2, canvas.width - max(20, canvas.width // 4)), scene, survey)
    _examples(canvas.part(used + 3, 2), scene, survey)


def _matrix(canvas: Canvas, scene: Scene, survey: Survey) -> int:
    """Returns the columns used."""
    classes, (truth, answer) = scene.state.dataset.classes, scene.state.cell
    longest = max(map(length, classes))
    least = max(len(str(survey.total // len(classes) * 2)) + 1, 4)
    # Names that are too long to head a column are numbered, beside their rows.
    numbered = longest >= max(least, canvas.width // (len(classes) + 1))
    headings = [f"#{place}" for place in range(len(classes))] if numbered else classes
    label_width = min(max(longest + 5 * numbered, 4), canvas.width // 2) + 1
    across = max(least, min((canvas.width - label_width) // len(classes), max(0 if numbered else longest + 2, 7)))
    tall = max(1, min((canvas.height - 2) // len(classes), across // 2))
    rows = window(len(classes), truth, (canvas.height - 2) // tall)
    columns = window(len(classes), answer, (canvas.width - label_width) // across)
    if min(len(rows), len(columns)) < len(classes):
        canvas.remarks.append(f"This is part of a {len(classes)}×{len(classes)} matrix; the arrows move over the rest")

    canvas.write(label_width + 1, 0, ("the model says", MUTED))
    canvas.write(0, 1, ("true", MUTED))
    canvas.write(label_width, 1, ("".join(f"{headings[column]:>{across - 1}} " for column in columns), BOLD))
    area = canvas.part(label_width, 2, across * len(columns), tall * len(rows))
    for place, (row, counts) in enumerate(zip(rows, survey.confusion(rows, columns).tolist(), strict=True)):
        label = shortened(classes[row], label_width - 1 - 5 * numbered) + f" {headings[row]:>4}" * numbered
        canvas.part(0, 2 + place * tall, label_width - 1).write_right(0, (label, BOLD))
        for x, (column, count) in enumerate(zip(columns, counts, strict=True)):
            ink = MUTED if not count else POSITIVE if column == row else NEGATIVE | BOLD
            style = SELECTED if (row, column) == (truth, answer) else ink
            area.write(x * across, place * tall, (f"{count or '·':>{across - 1}} ", style))
    area.spot("confusion", rows, columns)
    return label_width + area.width


def _examples(canvas: Canvas, scene: Scene, survey: Survey) -> None:
    state, dataset = scene.state, scene.state.dataset
    truth, answer = state.cell
    images = survey.images_in_cell(truth, answer)
    y = canvas.paragraph(0, f"“{dataset.classes[truth]}” called “{dataset.classes[answer]}”: {len(images)}", BOLD)
    gallery = canvas.part(y=y)
    width = min(gallery.width, 18 if max(dataset.shape) <= 8 or gallery.width < 60 else 30)
    across, down = gallery.width // max(1, width), max(1, (gallery.height + 1) // max(1, width // 2))
    for place, index in enumerate(images[: across * down]):
        tile = gallery.part(place % across * width, place // across * (width // 2), width - 2, width // 2 - 1)
        picture(
            tile,
            scene,
            alter(dataset.images[index], state.alteration, dataset.scale, dataset.background),
            dataset.scale,
        )
