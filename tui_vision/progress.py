"""Reporting the progress of slow work, and doing it in steps so that it can be stopped."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeAlias, TypeVar

Value = TypeVar("Value")

# Called with a label for the work, and the share of it that is done, from 0 to 1.
OnProgress = Callable[[str, float], None]


def silently(doing: str, share: float) -> None:
    """For callers that have nowhere to show progress."""


class SoFar(NamedTuple, Generic[Value]):
    share: float  # of the work, from 0 to 1
    value: Value | None = None  # the best result yet, if there is one


# Work that can stop after any step. The last step holds the result.
Work: TypeAlias = Iterator[SoFar[Value]]


def completed(work: Work[Value], doing: str = "", on_progress: OnProgress = silently) -> Value:
    """Take every step, and return the result."""
    result = None
    for step in work:
        on_progress(doing, step.share)
        result = step.value
    assert result is not None
    return result
