"""Kernels and dials."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tui_vision.core import KERNELS, Array, Dials
from tui_vision.core.features import NORMS
from tui_vision.core.window import PADDINGS
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.learning import latest_snapshot
from tui_vision.explorer.contents.maps import filling_of, fitted, response_of
from tui_vision.explorer.dialogs import Item, KernelEditor, Picker
from tui_vision.explorer.kernel import RESPONSES, Kernel, kernel_of, named_kernel
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import SIGN, cycled
from tui_vision.models import RECIPES
from tui_vision.options.dials import DIALS, turned
from tui_vision.options.table import MAX_STEP

_STEPS = range(1, MAX_STEP + 1)
_RESPONSE_NOTES = {
    "absolute": "absolute: both signs look alike",
    "relu": "after ReLU: negatives become zero",
    "signed": "signed: negatives are kept",
}
_PADDING_NOTES = {
    "valid": "none, so the map shrinks",
    "same": "zeros round the image keep its size",
    "wrap": "each side sees the opposite one",
}


def _kernels(state: State) -> tuple[State, dict[str, Kernel]]:
    own = state.lineup.own_kernel if state.setup.kernel.name in KERNELS else state.setup.kernel
    kernels = {name: named_kernel(name) for name in KERNELS}
    if own:
        kernels[own.name] = own
    return state.lining_up(own_kernel=own), kernels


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
        learned = lab.models.learned(name, state.dataset, state.setup.dials).value
        if learned and "kernels" in learned.weights:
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
    return state.trying(response=response).saying(f"The convolved map is {_RESPONSE_NOTES[response]}")


def next_padding(state: State, lab: Lab, _: str) -> State:
    state = _next_that_fits(state, "padding", PADDINGS)
    padding = state.setup.dials.padding
    repeats = padding == "same" and filling_of(state) == "edge"
    note = "a photograph's outermost pixels are repeated" if repeats else _PADDING_NOTES[padding]
    return state.saying(f"Padding {padding}: {note}")


def next_stride(state: State, lab: Lab, _: str) -> State:
    state = _next_that_fits(state, "conv_stride", _STEPS)
    stride = state.setup.dials.conv_stride
    note = "visits every pixel" if stride == 1 else f"moves {stride} pixels at a time, so its map is smaller"
    return state.saying(f"Stride {stride}: the kernel {note}")


def next_dilation(state: State, lab: Lab, _: str) -> State:
    state = _next_that_fits(state, "dilation", _STEPS)
    dilation = state.setup.dials.dilation
    note = "side by side" if dilation == 1 else f"{dilation} apart, so it reaches further"
    return state.saying(f"Dilation {dilation}: the kernel reads pixels {note}")


def _next_that_fits(state: State, field: str, choices: Sequence[Any]) -> State:
    """Passes over any choice that would leave no map. If they all would, raises what is wrong with the first."""
    place, faults = choices.index(getattr(state.setup.dials, field)), []
    for choice in (*choices[place + 1 :], *choices[:place]):
        try:
            return fitted(state.trying(dials=replace(state.setup.dials, **{field: choice})))
        except InputError as fault:
            faults.append(fault)
    raise faults[0]


def more_kernels(state: State, lab: Lab, _: str) -> State:
    return state.looking(bank_page=state.focus.bank_page + 1)


def step_dial(state: State, lab: Lab, way: str) -> State:
    return state.looking(dial=cycled(list(DIALS), state.focus.dial, way))


def turn_dial(state: State, lab: Lab, way: str) -> State:
    return state.trying(dials=turned(state.setup.dials, state.focus.dial, SIGN[way]))


def reset_dials(state: State, lab: Lab, _: str) -> State:
    return state.trying(dials=Dials())


def next_norm(state: State, lab: Lab, _: str) -> State:
    return state.looking(norm=cycled(list(NORMS), state.focus.norm))
