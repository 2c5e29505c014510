"""Running a whole lesson without a terminal, to find what would go wrong in class."""

from collections.abc import Iterator
from typing import NamedTuple

from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.lesson import Lesson, LessonStep
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.figures import figures_in, filled, holds, idle_options, value_of
from tui_vision.explorer.tour.flow import at_step, missing_downloads, reveal
from tui_vision.explorer.tour.reader import placed_at


class Played(NamedTuple):
    step: LessonStep
    asked: State
    shown: State | None  # None if the step has no result to show


def played(lesson: Lesson, state: State, lab: Lab) -> Iterator[Played]:
    for name in missing_downloads(lesson)[:1]:
        raise InputError(f"this lesson needs {name}; to download it, run: vision-tui predict flower --model {name}")
    for number, step in enumerate(lesson.steps):
        asked = at_step(state, lab, lesson, number)
        with placed_at(step.place):
            shown = reveal(asked, lab) if step.then else None
        yield Played(step, asked, shown)


class Findings(NamedTuple):
    mistakes: list[str]
    false_claims: list[str]


def check(lesson: Lesson, state: State, lab: Lab) -> Findings:
    found = Findings([], [])
    for step, asked, shown in played(lesson, state, lab):
        result = shown or asked
        for spoken_of, figures in (asked, figures_in(step.say)), (result, figures_in(step.then, *step.claims)):
            for figure in dict.fromkeys(figures):
                found.mistakes.extend(f"{step.place}: {fault}" for fault in _faults(figure, spoken_of, lab))
        for claim in step.claims:
            if not holds(claim, result, lab):
                found.false_claims.append(f"{step.place}: {claim} is false; it reads {filled(claim, result, lab)}")
    return found


def _faults(figure: str, state: State, lab: Lab) -> list[str]:
    try:
        value_of(figure, state, lab)
    except InputError as error:
        return [f"{{{figure}}}: {error}"]
    return [f"{option} cannot affect {{{figure}}}" for option in idle_options(figure, state, lab)]
