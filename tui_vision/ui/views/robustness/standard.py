"""The standard table: each model's score and consistency in a few poses that suit the images."""

from tui_vision.explorer.contents.results import is_scored_by_labels, model_of, scores, scores_one_picture
from tui_vision.explorer.contents.scoreboards import scored_data
from tui_vision.robustness.poses import MEANING_NOTE, changes_meaning, standard_poses
from tui_vision.robustness.scoring import Survey
from tui_vision.text import percent, whole_percent
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.charts import bar
from tui_vision.ui.drawing.styles import BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.panels.status import LARGE_FALL, coverage, model_title, not_ready
from tui_vision.ui.scene import Scene, models_that_fit
from tui_vision.ui.views.robustness.heading import below_the_tabs, measure, shares

_COLUMN_WIDTH, _WIDEST = 13, 60


def paint(canvas: Canvas, scene: Scene) -> None:
    state, dataset = scene.state, scored_data(scene.state)
    canvas = below_the_tabs(canvas, state)
    poses = standard_poses(dataset, state.alteration.border)
    excused = [changes_meaning(pose, dataset) for pose in poses.values()]
    labels = [label.replace("brightness", "bright") if canvas.width < 100 else label for label in poses]
    label_width = max(map(length, labels)) + 2
    names = models_that_fit(canvas, state, (canvas.width - label_width) // _COLUMN_WIDTH)
    step = min((canvas.width - label_width) // len(names), _WIDEST)
    spacing = max(1, min((canvas.height - 4) // len(poses), 6))
    table = canvas.centred(label_width + step * len(names), 3 + spacing * len(poses))
    for row, (label, is_excused) in enumerate(zip(labels, excused, strict=True)):
        table.write(1, 2 + row * spacing, (f"{label} *" if is_excused else label, BOLD))

    surveys = []
    for place, name in enumerate(names):
        column = table.part(label_width + place * step, width=step)
        column.write(0, 0, model_title(state, name, step))
        column.spot(f"model {name}")
        outcome = scores(state, scene.lab, name, ("standard", state.alteration.border), lambda: list(poses.values()))
        if outcome.value is None:
            not_ready(column.part(1, 2), outcome, name)
        else:
            surveys.append(outcome.value)
            _column(column.part(1, 1), scene, name, outcome.value, excused, spacing)
    if any(excused):
        canvas.write(1, table.top - canvas.top + table.height - 1, (f"* {MEANING_NOTE}", MUTED))

    if is_scored_by_labels(state):
        key = f". Orange bars fell by over {LARGE_FALL:.0%}" if canvas.width > 110 and state.appearance.colours else ""
        images = coverage(min(survey.covered for survey in surveys), surveys[0].total) if surveys else "the"
        canvas.remarks.append(f"Of {images} held out: how many are correct, and answered as when unchanged{key}")
    else:
        canvas.remarks.append(f"Each figure is the {measure(state)}")


def _column(canvas: Canvas, scene: Scene, name: str, survey: Survey, excused: list[bool], spacing: int) -> None:
    state, figures = scene.state, shares(scene.state, survey)
    model = model_of(state, scene.lab, name).value
    if survey.labelled:
        canvas.write(0, 0, ("correct", BOLD), (" same", MUTED))
    elif model and scores_one_picture(state):
        canvas.write(0, 0, (shortened(f"chance of {model.classes[survey.answers[0, 0]]}", canvas.width - 1), MUTED))
    for row, (figure, is_excused) in enumerate(zip(figures.tolist(), excused, strict=True)):
        y, fell = 1 + row * spacing, survey.accuracies[row] < survey.accuracies[0] - LARGE_FALL
        x = canvas.write(0, y, (percent(figure).rjust(6), MUTED if is_excused else TEXT | BOLD))
        if survey.labelled:
            canvas.write(x, y, (f"{whole_percent(survey.consistencies[row]):5}%", MUTED))
        elif model and scores_one_picture(state):
            said = shortened(f"now says {model.classes[survey.answers[row, 0]]}", canvas.width - x - 2)
            canvas.write(x + 1, y, (said if fell else "", NEGATIVE))
        if spacing > 1:
            ink = MUTED if is_excused else NEGATIVE if fell else POSITIVE
            canvas.write(0, y + 1, ("·" * (canvas.width - 1), MUTED))
            canvas.write(0, y + 1, (bar(figure, canvas.width - 1).rstrip(), ink))
