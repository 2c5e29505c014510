"""The training that the Learn view watches. It goes on only while it is watched."""

import time
from collections.abc import Hashable
from dataclasses import replace

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.state import State
from tui_vision.models.learning import Learner, Snapshot
from tui_vision.progress import OnProgress, SoFar, Work

_LANE = "learning"
_PAUSE = 0.04  # seconds between steps, so that a class can watch

History = tuple[Snapshot, ...]


def learning(state: State, lab: Lab) -> Outcome[History]:
    """Every step so far, up to where it is paused."""
    training = state.focus.training

    def learn(_: OnProgress) -> Work[History]:
        learner = Learner(state.dataset, training.augment)
        yield from map(SoFar, learner.read())
        history: History = ()
        for snapshot in learner.steps():
            history = (*history, snapshot)
            yield SoFar(snapshot.step / snapshot.steps, history)
            if lab.scheduler.works_behind:
                time.sleep(_PAUSE)

    def enough(history: History) -> bool:
        return training.pause_at is not None and len(history) > training.pause_at

    return _up_to_the_pause(state, lab.scheduler.ask(_LANE, _key(state), "reading", learn, enough=enough))


def in_training(state: State) -> State:
    """The Learn view shows the data's image in place of a photograph, since the network has seen nothing like that."""
    return state.trying(own=None) if state.setup.shows_photo else state


def latest_snapshot(state: State, lab: Lab) -> Snapshot | None:
    """Without setting the training going."""
    history = _up_to_the_pause(state, lab.scheduler.peek(_LANE, _key(state))).value
    return history[-1] if history else None


def _key(state: State) -> Hashable:
    return state.dataset, state.focus.training.augment, state.focus.training.attempt


def _up_to_the_pause(state: State, outcome: Outcome[History]) -> Outcome[History]:
    pause_at = state.focus.training.pause_at
    return outcome if pause_at is None or not outcome.value else replace(outcome, value=outcome.value[: pause_at + 1])
