"""What the mouse does. Each of these has a key that does the same."""

from dataclasses import replace
from typing import Literal, NamedTuple

from tui_vision.explorer.actions import drawing, layers, scoreboards, screen
from tui_vision.explorer.actions.dialogs import pressed_in
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.layers import show_cell, show_channel
from tui_vision.explorer.dialogs import KernelEditor, Picker
from tui_vision.explorer.state import Cursor, State
from tui_vision.explorer.tour import flow

PAD_STEPS = 1000  # the pad is reported in thousandths, whatever its size

Motion = Literal["press", "drag", "release", "hover"]


class Pointer(NamedTuple):
    gesture: Motion
    target: str = ""  # what it is over
    row: int = 0  # in the target's own cells
    column: int = 0
    erasing: bool = False  # the right button


def point(state: State, lab: Lab, pointer: Pointer) -> State:
    gesture, target, row, column, erasing = pointer
    focus = state.focus
    if state.overlay.dialog is not None:
        return _point_at_dialog(state, lab, pointer) if gesture == "press" else state
    if target == "pad" and gesture in ("press", "drag"):
        pen = focus.pen._replace(row=row / PAD_STEPS, column=column / PAD_STEPS, down=True)
        start = state.looking(pen=focus.pen._replace(down=False)) if gesture == "press" else state
        return drawing.stroke(start, pen._replace(erasing=erasing or pen.erasing)).looking(pen=pen)
    if gesture != "hover" and focus.pen.down:
        return state.looking(pen=focus.pen._replace(down=False))
    if target in ("convolved", "pooled") and (gesture == "press" or (focus.cursor and not focus.playing)):
        return state.looking(cursor=Cursor("pooled" if target == "pooled" else "convolved", row, column), playing=False)
    if target == "shifts":
        return state.trying(alteration=replace(state.alteration, down=row, right=column))
    if gesture != "press":
        return state
    kind, _, name = target.partition(" ")
    match kind:
        case "view":
            return screen.show_view(state, lab, name)
        case "page":
            return state.looking(page=name)
        case "dial":
            return state.looking(dial=name)
        case "curve":
            return state.looking(curve=name)
        case "model" if name in state.lineup.models:
            return state.lining_up(chosen=name)
        case "layer":
            return layers.click_layer(state, lab, name)
        case "channel":
            return show_channel(state, lab, name)
        case "kernel":
            return layers.click_kernel(state, lab, name)
        case "layer-cell":
            return show_cell(state, lab, f"{row},{column}")
        case "step":
            return drawing.switch_step(state, lab, name)
        case "lesson":
            return flow.start_numbered(state, lab, name)
        case "confusion" if focus.cell == (row, column):
            return scoreboards.open_cell(state, lab, "")
        case "confusion":
            return state.looking(cell=(row, column))
    return state


def _point_at_dialog(state: State, lab: Lab, pointer: Pointer) -> State:
    dialog, row, column = state.overlay.dialog, pointer.row, pointer.column
    if isinstance(dialog, Picker) and pointer.target == "choices" and row < len(dialog.matches):
        picker = replace(dialog, place=row)
        return pressed_in(picker, state.overlaying(dialog=picker), lab, "space" if picker.ticked else "enter")
    is_on_a_weight = pointer.target == "weights" and max(row, column) < len(state.setup.kernel.weights)
    if isinstance(dialog, KernelEditor) and is_on_a_weight:
        return state.overlaying(dialog=KernelEditor(row, column))
    return state
