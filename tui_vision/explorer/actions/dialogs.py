"""What keys and pastes do in each dialog."""

from dataclasses import replace

import numpy as np

from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.dialogs import Dialog, KernelEditor, Picker, Prompt, Question, Sheet, Typed
from tui_vision.explorer.kernel import kernel_of, parse_weight
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import ARROWS, clamped
from tui_vision.options.dials import KERNEL_SIZES

_SCROLL = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -10_000, "end": 10_000}


def pressed_in(dialog: Dialog[State], state: State, lab: Lab, key: str) -> State:
    if key == "escape":
        return _closed(state, dialog)
    match dialog:
        case Picker():
            return _in_picker(dialog, state, lab, key)
        case Prompt():
            return _in_prompt(dialog, state, lab, key)
        case Question() if key in ("y", "Y"):
            return dialog.agree(_closed(state, dialog), lab)
        case Question():
            return _closed(state, dialog) if key in ("n", "N", "enter") else state
        case Sheet():
            return _in_sheet(dialog, state, key)
        case KernelEditor():
            return _in_editor(dialog, state, key)


def pasted(state: State, text: str) -> State:
    """Only a dialog that takes text takes a paste, so pasted letters are never commands."""
    first_line = "".join(text.strip().splitlines()[:1])
    match dialog := state.overlay.dialog:
        case Picker():
            return state.overlaying(dialog=replace(dialog, typed=dialog.typed.inserting(first_line), place=0))
        case Prompt():
            return state.overlaying(dialog=replace(dialog, typed=dialog.typed.inserting(first_line)))
    return state


def _closed(state: State, dialog: Dialog[State]) -> State:
    """An answer that had to wait leaves alone whatever dialog has been opened since."""
    return state.overlaying(dialog=None) if state.overlay.dialog is dialog else state


def _in_picker(picker: Picker[State], state: State, lab: Lab, key: str) -> State:
    matches, text = picker.matches, picker.typed.text
    if key in _SCROLL and not (text and key in ("home", "end")):
        return state.overlaying(dialog=replace(picker, place=clamped(picker.place + _SCROLL[key], len(matches))))
    if key == "enter" or (key == "space" and picker.ticked):
        if not matches:
            raise InputError(f"nothing matches {text!r}; Backspace widens the list")
        value = matches[picker.place].value
        if key == "space":
            return picker.choose(state, lab, value)
        if picker.ticked and (not text or value in picker.ticked(state)):
            return _closed(state, picker)
        return picker.choose(_closed(state, picker), lab, value)
    typed = picker.typed.pressed(key)
    return state.overlaying(dialog=replace(picker, typed=typed, place=picker.place if typed.text == text else 0))


def _in_prompt(prompt: Prompt[State], state: State, lab: Lab, key: str) -> State:
    if key != "enter":
        return state.overlaying(dialog=replace(prompt, typed=prompt.typed.pressed(key)))
    try:
        return prompt.submit(_closed(state, prompt), lab, prompt.typed.text.strip() or prompt.default)
    except InputError as error:  # It may have closed while the answer was tried, and what was typed is not lost.
        return state.overlaying(dialog=prompt).failing(error)


def _in_sheet(sheet: Sheet, state: State, key: str) -> State:
    if step := (_SCROLL | {"j": 1, "k": -1, "space": 10}).get(key):
        hidden = len(sheet.rows) - (state.appearance.size[1] - 4)
        return state.overlaying(dialog=replace(sheet, top=clamped(sheet.top + step, hidden + 1)))
    if key == "q":
        return state.overlaying(request="quit")
    return _closed(state, sheet) if key in ("enter", "?", "f1", "C") else state


def _in_editor(editor: KernelEditor, state: State, key: str) -> State:
    weights = state.setup.kernel.array
    size = len(weights)
    if key in ("enter", "tab", "space", *ARROWS):
        if editor.typed:
            parse_weight(editor.typed)  # What is left unfinished is refused, not dropped.
        if key == "enter":
            return _closed(state, editor)
        down, right = ARROWS.get(key, (0, 1))
        place = (editor.row + down) * size + editor.column + right
        return state.overlaying(dialog=KernelEditor(*divmod(place % size**2, size)))
    if key in ("[", "]"):
        new_size = KERNEL_SIZES[(KERNEL_SIZES.index(size) + (1 if key == "]" else -1)) % len(KERNEL_SIZES)]
        margin = (new_size - size) // 2
        resized = np.pad(weights, margin) if margin > 0 else weights[-margin:margin, -margin:margin]
        centre = KernelEditor(new_size // 2, new_size // 2)
        return state.trying(kernel=kernel_of("edited", resized)).overlaying(dialog=centre)
    typed = Typed(editor.typed).pressed(key).text[:12]
    state = state.overlaying(dialog=replace(editor, typed=typed))
    if typed == editor.typed and key != "backspace":
        return state
    try:
        weights[editor.row, editor.column] = parse_weight(typed or "0")
    except InputError as error:
        return state if typed[-1] in "+-./" else state.failing(error)
    return state.trying(kernel=kernel_of("edited", weights))
