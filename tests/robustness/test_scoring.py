from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from tests.robustness.stand_ins import Spy, linear
from tui_vision.core import Alteration
from tui_vision.data import dataset_of_arrays, load_dataset
from tui_vision.errors import InputError
from tui_vision.models import trained
from tui_vision.models.model import Choice
from tui_vision.progress import completed
from tui_vision.robustness.scoring import survey

DIGITS = load_dataset("digits")


def test_a_survey_agrees_with_scoring_by_hand_at_every_stage():
    model, shifts = trained("pixels", DIGITS), range(-2, 3)
    steps = survey(model, DIGITS, [Alteration(right=right) for right in shifts], pace=0.001)
    stages = [step.value for step in steps if step.value]
    assert len(stages) > 1
    assert stages[-1].covered == 540
    for stage in (stages[0], stages[-1]):
        images, truth = DIGITS.images[stage.images], DIGITS.labels[stage.images]
        probabilities = np.array([model.probabilities(np.roll(images, right, axis=2)) for right in shifts])
        answers = probabilities.argmax(axis=2)
        np.testing.assert_allclose(stage.sureness, probabilities[:, range(len(truth)), truth], atol=1e-3)
        assert stage.accuracies == pytest.approx((answers == truth).mean(axis=1))
        assert stage.consistencies == pytest.approx((answers == answers[0]).mean(axis=1))
        assert stage.worst_case_accuracy == pytest.approx((answers == truth).all(axis=0).mean())
        assert np.array_equal(stage.confusion(range(10), range(10)), confusion_matrix(truth, answers[0]))


def test_a_limit_takes_a_fair_sample_of_data_stored_by_class():
    order = np.argsort(DIGITS.labels)
    by_class = replace(DIGITS, images=DIGITS.images[order], labels=DIGITS.labels[order])
    scored = completed(survey(trained("pixels", DIGITS), by_class, [Alteration()], limit=100))
    assert len(set(scored.truth)) == 10


def test_without_labels_the_truth_is_the_unaltered_answer_among_a_thousand():
    dataset, model = dataset_of_arrays(DIGITS.images[:60], None, "unlabelled"), linear((8, 8), 1000, white=16)
    scored = completed(survey(model, dataset, [Alteration(down=1)]))
    images = dataset.images[scored.images]
    before, after = (model.scores(np.roll(images, down, axis=1)).argmax(axis=1) for down in (0, 1))
    assert before.max() > 255
    assert not scored.labelled
    assert np.array_equal(scored.truth, before)
    assert np.array_equal(scored.answers, [after])
    assert scored.accuracy == (before == after).mean()


def test_the_commonest_mistakes_are_the_largest_cells_of_the_confusion_matrix():
    scored = completed(survey(trained("pixels", DIGITS), DIGITS, [Alteration(right=1), Alteration(down=1)]))
    matrix = sum(confusion_matrix(scored.truth, answers) for answers in scored.answers)
    np.fill_diagonal(matrix, 0)
    mistakes = scored.commonest_mistakes(4)
    assert [mistake.times for mistake in mistakes] == sorted(matrix.ravel(), reverse=True)[:4]
    assert all(matrix[truth, answer] == times for truth, answer, times in mistakes)


def test_a_model_with_other_classes_is_not_scored_against_the_labels():
    model = Spy(None, knows_data=False, feeding=(Choice("classes", "none of its names match", "model"),))
    with pytest.raises(InputError, match="none of its names match"):
        completed(survey(model, DIGITS, [Alteration()]))


def test_a_good_score_on_images_of_one_class_is_not_near_chance():
    eights = DIGITS.held_out[DIGITS.labels[DIGITS.held_out] == 8]
    scored = completed(survey(trained("pixels", DIGITS), DIGITS, [Alteration()], eights))
    assert 0.8 < scored.accuracy < 1
    assert not scored.near_chance
