"""What the Robustness view scores, for the image or data in hand."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tui_vision.data import Dataset, Picture, pictures_as_data
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.contents.results import model_of, scores_under
from tui_vision.explorer.state import State
from tui_vision.models import Model
from tui_vision.robustness.poses import curve_values, every_shift
from tui_vision.robustness.scoring import Mistake, Survey

NEAR = 8  # shifts along each side that are shown as numbers; on 8×8 images, that is all of them
_FURTHEST = 32
_LARGEST_MATRIX = 24  # classes; with more, the commonest mistakes are listed instead
_MISTAKES_LISTED = 100


def scored_data(state: State) -> Dataset:
    """The data whose kind and size decide the poses."""
    own = state.setup.own
    return _as_data(own) if own is not None and state.setup.as_photo else state.dataset


@lru_cache(maxsize=2)
def _as_data(picture: Picture) -> Dataset:
    return pictures_as_data([picture])


def shift_axes(state: State, near: bool) -> tuple[range, range]:
    """The shifts down, and to the right."""
    downs, rights = (every_shift(min(side, NEAR if near else _FURTHEST)) for side in scored_data(state).shape)
    return downs, rights


def curves_of(state: State) -> dict[str, tuple[float, ...]]:
    return curve_values(scored_data(state))


def selected_curve(state: State) -> str:
    """Other data may lack the curve that was selected."""
    curves = curves_of(state)
    return state.focus.curve if state.focus.curve in curves else next(iter(curves))


class Confusions(NamedTuple):
    survey: Survey
    classes: tuple[str, ...]
    listed: list[Mistake] | None  # None for a matrix
    cell: tuple[int, int]  # the selected truth and answer

    @property
    def cell_in_words(self) -> str:
        truth, answer = self.cell
        return f"“{self.classes[truth]}” called “{self.classes[answer]}”"


def confusions(state: State, lab: Lab) -> Outcome[Confusions]:
    """Of the chosen model, under the current alteration."""

    def count(model: Model) -> Outcome[Confusions]:
        scored = scores_under(state, lab, state.lineup.chosen, state.alteration)
        if (survey := scored.value) is None:
            return scored.without_value()
        mistakes = survey.commonest_mistakes(_MISTAKES_LISTED)
        truth, answer = state.focus.cell or (mistakes[0][:2] if mistakes else (0, 0))
        cell, listed = (min(truth, len(state.dataset.classes) - 1), min(answer, len(model.classes) - 1)), None
        if len(model.classes) > _LARGEST_MATRIX:
            listed = mistakes
            cells = [mistake[:2] for mistake in listed]
            cell = cells[0] if cells and cell not in cells else cell
        return replace(scored.without_value(), value=Confusions(survey, model.classes, listed, cell))

    return model_of(state, lab, state.lineup.chosen).then(count)
