"""The numbers in a lesson's text, such as {accuracy model=pixels alter=right=1}, and claims about them."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tui_vision.core import Alteration, edge_histogram, quadrant_edges
from tui_vision.data import SHAPES, draw_shape
from tui_vision.data.values import as_grey
from tui_vision.errors import InputError, unknown
from tui_vision.explorer import maps, results
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import NotYet
from tui_vision.explorer.background.scheduler import in_one_step
from tui_vision.explorer.learning import learning
from tui_vision.explorer.settings import configured
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import for_kernels
from tui_vision.explorer.tour.race import race
from tui_vision.options.table import whole_number
from tui_vision.robustness.scoring import Survey
from tui_vision.text import byte_size

FIGURE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")  # A doubled brace is a plain one.
COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
CLAIM = re.compile(rf"\s*(\{{[^{{}}]*\}})\s*({'|'.join(COMPARISONS)})\s*(\{{[^{{}}]*\}}|[\w.-]+)\s*")


class Figure(NamedTuple):
    compute: Callable[..., Any]  # (state, lab, *arguments); raises NotYet until it can answer
    written: Callable[[Any], str]
    arguments: int = 0


def _survey(state: State, lab: Lab) -> Survey:
    return results.scores_under(state, lab, state.lineup.chosen, state.alteration).result()


def _consistency(state: State, lab: Lab) -> float:
    return float(_survey(state.trying(alteration=Alteration()), lab).beside(_survey(state, lab)).consistencies[1])


def _answer(state: State, lab: Lab) -> results.Answer:
    return results.answer(state, lab, state.lineup.chosen).result()


def _label(state: State, lab: Lab) -> str:
    if not state.dataset.classes:
        raise InputError(f"{state.dataset.name} has no labels")
    return state.dataset.classes[int(state.dataset.labels[state.setup.index])]


def _confused(state: State, lab: Lab, *names: str) -> int:
    classes = state.dataset.classes
    for name in set(names) - set(classes):
        raise unknown("class", name, classes)
    pair = [classes.index(name) for name in names]
    counts = _survey(state, lab).confusion(pair, pair)
    return int(counts[0, 1] + counts[1, 0])


def _change(state: State) -> maps.Change:
    return maps.change_of(state, for_kernels(state))


def _relative_change(state: State, lab: Lab, description: str) -> float:
    if description not in (relative := _change(state).relative):
        raise unknown("description", description, relative)
    return relative[description]


def _cell(state: State, lab: Lab) -> float:
    if state.focus.cursor is None:
        raise InputError("{cell} needs the setting inspect")
    return maps.inspect(state, maps.explore_maps(state, for_kernels(state))).value


def _histogram(state: State, lab: Lab, kernel: str) -> float:
    return float(
        maps.histograms(state, for_kernels(state))[1, whole_number("the kernel", kernel, state.setup.dials.n_kernels)]
    )


def _histogram_distance(state: State, lab: Lab, *names: str) -> float:
    for name in set(names) - set(SHAPES):
        raise unknown("shape", name, SHAPES)
    first, second = edge_histogram(np.stack([draw_shape(name) for name in names]))
    return float(np.linalg.norm(first - second))


def _corner_share(state: State, lab: Lab) -> float:
    reliance = results.reliance(state, lab, state.lineup.chosen).result().occlusion.reliance
    return float(reliance[: len(reliance) // 2, : reliance.shape[1] // 2].sum() / (reliance.sum() or 1))


def _timed(state: State, lab: Lab, way: str) -> float:
    dataset, dials = state.dataset, state.setup.dials
    times = lab.scheduler.ask("race", (dataset, dials), "racing", in_one_step(lambda _: race(dataset, dials))).result()
    if way not in times:
        raise unknown("timing", way, times)
    return times[way]


def _memory(state: State, lab: Lab, size: str) -> float:
    return 10_000 * 4.0 * math.prod(whole_number("a side", side, 10**6) for side in size.split("x")[:3])


def _learned_accuracy(state: State, lab: Lab) -> float:
    outcome = learning(state, lab)
    is_paused = outcome.value is not None and outcome.value[-1].step == state.focus.training.pause_at
    history = outcome.value if outcome.value and is_paused else outcome.result()
    return history[-1].validation_accuracy[-1]


_PERCENT, _COUNT, _NUMBER = "{:.1%}".format, "{:,.0f}".format, "{:.3g}".format

FIGURES = {
    "accuracy": Figure(lambda state, lab: _survey(state, lab).accuracy, _PERCENT),
    "consistency": Figure(_consistency, _PERCENT),
    "answer": Figure(lambda state, lab: _answer(state, lab).name, str),
    "probability": Figure(lambda state, lab: _answer(state, lab).probability, "{:.0%}".format),
    "confused": Figure(_confused, _COUNT, 2),
    "corner-share": Figure(_corner_share, "{:.0%}".format),
    "learned-accuracy": Figure(_learned_accuracy, "{:.0%}".format),
    "label": Figure(_label, str),
    "held-out": Figure(lambda state, lab: len(state.dataset.held_out), _COUNT),
    "training": Figure(lambda state, lab: len(state.dataset.train), _COUNT),
    "scale": Figure(lambda state, lab: for_kernels(state).scale, _NUMBER),
    "pixels": Figure(lambda state, lab: _change(state).pixels, _COUNT),
    "changed": Figure(lambda state, lab: _change(state).changed, _COUNT),
    "mean-change": Figure(lambda state, lab: _change(state).mean, _NUMBER),
    "relative-change": Figure(_relative_change, "{:.0%}".format, 1),
    "cell": Figure(_cell, _NUMBER),
    "quadrants": Figure(
        lambda state, lab: quadrant_edges(as_grey(for_kernels(state).altered)).tolist(),
        lambda values: " ".join(f"{value:.1f}" for value in values),
    ),
    "features": Figure(lambda state, lab: math.prod(state.setup.dials.maps_shape(state.dataset.shape)), _COUNT),
    "histogram": Figure(_histogram, "{:.2f}".format, 1),
    "histogram-distance": Figure(_histogram_distance, "{:.3f}".format, 2),
    "race": Figure(_timed, lambda value: f"{value:,.0f}" if value >= 10 else f"{value:.1f}", 1),
    "memory": Figure(_memory, byte_size, 1),
}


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
    """The text with its figures. One that is not ready is an ellipsis."""

    def written(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        try:
            return parse_figure(match[1])[0].written(value_of(match[1], state, lab))
        except NotYet:
            return "…"
        except InputError as error:
            return f"[{error}]"

    return FIGURE.sub(written, text)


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
