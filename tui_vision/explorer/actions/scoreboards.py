"""Moving about the Robustness view's pages."""

from dataclasses import replace

from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.results import PATIENCE, is_scored_by_labels
from tui_vision.explorer.contents.scoreboards import confusions, curves_of, selected_curve, shift_axes
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import ARROWS, clamped, cycled


def show_occlusion(state: State, lab: Lab, _: str) -> State:
    if state.is_at("occlusion"):
        return state.going_to("explore").looking(page=None)
    return state.going_to("occlusion")


def move_on_shifts(state: State, lab: Lab, way: str) -> State:
    down, right = ARROWS[way]
    downs, rights = shift_axes(state, near=False)
    down = downs[clamped(round(state.alteration.down) + down - downs.start, len(downs))]
    right = rights[clamped(round(state.alteration.right) + right - rights.start, len(rights))]
    return state.trying(alteration=replace(state.alteration, down=down, right=right))


def move_on_curves(state: State, lab: Lab, way: str) -> State:
    curves, name = curves_of(state), selected_curve(state)
    if way in ("up", "down"):
        return state.looking(curve=cycled(list(curves), name, "previous" if way == "up" else "next"))
    values = curves[name] if way == "right" else curves[name][::-1]
    rising, current = values[-1] > values[0], getattr(state.alteration, name)
    beyond = [value for value in values if (value > current if rising else value < current)]
    return state.trying(alteration=state.alteration.but(**{name: beyond[0]})) if beyond else state


def move_on_confusion(state: State, lab: Lab, way: str) -> State:
    if not is_scored_by_labels(state) or (found := confusions(state, lab).value) is None:
        return state
    (truth, answer), (down, right) = found.cell, ARROWS[way]
    if found.listed is None:
        cell = clamped(truth + down, len(state.dataset.classes)), clamped(answer + right, len(found.classes))
        return state.looking(cell=cell)
    cells = [mistake[:2] for mistake in found.listed] or [found.cell]
    return state.looking(cell=cells[clamped(cells.index(found.cell) + down + right, len(cells))])


def open_cell(state: State, lab: Lab, _: str) -> State:
    if not is_scored_by_labels(state):
        raise InputError("there are no labels here, so there are no mistakes to open")
    outcome = confusions(state, lab)
    found = outcome.value if outcome.value and outcome.seconds > PATIENCE else outcome.result()
    images = found.survey.images_in_cell(*found.cell)
    words = f"{found.cell_in_words} by {state.lineup.chosen}: {len(images)}"
    if not len(images):
        return state.saying(f"{words}. Move to a cell with a count")
    state = state.going_to("explore").trying(subset=tuple(images.tolist()), index=int(images[0]), own=None)
    state = state.looking(cell=found.cell)
    return state.saying(f"{words}. ←→ steps, Esc goes back")
