from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from tui_vision.data import load_dataset
from tui_vision.errors import InputError
from tui_vision.models.learning import Learner


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def roughness(kernels):
    """How much neighbouring weights differ, for kernels of unit length."""
    unit = kernels / np.linalg.norm(kernels, axis=(1, 2), keepdims=True)
    return np.square(np.diff(unit, axis=1)).sum() + np.square(np.diff(unit, axis=2)).sum()


def test_it_learns_gradually_from_chance_and_then_ends(digits):
    snapshots = list(Learner(digits, augment=False).steps())
    first, last = snapshots[0], snapshots[-1]
    assert [snapshot.step for snapshot in snapshots] == list(range(last.steps + 1))
    assert 60 <= last.steps <= 150
    assert (first.images_seen, len(first.train_accuracy), len(last.validation_accuracy)) == (0, 1, last.steps + 1)
    assert last.validation_accuracy[0] < 0.2
    assert last.validation_accuracy[5] < 0.7
    assert last.validation_accuracy[-1] > 0.93
    assert last.loss < first.loss / 10
    assert first.kernels.shape == (16, 3, 3)
    assert roughness(last.kernels) < 0.95 * roughness(first.kernels)


def test_a_restart_repeats_and_augmentation_does_not(digits):
    plain = Learner(digits, augment=False)
    once, again, augmented = (list(islice(learner.steps(), 3))[-1] for learner in (plain, plain, Learner(digits, True)))
    assert once.loss == again.loss != augmented.loss


def test_unlabelled_data_is_refused(digits):
    with pytest.raises(InputError, match="no labels"):
        Learner(replace(digits, classes=()), augment=False)
