"""Moving through lessons."""

from dataclasses import replace

from tui_vision.data.source import Source
from tui_vision.errors import InputError
from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.configuring import configured
from tui_vision.explorer.contents.maps import fitted
from tui_vision.explorer.dialogs import Question
from tui_vision.explorer.keys import pressed
from tui_vision.explorer.lesson import Bookmark, Lesson, Taken
from tui_vision.explorer.state import State, opening
from tui_vision.explorer.stepping import cycled
from tui_vision.explorer.tour.reader import built_in_lessons
from tui_vision.models.pretrained import PRETRAINED, downloaded_folder
from tui_vision.text import byte_size


def _bookmark(state: State) -> Bookmark[State]:
    assert state.overlay.tour is not None
    return state.overlay.tour


def _users_appearance(state: State) -> Appearance:
    """The look that the user chose, without what a step asked for."""
    bookmark, style = state.overlay.tour, state.appearance.style
    if bookmark is not None and style == bookmark.spoken_of.appearance.style:
        style = bookmark.users_style
    return replace(state.appearance, style=style, numbers=False)


def missing_downloads(lesson: Lesson) -> list[str]:
    return [name for name in PRETRAINED if name in lesson.models and not downloaded_folder(name)]


def start(state: State, lab: Lab, lesson: Lesson) -> State:
    """A lesson downloads no network without asking."""
    if not (missing := missing_downloads(lesson)):
        return at_step(state, lab, lesson, 0)

    def fetch_and_start(state: State, lab: Lab) -> State:
        for name in missing:
            lab.models.fetch(name).result()
        return at_step(state, lab, lesson, 0)

    size = byte_size(sum(PRETRAINED[name].size for name in missing))
    text = f"“{lesson.title}” needs {' and '.join(missing)}: {size} from huggingface.co, fetched once."
    return state.overlaying(dialog=Question("Download it?", text, fetch_and_start, "downloads it", "goes back"))


def at_step(state: State, lab: Lab, lesson: Lesson, number: int) -> State:
    """Every step starts afresh, so that it is the same whichever way it was reached."""
    home = state.overlay.tour.home if state.overlay.tour else state.overlaying(dialog=None, message=None)
    appearance, step = _users_appearance(state), lesson.steps[number]
    fresh = replace(opening(state.controls, Source(), lab.datasets.get(Source()).result()), appearance=appearance)
    try:
        asked = configured(fresh.looking(lesson=state.focus.lesson), step.settings, lab)
    except InputError as error:
        raise InputError(f"{step.place}: {error}") from error
    so_far = state.overlay.tour
    guesses = so_far.first_guesses if so_far and so_far.lesson is lesson else ()
    return asked.overlaying(tour=Bookmark(lesson, number, home, appearance.style, asked, first_guesses=guesses))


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
    bookmark = _bookmark(state)
    if bookmark.has_more_to_show:
        return reveal(state, lab)
    if bookmark.number + 1 < len(bookmark.lesson.steps):
        return at_step(state, lab, bookmark.lesson, bookmark.number + 1)
    if not bookmark.finished:
        return state.overlaying(tour=replace(bookmark, finished=True))
    if following := lesson_after(bookmark.lesson):
        return start(leave(state, lab, "").looking(lesson=built_in_lessons().index(following)), lab, following)
    return leave(state, lab, "")


def lesson_after(lesson: Lesson) -> Lesson | None:
    lessons = built_in_lessons()
    return lessons[lessons.index(lesson) + 1] if lesson in lessons[:-1] else None


def go_back(state: State, lab: Lab, _: str) -> State:
    bookmark = _bookmark(state)
    number = bookmark.number if bookmark.shown or bookmark.finished else max(0, bookmark.number - 1)
    return at_step(state, lab, bookmark.lesson, number)


def guess(state: State, lab: Lab, digit: str) -> State:
    bookmark = _bookmark(state)
    if int(digit) > (count := len(bookmark.step.guesses)):
        raise InputError(f"guess from 1 to {count}")
    guesses = {bookmark.number: int(digit) == bookmark.step.answer} | dict(bookmark.first_guesses)
    bookmark = replace(bookmark, guessed=int(digit), first_guesses=tuple(guesses.items()))
    return reveal(state.overlaying(tour=bookmark), lab)


def leave(state: State, lab: Lab, _: str) -> State:
    bookmark = _bookmark(state)
    home = replace(bookmark.home, appearance=_users_appearance(state))
    if bookmark.finished:
        results = [is_right for _, is_right in bookmark.first_guesses]
        others = [taken for taken in home.focus.lessons_taken if taken.lesson is not bookmark.lesson]
        home = home.looking(lessons_taken=(*others, Taken(bookmark.lesson, sum(results), len(results))))
    return home.going_to("tour").looking(lesson=state.focus.lesson)


def step_menu(state: State, lab: Lab, way: str) -> State:
    return state.looking(lesson=cycled(range(len(built_in_lessons())), state.focus.lesson, way))


def start_selected(state: State, lab: Lab, _: str) -> State:
    return start(state, lab, built_in_lessons()[state.focus.lesson])


def start_numbered(state: State, lab: Lab, number: str) -> State:
    return start_selected(state.looking(lesson=int(number) - 1), lab, "")
