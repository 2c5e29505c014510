"""A lesson, and a place in one."""

from dataclasses import dataclass

from tui_vision.explorer.settings import Settings
from tui_vision.explorer.state import State


@dataclass(frozen=True, eq=False)
class Step:
    place: str  # in its file, for errors
    settings: Settings
    say: str
    press: str | None  # the key that brings the result
    show: Settings  # or the settings that do
    guesses: tuple[str, ...]
    answer: int | None  # counted from 1
    then: str
    claims: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    title: str
    summary: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Place:
    lesson: Lesson
    number: int
    home: State  # where the user was before the lesson
    asked: State  # as the step set it up. The text speaks of this, however far the user wanders
    shown: State | None = None  # with the result
    guessed: int | None = None

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number]

    @property
    def has_more_to_show(self) -> bool:
        return self.shown is None and bool(self.step.then)

    @property
    def awaits_guess(self) -> bool:
        return self.has_more_to_show and bool(self.step.guesses)

    @property
    def awaited_key(self) -> str | None:
        return self.step.press if self.has_more_to_show and not self.step.guesses else None

    def leaving(self, state: State) -> State:
        return self.home.but(view="tour", size=state.size, theme=state.theme, lesson=state.lesson)
