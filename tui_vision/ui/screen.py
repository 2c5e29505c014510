"""The whole screen, from one state: header, view, lesson, dialog, message and footer."""

from importlib import import_module
from types import ModuleType

from tui_vision.explorer.actions import drawing
from tui_vision.explorer.actions.table import hints, places
from tui_vision.explorer.results import near_chance_hint, standings
from tui_vision.explorer.state import VIEWS, Message, State
from tui_vision.explorer.subject import caption, for_models
from tui_vision.models.user.loading import is_user_model
from tui_vision.robustness.poses import MEANING_NOTE
from tui_vision.ui import dialogs
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened, wrapped
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, SELECTED
from tui_vision.ui.scene import Scene, tabs

MINIMUM = 72, 20


def _view(name: str) -> ModuleType:
    """Imported when it is first shown, which spares the launch."""
    return import_module(f"tui_vision.ui.views.{name}")


def render(scene: Scene, waiting: str | None = None) -> Frame:
    """`waiting` is what the last key is still waiting for."""
    state = scene.state
    canvas = Canvas.blank(*state.size)
    if canvas.width < MINIMUM[0] or canvas.height < MINIMUM[1]:
        canvas.paragraph(0, f"Needs {MINIMUM[0]}×{MINIMUM[1]}; this is {canvas.width}×{canvas.height}. q quits.")
    else:
        _header(canvas.part(height=1), state)
        body = canvas.part(y=1, height=canvas.height - 3)
        _view(state.view).paint(_view("tour").paint_lesson(body, scene, state.tour) if state.tour else body, scene)
        dialogs.paint(canvas.part(y=1, height=canvas.height - 2), state)
        _message(canvas.part(height=canvas.height - 1), scene, waiting)
        _footer(canvas.part(y=canvas.height - 1), state)
    return Frame(canvas, scene.terminal.ascii)


def _header(canvas: Canvas, state: State) -> None:
    room = canvas.width - tabs(canvas, "view", VIEWS, state.view, SELECTED | BOLD) - 1
    name, *rest = caption(drawing.on_pad(state) if state.view == "draw" else state)
    separator = " · " if length(" · ".join([name, *rest])) <= room else ", "
    tail = "".join(separator + shortened(part, max(10, room // 3)) for part in rest)
    pieces: list[Piece] = [(shortened(name, room - length(tail), keep_end=True), BOLD), tail]
    canvas.part(canvas.width - room, width=room - (length(*pieces) < room)).write_right(0, *pieces)


def _standing_note(scene: Scene) -> Message | None:
    """What the screen should not be read without."""
    state = scene.state
    if state.dialog or state.view in ("tour", "learn"):
        return None
    own_models = state.but(models=tuple(filter(is_user_model, state.models)))
    for row in standings(own_models, scene.lab, for_models(state)) if own_models.models else ():
        if row.before and row.before.near_chance:
            return Message(f"{row.name} is {near_chance_hint(state.dataset)}", is_error=True)
        if row.answer.error and state.view == "explore":  # Its own row has room for only the start.
            return Message(row.answer.error, is_error=True)
    if state.alteration.changes_meaning and state.current_page != "table" and not state.shows_photo:
        return Message(MEANING_NOTE)
    return None


def _message(canvas: Canvas, scene: Scene, waiting: str | None) -> None:
    state = scene.state
    message = Message(f"{waiting} … Esc cancels") if waiting else state.message
    if message is None and state.tour and not state.dialog:
        canvas.write(1, canvas.height - 1, *_view("tour").prompt(state.tour))
    elif message := message or _standing_note(scene):
        lines = wrapped(message.text, canvas.width - 2)[:4]
        area = canvas.part(y=canvas.height - len(lines)).clear()
        for y, line in enumerate(lines):
            area.write(1, y, (line, NEGATIVE | BOLD if message.is_error else ACCENT))
    elif canvas.remarks and not state.dialog:
        canvas.write(1, canvas.height - 1, (canvas.remarks[0], MUTED))


def _footer(canvas: Canvas, state: State) -> None:
    offered = dialogs.hints(state.dialog) if state.dialog else hints(places(state))
    last = [hint for hint in offered if hint[1] in ("help", "quit")]
    room, shown = canvas.width + 1 - sum(len(keys + word) + 3 for keys, word in last), []
    for keys, word in offered:
        if (keys, word) not in last and (room := room - len(keys + word) - 3) >= 0:
            shown.append((keys, word))
    x = int(room != 0)
    for keys, word in shown + last:
        x = canvas.write(x, 0, (keys, ACCENT | BOLD), (f" {word}  ", MUTED))
