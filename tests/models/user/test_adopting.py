import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from tests.models.user.feeding import BIASES, DIGITS, EXPECTED, IMAGES, LABELS, WEIGHTS, colours, linear
from tests.onnx_export import export_linear
from tui_vision.data.given import dataset_of_arrays
from tui_vision.errors import InputError
from tui_vision.models import trained
from tui_vision.models.catalogue import adopt
from tui_vision.models.model import FeedingOptions

PHOTOS, KINDS = colours().images[:60], colours().labels[:60]


@pytest.mark.parametrize(
    ("images", "channel_axis"),
    [
        (PHOTOS, -1),
        (np.moveaxis(PHOTOS, -1, 1) / 127.5 - 1, 1),
        (PHOTOS[..., 0].astype(np.float32) / 255, None),
        (PHOTOS[..., :1], -1),
        (PHOTOS[:, None, :, :, 0], 1),
    ],
)
def test_a_function_gets_images_as_the_caller_had_them(images, channel_axis):
    calls = []
    dataset = dataset_of_arrays(images, KINDS, "arrays")
    model = adopt(lambda x: calls.append(x) or np.ones((len(x), 6)), dataset, channel_axis, images.dtype)
    model.probabilities(dataset.images)
    assert calls[-1].dtype == images.dtype
    np.testing.assert_allclose(calls[-1], images, atol=1e-6)


def test_there_is_no_trial():
    dataset = dataset_of_arrays(IMAGES / 16, LABELS, "arrays")
    answers = adopt(linear, dataset).probabilities(dataset.images).argmax(axis=1)
    assert (answers == linear(IMAGES / 16).argmax(axis=1)).all()
    scaled = adopt(linear, dataset, feeding=FeedingOptions("0..16"))
    np.testing.assert_allclose(scaled.probabilities(dataset.images), EXPECTED, atol=1e-4)


def test_a_classifier_gets_rows_in_the_callers_order():
    images = np.moveaxis(PHOTOS, -1, 1)
    fitted = RidgeClassifier().fit(images.reshape(60, -1), KINDS)
    dataset = dataset_of_arrays(images, KINDS, "arrays")
    answers = adopt(fitted, dataset, 1).probabilities(dataset.images).argmax(axis=1)
    assert (answers == fitted.predict(images.reshape(60, -1))).all()


def test_labels_with_gaps_are_the_numbers_of_columns(tmp_path):
    chosen = np.isin(LABELS, [3, 5, 7])
    dataset = dataset_of_arrays(IMAGES[chosen], LABELS[chosen], "arrays")
    pixels = trained("pixels", DIGITS)
    path = export_linear(tmp_path / "net.onnx", WEIGHTS, BIASES)
    for given, expected in [(linear, EXPECTED), (path, EXPECTED), (pixels, pixels.probabilities(IMAGES))]:
        model = adopt(given, dataset)
        assert model.classes[:3] == ("3", "5", "7")
        np.testing.assert_allclose(
            model.probabilities(dataset.images)[:, :3], expected[chosen][:, [3, 5, 7]], atol=1e-4
        )


def test_a_built_in_model_by_name_or_in_hand():
    pixels = trained("pixels", DIGITS)
    assert adopt(pixels, DIGITS) is pixels
    np.testing.assert_array_equal(adopt("pixels", DIGITS).probabilities(IMAGES), pixels.probabilities(IMAGES))
    with pytest.raises(InputError, match="cat, dog are not among"):
        adopt(pixels, dataset_of_arrays(IMAGES[:2], ["cat", "dog"], "arrays"))
    with pytest.raises(InputError, match="already knows how it is fed"):
        adopt(pixels, DIGITS, feeding=FeedingOptions("0..1"))
