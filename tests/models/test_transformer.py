import numpy as np
import pytest
from scipy.signal import correlate2d
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from tui_vision.core import feature_maps, oriented_kernels
from tui_vision.errors import InputError
from tui_vision.models import PooledEdges

STACK = np.random.default_rng(0).random((4, 6, 9))


class OnAnyRow(PooledEdges):
    """Repeats each row into an image, so that checks which feed it a handful of numbers can run."""

    def _stacked(self, values, shape):
        return np.tile(values[:, None], (1, 3, 3))


def failures(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}


def test_every_estimator_check_passes_once_its_rows_are_images():
    assert failures(OnAnyRow()) == {}


def test_estimator_checks_fail_only_because_their_rows_are_not_images():
    """Many checks fit rows of 1 to 10 numbers. Those are not square, or too small for a kernel, and are refused."""
    for check, error in failures(PooledEdges()).items():
        reason = error.__cause__ or error
        assert isinstance(reason, InputError), check
        assert "not square images" in str(reason) or "kernel is larger than" in str(reason), check


def test_stacks_and_rows_give_the_feature_maps():
    dials = {"n_kernels": 4, "kernel_size": 5, "size": 2, "stride": 1, "how": "sum"}
    expected = feature_maps(STACK, oriented_kernels(4, 5), 2, 1, "sum").reshape(4, -1)
    fitted = PooledEdges(**dials).fit(STACK)
    np.testing.assert_array_equal(fitted.transform(STACK), expected)
    np.testing.assert_array_equal(
        PooledEdges(**dials, image_shape=(6, 9)).fit_transform(STACK.reshape(4, -1)), expected
    )
    assert len(fitted.get_feature_names_out()) == expected.shape[1]


def test_cross_validation_tunes_the_dials_in_two_processes():
    rows, labels = load_digits(return_X_y=True)
    search = GridSearchCV(
        make_pipeline(PooledEdges(), RidgeClassifier()), {"poolededges__size": [3, 8]}, cv=3, n_jobs=2
    )
    search.fit(rows, labels)
    assert search.best_params_ == {"poolededges__size": 3}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("dials", "images", "message"),
    [
        ({}, STACK.reshape(4, -1), "not square images; set image_shape"),
        ({}, np.ones((2, 8, 8, 3)), "expected grey images"),
        ({"image_shape": (9, 6)}, STACK, r"shape \(9, 6\)"),
        ({"image_shape": 54}, STACK, "shape 54"),
        ({"how": "median"}, STACK, "choose from max"),
        ({}, STACK * np.nan, "NaN"),
    ],
)
def test_bad_input_names_its_cause(dials, images, message):
    with pytest.raises(ValueError, match=message):
        PooledEdges(**dials).fit(images)


def test_the_convolutions_dials_match_scipy():
    rows = PooledEdges(size=1, stride=1, padding="valid", conv_stride=2, dilation=2).fit_transform(STACK)
    dilated = np.zeros((8, 5, 5))
    dilated[:, ::2, ::2] = oriented_kernels(8, 3)
    maps = np.array([[correlate2d(image, kernel, "valid")[::2, ::2] for kernel in dilated] for image in STACK])
    np.testing.assert_allclose(rows, maps.clip(0).reshape(4, -1), atol=1e-6)
