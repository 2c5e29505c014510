"""The models' answers and accuracies: a table where room is short, and a card each where it is not."""

from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.data import UNLABELLED
from tui_vision.explorer.results import Result, Standing, standings
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import Subject, class_name
from tui_vision.models import RECIPES
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened
from tui_vision.ui.drawing.charts import bar, columns, sparkline
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.scene import Scene, models_that_fit, tiles

_ACCURACY_WIDTH = 15
LARGE_FALL = 0.05


def paint(canvas: Canvas, scene: Scene, subject: Subject) -> None:
    rows = standings(scene.state, scene.lab, subject)
    in_a_row, in_a_column, in_a_grid = (tiles(canvas, len(rows), *shape) for shape in ((1, 99), (99, 1), (36, 9)))
    if cards := next((cards for cards in (in_a_row, in_a_column, in_a_grid) if _holds_a_card(cards[0])), None):
        for card, row in zip(cards, rows, strict=True):
            _card(card, scene.state, row, subject)
    else:
        shown = models_that_fit(canvas, scene.state, canvas.height - 1)
        _table(canvas, scene.state, [row for row in rows if row.name in shown], subject)
        canvas.remarks.append(_about_the_models(scene.state))


def _note(name: str) -> str:
    return RECIPES[name].note if name in RECIPES else "your own model"


def _about_the_models(state: State) -> str:
    """Beside `pixels`, `augmented` would seem to differ only in its training."""
    caveat = "; augmented has a hidden layer" * ("augmented" in state.models and state.chosen != "augmented")
    return f"{state.chosen}: {_note(state.chosen)}{caveat}"


def _holds_a_card(tile: Canvas) -> bool:
    return (tile.width >= 44 and tile.height >= 5) or (tile.width >= 26 and tile.height >= 9)


def model_title(state: State, name: str, width: int) -> tuple[str, int]:
    """The chosen model has an arrow."""
    text = shortened(name, width - 2, keep_end=True)
    return (f"▸ {text}", ACCENT | BOLD) if name == state.chosen else (f"  {text}", TEXT)


def not_ready(canvas: Canvas, result: Result[Any], name: str) -> None:
    """Why there is no figure yet."""
    if result.error:
        text = result.error.removeprefix(f"{name}: ")
        canvas.paragraph(0, text if canvas.height > 1 else text[: canvas.width], NEGATIVE)
    elif result.progress is not None:
        share, seconds = result.progress
        left = f" {seconds * (1 - share) / share:.0f} s left" if share > 0.1 else ""
        width = max(0, min(16, canvas.width - 20))
        done = round(share * width)
        canvas.write(0, 0, ("training ", MUTED), ("━" * done, ACCENT), ("─" * (width - done) + left, MUTED))
    else:
        canvas.write(0, 0, ("…" if result.trained else "waiting …", MUTED))


def coverage(covered: int, total: int) -> str:
    return f"all {total:,}" if covered == total else f"{covered:,} of {total:,}"


def accuracy(state: State, row: Standing) -> list[Piece]:
    """Before and after the alteration, on the same images."""
    unaltered = state.alteration.changes_nothing
    if row.both is None:
        return [
            f"{row.before.accuracy:6.1%}" if row.before else "",
            ("     …" if unaltered or not row.before else " →      …", MUTED),
        ]
    before, after = row.both.accuracies
    if unaltered:
        return [f"{before:6.1%}"]
    return [
        f"{before:6.1%}",
        (" → ", MUTED),
        (f"{after:6.1%}", NEGATIVE | BOLD if after < before - LARGE_FALL else TEXT),
    ]


def _verdict(state: State, probabilities: Array, subject: Subject, width: int) -> tuple[list[Piece], int]:
    answer = int(probabilities.argmax())
    mark, ink = (
        ("", ACCENT) if subject.label == UNLABELLED else ("✓", POSITIVE) if answer == subject.label else ("✗", NEGATIVE)
    )
    return [(shortened(class_name(state.dataset, answer), width), BOLD), (f" {mark}", ink | BOLD)], ink


