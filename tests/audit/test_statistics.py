"""The intervals and the paired test, against SciPy's own, and against their stated error rates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tui_vision.progress import SoFar
from tui_vision.robustness.audit.forecast import with_forecast
from tui_vision.robustness.audit.statistics import estimate_mean, estimate_shares, paired_test

TRIALS, POSES = 1000, 45
CHANCE = 3 * (0.05 * 0.95 / TRIALS) ** 0.5  # three standard errors of a simulated rate of 5%


@given(st.integers(0, 300), st.integers(0, 300))
def test_an_interval_is_scipys_exact_one(right, wrong):
    wrong += right == 0
    expected = stats.binomtest(right, right + wrong).proportion_ci(0.95, "exact")
    assert estimate_shares([right], right + wrong)[0].interval == pytest.approx(tuple(expected), abs=1e-9)
    one_pose = np.repeat([1, 0], [right, wrong])
    assert estimate_mean(one_pose, 1).interval == pytest.approx(tuple(expected), abs=1e-9)


@given(st.integers(0, 60), st.integers(0, 60), st.integers(1, 60))
def test_the_paired_test_is_mcnemars(fixed, broken, agreed):
    right, other = np.repeat([[True, False, True], [False, True, True]], [fixed, broken, agreed], axis=1)
    test = paired_test(np.arange(len(right)) + 100, right, other)
    assert (test.fixed, test.broken) == (
        tuple(range(100, 100 + fixed)),
        tuple(range(100 + fixed, 100 + fixed + broken)),
    )
    assert test.p_value == pytest.approx(stats.binomtest(fixed, fixed + broken).pvalue if fixed + broken else 1)
    assert test.difference == pytest.approx(right.mean() - other.mean())


@pytest.mark.parametrize("images", [10, 100, 1000])
@pytest.mark.parametrize("truth", [0.03, 0.5, 0.8, 0.99])
def test_an_accuracys_interval_misses_at_most_one_time_in_twenty(images, truth):
    right = np.random.default_rng(0).binomial(images, truth, TRIALS)
    misses = np.mean([not low <= truth <= high for _, low, high in estimate_shares(right, images)])
    assert misses <= 0.05 + CHANCE
    assert misses >= 0.015 or images < 1000  # It is not safe merely by being wide.


@pytest.mark.parametrize("images", [20, 500])
@pytest.mark.parametrize("hardness", [(0.3, 0.1), (0.5, 0.02), (5, 5), (30, 1)], ids=str)
def test_the_means_interval_holds_though_an_images_poses_fail_together(images, hardness):
    random = np.random.default_rng(0)
    right_poses = random.binomial(POSES, random.beta(*hardness, (TRIALS, images)))
    truth = hardness[0] / sum(hardness)
    misses = np.mean([not low <= truth <= high for _, low, high in (estimate_mean(row, POSES) for row in right_poses)])
    assert misses <= 0.05 + CHANCE
    assert misses >= 0.015 or images < 500 or truth > 0.9


def simulated_tests(images, fixes, breaks):
    """Two models that share most of their right answers, as real ones do."""
    draws = np.random.default_rng(0).random((TRIALS, images))
    shared = draws > 0.4
    right, other = shared | (draws < fixes), shared | ((fixes <= draws) & (draws < fixes + breaks))
    return [paired_test(np.arange(images), *pair) for pair in zip(right, other, strict=True)]


def simulated_results(images, fixes, breaks):
    return np.array([test.result for test in simulated_tests(images, fixes, breaks)])


@pytest.mark.parametrize(("images", "disagreement"), [(30, 0.2), (500, 0.02), (2000, 0.2)])
def test_equal_models_are_told_apart_at_most_one_time_in_twenty(images, disagreement):
    results = simulated_results(images, disagreement / 2, disagreement / 2)
    assert (results != "not significant").mean() <= 0.05 + CHANCE
    assert (results == "worse").mean() <= 0.025 + CHANCE  # how often a gate fails for nothing


@pytest.mark.parametrize(("images", "fixes", "breaks"), [(30, 0.02, 0.1), (200, 0.03, 0.08), (1000, 0.3, 0.01)])
def test_the_interval_of_a_difference_misses_at_most_one_time_in_twenty(images, fixes, breaks):
    intervals = [test.interval for test in simulated_tests(images, fixes, breaks)]
    assert np.mean([not low <= fixes - breaks <= high for low, high in intervals]) <= 0.05 + CHANCE


def test_a_real_loss_of_three_points_is_found():
    assert (simulated_results(1000, fixes=0.01, breaks=0.04) == "worse").mean() > 0.95


@pytest.mark.parametrize(("seconds_a_step", "told"), [(0.02, []), (0.05, []), (1.2, ["2 minutes"])])
def test_only_long_work_is_forecast_and_early(seconds_a_step, told):
    now, heard, seen = [0.0], [], []

    def work():
        now[0] += 30  # A model warms up, which says nothing about its pace.
        for step in range(1, 101):
            now[0] += seconds_a_step
            yield SoFar(step / 100, step)

    for step in with_forecast(work(), heard.append, lambda: now[0]):
        seen.append(step.value)
        assert heard == told or step.value < 5
    assert seen == list(range(1, 101))
