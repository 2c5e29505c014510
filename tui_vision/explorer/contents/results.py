"""What each model makes of the image in hand, and of the held-out images."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome, failed, ready
from tui_vision.explorer.contents.subject import shows_picture
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES, Model
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.pictures import needs_preparing, picture_data, takes_tiny_images
from tui_vision.robustness.presenting import presented
from tui_vision.robustness.probes import Occlusion, occlusion
from tui_vision.robustness.scoring import Survey, survey

Value = TypeVar("Value")

PACE = 0.025  # seconds for each step, which is the longest that a newer request waits
PATIENCE = 1.0  # seconds of scoring, after which an action makes do with the images that are done


def model_of(state: State, lab: Lab, name: str) -> Outcome[Model]:
    if name in RECIPES:
        return lab.models.learned(name, state.dataset, state.setup.dials).then(lambda learned: ready(learned.model))
    return lab.models.opened(name, _data_for_other_models(state), state.lineup.feeding)


def _data_for_other_models(state: State) -> Dataset | None:
    """The digits are there by default, and say nothing about a model that the user brought for their own pictures."""
    return None if state.setup.source.data is None and shows_picture(state) else state.dataset


def needs_training_data(state: State, lab: Lab, name: str) -> bool:
    """Whether a model that seems to be for figures gets the picture unprepared, because --data was not given."""
    if name in RECIPES or _data_for_other_models(state) is not None:
        return False
    model = model_of(state, lab, name).value
    return model is not None and takes_tiny_images(model)


def _data_to_prepare_for(state: State, model: Model) -> Dataset | None:
    return state.dataset if model.learned_here else _data_for_other_models(state)


def gets_it_prepared(state: State, model: Model) -> bool:
    """Whether the user's picture or drawing is made to look like the data's figures, for this model."""
    has_data = _data_to_prepare_for(state, model) is not None
    return has_data and state.setup.own is not None and needs_preparing(state.setup.own, model)


def image_in_hand(state: State, model: Model) -> tuple[Dataset, int]:
    """As a data set and an index, which is how every question is put to a model."""
    setup = state.setup
    if setup.own is None:
        return setup.dataset, setup.index
    return picture_data(setup.own, _data_to_prepare_for(state, model), model, setup.skip), 0


def scores_one_picture(state: State) -> bool:
    """A photograph is nothing like the held-out images, so it is scored alone, against its unaltered answer."""
    return state.setup.shows_photo


def is_scored_by_labels(state: State) -> bool:
    return bool(state.dataset.classes) and not scores_one_picture(state)


def about_this_image(
    state: State,
    lab: Lab,
    name: str,
    question: Hashable,
    doing: str,
    work: Callable[[Model, Dataset, int], Work[Value]],
    urgent: bool = False,
) -> Outcome[Value]:
    """Put a question to a model. `question` holds all that the answer depends on, but for the model and the image."""

    def ask(model: Model) -> Outcome[Value]:
        dataset, index = image_in_hand(state, model)
        key = dataset, index, question
        return lab.results.get(name, model, key, doing, lambda: work(model, dataset, index), urgent)

    return model_of(state, lab, name).then(ask)


class Answer(NamedTuple):
    probabilities: Array
    classes: tuple[str, ...]
    is_right: bool | None  # None where there is no label to tell by

    @property
    def likeliest(self) -> int:
        return int(self.probabilities.argmax())

    @property
    def name(self) -> str:
        return self.classes[self.likeliest]

    @property
    def probability(self) -> float:
        return float(self.probabilities.max())


def answer(state: State, lab: Lab, name: str) -> Outcome[Answer]:
    """For the image in hand, as it is altered now."""
    alteration = state.alteration

    def at_once(model: Model) -> Outcome[Answer]:
        try:
            return ready(answer_for(model, *image_in_hand(state, model), alteration))
        except InputError as error:
            return failed(error)

    def behind_the_screen(model: Model, dataset: Dataset, index: int) -> Work[Answer]:
        yield SoFar(1.0, answer_for(model, dataset, index, alteration))

    if name in RECIPES and not state.dataset.lazy:  # These are quick enough to answer within the frame.
        return model_of(state, lab, name).then(at_once)
    return about_this_image(state, lab, name, ("answer", alteration), "", behind_the_screen, urgent=True)


@lru_cache(maxsize=32)
def answer_for(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> Answer:
    probabilities = model.probabilities(presented(model, dataset, index, alteration)[None])[0]
    has_label = bool(dataset.classes) and model.knows_data
    is_right = bool(probabilities.argmax() == dataset.labels[index]) if has_label else None
    return Answer(probabilities, model.classes, is_right)


class Reliance(NamedTuple):
    occlusion: Occlusion
    answer: str
    scale: float  # of the image that was covered


def reliance(state: State, lab: Lab, name: str) -> Outcome[Reliance]:
    alteration = state.alteration

    def cover(model: Model, dataset: Dataset, index: int) -> Work[Reliance]:
        scale = dataset.as_seen_by(model.learned_here).scale
        for share, found in occlusion(model, dataset, index, alteration, PACE):
            yield SoFar(share, Reliance(found, model.classes[found.answer], scale) if found else None)

    return about_this_image(state, lab, name, ("occlusion", alteration), "covering", cover)


def scores(
    state: State, lab: Lab, name: str, key: Hashable, poses: Callable[[], Sequence[Alteration]]
) -> Outcome[Survey]:
    """The held-out images in a set of poses. `key` names the set, so that hundreds need not be made for each frame."""

    def score(model: Model) -> Outcome[Survey]:
        dataset = image_in_hand(state, model)[0] if scores_one_picture(state) else state.dataset
        return lab.results.get(name, model, (dataset, key), "scoring", lambda: _surveying(model, dataset, poses()))

    return model_of(state, lab, name).then(score)


def _surveying(model: Model, dataset: Dataset, poses: Sequence[Alteration]) -> Work[Survey]:
    """Until there is a figure to show, progress is through the first image. Through them all it would stay at 0%."""
    for share, so_far in survey(model, dataset, poses, pace=PACE):
        yield SoFar(share if so_far else min(share * len(dataset.held_out), 1.0), so_far)


def scores_under(state: State, lab: Lab, name: str, alteration: Alteration) -> Outcome[Survey]:
    if not alteration.uses_border:
        alteration = replace(alteration, border="wrap")  # The border is idle, so one survey serves for all of them.
    return scores(state, lab, name, alteration, lambda: [alteration])


class Standing(NamedTuple):
    """One model's row."""

    name: str
    answer: Outcome[Answer]
    is_scored: bool = False
    before: Survey | None = None
    both: Survey | None = None  # unaltered and altered, on the same images


def standing(state: State, lab: Lab, name: str) -> Standing:
    said, model = answer(state, lab, name), model_of(state, lab, name).value
    if not (
        is_scored_by_labels(state) and model and model.knows_data and (name in RECIPES or _data_for_other_models(state))
    ):
        return Standing(name, said)
    before, after = (scores_under(state, lab, name, pose) for pose in (Alteration(), state.alteration))
    if error := said.error or before.error or after.error:
        return Standing(name, replace(said, value=None, error=error))
    return Standing(name, said, True, before.value, before.value and after.value and before.value.beside(after.value))
