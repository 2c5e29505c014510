"""Training a network by hand, in the Learn view."""

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.learning import latest_snapshot
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import SIGN


def _pausing_at(state: State, step: int | None) -> State:
    return state.looking(training=state.focus.training._replace(pause_at=step))


def pause(state: State, lab: Lab, _: str) -> State:
    snapshot = latest_snapshot(state, lab)
    if snapshot and snapshot.step == snapshot.steps:
        return restart(_pausing_at(state, None), lab, "")
    if state.focus.training.pause_at is not None:
        return _pausing_at(state, None)
    return _pausing_at(state, snapshot.step if snapshot else 0)


def step_kernels(state: State, lab: Lab, way: str) -> State:
    training = state.focus.training
    return state.looking(training=training._replace(page=training.page + SIGN[way]))


def train_one_step(state: State, lab: Lab, _: str) -> State:
    snapshot = latest_snapshot(state, lab)
    return _pausing_at(state, max(state.focus.training.pause_at or 0, snapshot.step if snapshot else 0) + 1)


def restart(state: State, lab: Lab, _: str) -> State:
    training = state.focus.training
    pause_at = None if training.pause_at is None else 0
    return state.looking(training=training._replace(attempt=training.attempt + 1, pause_at=pause_at))


def switch_augmentation(state: State, lab: Lab, _: str) -> State:
    training = state.focus.training
    return restart(state.looking(training=training._replace(augment=not training.augment)), lab, "")
