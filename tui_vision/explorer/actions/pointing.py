"""What the mouse does. Each of these has a key that does the same."""

from dataclasses import replace
from typing import NamedTuple

from tui_vision.explorer.actions import drawing, models, screen
from tui_vision.explorer.dialogs import KernelEditor, Picker
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.state import VIEWS, Cursor, State
from tui_vision.explorer.tour import flow

PAD_STEPS = 1000  # the pad is reported in thousandths, whatever its size


class Pointer(NamedTuple):
    gesture: str  # press, drag, release or hover
    target: str = ""  # what it is over
    row: int = 0  # in the target's own cells
    column: int = 0
    erasing: bool = False  # the right button


def point(state: State, lab: Lab, pointer: Pointer) -> State:
    gesture, target, row, column, erasing = pointer
    if state.dialog is not None:
        return _point_at_dialog(state, lab, pointer) if gesture == "press" else state
    if target == "pad" and gesture in ("press", "drag"):
        pen = state.pen._replace(row=row / PAD_STEPS, column=column / PAD_STEPS, down=True)
        start = state.but(pen=state.pen._replace(down=False)) if gesture == "press" else state
        drawn = drawing.stroke(start, pen._replace(erasing=erasing or pen.erasing))
        return drawn.but(pen=pen)
    if gesture != "hover" and state.pen.down:
        return state.but(pen=state.pen._replace(down=False))
    if target in ("convolved", "pooled") and (gesture == "press" or (state.cursor and not state.playing)):
        return state.but(cursor=Cursor(target, row, column), playing=False)
    if target == "shifts":
        return state.but(alteration=state.alteration.but(down=row, right=column))
    if gesture != "press":
        return state
    kind, _, name = target.partition(" ")
    match kind:
        case "view" if name in VIEWS:
            return screen.show_view(state, lab, name)
        case "page" | "dial" | "curve":
            return state.but(**{kind: name})
        case "model" if name in state.models:
            return state.but(chosen=name)
        case "step":
            return drawing.switch_step(state, lab, name)
        case "lesson":
            return flow.start_numbered(state, lab, name)
        case "confusion":
            return models.open_cell(state, lab, "") if state.cell == (row, column) else state.but(cell=(row, column))
    return state


def _point_at_dialog(state: State, lab: Lab, pointer: Pointer) -> State:
    dialog = state.dialog
    if isinstance(dialog, Picker) and pointer.target == "choices" and pointer.row < len(dialog.matches):
        picker = replace(dialog, place=pointer.row)
        return picker.press(state.but(dialog=picker), lab, "space" if picker.ticked else "enter")
    if (
        isinstance(dialog, KernelEditor)
        and pointer.target == "weights"
        and max(pointer[2:4]) < len(state.kernel.weights)
    ):
        return state.but(dialog=KernelEditor(pointer.row, pointer.column))
    return state
