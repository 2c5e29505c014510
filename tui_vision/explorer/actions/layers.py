"""The keys and clicks of the Layers view."""

from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.layers import (
    EXAMPLE,
    layer_focus,
    needed_inside,
    selected,
    selected_map,
    show_cell,
    show_channel,
    show_layer,
)
from tui_vision.explorer.contents.maps import brightest_cell
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import ARROWS, SIGN, clamped, cycled


def show_example(state: State, lab: Lab, _: str) -> State:
    return state.lining_up(models=tuple(dict.fromkeys([*state.lineup.models, EXAMPLE])), chosen=EXAMPLE)


def step_layer(state: State, lab: Lab, way: str) -> State:
    now = selected(state, lab)
    return show_layer(state, lab, now.rows[clamped(now.rows.index(now.row) + SIGN[way], len(now.rows))].name)


def fold_or_unfold(state: State, lab: Lab, _: str) -> State:
    row, changes = selected(state, lab).row, needed_inside(state, lab).changes
    if row.layer.block not in changes.blocks:
        raise InputError(f"{row.name} is a single layer, so there is nothing to unfold")
    return show_layer(state, lab, changes.layers[row.positions[0]].name if len(row.positions) > 1 else row.layer.block)


def click_layer(state: State, lab: Lab, name: str) -> State:
    now = selected(state, lab)
    return (
        fold_or_unfold(state, lab, "") if name == now.row.name and now.row.layer.block else show_layer(state, lab, name)
    )


def step_channel(state: State, lab: Lab, way: str) -> State:
    if state.focus.panel == "kernels":  # They are the first layer's channels.
        state = show_layer(state, lab, needed_inside(state, lab).changes.layers[0].name)
    now = selected_map(state, lab)
    return show_channel(state, lab, str(cycled(now.channels, now.channel, way)))


def click_kernel(state: State, lab: Lab, text: str) -> State:
    return show_channel(show_layer(state, lab, needed_inside(state, lab).changes.layers[0].name), lab, text)


def has_cursor(state: State) -> bool:
    return layer_focus(state).cell is not None


def switch_cursor(state: State, lab: Lab, _: str) -> State:
    if has_cursor(state):
        return show_cell(state, lab, "none")
    now = selected_map(state, lab)
    row, column = brightest_cell(needed_inside(state, lab).after[now.position].values[0, now.channel])
    return show_cell(state, lab, f"{row},{column}")


def move_cursor(state: State, lab: Lab, way: str) -> State:
    now = selected_map(state, lab)
    (row, column), (down, right), (_, height, width) = now.cell or (0, 0), ARROWS[way], now.row.layer.shape
    return show_cell(state, lab, f"{clamped(row + down, height)},{clamped(column + right, width)}")
