"""The inspector's cursor, and the comparison that takes its place."""

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.maps import brightest_cell, explore_maps, map_shapes
from tui_vision.explorer.contents.subject import for_kernels
from tui_vision.explorer.state import Cursor, InspectedMap, State
from tui_vision.explorer.stepping import ARROWS, clamped, cycled

_SEEN_WHOLE = 16  # cells a side. A larger map may be cut, so its cursor opens where there is something to see.
_INSPECTED: tuple[InspectedMap | None, ...] = (None, "convolved", "pooled")


def next_inspection(state: State, lab: Lab, _: str) -> State:
    """Off, then the convolved map, then the pooled one."""
    panel = cycled(_INSPECTED, state.focus.cursor.panel if state.focus.cursor else None)
    if panel is None:
        return state.looking(cursor=None, playing=False)
    height, width = map_shapes(state)[panel]
    if max(height, width) <= _SEEN_WHOLE:
        return state.looking(cursor=Cursor(panel, height // 3, width // 3))
    return state.looking(cursor=Cursor(panel, *brightest_cell(explore_maps(state, for_kernels(state))[panel].values)))


def switch_comparison(state: State, lab: Lab, _: str) -> State:
    return state.looking(comparing=bool(state.focus.cursor) or not state.focus.comparing, cursor=None, playing=False)


def move_cursor(state: State, lab: Lab, way: str) -> State:
    assert state.focus.cursor is not None
    (down, right), (panel, row, column) = ARROWS[way], state.focus.cursor
    return state.looking(cursor=Cursor(panel, row + down, column + right), playing=False)


def play(state: State, lab: Lab, _: str) -> State:
    if state.focus.playing:
        return state.looking(playing=False)
    cursor = state.focus.cursor or Cursor("convolved", 0, 0)
    height, width = map_shapes(state)[cursor.panel]
    at_the_end = cursor[1:] == (height - 1, width - 1)
    return state.looking(cursor=Cursor(cursor.panel, 0, 0) if at_the_end else cursor, playing=True)


def slide(state: State) -> State:
    """One beat of play: the next cell in reading order."""
    if state.focus.cursor is None or not state.focus.playing:
        return state
    panel, row, column = state.focus.cursor
    height, width = map_shapes(state)[panel]
    place = clamped(row * width + column + 1, height * width)
    return state.looking(cursor=Cursor(panel, *divmod(place, width)), playing=place < height * width - 1)


def beat_seconds(state: State) -> float:
    """Slow enough to follow on a small map, and not endless on a large one."""
    assert state.focus.cursor is not None
    height, width = map_shapes(state)[state.focus.cursor.panel]
    return min(0.5, max(0.04, 16 / (height * width)))
