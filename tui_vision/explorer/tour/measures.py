"""Every number that a lesson can show, and how each is computed."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tui_vision.core import Alteration, edge_histogram, quadrant_edges
from tui_vision.core.arrays import dimensions
from tui_vision.data import SHAPES, draw_shape
from tui_vision.data.values import as_grey
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.scheduler import in_one_step
from tui_vision.explorer.contents import maps, results
from tui_vision.explorer.contents.comparison import Comparison, comparisons
from tui_vision.explorer.contents.layers import inside
from tui_vision.explorer.contents.learning import learning
from tui_vision.explorer.contents.subject import for_kernels, in_full
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.folds import window_scores
from tui_vision.explorer.tour.race import race
from tui_vision.options.table import DATA_OPTIONS, DIAL_OPTIONS, MODEL_OPTIONS, one_of, whole_number
from tui_vision.robustness.layer_changes import LayerChange
from tui_vision.robustness.scoring import Survey
from tui_vision.text import byte_size, percent


class Figure(NamedTuple):
    compute: Callable[..., Any]  # (state, lab, *arguments); raises NotYet until it can answer
    written: Callable[[Any], str]
    depends_on: frozenset[str]  # options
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
    times = lab.scheduler.ask("race", state.dataset, "racing", in_one_step(lambda _: race(state.dataset))).result()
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


def _window_score(state: State, lab: Lab, window: str) -> float:
    scores = {str(size): score for size, score in window_scores(state, lab).result().items()}
    return scores[one_of("window", window, scores)]


def _comparison(state: State) -> Comparison:
    return comparisons(state, in_full(state))["convolved"]


def _losing_layer(state: State, lab: Lab) -> LayerChange:
    changes = inside(state, lab).result().changes
    if changes.lost_at is None:
        raise InputError(f"no layer of {state.lineup.chosen} loses this alteration")
    [row] = [row for row in changes.rows() if changes.lost_at in row.positions]
    return row.layer._replace(name=row.name)


_PERCENT, _WHOLE_PERCENT, _COUNT, _NUMBER = percent, "{:.0%}".format, "{:,.0f}".format, "{:.3g}".format

# The options that a figure can depend on.
_DATA = frozenset(DATA_OPTIONS)
_POSE = frozenset({"alter", "border"})
_IMAGE = _DATA | {"index", "subset", "picture", "photo", "skip"}
_ALTERED = _IMAGE | _POSE
_FEATURES = frozenset(DIAL_OPTIONS)
_MAP = _ALTERED | {"kernel", "response", *DIAL_OPTIONS}
_MODEL = frozenset({"chosen", *MODEL_OPTIONS})
_SCORE = _DATA | _POSE | _MODEL | {"picture", "photo"}

FIGURES = {
    "accuracy": Figure(lambda state, lab: _survey(state, lab).accuracy, _PERCENT, _SCORE),
    "consistency": Figure(_consistency, _PERCENT, _SCORE),
    "answer": Figure(lambda state, lab: _answer(state, lab).name, str, _ALTERED | _MODEL),
    "probability": Figure(lambda state, lab: _answer(state, lab).probability, _WHOLE_PERCENT, _ALTERED | _MODEL),
    "confused": Figure(_confused, _COUNT, _SCORE, 2),
    "corner-share": Figure(_corner_share, _WHOLE_PERCENT, _ALTERED | _MODEL),
    "learned-accuracy": Figure(_learned_accuracy, _WHOLE_PERCENT, _DATA | {"augment", "pause-at"}),
    "label": Figure(_label, str, _DATA | {"index", "subset"}),
    "held-out": Figure(lambda state, lab: len(state.dataset.held_out), _COUNT, _DATA),
    "training": Figure(lambda state, lab: len(state.dataset.train), _COUNT, _DATA),
    "scale": Figure(lambda state, lab: for_kernels(state).scale, _NUMBER, _DATA | {"picture", "photo"}),
    "pixels": Figure(lambda state, lab: _change(state).pixels, _COUNT, _DATA | {"picture", "photo"}),
    "changed": Figure(lambda state, lab: _change(state).changed, _COUNT, _ALTERED),
    "mean-change": Figure(lambda state, lab: _change(state).mean, _NUMBER, _ALTERED),
    "relative-change": Figure(_relative_change, _WHOLE_PERCENT, _ALTERED | _FEATURES, 1),
    "cell": Figure(_cell, _NUMBER, _MAP | {"inspect"}),
    "map-size": Figure(
        lambda state, lab: dimensions(maps.map_shapes(state)["convolved"]),
        str,
        _DATA | {"picture", "photo", "kernel", "padding", "conv-stride", "dilation"},
    ),
    "map-change": Figure(lambda state, lab: _comparison(state).change, _WHOLE_PERCENT, _MAP),
    "lost-at": Figure(lambda state, lab: _losing_layer(state, lab).name, str, _ALTERED | _MODEL),
    "lost-stride": Figure(lambda state, lab: _losing_layer(state, lab).stride or 0, _COUNT, _ALTERED | _MODEL),
    "quadrants": Figure(
        lambda state, lab: quadrant_edges(as_grey(for_kernels(state).altered)).tolist(),
        lambda values: " ".join(f"{value:.1f}" for value in values),
        _ALTERED,
    ),
    "features": Figure(
        lambda state, lab: math.prod(state.setup.dials.maps_shape(state.dataset.shape)), _COUNT, _DATA | _FEATURES
    ),
    "histogram": Figure(_histogram, "{:.2f}".format, _ALTERED | {"dials", "norm"}, 1),
    "histogram-distance": Figure(_histogram_distance, "{:.3f}".format, frozenset(), 2),
    "window-score": Figure(_window_score, _PERCENT, _DATA | _FEATURES, 1),
    "race": Figure(_timed, lambda value: f"{value:,.0f}" if value >= 10 else f"{value:.2g}", _DATA, 1),
    "memory": Figure(_memory, byte_size, frozenset(), 1),
}
