"""Moving through lessons."""

from dataclasses import replace

from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import cycled
from tui_vision.explorer.lab import Lab, Untrained, Waiting
from tui_vision.explorer.maps import fitted
from tui_vision.explorer.settings import configured
from tui_vision.explorer.state import State, opening
from tui_vision.explorer.tour.lesson import Lesson, Place


def lessons() -> tuple[Lesson, ...]:
    # The reader checks keys against the table of actions, which holds the actions below.
    from tui_vision.explorer.tour.reader import built_in_lessons

    return built_in_lessons()


def at_step(state: State, lab: Lab, lesson: Lesson, number: int) -> State:
    """Every step starts afresh, so that it is the same whichever way it was reached."""
    home = state.tour.home if state.tour else state.but(dialog=None, message=None)
    fresh = opening(state.source, state.dataset).but(size=state.size, theme=state.theme, lesson=state.lesson)
    step = lesson.steps[number]
    try:
        asked = configured({"data": ["digits"], **step.settings}, lab, fresh)
    except InputError as error:
        raise InputError(f"{step.place}: {error}") from error
    return asked.but(tour=Place(lesson, number, home, asked))


def reveal(state: State, lab: Lab) -> State:
    from tui_vision.explorer.session import pressed

    place = state.tour
    assert place is not None
    shown = configured(place.step.show, lab, place.asked.but(size=state.size, theme=state.theme))
    if place.step.press:
        try:
            shown = fitted(pressed(shown, lab, place.step.press)).but(message=None)
        except Untrained as error:
            raise Waiting(f"training {shown.chosen}") from error
    return shown.but(tour=replace(place, shown=shown))


def go_on(state: State, lab: Lab, _: str) -> State:
    place = state.tour
    assert place is not None
    if place.has_more_to_show:
        return reveal(state, lab)
    if place.number + 1 < len(place.lesson.steps):
        return at_step(state, lab, place.lesson, place.number + 1)
    following = lessons().index(place.lesson) + 1 if place.lesson in lessons() else state.lesson
    ended = place.leaving(state).but(lesson=following % len(lessons()))
    return ended.saying(f"That was the end of “{place.lesson.title}”")


def go_back(state: State, lab: Lab, _: str) -> State:
    place = state.tour
    assert place is not None
    return at_step(state, lab, place.lesson, max(0, place.number - (place.shown is None)))


def guess(state: State, lab: Lab, digit: str) -> State:
    assert state.tour is not None
    if int(digit) > (count := len(state.tour.step.guesses)):
        raise InputError(f"guess from 1 to {count}")
    return reveal(state.but(tour=replace(state.tour, guessed=int(digit))), lab)


def leave(state: State, lab: Lab, _: str) -> State:
    assert state.tour is not None
    return state.tour.leaving(state)


def step_menu(state: State, lab: Lab, way: str) -> State:
    return state.but(lesson=cycled(range(len(lessons())), state.lesson, way))


def start_selected(state: State, lab: Lab, _: str) -> State:
    return at_step(state, lab, lessons()[state.lesson], 0)


def start_numbered(state: State, lab: Lab, digit: str) -> State:
    return start_selected(state.but(lesson=int(digit) - 1), lab, "")
