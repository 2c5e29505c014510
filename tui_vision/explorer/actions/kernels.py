"""Kernels and dials."""

from dataclasses import replace

from tui_vision.core import KERNELS, Array, Dials
from tui_vision.core.features import NORMS
from tui_vision.core.window import PADDINGS
from tui_vision.explorer.actions.steps import SIGN, cycled
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.dialogs import Item, KernelEditor, Picker
from tui_vision.explorer.kernel import RESPONSES, Kernel, kernel_of, named_kernel
from tui_vision.explorer.learning import latest_snapshot
from tui_vision.explorer.maps import response_of
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES
from tui_vision.options.dials import DIALS, turned

_PADDING_NOTES = {
    "valid": "none, so the map shrinks",
    "same": "zeros round the image keep its size",
    "wrap": "each side sees the opposite one",
}


def _kernels(state: State) -> tuple[State, dict[str, Kernel]]:
    own = state.lineup.own_kernel if state.setup.kernel.name in KERNELS else state.setup.kernel
    return state.lining_up(own_kernel=own), {name: named_kernel(name) for name in KERNELS} | (
        {own.name: own} if own else {}
    )


def step_kernel(state: State, lab: Lab, way: str) -> State:
    state, kernels = _kernels(state)
    return state.trying(kernel=kernels[cycled(list(kernels), state.setup.kernel.name, way)])


def pick_kernel(state: State, lab: Lab, _: str) -> State:
    state, kernels = _kernels(state)
    kernels |= _learned_kernels(state, lab)
    items = tuple(Item(name, name, kernel.note) for name, kernel in kernels.items())
    place = list(kernels).index(state.setup.kernel.name)
    return state.overlaying(
        dialog=Picker("Kernel", items, lambda state, lab, name: state.trying(kernel=kernels[name]), place)
    )


def _learned_kernels(state: State, lab: Lab) -> dict[str, Kernel]:
    snapshot = latest_snapshot(state, lab)
    banks: dict[str, Array] = {"learned": snapshot.kernels} if snapshot else {}
    for name in filter(RECIPES.__contains__, state.lineup.models):
        if (
            learned := lab.models.learned(name, state.dataset, state.setup.dials).value
        ) and "kernels" in learned.weights:
            banks[f"learned-{name}"] = learned.weights["kernels"]
    # On a grey image, a colour kernel does what the sum of its three parts does.
    banks = {prefix: bank.sum(axis=-1) if bank.ndim == 4 else bank for prefix, bank in banks.items()}
    kernels = (
        kernel_of(f"{prefix}-{number}", weights.astype(float).round(3))
        for prefix, bank in banks.items()
        for number, weights in enumerate(bank, 1)
    )
    return {kernel.name: kernel for kernel in kernels}


def edit_kernel(state: State, lab: Lab, _: str) -> State:
    return state.overlaying(dialog=KernelEditor())


def next_response(state: State, lab: Lab, _: str) -> State:
    response = cycled(RESPONSES, response_of(state))
    note = {"absolute": "both signs alike", "relu": "negatives become zero", "signed": "negatives are kept"}[response]
    return state.trying(response=response).saying(
        f"The convolved map is {response}: {note}".replace("relu", "after ReLU")
    )


def next_padding(state: State, lab: Lab, _: str) -> State:
    padding = cycled(PADDINGS, state.setup.dials.padding)
    return state.trying(dials=replace(state.setup.dials, padding=padding)).saying(
        f"Padding {padding}: {_PADDING_NOTES[padding]}"
    )


def step_dial(state: State, lab: Lab, way: str) -> State:
    return state.looking(dial=cycled(list(DIALS), state.focus.dial, way))


def turn_dial(state: State, lab: Lab, way: str) -> State:
    return state.trying(dials=turned(state.setup.dials, state.focus.dial, SIGN[way]))


def reset_dials(state: State, lab: Lab, _: str) -> State:
    return state.trying(dials=Dials())


def next_norm(state: State, lab: Lab, _: str) -> State:
    return state.looking(norm=cycled(list(NORMS), state.focus.norm))
