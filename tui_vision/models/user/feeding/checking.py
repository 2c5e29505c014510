"""Checking a scale that the user gave, without changing how the model is fed."""

from collections.abc import Callable

from tui_vision.data import Dataset
from tui_vision.models.model import Model
from tui_vision.models.user.feeding.fed import FedModel
from tui_vision.models.user.feeding.intake import blamed_on
from tui_vision.models.user.feeding.sizes import shape_after
from tui_vision.models.user.feeding.trial import Trial, Way, Ways
from tui_vision.models.user.feeding.values import SOURCE, Values, usual_scales


def better_values(model: Model, dataset: Dataset, on_share: Callable[[float], None]) -> Values | None:
    """The values in another scale, if the trial finds one clearly better than the model's present one."""
    if not (isinstance(model, FedModel) and model.knows_data):
        return None
    seen, intake = dataset.as_seen_by(False), model.feeder.intake
    scales = usual_scales(intake.channels == 3, intake.takes_whole_numbers, seen.lazy)
    if (seen.offset, seen.scale) != (0, 255) and not intake.takes_whole_numbers:
        scales = (*scales, SOURCE)
    ways = Ways(Way(model.feeder.values, model.framing), scales)
    trial = Trial(intake, seen, intake.fixed_shape or shape_after(model.framing, seen) or seen.shape, on_share)
    with blamed_on(model.opened.name, "failed"):
        best, _ = trial.best(ways, trial.first_round(ways.first_round()), model.outputs, [model.matching])
    return None if best == ways.usual else best.values
