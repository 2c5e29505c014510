"""What is inside the chosen model for the image in hand, and which layer, channel and cell are selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.contents.results import Answer, answer_for, image_in_hand, model_of
from tui_vision.explorer.state import LayerFocus, State
from tui_vision.models.model import LayerOutput, Model
from tui_vision.options.table import one_of, row_and_column, whole_number
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.layer_changes import NO_LAYERS, LayerChanges, Row, compared, layers_of, outputs_of
from tui_vision.robustness.presenting import presented

EXAMPLE = "strided"  # the model that is offered in place of one without layers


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
        return lab.results.get_large(name, model, question, "looking inside", lambda: _look_inside(model, *question))

    return model_of(state, lab, name).then(ask)


def _look_inside(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> Work[Inside]:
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


def shown(state: State) -> LayerFocus:
    """What the command that reopens this screen must select."""
    return layer_focus(state) if state.is_at("layers") else LayerFocus()


def needed_inside(state: State, lab: Lab) -> Inside:
    """For an action, which waits until there is one."""
    outcome = inside(state, lab)
    if outcome.error == NO_LAYERS:
        raise InputError(f"{state.lineup.chosen} has no layers to look into; try {EXAMPLE}")
    if outcome.value is not None and layer_focus(state).layer is not None:
        return outcome.value  # The last result has the same layers, and only finding the loss needs the new one.
    return outcome.result()


def selected(state: State, lab: Lab) -> Selection:
    return selection(state, needed_inside(state, lab))


def _pinned(state: State, now: Selection) -> LayerFocus:
    """With the layer named, so that it stays selected whichever loses the shift."""
    return layer_focus(state)._replace(layer=now.row.name, cell=now.cell)


def selected_map(state: State, lab: Lab) -> Selection:
    now = selected(state, lab)
    if not now.row.layer.has_map:
        raise InputError(f"{now.row.name} has no map, so it has no channels and no cells")
    return now


def show_layer(state: State, lab: Lab, name: str) -> State:
    """A block, or a layer, whose block is then unfolded. A cursor keeps its place in the image."""
    focus = layer_focus(state)
    if name == "lost":
        return state.looking(layers=LayerFocus(focus.model, unfolded=focus.unfolded))
    now, changes = selected(state, lab), needed_inside(state, lab).changes
    rows = {row.name: row for row in [*changes.rows(), *changes.rows(changes.blocks)]}
    layer = rows[one_of("layer", name, rows)].layer
    unfolded = focus.unfolded - {name}
    if name not in changes.blocks and layer.block in changes.blocks:
        unfolded |= {layer.block}
    cell = None
    if now.cell and layer.has_map:
        sides = zip(now.cell, now.row.layer.shape[1:], layer.shape[1:], strict=True)
        row, column = (int((place + 0.5) * new / old) for place, old, new in sides)
        cell = row, column
    channel = focus.channel if layer == now.row.layer else None
    return state.looking(layers=LayerFocus(focus.model, name, channel, cell, unfolded))


def unfold(state: State, lab: Lab, block: str) -> State:
    focus, blocks = layer_focus(state), needed_inside(state, lab).changes.blocks
    if not blocks:
        raise InputError(f"{focus.model} has no stages to unfold")
    return state.looking(layers=focus._replace(unfolded=focus.unfolded | {one_of("stage", block, blocks)}))


def show_channel(state: State, lab: Lab, text: str) -> State:
    if text == "strongest":
        return state.looking(layers=layer_focus(state)._replace(channel=None))
    now = selected_map(state, lab)
    return state.looking(
        layers=_pinned(state, now)._replace(channel=whole_number("the channel", text, len(now.channels)))
    )


def show_cell(state: State, lab: Lab, text: str) -> State:
    if text == "none":
        return state.looking(layers=layer_focus(state)._replace(cell=None))
    now = selected_map(state, lab)
    cell = row_and_column("the cell", text, now.row.layer.shape[1:])
    return state.looking(layers=_pinned(state, now)._replace(cell=cell))
