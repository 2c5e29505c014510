"""What is inside the chosen model for the image in hand, and which layer, channel and cell are selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.results import Answer, answer_for, image_in_hand, model_of
from tui_vision.explorer.state import LayerFocus, State
from tui_vision.models.model import LayerOutput, Model
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.layer_changes import LayerChanges, Row, compared, layers_of, outputs_of
from tui_vision.robustness.presenting import presented


class _Original(NamedTuple):
    image: Array
    outputs: Sequence[LayerOutput]
    strongest_first: list[list[int]]


@dataclass(frozen=True, eq=False)
class Inside:
    changes: LayerChanges
    image: Array  # altered, as the model gets it, but from 0 to 1
    before: Sequence[LayerOutput]
    after: Sequence[LayerOutput]
    strongest_first: list[list[int]]  # each layer's channels; ranked on the original, so altering it moves none
    kernels: Array | None
    answers: tuple[Answer, Answer]


def inside(state: State, lab: Lab) -> Outcome[Inside]:
    """Until it is done, the value is the model's last one, so that the view does not go blank at each key."""
    name, alteration = state.lineup.chosen, state.alteration

    def ask(model: Model) -> Outcome[Inside]:
        question = (*image_in_hand(state, model), alteration)
        return lab.results.get_large(name, model, question, "looking inside", lambda: _look(model, *question))

    return model_of(state, lab, name).then(ask)


def _look(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> Work[Inside]:
    image, before, strongest_first = _original(model, dataset, index)
    after = before
    if not alteration.changes_nothing:
        image = presented(model, dataset, index, alteration)
        after = outputs_of(model, image[None].copy())
    changes = compared(model, dataset, alteration, before, after)
    answers = answer_for(model, dataset, index, Alteration()), answer_for(model, dataset, index, alteration)
    kernels = layers_of(model).first_kernels
    yield SoFar(1.0, Inside(changes, image / model.white, before, after, strongest_first, kernels, answers))


@lru_cache(maxsize=1)
def _original(model: Model, dataset: Dataset, index: int) -> _Original:
    image = presented(model, dataset, index, Alteration())
    outputs = outputs_of(model, image[None].copy())
    # A channel that is bright all over says nothing about the image, so strength is how much it varies.
    strengths = [output.values[0].var(axis=(1, 2)) if output.values.ndim == 4 else np.ones(1) for output in outputs]
    return _Original(image, outputs, [np.argsort(-each, kind="stable").tolist() for each in strengths])


class Selection(NamedTuple):
    """The focus, made to fit the model and the image in hand."""

    rows: list[Row]
    row: Row
    channels: list[int]  # strongest first; a layer without a map counts as one channel
    channel: int
    cell: tuple[int, int] | None

    @property
    def position(self) -> int:
        return self.row.positions[-1]

    @property
    def rank(self) -> int:
        return self.channels.index(self.channel)


def layer_focus(state: State) -> LayerFocus:
    """One model's layers mean nothing to another."""
    focus, chosen = state.focus.layers, state.lineup.chosen
    return focus if focus.model == chosen else LayerFocus(chosen)


def selection(state: State, found: Inside) -> Selection:
    """Until a layer is picked, the selection follows the one that loses the shift."""
    focus, changes = layer_focus(state), found.changes
    rows = changes.rows(focus.unfolded)
    named = (row for row in rows if focus.layer in (row.name, *(changes.layers[at].name for at in row.positions)))
    row = next(named, None) or next(row for row in rows if (changes.lost_at or 0) in row.positions)
    channels = found.strongest_first[row.positions[-1]]
    cell = None
    if focus.cell and row.layer.has_map:
        cell = min(focus.cell[0], row.layer.shape[1] - 1), min(focus.cell[1], row.layer.shape[2] - 1)
    return Selection(rows, row, channels, focus.channel if focus.channel in channels else channels[0], cell)
