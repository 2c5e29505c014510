"""The models' answers and accuracies: a table where room is short, and a card each where it is not."""

import numpy as np

from tui_vision.explorer.contents import results
from tui_vision.explorer.contents.results import Answer, Standing, model_of, standing
from tui_vision.explorer.contents.subject import Subject
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES
from tui_vision.models.pretrained import PRETRAINED
from tui_vision.models.user import describe_feeding
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened
from tui_vision.ui.drawing.charts import bar, columns, sparkline
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.lettering import large_text
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, TEXT
from tui_vision.ui.panels.status import LARGE_FALL, coverage, model_title, not_ready, short_name
from tui_vision.ui.scene import Scene, models_that_fit

_ACCURACY_WIDTH = 15
_LIKELIEST = 5


def paint(canvas: Canvas, scene: Scene, subject: Subject) -> None:
    state = scene.state
    rows = [standing(state, scene.lab, name) for name in state.lineup.models]
    in_a_row, in_a_column, in_a_grid = (tiles(canvas, len(rows), *shape) for shape in ((1, 99), (99, 1), (36, 9)))
    is_listed = any(_is_listed(state, row) for row in rows)
    roomy = (cards for cards in (in_a_row, in_a_column, in_a_grid) if _holds_a_card(cards[0], is_listed))
    if cards := next(roomy, None):
        for card, row in zip(cards, rows, strict=True):
            _card(card, state, row, subject)
    elif in_a_row[0].width >= 26 and canvas.height > 2 and is_listed:
        for tile, row in zip(in_a_row, rows, strict=True):
            _list(tile.part(width=min(tile.width - 1, 72)), state, row, subject)
    else:
        shown = models_that_fit(canvas, state, canvas.height - 1)
        _table(canvas, state, [row for row in rows if row.name in shown], subject)
    canvas.remarks.append(_about_the_chosen_model(scene))


def _is_listed(state: State, row: Standing) -> bool:
    """Short names, as the digits have, fit under a column each. Words need a row each, so only the likeliest show."""
    classes = row.answer.value.classes if row.answer.value else state.dataset.classes
    return state.setup.shows_photo or len(classes) > 16 or max(map(len, classes), default=0) > 3


def _note(name: str) -> str:
    record = RECIPES.get(name) or PRETRAINED.get(name)
    return record.note if record else "your own model"


def _about_the_chosen_model(scene: Scene) -> str:
    state, name = scene.state, scene.state.lineup.chosen
    model = model_of(state, scene.lab, name).value
    if name in RECIPES and state.setup.shows_photo:
        return f"{name} knows only {state.dataset.name}, and must pick one. M adds a real network"
    if model is not None and model.feeding:
        # What a trial decided comes first, since the row may be too short for the rest.
        choices = sorted(model.feeding, key=lambda choice: choice.decided_by != "trial")
        return f"Fed: {describe_feeding(choices)}"
    if name == "pixels" and "augmented" in state.lineup.models:  # or they would seem to differ only in training
        return f"{name}: {_note(name)}; augmented has a hidden layer"
    return f"{name}: {_note(name)}"


def _holds_a_card(tile: Canvas, is_listed: bool) -> bool:
    return (tile.width >= 44 and tile.height >= (_LIKELIEST + 2 if is_listed else 5)) or (
        tile.width >= 26 and tile.height >= 9
    )


def accuracy(state: State, row: Standing) -> list[Piece]:
    """Before and after the alteration, on the same images."""
    unaltered = state.alteration.changes_nothing
    if row.both is None:
        return [
            percent(row.before.accuracy).rjust(6) if row.before else "",
            ("     …" if unaltered or not row.before else " →      …", MUTED),
        ]
    before, after = row.both.accuracies
    if unaltered:
        return [percent(before).rjust(6)]
    ink = NEGATIVE | BOLD if after < before - LARGE_FALL else TEXT
    return [percent(before).rjust(6), (" → ", MUTED), (percent(after).rjust(6), ink)]


def verdict_ink(answer: Answer) -> int:
    return {None: ACCENT, True: POSITIVE, False: NEGATIVE}[answer.is_right]


