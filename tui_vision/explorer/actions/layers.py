"""Choosing a layer, a channel and a cell in the Layers view."""

from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import ARROWS, SIGN, clamped, cycled
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.layers import Inside, Selection, inside, layer_focus, selection
from tui_vision.explorer.state import LayerFocus, State
from tui_vision.options.table import one_of, whole_number
from tui_vision.robustness.layer_changes import NO_LAYERS

EXAMPLE = "strided"  # the model that is offered in place of one without layers


def shown(state: State) -> LayerFocus:
    """What the command that reopens this screen must select."""
    return layer_focus(state) if state.is_at("layers") else LayerFocus()


def _found(state: State, lab: Lab) -> Inside:
    outcome = inside(state, lab)
    if outcome.error == NO_LAYERS:
        raise InputError(f"{state.lineup.chosen} has no layers to look into; try {EXAMPLE}")
    if outcome.value is not None and layer_focus(state).layer is not None:
        return outcome.value  # The last result has the same layers, and only finding the loss needs the new one.
    return outcome.result()


def _selected(state: State, lab: Lab) -> Selection:
    return selection(state, _found(state, lab))


def _pinned(state: State, now: Selection) -> LayerFocus:
    """With the layer named, so that it stays selected whichever loses the shift."""
    return layer_focus(state)._replace(layer=now.row.name, cell=now.cell)


def _with_a_map(state: State, lab: Lab) -> Selection:
    now = _selected(state, lab)
    if not now.row.layer.has_map:
        raise InputError(f"{now.row.name} has no map, so it has no channels and no cells")
    return now


def show_example(state: State, lab: Lab, _: str) -> State:
    return state.lining_up(models=tuple(dict.fromkeys([*state.lineup.models, EXAMPLE])), chosen=EXAMPLE)


def step_layer(state: State, lab: Lab, way: str) -> State:
    now = _selected(state, lab)
    return show_layer(state, lab, now.rows[clamped(now.rows.index(now.row) + SIGN[way], len(now.rows))].name)


def show_layer(state: State, lab: Lab, name: str) -> State:
    """A block, or a layer, whose block is then unfolded. A cursor keeps its place in the image."""
    focus = layer_focus(state)
    if name == "lost":
        return state.looking(layers=LayerFocus(focus.model, unfolded=focus.unfolded))
    now, changes = _selected(state, lab), _found(state, lab).changes
    rows = {row.name: row for row in [*changes.rows(), *changes.rows(changes.blocks)]}
    layer = rows[one_of("layer", name, rows)].layer
    unfolded = focus.unfolded - {name} if name in changes.blocks else focus.unfolded | {layer.block} & {*changes.blocks}
    cell = None
    if now.cell and layer.has_map:
        sides = zip(now.cell, now.row.layer.shape[1:], layer.shape[1:], strict=True)
        row, column = (int((place + 0.5) * new / old) for place, old, new in sides)
        cell = row, column
    channel = focus.channel if layer == now.row.layer else None
    return state.looking(layers=LayerFocus(focus.model, name, channel, cell, unfolded))


def unfold(state: State, lab: Lab, block: str) -> State:
    focus, blocks = layer_focus(state), _found(state, lab).changes.blocks
    if not blocks:
        raise InputError(f"{focus.model} has no stages to unfold")
    return state.looking(layers=focus._replace(unfolded=focus.unfolded | {one_of("stage", block, blocks)}))


def fold_or_unfold(state: State, lab: Lab, _: str) -> State:
    row, changes = _selected(state, lab).row, _found(state, lab).changes
    if row.layer.block not in changes.blocks:
        raise InputError(f"{row.name} is a single layer, so there is nothing to unfold")
    return show_layer(state, lab, changes.layers[row.positions[0]].name if len(row.positions) > 1 else row.layer.block)


def click_layer(state: State, lab: Lab, name: str) -> State:
    now = _selected(state, lab)
    return (
        fold_or_unfold(state, lab, "") if name == now.row.name and now.row.layer.block else show_layer(state, lab, name)
    )


def step_channel(state: State, lab: Lab, way: str) -> State:
    if state.focus.panel == "kernels":  # They are the first layer's channels.
        state = show_layer(state, lab, _found(state, lab).changes.layers[0].name)
    now = _with_a_map(state, lab)
    return show_channel(state, lab, str(cycled(now.channels, now.channel, way)))


def show_channel(state: State, lab: Lab, text: str) -> State:
    if text == "strongest":
        return state.looking(layers=layer_focus(state)._replace(channel=None))
    now = _with_a_map(state, lab)
    return state.looking(
        layers=_pinned(state, now)._replace(channel=whole_number("the channel", text, len(now.channels)))
    )


def click_kernel(state: State, lab: Lab, text: str) -> State:
    return show_channel(show_layer(state, lab, _found(state, lab).changes.layers[0].name), lab, text)


def has_cursor(state: State) -> bool:
    return layer_focus(state).cell is not None


def switch_cursor(state: State, lab: Lab, _: str) -> State:
    if has_cursor(state):
        return show_cell(state, lab, "none")
    _channels, height, width = _with_a_map(state, lab).row.layer.shape
    return show_cell(state, lab, f"{height // 2},{width // 2}")


def move_cursor(state: State, lab: Lab, way: str) -> State:
    now = _with_a_map(state, lab)
    (row, column), (down, right), (_, height, width) = now.cell or (0, 0), ARROWS[way], now.row.layer.shape
    return show_cell(state, lab, f"{clamped(row + down, height)},{clamped(column + right, width)}")


def show_cell(state: State, lab: Lab, text: str) -> State:
    if text == "none":
        return state.looking(layers=layer_focus(state)._replace(cell=None))
    now = _with_a_map(state, lab)
    (_, height, width), (row, _, column) = now.row.layer.shape, text.partition(",")
    cell = whole_number("the cell's row", row, height), whole_number("the cell's column", column, width)
    return state.looking(layers=_pinned(state, now)._replace(cell=cell))
