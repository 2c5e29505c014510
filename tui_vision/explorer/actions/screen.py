"""Moving between views, how they look, and going back."""

from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import cycled
from tui_vision.explorer.dialogs import Act
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.state import PAGES, PANELS, THEMES, VIEWS, State

# Undo takes back what was done to the image and the kernel, and leaves where you are looking alone.
UNDOABLE = (
    *("source", "dataset", "index", "subset", "own", "drawing", "as_photo", "skip"),
    *("alteration", "kernel", "padding", "response", "dials"),
)
UNDO_DEPTH = 200


def show_view(state: State, lab: Lab, view: str) -> State:
    return state.but(view=view, panel=None, playing=False, pen=state.pen._replace(down=False))


def step_view(state: State, lab: Lab, way: str) -> State:
    return show_view(state, lab, cycled(VIEWS, state.view, way))


def step_page(state: State, lab: Lab, way: str) -> State:
    return state.but(page=cycled(PAGES[state.view], state.current_page, way), panel=None)


def zoom(state: State, lab: Lab, _: str) -> State:
    return state.but(panel=cycled([None, *PANELS[state.view]], state.panel))


def styling(style: str) -> Act:
    return lambda state, lab, _: state.but(style="ramp" if state.style == style else style)


def next_theme(state: State, lab: Lab, _: str) -> State:
    theme = cycled(THEMES, state.theme)
    return state.but(theme=theme).saying(f"Theme: {theme}")


def requesting(request: str) -> Act:
    return lambda state, lab, _: state.but(request=request)


def back(state: State, lab: Lab, _: str) -> State:
    """Leave the innermost thing that was entered."""
    if state.cursor and state.view == "explore":
        return state.but(cursor=None, playing=False)
    if state.panel or state.style == "numbers":
        return state.but(panel=None, style="ramp" if state.style == "numbers" else state.style)
    if state.tour:
        return state.tour.leaving(state)
    if not isinstance(state.subset, str):
        return state.but(subset="held-out", view="robustness", page="confusion")
    if state.view != "explore":
        return show_view(state, lab, "explore")
    return state.but(own=None)


def remembering(before: State, after: State) -> State:
    """`after`, with `before` on its undo list if anything undoable differs."""
    if after.history is not before.history or all(getattr(before, name) == getattr(after, name) for name in UNDOABLE):
        return after
    return after.but(history=(*before.history[1 - UNDO_DEPTH :], before.but(history=(), dialog=None, tour=None)))


def undo(state: State, lab: Lab, _: str) -> State:
    if not state.history:
        raise InputError("nothing to undo")
    restored = {name: getattr(state.history[-1], name) for name in UNDOABLE}
    same_data = restored["dataset"] is state.dataset
    pen = state.history[-1].pen._replace(down=False)
    return state.but(history=state.history[:-1], pen=pen, cell=state.cell if same_data else (0, 0), **restored)
