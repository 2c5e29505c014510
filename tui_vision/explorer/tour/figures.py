"""Figures in a lesson's text, such as {accuracy model=pixels alter=right=1}, and claims about them."""

import operator
import re
from typing import Any

from tui_vision.errors import InputError, unknown
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import NotYet
from tui_vision.explorer.configuring import configured
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.measures import FIGURES, Figure
from tui_vision.models import RECIPES
from tui_vision.options.table import DIAL_OPTIONS, FEEDING_OPTIONS

FIGURE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")  # A doubled brace is a plain one.
NOT_READY = "(Working out the result…)"
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?![^{}]*\}(?!\}))")  # but not inside a figure
COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
CLAIM = re.compile(rf"\s*(\{{[^{{}}]*\}})\s*({'|'.join(COMPARISONS)})\s*(\{{[^{{}}]*\}}|[\w.-]+)\s*")


def parse_figure(text: str) -> tuple[Figure, list[str], dict[str, list[str]]]:
    """A figure, its arguments, and the settings that it is computed under."""
    name, *words = text.split() or [""]
    if name not in FIGURES:
        raise unknown("figure", name, FIGURES)
    arguments = [word for word in words if "=" not in word]
    if len(arguments) != FIGURES[name].arguments:
        raise InputError(f"{{{name}}} takes {FIGURES[name].arguments} arguments; got {len(arguments)}")
    return (
        FIGURES[name],
        arguments,
        {key: [value] for key, _, value in (word.partition("=") for word in words) if value},
    )


def figures_in(*texts: str) -> list[str]:
    return [match[1] for text in texts for match in FIGURE.finditer(text) if match[1] is not None]


def value_of(text: str, state: State, lab: Lab) -> Any:
    figure, arguments, settings = parse_figure(text)
    return figure.compute(configured(state, settings, lab), lab, *arguments)


def filled(text: str, state: State, lab: Lab) -> str:
    """The text with its figures. Sentences whose figures are not ready are held back, and one line says so."""

    def written(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        try:
            return parse_figure(match[1])[0].written(value_of(match[1], state, lab))
        except InputError as error:
            return f"[{error}]"

    sentences: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        try:
            sentences.append(FIGURE.sub(written, sentence))
        except NotYet:
            sentences += [] if NOT_READY in sentences else [NOT_READY]
    return " ".join(sentences)


def holds(claim: str, state: State, lab: Lab) -> bool | None:
    """Whether a claim such as "{accuracy} < 0.5" is true, or None if that is not known yet."""
    match = CLAIM.fullmatch(claim)
    assert match is not None
    try:
        left = value_of(match[1][1:-1], state, lab)
        right = value_of(match[3][1:-1], state, lab) if match[3].startswith("{") else match[3]
        return bool(COMPARISONS[match[2]](left, str(right) if isinstance(left, str) else float(right)))
    except NotYet:
        return None
    except (TypeError, ValueError):
        return False


def idle_options(text: str, state: State, lab: Lab) -> list[str]:
    """The options written in a figure that cannot affect it."""
    figure, arguments, settings = parse_figure(text)
    active = set(figure.depends_on)
    if "model" in active:
        recipe = RECIPES.get(configured(state, settings, lab).lineup.chosen)
        if recipe is not None:
            active -= set(FEEDING_OPTIONS)
        if recipe is None or not recipe.uses_dials:
            active -= set(DIAL_OPTIONS)
    if arguments in (["pixels"], ["edges"]):  # Only the pooled description has dials.
        active -= set(DIAL_OPTIONS)
    return [name for name in settings if name not in active]
