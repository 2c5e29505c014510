"""Saying how long an audit will take, as soon as that can be told."""

import time
from collections.abc import Callable

from tui_vision.progress import SoFar, Value, Work

_LONG = 10.0  # seconds; nobody needs warning of less
_WATCHED = 1.5  # seconds of work to judge the pace from


def with_forecast(
    work: Work[Value], tell: Callable[[str], None], clock: Callable[[], float] = time.monotonic
) -> Work[Value]:
    """The same work. If it is long, `tell` gets the time that it will take, once, in words."""
    step: SoFar[Value] = next(work)
    # The pace is taken from after the first step, in which a model is slow because it is warming up.
    started, first_share = clock(), step.share
    yield step
    for step in work:
        yield step
        if (elapsed := clock() - started) >= _WATCHED and step.share > first_share:
            if (remaining := elapsed * (1 - step.share) / (step.share - first_share)) >= _LONG:
                tell(duration(remaining))
            break
    yield from work


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (13, 100, 4000, 20_000)]
    ['15 seconds', '2 minutes', '67 minutes', '5.6 hours']
    """
    if seconds < 90:
        return f"{5 * round(seconds / 5)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} hours"