def _verdict(answer: Answer, width: int) -> list[Piece]:
    mark = {None: "", True: "✓", False: "✗"}[answer.is_right]
    return [(shortened(answer.name, width), BOLD), (f" {mark}", verdict_ink(answer) | BOLD)]


def _table(canvas: Canvas, state: State, rows: list[Standing], subject: Subject) -> None:
    classes, total = state.dataset.classes, len(state.dataset.held_out)
    answers = [row.answer.value for row in rows if row.answer.value]
    scored = [row for row in rows if row.is_scored]
    growing = any(row.both is None or row.both.covered < row.both.total for row in scored)
    has_accuracy = bool(scored) or (bool(classes) and not answers)
    accuracy_width = _ACCURACY_WIDTH + (9 if growing else 0) if has_accuracy else 0
    name_width = min(max(length(row.name) for row in rows) + 2, max(11, canvas.width // 4))
    name_width = max(name_width, min(13, canvas.width // 6))
    longest = max(map(length, [*classes[:20], *(answer.name for answer in answers)]), default=2)
    says_width = min(longest, max(3, canvas.width - name_width - accuracy_width - 10))
    mark_width = 5 if state.appearance.ascii else 4
    spare = canvas.width - name_width - says_width - accuracy_width - mark_width - 5
    has_letters = max(map(length, classes), default=1) == 1  # which can head the little chart of every class
    has_letters &= not answers or any(len(answer.classes) <= max(len(classes), 10) for answer in answers)
    spark_width = max(len(classes), 10) + 3 if has_letters and max(len(classes), 10) + 3 <= spare else 0
    bar_width = min(max(0, spare - spark_width - 3), 16)
    bar_x = name_width + says_width + mark_width
    spark_x = bar_x + bar_width + 7
    accuracy_x = min(spark_x + spark_width + 1, canvas.width - accuracy_width)

    canvas.write(2, 0, ("model".ljust(name_width - 1) + "says", MUTED))
    if bar_width:
        canvas.write(bar_x + bar_width + 1, 0, ("sure", MUTED))
    if spark_width:
        canvas.write(spark_x, 0, ("".join(classes) or "classes", MUTED))
    if has_accuracy:
        wordings = f"correct, of {total:,} held out", f"correct, of {total:,}", "correct"
        if growing:
            wordings = f"correct so far, of {total:,} held out", f"correct so far, of {total:,}", "correct so far"
        heading = next((text for text in wordings if len(text) <= canvas.width - accuracy_x), wordings[-1])
        canvas.write(min(accuracy_x, canvas.width - len(heading)), 0, (heading, MUTED))

    for y, row in enumerate(rows, 1):
        canvas.write(0, y, model_title(state, row.name, name_width))
        canvas.part(0, y, height=1).spot(f"model {row.name}")
        if (answer := row.answer.value) is None:
            not_ready(canvas.part(name_width + 1, y, height=1), row.answer, row.name)
            continue
        if subject.blank:
            canvas.write(name_width + 1, y, ("blank", MUTED))
        else:
            canvas.write(name_width + 1, y, *_verdict(answer, says_width))
            figure = f"{answer.probability:{5 if bar_width else 4}.0%}"
            canvas.write(bar_x, y, (bar(answer.probability, bar_width), verdict_ink(answer)), figure)
            if len(answer.classes) < spark_width:
                canvas.write(spark_x, y, (sparkline(answer.probabilities), MUTED))
        if row.is_scored:
            canvas.write(accuracy_x, y, *accuracy(state, row))
            if growing and row.both:
                canvas.write(accuracy_x + _ACCURACY_WIDTH, y, (f"{row.both.covered:8,}", MUTED))


def _list(canvas: Canvas, state: State, row: Standing, subject: Subject) -> None:
    """A heading, and the likeliest classes under it."""
    canvas.spot(f"model {row.name}")
    x = canvas.write(0, 0, model_title(state, row.name, canvas.width // 2 if row.is_scored else canvas.width))
    if row.is_scored:
        x = canvas.write(x + 1, 0, *accuracy(state, row))
    if row.both and x + length(images := f" of {coverage(row.both.covered, row.both.total)} held out") <= canvas.width:
        canvas.write(x, 0, (images, MUTED))
    elif row.both and row.both.covered < row.both.total:
        canvas.write(x, 0, (f" of {row.both.covered:,}", MUTED))
    if row.answer.value is None:
        not_ready(canvas.part(2, 1), row.answer, row.name)
    elif subject.blank:
        canvas.write(2, 1, ("blank", MUTED))
    else:
        likeliest(canvas.part(2, 1), row.answer.value)


def likeliest(canvas: Canvas, answer: Answer) -> None:
    name_width = min(max(12, canvas.width * 2 // 5), 28)
    order = np.argsort(-answer.probabilities, kind="stable")[: min(canvas.height, _LIKELIEST)]
    for y, label in enumerate(order.tolist()):
        probability, name = float(answer.probabilities[label]), shortened(answer.classes[label], name_width)
        canvas.write(0, y, *([name] if y else _verdict(answer, name_width - 2)))
        ink = MUTED if y else verdict_ink(answer)
        canvas.write(name_width, y, f"{probability:5.0%} ", (bar(probability, canvas.width - name_width - 6), ink))


def _card(canvas: Canvas, state: State, row: Standing, subject: Subject) -> None:
    canvas.spot(f"model {row.name}")
    title, style = model_title(state, row.name, canvas.width - 4)
    note = _note(row.name)
    inside = canvas.box((title.strip(), style | BOLD), note if len(note) <= canvas.width - 4 else "")
    inside = inside.part(1, 0, inside.width - 2)
    if (answer := row.answer.value) is None:
        not_ready(inside, row.answer, row.name)
        return
    if _is_listed(state, row) and not row.is_scored and not subject.blank:
        likeliest(inside, answer)
        return
    if inside.height < 7:
        words, chart = inside.part(width=24), inside.part(24)
    else:
        words, chart = inside, inside.part(y=5 if inside.height > 9 else 4)
    if subject.blank:
        words.write(0, 0, ("blank", MUTED))
    else:
        words.write(0, 0, ("says ", MUTED), *_verdict(answer, words.width - 14), f"  {answer.probability:.0%}")
        (likeliest if _is_listed(state, row) else _class_columns)(chart, answer)
    if row.is_scored:
        first, *others = accuracy(state, row)
        words.write(0, 1, str(first).lstrip(), *others, (" correct", MUTED))
    if row.both:
        words.write(0, 2, (f"of {coverage(row.both.covered, row.both.total)} held out", MUTED))
        if not state.alteration.changes_nothing:
            words.write(0, 3, (f"{percent(row.both.consistencies[1])} consistent", MUTED))


def _class_columns(canvas: Canvas, answer: Answer) -> None:
    """Every class where they fit, and otherwise the likeliest."""
    least_width = 1 + max(map(length, answer.classes))
    shown = np.sort(np.argsort(-answer.probabilities, kind="stable")[: max(1, canvas.width // least_width)]).tolist()
    step = max(2, min(canvas.width // len(shown), 20))
    inks = [verdict_ink(answer) if label == answer.likeliest else MUTED for label in shown]
    columns(canvas.part(height=canvas.height - 1), answer.probabilities[shown], inks, step)
    for place, label in enumerate(shown):
        name = answer.classes[label], BOLD if label == answer.likeliest else MUTED
        canvas.part(place * step, canvas.height - 1, step - 1).write_centred(0, name)


def paint_large_answer(canvas: Canvas, scene: Scene, is_blank: bool) -> None:
    name = scene.state.lineup.chosen
    outcome = results.answer(scene.state, scene.lab, name)
    who = f"the {name} model" if name in RECIPES and canvas.width > len(name) + 19 else name
    who = short_name(who, canvas.width - 10)
    title = f"{'the model' if '…' in who else who} says"
    said = None if is_blank else outcome.value
    inside = canvas.box((title, BOLD), f"{said.name}, {said.probability:.0%} sure" if said else "")
    if said:
        large_text(inside.part(1, 0, inside.width - 2), scene.appearance, said.name, verdict_ink(said))
    elif is_blank:
        inside.write_centred(inside.height // 2, ("blank", MUTED))
    else:
        not_ready(inside.part(1, inside.height // 2), outcome, name)
