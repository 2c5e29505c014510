"""The whole screen, from one state: header, view, lesson, dialog, message and footer."""

from tui_vision.explorer.actions import drawing
from tui_vision.explorer.contents.learning import in_training
from tui_vision.explorer.contents.results import model_of, standing
from tui_vision.explorer.contents.subject import caption, has_a_light_ground
from tui_vision.explorer.keys import groups_in_force, hints
from tui_vision.explorer.state import Message, State
from tui_vision.models import RECIPES
from tui_vision.robustness.poses import MEANING_NOTE, changes_meaning
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened, wrapped
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.drawing.pictures import in_blocks
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, SELECTED
from tui_vision.ui.panels import dialogs
from tui_vision.ui.panels.status import short_name
from tui_vision.ui.scene import Scene, tabs
from tui_vision.ui.views.tour import lesson
from tui_vision.ui.views.tour.stage import shows_exhibits

MINIMUM = 72, 20
_END_OF_NAME = 8  # characters, which hold the index


def render(scene: Scene, waiting: str | None = None) -> Frame:
    """`waiting` is what an earlier key is still waiting for."""
    if not in_blocks(scene.appearance):
        scene = scene._replace(state=scene.state.appearing(dark_is_ink=has_a_light_ground(scene.state)))
    state = scene.state
    canvas = Canvas.blank(*state.appearance.size)
    if canvas.width < MINIMUM[0] or canvas.height < MINIMUM[1]:
        canvas.paragraph(0, f"Needs {MINIMUM[0]}×{MINIMUM[1]}; this is {canvas.width}×{canvas.height}. q quits.")
    else:
        _header(canvas.part(height=1), scene)
        body = canvas.part(y=1, height=canvas.height - 3)
        if state.overlay.tour:
            lesson.paint(body, scene, state.overlay.tour)
        else:
            state.view.paint(body, scene)
        dialogs.paint(canvas.part(y=1, height=canvas.height - 2), state)
        _message(canvas.part(height=canvas.height - 1), scene, waiting)
        _footer(canvas.part(y=canvas.height - 1), state)
    return Frame(canvas, state.appearance.ascii)


def _header(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    names = [view.name for view in state.controls.views]
    ends, gap = "  " if state.appearance.colours else "[]", 2 if canvas.width >= 100 else 1
    room = canvas.width - tabs(canvas, "view", names, state.view.name, SELECTED | BOLD, ends, gap) - 1
    if state.is_at("learn"):
        state = in_training(state)
    name, *rest = caption(drawing.on_pad(state) if state.is_at("draw") else state)
    model = model_of(state, scene.lab, state.lineup.chosen).value
    if model and model.knows_data and state.dataset.classes and state.setup.own is None:
        label = state.dataset.labels[state.setup.index]
        if model.classes[label] != state.dataset.classes[label]:  # The model has words for a code such as n01440764.
            rest[0] = model.classes[label]
    separator = " · " if length(" · ".join([name, *rest])) <= room and not state.appearance.ascii else ", "
    if len(rest) > 1 and length(separator.join([name[-_END_OF_NAME:], *rest])) > room:
        rest.pop()  # The label matters more than whether the image is held out.
    tail = "".join(separator + shortened(part, max(10, room - _END_OF_NAME - 2)) for part in rest)
    pieces: list[Piece] = [(short_name(name, room - length(tail)), BOLD), tail]
    canvas.part(canvas.width - room, width=room - (length(*pieces) < room)).write_right(0, *pieces)


def _standing_note(scene: Scene) -> Message | None:
    """What the screen should not be read without."""
    state, lab = scene
    if state.overlay.dialog or state.is_at("tour") or state.is_at("learn"):
        return None
    if not (search := lab.datasets.searched(state.dataset)).done:
        return Message(f"Still {search.status}; figures may change")
    for name in state.lineup.models:
        if name in RECIPES:
            continue
        row, model = standing(state, lab, name), model_of(state, lab, name).value
        if row.before and row.before.near_chance:
            return Message(f"{name} is near chance on unaltered images; check --input-scale and --classes", True)
        if row.answer.error and state.is_at("explore"):  # Its own row has room for only the start.
            return Message(row.answer.error, is_error=True)
        if model and not model.knows_data and state.dataset.classes and state.setup.own is None:
            return Message(f"{name} is not scored, as its classes are not the data's; --classes names them")
    if state.setup.own is None and changes_meaning(state.alteration, state.dataset):
        return Message(MEANING_NOTE)
    return None


def _message(canvas: Canvas, scene: Scene, waiting: str | None) -> None:
    overlay = scene.state.overlay
    message = overlay.message if waiting is None else Message(f"{waiting} … Esc stops".lstrip())
    if message is None and overlay.tour and not overlay.dialog:
        canvas.write(1, canvas.height - 1, *lesson.prompt(overlay.tour))
    elif message := message or _standing_note(scene):
        lines = wrapped(message.text, canvas.width - 2)[:4]
        area = canvas.part(y=canvas.height - len(lines)).clear()
        for y, line in enumerate(lines):
            area.write(1, y, (line, NEGATIVE | BOLD if message.is_error else ACCENT))
    elif canvas.remarks and not overlay.dialog:
        canvas.write(1, canvas.height - 1, (_cut(canvas.remarks[0], canvas.width - 1), MUTED))


def _cut(sentence: str, width: int) -> str:
    return sentence if length(sentence) <= width else f"{wrapped(sentence, width - 2)[0]} …"


def _footer(canvas: Canvas, state: State) -> None:
    dialog = state.overlay.dialog
    groups, bookmark = groups_in_force(state), state.overlay.tour
    if bookmark and (bookmark.finished or shows_exhibits(state, bookmark)):  # Most other keys change what is not shown.
        groups = tuple(group for group in groups if group in (*state.controls.in_a_lesson, state.controls.anywhere))
    offered = dialogs.hints(dialog) if dialog else hints(groups)
    last = [hint for hint in offered if hint[1] in ("help", "quit")]
    room, shown = canvas.width + 1 - sum(len(keys + word) + 3 for keys, word in last), []
    for keys, word in offered:
        if (keys, word) not in last and (room := room - len(keys + word) - 3) >= 0:
            shown.append((keys, word))
    x = int(room != 0)
    for keys, word in shown + last:
        x = canvas.write(x, 0, (keys, ACCENT | BOLD), (f" {word}  ", MUTED))
