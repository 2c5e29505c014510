"""Telling people and programs how a model is fed."""

from collections.abc import Sequence
from typing import Any

from tui_vision.models.model import Choice

_DECIDERS = {"option": "as given", "model": "from the model", "trial": "found by trial", "default": "by default"}


def describe_feeding(choices: Sequence[Choice]) -> str:
    """One line.

    >>> describe_feeding([Choice("values", "0..1", "trial"), Choice("size", "28×28", "model")])
    'values 0..1 (found by trial); size 28×28 (from the model)'
    """
    return "; ".join(f"{choice.what} {choice.value} ({_DECIDERS[choice.decided_by]})" for choice in choices)


def guessed(choices: Sequence[Choice]) -> bool:
    """Whether the trial changed anything."""
    return any(choice.decided_by == "trial" for choice in choices)


def pinning_options(choices: Sequence[Choice]) -> list[str]:
    """The command-line words that feed the model in just this way, and leave the trial nothing to choose."""
    return [word for options in dict.fromkeys(choice.options for choice in choices) for word in options]


def feeding_json(choices: Sequence[Choice]) -> dict[str, Any]:
    described = {choice.what: {"value": choice.value, "decided_by": choice.decided_by} for choice in choices}
    return {**described, "options": pinning_options(choices)}
