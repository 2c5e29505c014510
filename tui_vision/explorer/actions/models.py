"""Choosing models, moving about their failures, and training one by hand."""

from tui_vision.errors import InputError
from tui_vision.explorer.actions.steps import SIGN, cycled, held
from tui_vision.explorer.dialogs import ARROWS, Item, Picker
from tui_vision.explorer.lab import Lab, Waiting
from tui_vision.explorer.results import learning, scores_under
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import class_name
from tui_vision.models import RECIPES
from tui_vision.robustness.poses import CURVES, every_shift


def next_model(state: State, lab: Lab, _: str) -> State:
    return state.but(chosen=cycled(state.models, state.chosen))


def pick_models(state: State, lab: Lab, _: str) -> State:
    notes = dict.fromkeys(state.own_models, "your own") | {name: recipe.note for name, recipe in RECIPES.items()}
    order = list(notes)

    def toggle(state: State, lab: Lab, name: str) -> State:
        models = tuple(sorted(set(state.models) ^ {name}, key=order.index))
        lab.forget_failures()
        if not models:
            raise InputError("keep at least one model")
        return state.but(models=models, chosen=state.chosen if state.chosen in models else models[0])

    items = tuple(Item(name, name, notes[name]) for name in order)
    return state.but(dialog=Picker("Models", items, toggle, ticked=lambda state: state.models))


def show_occlusion(state: State, lab: Lab, _: str) -> State:
    if state.current_page == "occlusion":
        return state.but(view="explore", page=None)
    return state.but(view="robustness", page="occlusion", panel=None)


def move_on_shifts(state: State, lab: Lab, way: str) -> State:
    down, right = ARROWS[way]
    downs, rights = map(every_shift, state.dataset.shape)
    down = downs[held(state.alteration.down + down - downs.start, len(downs))]
    right = rights[held(state.alteration.right + right - rights.start, len(rights))]
    return state.but(alteration=state.alteration.but(down=down, right=right))


def move_on_curves(state: State, lab: Lab, way: str) -> State:
    if way in ("up", "down"):
        return state.but(curve=cycled(list(CURVES), state.curve, "previous" if way == "up" else "next"))
    sign, current = ARROWS[way][1], getattr(state.alteration, state.curve)
    beyond = [value for value in CURVES[state.curve][::sign] if sign * (value - current) > 0]
    return state.but(alteration=state.alteration.but(**{state.curve: beyond[0]})) if beyond else state


def move_on_confusion(state: State, lab: Lab, way: str) -> State:
    count = len(state.dataset.classes)
    return state.but(cell=tuple(held(place + step, count) for place, step in zip(state.cell, ARROWS[way], strict=True)))


def open_cell(state: State, lab: Lab, _: str) -> State:
    lab.model(state, state.chosen)
    result = scores_under(state, lab, state.chosen, state.alteration)
    if result.error:
        raise InputError(result.error)
    if (survey := result.value) is None or survey.covered < survey.total:
        raise Waiting(f"scoring {state.chosen}")
    truth, answer = (class_name(state.dataset, label) for label in state.cell)
    images = survey.images_in_cell(*state.cell)
    if not len(images):
        return state.saying(f"{state.chosen} calls no {truth} {answer}; move to a cell with a count")
    state = state.but(view="explore", panel=None, subset=tuple(images.tolist()), index=int(images[0]), own=None)
    return state.saying(f"“{truth}” called “{answer}” by {state.chosen}: {len(images)}. ←→ steps, Esc goes back")


def _step_reached(state: State, lab: Lab) -> int:
    snapshot = learning(state, lab).value
    return snapshot.step if snapshot else 0


def pause(state: State, lab: Lab, _: str) -> State:
    if (snapshot := learning(state, lab).value) and snapshot.step == snapshot.steps:
        return restart(state.but(run=state.run._replace(pause_at=None)), lab, "")
    pause_at = _step_reached(state, lab) if state.run.pause_at is None else None
    return state.but(run=state.run._replace(pause_at=pause_at))


def step_learned_kernels(state: State, lab: Lab, way: str) -> State:
    count = len(snapshot.kernels) if (snapshot := learning(state, lab).value) else 1
    return state.but(run=state.run._replace(kernel=cycled(range(count), state.run.kernel, way)))


def train_one_step(state: State, lab: Lab, way: str) -> State:
    return state.but(
        run=state.run._replace(pause_at=max(state.run.pause_at or 0, _step_reached(state, lab)) + SIGN[way])
    )


def restart(state: State, lab: Lab, _: str) -> State:
    run = state.run
    return state.but(run=run._replace(attempt=run.attempt + 1, pause_at=None if run.pause_at is None else 0))


def switch_augmentation(state: State, lab: Lab, _: str) -> State:
    return restart(state.but(run=state.run._replace(augment=not state.run.augment)), lab, "")
