from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from tui_vision.core import Alteration
from tui_vision.data import load_dataset
from tui_vision.models import trained
from tui_vision.robustness.probes import occlusion
from tui_vision.robustness.scoring import survey

DIGITS = load_dataset("digits")


def test_a_survey_agrees_with_scoring_by_hand_at_every_stage():
    model, shifts = trained("pixels", DIGITS), range(-2, 3)
    stages = list(survey(model, DIGITS, [Alteration(right=right) for right in shifts], pace=0.001))
    assert len(stages) > 1
    assert stages[-1].covered == 540
    for stage in (stages[0], stages[-1]):
        images, truth = DIGITS.images[stage.images], DIGITS.labels[stage.images]
        answers = np.array([model.probabilities(np.roll(images, right, axis=2)).argmax(axis=1) for right in shifts])
        assert stage.accuracies == pytest.approx((answers == truth).mean(axis=1))
        assert stage.consistencies == pytest.approx((answers == answers[0]).mean(axis=1))
        assert stage.worst_case_accuracy == pytest.approx((answers == truth).all(axis=0).mean())
        assert np.array_equal(stage.confusion(range(10), range(10)), confusion_matrix(truth, answers[0]))


def test_a_limit_takes_a_fair_sample_of_data_stored_by_class():
    order = np.argsort(DIGITS.labels)
    by_class = replace(DIGITS, images=DIGITS.images[order], labels=DIGITS.labels[order])
    *_, scored = survey(trained("pixels", DIGITS), by_class, [Alteration()], limit=100)
    assert len(set(scored.truth)) == 10


def test_occlusion_finds_the_one_pixel_that_a_model_reads():
    class Peeking:
        def probabilities(self, images):
            yes = 0.05 + 0.9 * images[:, 5, 2] / 16
            return np.stack([1 - yes, yes], axis=1)

    found = occlusion(Peeking(), DIGITS, np.full((8, 8), 16, np.float32))
    assert np.unravel_index(found.reliance.argmax(), (8, 8)) == (5, 2)
    assert (found.answer, found.probability, found.lowest_probability) == pytest.approx((1, 0.95, 0.05))
