"""The standard table: accuracy and consistency in five poses."""

from functools import partial

from tui_vision.explorer.results import scores
from tui_vision.robustness.poses import MEANING_NOTE, STANDARD, standard_poses
from tui_vision.text import whole_percent
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import bar
from tui_vision.ui.drawing.styles import BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.scene import Scene, models_that_fit
from tui_vision.ui.standings import LARGE_FALL, coverage, model_title, not_ready

_NAME_WIDTH = 12


def paint(canvas: Canvas, scene: Scene) -> None:
    state, border = scene.state, scene.state.alteration.border
    names = models_that_fit(canvas, state, canvas.height - 5)
    name_width = max(_NAME_WIDTH, canvas.width // 8)
    step = (canvas.width - name_width) // len(STANDARD)
    spacing = max(1, min((canvas.height - 5) // len(names), 4))
    top = int(canvas.height > 5 + spacing * len(names) + 1)
    for place, (label, pose) in enumerate(STANDARD.items()):
        heading = label.replace("brightness", "bright") if step < 16 else label
        canvas.write(name_width + place * step + 1, top, (heading + " *" * pose.changes_meaning, BOLD))
        canvas.write(name_width + place * step + 1, top + 1, ("right  same", MUTED))

    covered = []
    for row, name in enumerate(names):
        y = top + 2 + row * spacing
        canvas.write(0, y, model_title(state, name, name_width))
        canvas.part(0, y, height=1).spot(f"model {name}")
        result = scores(state, scene.lab, name, ("standard", border), partial(standard_poses, border))
        if (survey := result.value) is None:
            not_ready(canvas.part(name_width + 1, y, height=1), result, name)
            continue
        covered.append(survey.covered)
        for place, (pose, right, same) in enumerate(
            zip(survey.poses, survey.accuracies, survey.consistencies, strict=True)
        ):
            fell = right < survey.accuracies[0] - LARGE_FALL
            ink = MUTED if pose.changes_meaning else NEGATIVE if fell else POSITIVE
            figure = (f"{right:6.1%}", MUTED if pose.changes_meaning else TEXT | BOLD)
            canvas.write(name_width + place * step, y, figure, (f"{whole_percent(same):5}%", MUTED))
            if spacing > 1:
                canvas.write(
                    name_width + place * step + 1,
                    y + 1,
                    (bar(right, step - 2), ink),
                )

    notes = canvas.part(1, top + 2 + len(names) * spacing)
    images = f" of {coverage(min(covered), len(state.dataset.held_out))} held out" if covered else ""
    y = notes.paragraph(0, f"right: accuracy{images}. same: consistency with the original.", MUTED)
    notes.paragraph(y, f"* {MEANING_NOTE}", MUTED)
