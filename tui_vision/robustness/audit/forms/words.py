"""How figures and users' names are written into a report's sentences."""

import re
from collections.abc import Sequence

from tui_vision.robustness.audit.statistics import Estimate
from tui_vision.text import harmless, percent, percent_digits

# Unicode's marks for text from elsewhere. `harmless` takes them out of a name, so a name cannot end its own quoting.
_OPEN, _CLOSE = "\u2068", "\u2069"
_NAMES_LISTED = 8
_PLAIN_WORDS = re.compile(r"(?![0-9]+\. )[A-Za-z0-9]([A-Za-z0-9 ,;%'×()+-]|[.:](?![A-Za-z/]))*")


def named(name: object) -> str:
    """Mark text that a user wrote, so that every form shows it letter for letter."""
    return f"{_OPEN}{harmless(str(name))}{_CLOSE}"


def relayed(sentence: str) -> str:
    """A sentence from another part of the program, with users' names somewhere in it. Plain words need no mark."""
    return sentence if _PLAIN_WORDS.fullmatch(sentence) else named(sentence)


def pieces(text: str) -> list[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is a name.

    >>> pieces(f"{named('a*b')} is right")
    [('a*b', True), (' is right', False)]
    """
    stretches = re.split(f"[{_OPEN}{_CLOSE}]", text)
    return [(stretch, place % 2 == 1) for place, stretch in enumerate(stretches) if stretch]


def plain(text: str) -> str:
    return "".join(stretch for stretch, _ in pieces(text))


def some_names(names: Sequence[object]) -> str:
    listed = ", ".join(map(named, names[:_NAMES_LISTED]))
    return listed if len(names) <= _NAMES_LISTED else f"{listed} and {len(names) - _NAMES_LISTED:,} more"


def span(estimate: Estimate) -> str:
    return f"{percent_digits(estimate.low)}–{percent_digits(estimate.high)}"


def with_interval(estimate: Estimate) -> str:
    """
    >>> with_interval(Estimate(0.8, 0.775, 0.824))
    '80.0% (77.5–82.4)'
    """
    return f"{percent(estimate.value)} ({span(estimate)})"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
