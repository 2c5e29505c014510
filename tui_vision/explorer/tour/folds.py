"""Cross-validation, done on the spot: which pooling window suits the training images best."""

from dataclasses import replace
from itertools import product

import numpy as np

from tui_vision.core import Dials
from tui_vision.data import Dataset
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import Outcome
from tui_vision.explorer.state import State
from tui_vision.models import finish
from tui_vision.models.builtin import check_learnable
from tui_vision.models.network.rows import shuffled
from tui_vision.models.recipes.flat import Logistic, pooled_edges
from tui_vision.progress import SoFar, Work

FOLDS = 5
_WINDOWS = (2, 3, 5, 8)
_MOST_IMAGES = 2000

Scores = dict[int, float]  # the mean accuracy, by window


def window_scores(state: State, lab: Lab) -> Outcome[Scores]:
    dataset, dials = state.dataset, state.setup.dials
    return lab.scheduler.ask("folds", (dataset, dials), "training", lambda _: _cross_validate(dataset, dials))


def _cross_validate(dataset: Dataset, dials: Dials) -> Work[Scores]:
    check_learnable(dataset)
    rows = shuffled(dataset.train)[:_MOST_IMAGES]
    windows = [window for window in _WINDOWS if window <= min(dials.convolution.output_shape(dataset.shape))]
    correct = dict.fromkeys(windows, 0)
    rounds = list(product(windows, np.array_split(rows, min(FOLDS, len(rows)))))
    for done, (window, tested) in enumerate(rounds):
        yield SoFar(done / len(rounds))
        rest = replace(dataset, train=np.setdiff1d(rows, tested))
        recipe = Logistic(rest, pooled_edges(replace(dials, window=window)))
        answers = recipe.scores(finish(recipe.train()), dataset.images[tested]).argmax(axis=0)
        correct[window] += int((answers == dataset.labels[tested]).sum())
    yield SoFar(1.0, {window: count / len(rows) for window, count in correct.items()})
