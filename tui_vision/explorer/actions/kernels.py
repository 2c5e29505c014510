"""Kernels and dials."""

from tui_vision.core import KERNELS, Array
from tui_vision.core.convolution import PADDINGS
from tui_vision.core.features import NORMS
from tui_vision.explorer.actions.steps import SIGN, cycled
from tui_vision.explorer.dialogs import Item, KernelEditor, Picker
from tui_vision.explorer.kernel import Kernel, kernel_of, named_kernel
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.maps import response_of
from tui_vision.explorer.state import RESPONSES, State
from tui_vision.options.dials import DIALS, turned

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
