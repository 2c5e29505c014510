from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from tui_vision.data import load_dataset
from tui_vision.errors import InputError
from tui_vision.models.learning import Learner, likeness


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
    assert roughness(last.kernels) < 0.8 * roughness(first.kernels)
    edges_at_first, edges_at_last = (
        sum(likeness(kernel).pattern == "edge" for kernel in each.kernels) for each in (first, last)
    )
    assert edges_at_first <= 2 < 7 <= edges_at_last


def test_a_restart_repeats_and_augmentation_does_not(digits):
    plain = Learner(digits, augment=False)
    once, again, augmented = (list(islice(learner.steps(), 3))[-1] for learner in (plain, plain, Learner(digits, True)))
    assert once.loss == again.loss != augmented.loss


def test_few_random_kernels_pass_for_a_pattern():
    for shape in (3, 3), (3, 3, 3):
        kernels = np.random.default_rng(0).normal(size=(1000, *shape))
        assert sum(bool(likeness(kernel).pattern) for kernel in kernels) < 40
    assert likeness(np.ones((3, 3, 1)) * [1, -0.5, -0.4]).pattern == "red"


def test_unlabelled_data_is_refused(digits):
    with pytest.raises(InputError, match="no labels"):
        Learner(replace(digits, classes=()), augment=False)