def _table(canvas: Canvas, state: State, rows: list[Standing], subject: Subject) -> None:
    classes = state.dataset.classes
    counts = {row.both.covered if row.both else 0 for row in rows if row.answer.value is not None}
    growing = bool(classes) and bool(counts - {0, len(state.dataset.held_out)})
    accuracy_width = (_ACCURACY_WIDTH + 9 * growing) if classes else 0
    name_width = min(max(length(row.name) for row in rows) + 2, max(11, canvas.width // 4))
    name_width = max(name_width, min(13, canvas.width // 6))
    says_width = min(max(map(length, classes), default=2), max(3, canvas.width - name_width - accuracy_width - 10))
    spare = canvas.width - name_width - says_width - accuracy_width - 9
    spark_width = max(len(classes), 10) + 3 if max(len(classes), 10) + 3 <= spare else 0
    bar_width = min(max(0, spare - spark_width - 3), 16)
    bar_x = name_width + says_width + 4
    spark_x = bar_x + bar_width + 7
    accuracy_x = min(spark_x + spark_width + 1, canvas.width - accuracy_width)

    canvas.write(2, 0, ("model".ljust(name_width - 1) + "says", MUTED))
    if spark_width:
        initials = "".join(name[:1] for name in classes)
        canvas.write(spark_x, 0, (initials if length(initials) == len(classes) > 4 else "classes", MUTED))
    if classes:
        total = len(state.dataset.held_out)
        heading = f"of {total:,} held out, so far" if growing else f"all {total:,} held out"
        if spark_width and len(heading) > canvas.width - accuracy_x:
            heading = heading.removeprefix("all ").removesuffix(", so far")
        canvas.write(min(accuracy_x, canvas.width - len(heading)), 0, (heading, MUTED))

    for y, row in enumerate(rows, 1):
        canvas.write(0, y, model_title(state, row.name, name_width))
        canvas.part(0, y, height=1).spot(f"model {row.name}")
        if (probabilities := row.answer.value) is None:
            not_ready(canvas.part(name_width + 1, y, height=1), row.answer, row.name)
            continue
        if subject.blank:
            canvas.write(name_width + 1, y, ("blank", MUTED))
        else:
            pieces, ink = _verdict(state, probabilities, subject, says_width)
            canvas.write(name_width + 1, y, *pieces)
            canvas.write(
                bar_x, y, (bar(probabilities.max(), bar_width), ink), f"{probabilities.max():{4 + bool(bar_width)}.0%}"
            )
            if len(probabilities) < spark_width:
                canvas.write(spark_x, y, (sparkline(probabilities), MUTED))
        if classes:
            canvas.write(accuracy_x, y, *accuracy(state, row))
            if growing and row.both:
                canvas.write(accuracy_x + _ACCURACY_WIDTH, y, (f"{row.both.covered:8,}", MUTED))


def _card(canvas: Canvas, state: State, row: Standing, subject: Subject) -> None:
    canvas.spot(f"model {row.name}")
    title, style = model_title(state, row.name, canvas.width - 4)
    note = _note(row.name)
    caption = note if len(note) <= canvas.width - 4 else ""
    inside = canvas.box((title.strip(), style | BOLD), caption)
    inside = inside.part(1, 0, inside.width - 2)
    if (probabilities := row.answer.value) is None:
        not_ready(inside, row.answer, row.name)
        return
    beside = inside.height < 7
    words, chart = (
        (inside.part(width=24), inside.part(24)) if beside else (inside, inside.part(y=4 + (inside.height > 9)))
    )
    if subject.blank:
        words.write(0, 0, ("blank", MUTED))
    else:
        pieces, ink = _verdict(state, probabilities, subject, words.width - 15)
        words.write(0, 0, ("says ", MUTED), *pieces, f" {probabilities.max():.0%}")
        _class_columns(chart, state, probabilities, ink)
    if state.dataset.classes:
        first, *others = accuracy(state, row)
        words.write(0, 1, str(first).lstrip(), *others)
        if row.both:
            words.write(0, 2, (f"{coverage(row.both.covered, row.both.total)} held out", MUTED))
            if not state.alteration.changes_nothing:
                words.write(0, 3, (f"{row.both.consistencies[1]:.1%} consistent", MUTED))


def _class_columns(canvas: Canvas, state: State, probabilities: Array, ink: int) -> None:
    """Every class where they fit, and otherwise the likeliest."""
    dataset = state.dataset
    least_width = 1 + min(max(map(length, dataset.classes), default=2), 8)
    shown = np.sort(np.argsort(-probabilities, kind="stable")[: max(1, canvas.width // least_width)]).tolist()
    step = max(2, min(canvas.width // len(shown), 20))
    answer = probabilities.argmax()
    columns(
        canvas.part(height=canvas.height - 1),
        probabilities[shown],
        [ink if label == answer else MUTED for label in shown],
        step,
    )
    names = [shortened(class_name(dataset, label), step - 1) for label in shown]
    canvas.write(
        0, canvas.height - 1, ("".join(name.center(step - 1 - length(name) + len(name)) + " " for name in names), MUTED)
    )
    canvas.part(shown.index(answer) * step, canvas.height - 1, step).styles[:] = BOLD
