"""Moving through lessons."""

from dataclasses import replace

from tui_vision.data.source import Source
from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import cycled
from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.keys import pressed
from tui_vision.explorer.maps import fitted
from tui_vision.explorer.settings import configured
from tui_vision.explorer.state import State, opening
from tui_vision.explorer.tour.lesson import Bookmark, Lesson
from tui_vision.explorer.tour.reader import built_in_lessons


def _bookmark(state: State) -> Bookmark[State]:
    assert state.overlay.tour is not None
    return state.overlay.tour


def _users_appearance(state: State) -> Appearance:
    """The look that the user chose, without what a step asked for."""
    bookmark, style = state.overlay.tour, state.appearance.style
    if bookmark is not None and style == bookmark.spoken_of.appearance.style:
        style = bookmark.users_style
    return replace(state.appearance, style=style, numbers=False)


def at_step(state: State, lab: Lab, lesson: Lesson, number: int) -> State:
    """Every step starts afresh, so that it is the same whichever way it was reached."""
    home = state.overlay.tour.home if state.overlay.tour else state.overlaying(dialog=None, message=None)
    appearance, step = _users_appearance(state), lesson.steps[number]
    fresh = replace(opening(state.controls, Source(), lab.datasets.get(Source()).result()), appearance=appearance)
    try:
        asked = configured(fresh.looking(lesson=state.focus.lesson), step.settings, lab)
    except InputError as error:
        raise InputError(f"{step.place}: {error}") from error
    return asked.overlaying(tour=Bookmark(lesson, number, home, appearance.style, asked))


def reveal(state: State, lab: Lab) -> State:
    bookmark = _bookmark(state)
    step, users, asked = bookmark.step, _users_appearance(state), bookmark.asked
    style = asked.appearance.style if "style" in step.settings else users.style
    start = replace(asked, appearance=replace(users, style=style, numbers=asked.appearance.numbers))
    shown = configured(start, step.show, lab)
    if step.press:
        shown = fitted(pressed(shown, lab, step.press)).overlaying(message=None)
    return shown.overlaying(tour=replace(bookmark, shown=shown, users_style=users.style))


def go_on(state: State, lab: Lab, _: str) -> State:
    bookmark, lessons = _bookmark(state), built_in_lessons()
    if bookmark.has_more_to_show:
        return reveal(state, lab)
    if bookmark.number + 1 < len(bookmark.lesson.steps):
        return at_step(state, lab, bookmark.lesson, bookmark.number + 1)
    following = lessons.index(bookmark.lesson) + 1 if bookmark.lesson in lessons else state.focus.lesson
    ended = leave(state, lab, "").looking(lesson=following % len(lessons))
    return ended.saying(f"That was the end of “{bookmark.lesson.title}”")


def go_back(state: State, lab: Lab, _: str) -> State:
    bookmark = _bookmark(state)
    number = bookmark.number if bookmark.shown else max(0, bookmark.number - 1)
    return at_step(state, lab, bookmark.lesson, number)


def guess(state: State, lab: Lab, digit: str) -> State:
    bookmark = _bookmark(state)
    if int(digit) > (count := len(bookmark.step.guesses)):
        raise InputError(f"guess from 1 to {count}")
    return reveal(state.overlaying(tour=replace(bookmark, guessed=int(digit))), lab)


def leave(state: State, lab: Lab, _: str) -> State:
    home = replace(_bookmark(state).home, appearance=_users_appearance(state))
    return home.going_to("tour").looking(lesson=state.focus.lesson)


def step_menu(state: State, lab: Lab, way: str) -> State:
    return state.looking(lesson=cycled(range(len(built_in_lessons())), state.focus.lesson, way))


def start_selected(state: State, lab: Lab, _: str) -> State:
    return at_step(state, lab, built_in_lessons()[state.focus.lesson], 0)


def start_numbered(state: State, lab: Lab, number: str) -> State:
    return start_selected(state.looking(lesson=int(number) - 1), lab, "")
