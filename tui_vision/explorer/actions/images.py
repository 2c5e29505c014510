"""Choosing the image, and altering it."""

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.core.alterations import BORDERS
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.scheduler import in_one_step
from tui_vision.explorer.configuring import configured
from tui_vision.explorer.contents.subject import showing_picture, shown_data, shows_picture
from tui_vision.explorer.dialogs import Item, Picker, Prompt
from tui_vision.explorer.state import Act, State
from tui_vision.explorer.stepping import cycled
from tui_vision.options.table import SUBSETS


def _onward(state: State) -> Array:
    """The browsable images, from the one after this round to this one."""
    images = state.browsable
    return np.roll(images, -int(np.searchsorted(images, state.setup.index, side="right")))


def showing(state: State, index: int) -> State:
    return state.trying(index=int(index), own=None)


def read_ahead(state: State, lab: Lab) -> None:
    """Decode the next photograph of a folder now, so that the key which shows it need not wait."""
    dataset = shown_data(state)
    if dataset.lazy and state.setup.own is None and lab.scheduler.works_behind:
        index = int(_onward(state)[0])
        reading = in_one_step(lambda _: len(dataset.scenes([index], Framing())))  # The data set's cache keeps it.
        lab.scheduler.ask("reading ahead", (dataset, index), "", reading)


def step_image(state: State, lab: Lab, way: str) -> State:
    if state.setup.own is not None and shows_picture(state):
        picture = cycled(state.lineup.pictures, state.setup.own, way)
        return state if picture is state.setup.own else showing_picture(state, picture)
    if way == "next":
        return showing(state, _onward(state)[0])
    return showing(state, state.browsable[np.searchsorted(state.browsable, state.setup.index) - 1])


def next_of_class(state: State, lab: Lab, name: str) -> State:
    """A digit key names a class or, where none has that name, counts them from 0."""
    classes = classes_of(state)
    if name not in classes and (all(map(str.isdecimal, classes)) or int(name) >= len(classes)):
        raise InputError(f"{state.dataset.name} has no class {name}; press c to pick one")
    label = classes.index(name) if name in classes else int(name)
    onward = _onward(state)
    of_this_class = onward[state.dataset.labels[onward] == label]
    if not len(of_this_class):
        raise InputError(f"none of these images is of class {classes[label]}; press t for others")
    return showing(state, of_this_class[0])


def pick_class(state: State, lab: Lab, _: str) -> State:
    items = tuple(Item(name, name) for name in classes_of(state))
    return state.overlaying(dialog=Picker("Next image of class", items, next_of_class))


def classes_of(state: State) -> tuple[str, ...]:
    if not state.dataset.classes:
        raise InputError(f"{state.dataset.name} has no labels, so it has no classes and no wrong answers")
    return state.dataset.classes


def ask_index(state: State, lab: Lab, _: str) -> State:
    def go(state: State, lab: Lab, text: str) -> State:
        return configured(state.trying(own=None), {"index": [text]}, lab)

    return state.overlaying(dialog=Prompt("Go to image", f"0 to {len(state.dataset.images) - 1}", go))


def next_subset(state: State, lab: Lab, _: str) -> State:
    classes_of(state)
    subsets = [subset for subset in SUBSETS if subset != "training" or len(state.dataset.train)]
    subset = cycled(subsets, str(state.setup.subset))
    state = configured(state.trying(own=None), {"subset": [subset]}, lab)
    return state.saying(f"Stepping through {subset} images: {len(state.browsable):,} of them")


def altering(names: dict[str, str]) -> Act:
    """`names` holds the alteration that each way changes."""
    return lambda state, lab, way: state.trying(alteration=state.setup.alteration.pressed(names[way], way))


def next_border(state: State, lab: Lab, _: str) -> State:
    border = cycled(list(BORDERS), state.alteration.border)
    return state.trying(border=border).saying(f"Border {border}: a shift brings in {BORDERS[border].brings_in}")


def reset(state: State, lab: Lab, _: str) -> State:
    return state.trying(alteration=Alteration())
