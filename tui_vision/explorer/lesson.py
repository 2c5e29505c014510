"""A lesson, and a place in one."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from tui_vision.explorer.appearance import PictureStyle
from tui_vision.options.table import Given

S = TypeVar("S")  # the state, which holds a bookmark and so cannot be imported here


class Staging(NamedTuple):
    only: tuple[str, ...] = ()  # the exhibits that stand in for the view; none means the whole view
    highlight: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class LessonStep:
    place: str  # in its file, for errors
    settings: Given
    say: str
    press: str | None  # the key that brings the result
    show: Given  # or the settings that do
    guesses: tuple[str, ...]
    answer: int | None  # counted from 1
    then: str
    claims: tuple[str, ...]
    staging: Staging
    result_staging: Staging


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    title: str
    summary: str
    steps: tuple[LessonStep, ...]
    recap: tuple[str, ...]
    models: frozenset[str]  # all that it names


class Taken(NamedTuple):
    """A lesson that was followed to its end."""

    lesson: Lesson
    correct: int
    guesses: int


@dataclass(frozen=True, eq=False)
class Bookmark(Generic[S]):
    lesson: Lesson
    number: int
    home: S  # where the user was before the lesson
    users_style: PictureStyle  # which a step may override, for that step alone
    asked: S  # as the step set it up. The text speaks of this, however far the user wanders
    shown: S | None = None  # with the result
    guessed: int | None = None
    first_guesses: tuple[tuple[int, bool], ...] = ()  # the step, and whether the guess was right
    finished: bool = False  # and so showing the recap

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.number]

    @property
    def spoken_of(self) -> S:
        return self.asked if self.shown is None else self.shown

    @property
    def staging(self) -> Staging:
        return self.step.staging if self.shown is None else self.step.result_staging

    @property
    def has_more_to_show(self) -> bool:
        return self.shown is None and bool(self.step.then) and not self.finished

    @property
    def awaits_guess(self) -> bool:
        return self.has_more_to_show and bool(self.step.guesses)

    @property
    def awaited_key(self) -> str | None:
        return self.step.press if self.has_more_to_show and not self.step.guesses else None
