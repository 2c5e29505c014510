"""Choosing the image, and altering it."""

from collections.abc import Iterator

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.core.alterations import BORDERS, FLIP_AXES
from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import SIGN, cycled
from tui_vision.explorer.dialogs import ARROWS, Act, Item, Picker, Prompt
from tui_vision.explorer.lab import Lab, lane_of
from tui_vision.explorer.settings import configured
from tui_vision.explorer.state import SUBSETS, State
from tui_vision.explorer.subject import class_name, for_models, looks_like_a_photograph
from tui_vision.robustness.probes import smallest_break
from tui_vision.robustness.scoring import answers_in_poses

_SEARCH_PIXELS = 50_000  # a step


def _onward(state: State) -> Array:
    """The browsable images, from the one after this round to this one."""
    images = state.browsable
    return np.roll(images, -int(np.searchsorted(images, state.index, side="right")))


def _showing(state: State, index: int) -> State:
    return state.but(index=int(index), own=None)


def step_image(state: State, lab: Lab, way: str) -> State:
    if state.own is not None and state.own in state.pictures:
        picture = cycled(state.pictures, state.own, way)
        return state if picture is state.own else state.but(own=picture, as_photo=looks_like_a_photograph(picture))
    images = state.browsable
    place = np.searchsorted(images, state.index, side="right" if way == "next" else "left") - (way == "previous")
    return _showing(state, images[place % len(images)])


def next_of_class(state: State, lab: Lab, name: str) -> State:
    """A digit key names a class or, where none has that name, counts them from 0."""
    classes = _classes(state)
    if name not in classes and (all(map(str.isdecimal, classes)) or int(name) >= len(classes)):
        raise InputError(f"{state.dataset.name} has no class {name}; press c to pick one")
    label = classes.index(name) if name in classes else int(name)
    onward = _onward(state)
    for index in onward[state.dataset.labels[onward] == label][:1]:
        return _showing(state, index)
    raise InputError(f"none of these images is of class {classes[label]}; press t for others")


def pick_class(state: State, lab: Lab, _: str) -> State:
    return state.but(
        dialog=Picker("Next image of class", tuple(Item(name, name) for name in _classes(state)), next_of_class)
    )


def _classes(state: State) -> tuple[str, ...]:
    if not state.dataset.classes:
        raise InputError(f"{state.dataset.name} has no labels, so it has no classes and no wrong answers")
    return state.dataset.classes


def ask_index(state: State, lab: Lab, _: str) -> State:
    def go(state: State, lab: Lab, text: str) -> State:
        return configured({"index": [text]}, lab, state.but(own=None))

    return state.but(dialog=Prompt("Go to image", f"0 to {len(state.dataset.images) - 1}", go))


def next_subset(state: State, lab: Lab, _: str) -> State:
    _classes(state)
    subset = cycled(SUBSETS, str(state.subset))
    state = configured({"subset": [subset]}, lab, state.but(own=None))
    return state.saying(f"Stepping through {subset} images: {len(state.browsable):,} of them")


def next_wrong(state: State, lab: Lab, _: str) -> State:
    _classes(state)
    model, dataset = lab.model(state, state.chosen), state.dataset

    def search() -> Iterator[Array]:
        onward, step = _onward(state), max(1, _SEARCH_PIXELS // dataset.images[0].size)
        for part in np.split(onward, range(step, len(onward), step)):
            answers = answers_in_poses(model, dataset, dataset.images[part], [state.alteration])[0]
            yield (wrong := part[answers != dataset.labels[part]])
            if len(wrong):
                return

    key = "wrong", state.chosen, dataset, state.dials, state.alteration, state.subset, state.index
    for index in lab.wait_for(f"looking for a mistake by {state.chosen}", key, search, lane_of(state.chosen))[:1]:
        return _showing(state, index).saying(
            f"{state.chosen} gets this one wrong" + "; m chooses another model" * (len(state.models) > 1)
        )
    return state.saying(f"{state.chosen} gets all {len(state.browsable):,} of these images right")


def break_it(state: State, lab: Lab, _: str) -> State:
    name, dataset, border = state.chosen, state.dataset, state.alteration.border
    model, subject = lab.model(state, name), for_models(state)
    if subject.blank:
        raise InputError("the picture is blank, so there is no answer to break")

    def search() -> Iterator[State]:
        answer = int(model.probabilities(subject.original[None]).argmax())
        said = class_name(dataset, answer)
        if subject.label not in (answer, -1):
            yield state.but(alteration=Alteration(border=border)).saying(f"{name} is wrong already: it says {said}")
            return
        found = smallest_break(model, dataset, subject.original, answer, border)
        if found.alteration is None:
            yield state.saying(f"No {found.searched} changes {name}'s answer")
        else:
            verdict = f"{name} now says {class_name(dataset, found.answer)}, not {said}"
            yield state.but(alteration=found.alteration).saying(
                f"Smallest break: {found.alteration.describe()}. {verdict}"
            )

    key = "break", name, dataset, state.dials, state.alteration, subject.original.tobytes()
    broken = lab.wait_for(f"trying to break {name}", key, search, lane_of(name))
    return state.but(alteration=broken.alteration, message=broken.message)


def shift(state: State, lab: Lab, way: str) -> State:
    down, right = ARROWS[way]
    return state.but(alteration=state.alteration.stepped("down", down).stepped("right", right))


def adjusting(setting: str) -> Act:
    return lambda state, lab, way: state.but(alteration=state.alteration.stepped(setting, SIGN[way]))


def flip(state: State, lab: Lab, way: str) -> State:
    axes = set(FLIP_AXES[state.alteration.flip]) ^ set(FLIP_AXES[way.removesuffix("ly")])
    return state.but(
        alteration=state.alteration.but(flip=next(name for name in FLIP_AXES if set(FLIP_AXES[name]) == axes))
    )


def invert(state: State, lab: Lab, _: str) -> State:
    return state.but(alteration=state.alteration.but(invert=not state.alteration.invert))


def next_border(state: State, lab: Lab, _: str) -> State:
    border = cycled(BORDERS, state.alteration.border)
    meaning = "what left the other side" if border == "wrap" else "blank pixels"
    return state.but(alteration=state.alteration.but(border=border)).saying(
        f"Border {border}: a shift brings in {meaning}"
    )


def reset(state: State, lab: Lab, _: str) -> State:
    return state.but(alteration=Alteration(border=state.alteration.border))
