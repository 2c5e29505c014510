"""The one error that is the user's to fix."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, and is shown without a traceback."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    """The error for a name that is not in its table.

    >>> str(unknown("padding", "full", ["valid", "same"]))
    "unknown padding 'full'; choose from valid, same"
    """
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(map(str, choices))}")
