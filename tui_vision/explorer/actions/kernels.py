"""Kernels, dials and the inspector."""

from tui_vision.core import KERNELS, Array
from tui_vision.core.convolution import PADDINGS
from tui_vision.core.features import NORMS
from tui_vision.explorer.actions.steps import SIGN, cycled, held
from tui_vision.explorer.dialogs import ARROWS, Item, KernelEditor, Picker
from tui_vision.explorer.dials import DIALS, turned
from tui_vision.explorer.kernel import Kernel, kernel_of, named_kernel
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.maps import map_shapes, response_of
from tui_vision.explorer.state import RESPONSES, Cursor, State

_PADDING_NOTES = {
    "valid": "none, so the map shrinks",
    "same": "zeros round the image keep its size",
    "wrap": "each side sees the opposite one",
}


def _kernels(state: State) -> tuple[State, dict[str, Kernel]]:
    own = state.own_kernel if state.kernel.name in KERNELS else state.kernel
    return state.but(own_kernel=own), {name: named_kernel(name) for name in KERNELS} | ({own.name: own} if own else {})


def step_kernel(state: State, lab: Lab, way: str) -> State:
    state, kernels = _kernels(state)
    return state.but(kernel=kernels[cycled(list(kernels), state.kernel.name, way)])


def pick_kernel(state: State, lab: Lab, _: str) -> State:
    state, kernels = _kernels(state)
    kernels |= _learned_kernels(state, lab)
    items = tuple(Item(name, name, kernel.note) for name, kernel in kernels.items())
    place = list(kernels).index(state.kernel.name)
    return state.but(dialog=Picker("Kernel", items, lambda state, lab, name: state.but(kernel=kernels[name]), place))


def _learned_kernels(state: State, lab: Lab) -> dict[str, Kernel]:
    banks: dict[str, Array] = {"learned": lab.learned.kernels} if lab.learned else {}
    for name in state.models:
        if (weights := lab.slot(state, name).weights) and "kernels" in weights:
            banks[f"learned-{name}"] = weights["kernels"]
    kernels = (
        kernel_of(f"{prefix}-{number}", weights.astype(float).round(3))
        for prefix, bank in banks.items()
        for number, weights in enumerate(bank, 1)
    )
    return {kernel.name: kernel for kernel in kernels}


def edit_kernel(state: State, lab: Lab, _: str) -> State:
    return state.but(dialog=KernelEditor())


def next_response(state: State, lab: Lab, _: str) -> State:
    response = cycled(RESPONSES, response_of(state))
    note = {"absolute": "both signs alike", "relu": "negatives become zero", "signed": "letters are negative"}[response]
    return state.but(response=response).saying(f"The convolved map is {response}: {note}".replace("relu", "after ReLU"))


def next_padding(state: State, lab: Lab, _: str) -> State:
    padding = cycled(PADDINGS, state.padding)
    return state.but(padding=padding).saying(f"Padding {padding}: {_PADDING_NOTES[padding]}")


def step_dial(state: State, lab: Lab, way: str) -> State:
    return state.but(dial=cycled(list(DIALS), state.dial, way))


def turn_dial(state: State, lab: Lab, way: str) -> State:
    return state.but(dials=turned(state.dials, state.dial, SIGN[way]))


def reset_dials(state: State, lab: Lab, _: str) -> State:
    return state.but(dials=State.dials)


def next_norm(state: State, lab: Lab, _: str) -> State:
    return state.but(norm=cycled(list(NORMS), state.norm))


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


def fitted(state: State) -> State:
    """Keep the cursor on its map. Raises, and says why, if the kernel or the dials no longer fit the image."""
    shapes = map_shapes(state)
    if state.cursor is None:
        return state
    panel, row, column = state.cursor
    return state.but(cursor=Cursor(panel, held(row, shapes[panel][0]), held(column, shapes[panel][1])))


def beat_seconds(state: State) -> float:
    """Slow enough to follow on a small map, and not endless on a large one."""
    assert state.cursor is not None
    height, width = map_shapes(state)[state.cursor.panel]
    return min(0.5, max(0.04, 16 / (height * width)))
