"""The one form in which slow work answers: with its result, with how far it has got, or with why it failed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tui_vision.errors import InputError

Value = TypeVar("Value", covariant=True)
Other = TypeVar("Other")


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    value: Value | None = None  # the best so far, which is the result once `done`
    done: bool = False
    error: str | None = None
    doing: str = ""  # in words, such as "training"
    share: float = 0.0  # of the work
    seconds: float = 0.0  # spent on it so far

    @property
    def status(self) -> str:
        """
        >>> Outcome(doing="reading pictures", share=0.25).status
        'reading pictures 25%'
        """
        return f"{self.doing} {self.share:.0%}" if self.share else self.doing

    def result(self) -> Value:
        """For an action, which cannot go on with less. It is tried again when there is news."""
        if self.error is not None:
            raise InputError(self.error)
        if not self.done or self.value is None:
            raise NotYet(self)
        return self.value

    def then(self, following: "Callable[[Value], Outcome[Other]]") -> "Outcome[Other]":
        """The outcome of work that needs this result, or else this one's reason for not having it."""
        if self.done and self.value is not None:
            return following(self.value)
        return self.without_value()

    def without_value(self) -> "Outcome[Any]":
        return Outcome(None, self.done, self.error, self.doing, self.share, self.seconds)


def ready(value: Other) -> Outcome[Other]:
    return Outcome(value, done=True, share=1.0)


def failed(reason: object) -> Outcome[Any]:
    return Outcome(done=True, error=str(reason))


class NotYet(Exception):
    """Carries an unfinished outcome out of the action that needs it."""

    def __init__(self, outcome: Outcome[object]) -> None:
        self.outcome = outcome
