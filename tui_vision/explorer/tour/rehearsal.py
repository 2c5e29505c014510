"""Trying a teacher's lesson before it is shown, so that a mistake shows now and not in class."""

from contextlib import suppress

from tui_vision.data.reading import user_path
from tui_vision.errors import unknown
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import NotYet
from tui_vision.explorer.configuring import configured, started
from tui_vision.explorer.controls import Controls
from tui_vision.explorer.lesson import Lesson
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.figures import figures_in, value_of
from tui_vision.explorer.tour.flow import at_step, missing_downloads, reveal
from tui_vision.explorer.tour.reader import built_in_lessons, placed_at, read_lesson
from tui_vision.options.table import one_of


def find_lesson(wanted: str, controls: Controls[State]) -> Lesson:
    """A built-in lesson by its number or name, or a file."""
    for number, lesson in enumerate(built_in_lessons(), 1):
        if wanted in (str(number), lesson.name):
            return lesson
    if not wanted.lower().endswith(".toml") and not user_path(wanted).exists():
        choices = [f"{number} or {lesson.name}" for number, lesson in enumerate(built_in_lessons(), 1)]
        raise unknown("lesson", wanted, [*choices, "FILE.toml"])
    lesson = read_lesson(user_path(wanted))
    _check_names(lesson, controls)
    if not missing_downloads(lesson):
        _rehearse(lesson, controls)
    return lesson


def _check_names(lesson: Lesson, controls: Controls[State]) -> None:
    actions = [action for group in controls.groups for action in group.actions if action.for_lessons]
    allowed = sorted({key for action in actions for keys in action.keys for key in keys.split()})
    for step in lesson.steps:
        with placed_at(step.place):
            if step.press is not None and step.press not in allowed:
                raise unknown("key", step.press, allowed)
            for name in (*step.staging.only, *step.result_staging.only):
                one_of("exhibit", name, controls.exhibits)


def _rehearse(lesson: Lesson, controls: Controls[State]) -> None:
    """Try every step and figure, short of training anything."""
    lab = Lab()
    starts = [at_step(started(controls, {}, lab), lab, lesson, number) for number in range(len(lesson.steps))]
    for step, start in zip(lesson.steps, starts, strict=True):
        with placed_at(step.place):
            configured(start, step.show, lab)
    lab.scheduler.work_behind(lambda urgent: None)  # No frame is ever drawn, so nothing slow runs.
    for step, start in zip(lesson.steps, starts, strict=True):
        with placed_at(step.place), suppress(NotYet):
            for state, texts in ((start, [step.say]), (reveal(start, lab), [step.then, *step.claims])):
                for figure in figures_in(*texts):
                    with suppress(NotYet):
                        value_of(figure, state, lab)
