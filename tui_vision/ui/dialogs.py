"""Dialogs, drawn over the view. The kernel editor is not among them, since it must leave the maps in sight."""

from tui_vision.explorer.dialogs import Dialog, KernelEditor, Picker, Prompt, Question, Sheet
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas, length, shortened
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, REVERSE, SELECTED, TEXT
from tui_vision.ui.scene import window

_WIDTH = 72


def paint(canvas: Canvas, state: State) -> None:
    match dialog := state.dialog:
        case Picker():
            _picker(canvas, state, dialog)
        case Prompt():
            inside = _frame(canvas, dialog.title, 2)
            _typed(inside, dialog.typed, dialog.default)
            inside.write(0, 1, (dialog.hint, MUTED))
        case Question():
            inside = _frame(canvas, dialog.title, 2)
            inside.write(0, 0, shortened(dialog.text, inside.width, keep_end=True))
            inside.write(0, 1, ("y", ACCENT | BOLD), " replaces it, ", ("n", ACCENT | BOLD), " keeps it")
        case Sheet(command=()):
            _keys(canvas, dialog)
        case Sheet():
            _command(canvas.clear(), dialog)


def hints(dialog: Dialog) -> list[tuple[str, str]]:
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
    return [("↑↓", "scroll")] * (not dialog.command) + [("Esc", "close")]


def _frame(canvas: Canvas, title: str, rows: int, caption: str = "") -> Canvas:
    canvas.centred(_WIDTH + 8, rows + 2).clear()
    inside = canvas.centred(_WIDTH, rows + 2).box((title, BOLD), caption, ACCENT)
    return inside.part(1, 0, inside.width - 2)


def _typed(canvas: Canvas, typed: str, default: str = "") -> None:
    text = shortened(typed, canvas.width - 3, keep_end=True)
    canvas.write(0, 0, ("› ", ACCENT), text, (" ", REVERSE), ("" if typed else default, MUTED))


def _picker(canvas: Canvas, state: State, picker: Picker) -> None:
    matches = picker.matches
    room = min(len(picker.items), canvas.height - 3)
    inside = _frame(
        canvas, picker.title, room + 1, f"{len(matches)} of {len(picker.items)}" * (len(picker.items) > room)
    )
    _typed(inside, picker.typed)
    if not matches:
        inside.write(2, 1, ("nothing matches", MUTED))
        return
    shown = window(len(matches), picker.place, room)
    inside.part(y=1, height=len(shown)).spot("choices", shown)
    label_width = min(max(length(item.label) for item in picker.items), inside.width - 14)
    for y, place in enumerate(shown, 1):
        item, selected = matches[place], place == picker.place
        tick = "" if picker.ticked is None else "[x] " if item.value in picker.ticked(state) else "[ ] "
        inside.write(0, y, ("▸ " if selected else "  ") + tick + shortened(item.label, label_width))
        inside.write(label_width + len(tick) + 4, y, (item.note, MUTED))
        if selected:
            inside.part(0, y, height=1).styles[:] = SELECTED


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
    lines, room = [""], canvas.width - 2
    for word in sheet.command:
        if lines[-1] and length(lines[-1] + word) > room:
            lines.append("")
        # A backslash inside quotes is no line break, so a quoted word that is cut is closed and opened again.
        while length(lines[-1] + word) > room and (cut := (room - 3) * len(word) // length(word)):
            quote = "'" * (word[:cut].count("'") % 2)
            lines[-1], word = word[:cut] + quote, quote + word[cut:]
            lines.append("")
        lines[-1] += f"{word} "
    if len(lines) > canvas.height - 4:
        canvas.write(0, 3, f"It takes {len(lines)} rows. Enlarge the terminal to see it whole.")
        return
    for y, line in enumerate(lines):
        canvas.write(0, 3 + y, (line + "\\" * (y < len(lines) - 1), BOLD))
