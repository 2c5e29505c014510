"""What each model makes of the image in hand and of the held-out images. What is not ready is None."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.data.readers.reading import first_few
from tui_vision.explorer.lab import Lab, lane_of
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import Subject
from tui_vision.models import Model
from tui_vision.models.user.loading import is_user_model
from tui_vision.models.worker import Progress
from tui_vision.robustness.probes import Occlusion, occlusion
from tui_vision.robustness.scoring import Survey, survey

if TYPE_CHECKING:
    from tui_vision.models.learning import Snapshot

Value = TypeVar("Value")

PACE = 0.025  # seconds a step, which is the longest that a newer request waits
LEARNING_PAUSE = 0.04  # seconds between steps, so that a class can watch


class Result(NamedTuple, Generic[Value]):
    value: Value | None = None
    progress: Progress | None = None  # of the model's training
    error: str | None = None
    trained: bool = True


def _ask(
    state: State, lab: Lab, name: str, key: Hashable, steps: Callable[[Model], Iterator[Value]], urgent: bool = False
) -> Result[Value]:
    model, _, progress, error = lab.slot(state, name)
    if model is None:
        return Result(None, progress, error, trained=False)
    job = lab.ask((model, key), lambda: steps(model), lane_of(name), urgent)
    return Result(error=str(job.error)) if job.error else Result(job.value)


def scores(
    state: State, lab: Lab, name: str, key: Hashable, poses: Callable[[], Sequence[Alteration]]
) -> Result[Survey]:
    """The held-out images in a set of poses. `key` names the set, so that hundreds need not be made for each frame."""
    return _ask(state, lab, name, key, lambda model: survey(model, state.dataset, poses(), pace=PACE))


def scores_under(state: State, lab: Lab, name: str, alteration: Alteration) -> Result[Survey]:
    if not (alteration.right or alteration.down):
        alteration = alteration.but(border="wrap")  # Without a shift the border is idle, and one survey serves both.
    return scores(state, lab, name, alteration, lambda: [alteration])


def probabilities(state: State, lab: Lab, name: str, image: Array) -> Result[Array]:
    """Built-in models are quick enough to answer within the frame."""
    model = lab.slot(state, name).model
    if model is not None and not is_user_model(name):
        return Result(_predict(model, image.shape, image.astype(np.float32).tobytes()))
    return _ask(state, lab, name, image.tobytes(), lambda model: iter(model.probabilities(image[None])), urgent=True)


@lru_cache(maxsize=16)
def _predict(model: Model, shape: tuple[int, int], pixels: bytes) -> Array:
    answer: Array = model.probabilities(np.frombuffer(pixels, np.float32).reshape(1, *shape))[0]
    return answer


def reliance(state: State, lab: Lab, name: str, image: Array) -> Result[Occlusion]:
    key = "occlusion", image.tobytes()
    return _ask(state, lab, name, key, lambda model: iter([occlusion(model, state.dataset, image)]))


def near_chance_hint(dataset: Dataset) -> str:
    return f"near chance on plain images: check --input-scale, and --classes (taken as {first_few(dataset.classes)})"


class Standing(NamedTuple):
    """One model's row."""

    name: str
    answer: Result[Array]
    before: Survey | None = None
    both: Survey | None = None  # unaltered and altered, on the same images


def standings(state: State, lab: Lab, subject: Subject) -> list[Standing]:
    return [_standing(state, lab, name, subject) for name in state.models]


def _standing(state: State, lab: Lab, name: str, subject: Subject) -> Standing:
    answer = probabilities(state, lab, name, subject.altered)
    if not state.dataset.classes:
        return Standing(name, answer)
    before, after = (scores_under(state, lab, name, pose) for pose in (Alteration(), state.alteration))
    if error := answer.error or before.error or after.error:
        return Standing(name, Result(error=error))
    return Standing(name, answer, before.value, before.value and after.value and before.value.beside(after.value))


def learning(state: State, lab: Lab) -> "Result[Snapshot]":
    """The Learn view's training run, as far as it has got or is paused. It goes on only while it is watched."""
    from tui_vision.models.learning import Learner

    augment, attempt, pause_at, _ = state.run

    def histories() -> "Iterator[tuple[Snapshot, ...]]":
        history: tuple[Snapshot, ...] = ()
        for snapshot in Learner(state.dataset, augment).steps():
            yield (history := (*history, snapshot))
            time.sleep(LEARNING_PAUSE * lab.works_behind)

    job = lab.ask(
        (state.dataset, augment, attempt),
        histories,
        lane="learning",
        enough=lambda history: pause_at is not None and len(history) > pause_at,
    )
    if job.value is None:
        return Result(error=str(job.error) if job.error else None)
    lab.learned = job.value[: None if pause_at is None else pause_at + 1][-1]
    return Result(lab.learned)
