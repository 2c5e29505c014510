"""The inspector's cursor."""

from tui_vision.explorer.actions.steps import cycled, held
from tui_vision.explorer.dialogs import ARROWS
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.maps import map_shapes
from tui_vision.explorer.state import Cursor, State


def next_inspection(state: State, lab: Lab, _: str) -> State:
    """Off, then the convolved map, then the pooled one."""
    panel = cycled([None, "convolved", "pooled"], state.cursor.panel if state.cursor else None)
    if panel is None:
        return state.but(cursor=None, playing=False)
    height, width = map_shapes(state)[panel]
    return state.but(cursor=Cursor(panel, height // 3, width // 3))


def move_cursor(state: State, lab: Lab, way: str) -> State:
    assert state.cursor is not None
    (down, right), (panel, row, column) = ARROWS[way], state.cursor
    return state.but(cursor=Cursor(panel, row + down, column + right), playing=False)


def play(state: State, lab: Lab, _: str) -> State:
    if state.playing:
        return state.but(playing=False)
    cursor = state.cursor or Cursor("convolved", 0, 0)
    height, width = map_shapes(state)[cursor.panel]
    at_the_end = cursor[1:] == (height - 1, width - 1)
    return state.but(cursor=Cursor(cursor.panel, 0, 0) if at_the_end else cursor, playing=True)


def slide(state: State) -> State:
    """One beat of play: the next cell in reading order."""
    if state.cursor is None or not state.playing:
        return state
    panel, row, column = state.cursor
    height, width = map_shapes(state)[panel]
    place = held(row * width + column + 1, height * width)
    return state.but(cursor=Cursor(panel, *divmod(place, width)), playing=place < height * width - 1)


def beat_seconds(state: State) -> float:
    """Slow enough to follow on a small map, and not endless on a large one."""
    assert state.cursor is not None
    height, width = map_shapes(state)[state.cursor.panel]
    return min(0.5, max(0.04, 16 / (height * width)))
