"""Dialogs, drawn over the view. The kernel editor is not among them, since it must leave the maps in sight."""

import re
from collections.abc import Sequence

from tui_vision.explorer.dialogs import Dialog, KernelEditor, Picker, Prompt, Question, Sheet, Typed
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas, length, shortened, wrapped
from tui_vision.ui.drawing.layout import window
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, REVERSE, SELECTED, TEXT

_WIDTH = 72


def paint(canvas: Canvas, state: State) -> None:
    match dialog := state.overlay.dialog:
        case Picker():
            _picker(canvas, state, dialog)
        case Prompt():
            inside = _frame(canvas, dialog.title, 2)
            _typed(inside, dialog.typed, dialog.default)
            inside.write(0, 1, (dialog.hint, MUTED))
        case Question():
            lines = wrapped(dialog.text, _WIDTH - 4)[-4:]
            inside = _frame(canvas, dialog.title, len(lines) + 1)
            for y, line in enumerate(lines):
                inside.write(0, y, line)
            inside.write(0, len(lines), ("y", ACCENT | BOLD), f" {dialog.yes}, ", ("n", ACCENT | BOLD), f" {dialog.no}")
        case Sheet(command=()):
            _keys(canvas, dialog)
        case Sheet():
            _command(canvas.clear(), dialog)


def hints(dialog: Dialog[State]) -> list[tuple[str, str]]:
    match dialog:
        case Picker(ticked=None):
            return [("↑↓", "move"), ("type", "to narrow"), ("Enter", "choose"), ("Esc", "cancel")]
        case Picker():
            return [("↑↓", "move"), ("Space", "tick"), ("type", "to narrow"), ("Enter", "done")]
        case Prompt():
            return [("Enter", "confirm"), ("Ctrl+U", "clear"), ("Esc", "cancel")]
        case Question():
            return [("y", "yes"), ("n", "no")]
        case KernelEditor():
            return [("type", "a number or 1/9"), ("←↑↓→", "move"), ("[]", "size"), ("Enter", "done")]
    return [("Esc", "close")] if dialog.command else [("↑↓", "scroll"), ("Esc", "close")]


def _frame(canvas: Canvas, title: str, rows: int, caption: str = "") -> Canvas:
    canvas.centred(_WIDTH + 8, rows + 2).clear()
    inside = canvas.centred(_WIDTH, rows + 2).box((title, BOLD), caption, ACCENT)
    return inside.part(1, 0, inside.width - 2)


def _typed(canvas: Canvas, typed: Typed, default: str = "") -> None:
    before = shortened(typed.before, canvas.width - 3 - min(length(typed.after), 8), keep_end=True)
    cursor = typed.after[:1] or " ", REVERSE
    canvas.write(0, 0, ("› ", ACCENT), before, cursor, typed.after[1:], ("" if typed.text else default, MUTED))


def _picker(canvas: Canvas, state: State, picker: Picker[State]) -> None:
    matches, headings = picker.matches, {item.group for item in picker.items if item.group}
    room = min(len(picker.items) + len(headings), canvas.height - 3)
    count = f"{len(matches)} of {len(picker.items)}" if len(picker.items) > room else ""
    inside = _frame(canvas, picker.title, room + 1, count)
    _typed(inside, picker.typed)
    if not matches:
        inside.write(2, 1, ("nothing matches", MUTED))
        return
    rows: list[str | int] = []  # headings, and places among the matches
    for place, item in enumerate(matches):
        if item.group and not picker.typed.text and item.group not in rows:
            rows.append(item.group)
        rows.append(place)
    label_width = min(max(length(item.label) for item in picker.items), inside.width - 14)
    for y, shown in enumerate(window(len(rows), rows.index(picker.place), room), 1):
        line, row = inside.part(0, y, height=1), rows[shown]
        if isinstance(row, str):
            line.write(0, 0, (row, BOLD))
            continue
        item, selected = matches[row], row == picker.place
        tick = "" if picker.ticked is None else "[x] " if item.value in picker.ticked(state) else "[ ] "
        line.write(0, 0, ("▸ " if selected else "  ") + tick + shortened(item.label, label_width))
        line.write(label_width + len(tick) + 4, 0, (item.note, MUTED))
        line.spot("choices", range(row, row + 1))
        if selected:
            line.styles[:] = SELECTED


def _keys(canvas: Canvas, sheet: Sheet) -> None:
    room = min(len(sheet.rows), canvas.height - 2)
    top = min(sheet.top, len(sheet.rows) - room)
    inside = _frame(canvas, sheet.title, room, "more ↓" if top + room < len(sheet.rows) else "")
    for y, (keys, text) in enumerate(sheet.rows[top : top + room]):
        inside.write(1, y, (keys, ACCENT))
        inside.write(20 if keys else 0, y, (text, TEXT if keys else BOLD))


def _command(canvas: Canvas, sheet: Sheet) -> None:
    """No frame, and the shell's own line breaks, so that what is selected can be pasted."""
    canvas.write(0, 1, (f"{sheet.title}. Hold Shift to select it.", MUTED))
    lines = broken_into_lines(sheet.command, canvas.width - 2)
    if len(lines) > canvas.height - 4:
        canvas.write(0, 3, f"It takes {len(lines)} rows. Enlarge the terminal to see it whole.")
        return
    for y, line in enumerate(lines):
        canvas.write(0, 3 + y, (f"{line}\\" if y < len(lines) - 1 else line, BOLD))


# The pieces of a quoted word, each of which must stay on one line: a run in $'...' or '...', or any one character.
_QUOTED_RUN = re.compile(r"(\$?')([^']*)'|\"'\"|.")
_SPELT_CHARACTER = re.compile(r"\\\d{3}|.")


def broken_into_lines(words: Sequence[str], room: int) -> list[str]:
    """A backslash inside quotes is no line break, so a quoted word that is cut is closed and opened again."""
    lines = [""]
    for word in words:
        if lines[-1] and length(lines[-1] + word) > room:
            lines.append("")
        for run in _QUOTED_RUN.finditer(word):
            opening, closing = run[1] or "", "'" if run[1] else ""
            pieces = _SPELT_CHARACTER.findall(run[2]) if run[1] else [run[0]]
            if length(lines[-1] + opening) + 4 > room and run[1]:
                lines.append("")
            lines[-1] += opening
            for piece in pieces:
                if length(lines[-1] + piece + closing) > room:
                    lines[-1] += closing
                    lines.append(opening)
                lines[-1] += piece
            lines[-1] += closing
        lines[-1] += " "
    return lines
