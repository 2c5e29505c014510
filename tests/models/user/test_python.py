import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from tests.models.user.feeding import DIGITS, EXPECTED, IMAGES, UNLABELLED, choice, colours, fed, linear, load
from tui_vision.errors import InputError

TWO_CLASSES = replace(DIGITS, classes=("even", "odd"), labels=DIGITS.labels % 2)
IMAGENET = (np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225]))


def given_to_a_function(image, dataset, **options):
    calls = []
    model = fed(lambda x: calls.append(x) or np.ones((len(x), len(dataset.classes))), dataset, **options)
    model.probabilities(image[None])
    assert calls[-1].dtype == np.float32
    return calls[-1][0]


@pytest.mark.parametrize(
    ("scale", "offset", "black", "white"),
    [
        (None, 0, 0, 16),
        (None, -8, -8, 8),
        ("source", -8, -8, 8),
        ("0..1", -8, 0, 1),
        ("-1..1", 0, -1, 1),
        ("255..0", 0, 255, 0),
        ("mean=.5, std=0.25", 0, -2, 2),
        ("mnist", 0, -0.42421, 2.82149),
    ],
)
def test_what_black_and_white_become(scale, offset, black, white):
    given = given_to_a_function(16 * np.eye(8, dtype=np.uint8), replace(DIGITS, offset=offset), input_scale=scale)
    np.testing.assert_allclose(given, np.where(np.eye(8), white, black), atol=1e-4)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("source", lambda x: x),
        ("imagenet", lambda x: (x / 255 - IMAGENET[0]) / IMAGENET[1]),
        ("ImageNet, BGR", lambda x: (x[..., ::-1] / 255 - IMAGENET[0]) / IMAGENET[1]),
        ("caffe", lambda x: x[..., ::-1] - [103.939, 116.779, 123.68]),
        ("0..1,transposed", lambda x: x.swapaxes(0, 1) / 255),
    ],
)
def test_a_function_gets_colour_with_channels_last(scale, expected):
    image = colours().images[0]
    np.testing.assert_allclose(given_to_a_function(image, colours(), input_scale=scale), expected(image), atol=1e-4)


def test_deep_values_are_kept_whole_and_white_is_named():
    deep = replace(DIGITS, images=DIGITS.images * np.float32(255) + 7, scale=4095.0)
    np.testing.assert_allclose(
        given_to_a_function(deep.images[0], deep, input_scale="0..1"), deep.images[0] / 4095, 1e-6
    )
    assert "4,095" in choice(fed(linear, deep, input_scale="0..1"), "values").value


@pytest.mark.parametrize(
    "scale",
    ["", "255", "1..1", "0..nan", "mean=0,std=0", "mean=1,2,std=1", "bgr", "imagenet", "0..1,bgr", "0..1,planar"],
)
def test_a_scale_that_means_nothing_for_grey_images(scale):
    with pytest.raises(InputError, match="--input-scale"):
        fed(linear, input_scale=scale)


@pytest.mark.parametrize("text", ["", "0", "big", "8x", "8x8x3", "9999", "-8", "8,lanczos"])
@pytest.mark.parametrize("option", ["resize", "crop"])
def test_a_size_that_means_nothing(option, text):
    with pytest.raises(InputError, match=f"--{option}"):
        fed(linear, **{option: text})


def test_a_crop_must_fit():
    with pytest.raises(InputError, match="crop of 9×9 does not fit in images of 8×8"):
        fed(linear, crop="9")


@pytest.mark.parametrize(
    "estimator", [MultinomialNB(), RidgeClassifier(), SVC(decision_function_shape="ovo")], ids=repr
)
@pytest.mark.parametrize("count", [2, 3, 10])
def test_classifiers_answer_as_predict_does(estimator, count):
    names = np.array([f"class {5 * digit}" for digit in range(count)])  # scikit-learn sorts "class 5" after "class 45"
    dataset = replace(DIGITS, classes=tuple(names.tolist()), labels=DIGITS.labels % count)
    estimator.fit(dataset.images[::6].reshape(-1, 64), names[dataset.labels[::6]])
    probabilities = fed(estimator, dataset, input_scale="source").probabilities(IMAGES)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert (names[probabilities.argmax(axis=1)] == estimator.predict(IMAGES.reshape(-1, 64))).all()
    assert not fed(estimator).knows_data


def test_a_classifiers_numbers_are_places_among_the_datas_names():
    fitted = MultinomialNB().fit(IMAGES.reshape(-1, 64), DIGITS.labels[DIGITS.held_out])
    model = fed(fitted, replace(DIGITS, classes=tuple("abcdefghij")), input_scale="source")
    assert model.classes == tuple("abcdefghij")
    assert (model.probabilities(IMAGES).argmax(axis=1) == fitted.predict(IMAGES.reshape(-1, 64))).all()


@pytest.mark.parametrize("score", ["x.mean((1, 2)) - 4.5", "1 / (1 + np.exp(4.5 - x.mean((1, 2))))[:, None]"])
def test_one_score_for_two_classes(python_model, score):
    model = python_model(f"model = lambda x: {score}", TWO_CLASSES)
    one_by_one = [model.probabilities(image[None])[0, 1] for image in IMAGES[:20]]
    np.testing.assert_allclose(one_by_one, expit(IMAGES[:20].mean(axis=(1, 2)) - 4.5), atol=1e-5)


def test_log_probabilities_may_be_minus_infinity():
    model = fed(lambda x: np.where(np.eye(10)[[3] * len(x)], 0, -np.inf))
    assert model.probabilities(IMAGES[:1]).tolist() == [np.eye(10)[3].tolist()]


@pytest.mark.parametrize("dataset", [UNLABELLED, None])
def test_with_no_labels_a_function_gets_the_sources_values_and_says_so(dataset):
    model = fed(linear, dataset)
    np.testing.assert_allclose(model.probabilities(IMAGES), EXPECTED, atol=1e-4)
    assert "as in the source" in choice(model, "values").value
    assert model.framing.crop == (8, 8)


def test_a_model_cannot_spoil_the_images(python_model):
    images = IMAGES.astype(np.float32)
    python_model("def model(x):\n x[:] = 0; return np.ones((len(x), 10))").probabilities(images)
    assert (images == IMAGES).all()


def test_a_function_is_never_called_from_two_threads_at_once():
    running, most = [], []

    def watched(images):
        running.append(1)
        time.sleep(0.002)
        most.append(len(running))
        running.pop()
        return linear(images)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fed(watched).probabilities, [IMAGES] * 8))
    assert max(most) == 1


def test_a_file_runs_once_for_all_data(python_model, capsys):
    for dataset in (DIGITS, UNLABELLED):
        python_model("print('ran')\nmodel = lambda x: np.ones((len(x), 10))", dataset)
    assert capsys.readouterr().out == "ran\n"


def test_each_model_imports_its_own_neighbours(python_model, tmp_path):
    for digit in (3, 5):
        folder = tmp_path / str(digit)
        folder.mkdir()
        (folder / "neighbour.py").write_text(f"answer = {digit}")
        model = python_model(
            "from neighbour import answer\nmodel = lambda x: np.eye(10)[[answer] * len(x)]", folder=folder
        )
        assert model.probabilities(IMAGES[:1]).argmax() == digit


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("def model(:", "SyntaxError"),
        ("import no_such_package", "No module named"),
        ("raise SystemExit(3)", "sys.exit"),
        ("def other(x): ...", "nothing named 'model'; choose from other"),
        ("model = 3", "function or a fitted classifier"),
        ("from sklearn.svm import SVC\nmodel = SVC()", "fitted classifier"),
        ("def model(x): raise RuntimeError('one\\ntwo')", "RuntimeError: one two"),
        ("def model(x): raise SystemExit", "sys.exit"),
        ("def model(x): ...", "array of numbers, not None"),
        ("model = lambda x: x", r"not \(\d+, 8, 8\)"),
        ("model = lambda x: np.arange(len(x))", r"not \(\d+,\)"),
        ("model = lambda x: np.ones((1, 10))", r"not \(1, 10\)"),
        ("model = lambda x: np.ones((len(x), 9))", "9 scores per image, but digits has 10 classes"),
        ("model = lambda x: np.full((len(x), 10), np.nan)", "NaN"),
    ],
)
def test_a_failing_model_gets_one_line(python_model, source, fault):
    with pytest.raises(InputError, match=rf"\A.*mine.py:model: .*{fault}.*\Z"):
        python_model(source).probabilities(IMAGES[:5])


def test_a_grey_function_on_colour_data_is_told_of_grey():
    with pytest.raises(InputError, match="--grey"):
        fed(linear, replace(DIGITS, images=np.stack([DIGITS.images] * 3, axis=-1)))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("net.pkl", "never loaded.*joblib.load"),
        ("net.joblib", "never loaded.*joblib.load"),
        ("net.pt", "never loaded.*torch.load"),
        ("net.h5", "FILE.onnx or FILE.py:NAME"),
        ("net.py", "needs a name"),
        ("net.onnx", "cannot be loaded"),
    ],
)
def test_files_that_are_not_models(tmp_path, name, fault, capfd):
    (tmp_path / name).write_text("pass")
    with pytest.raises(InputError, match=f"{name}: .*{fault}"):
        load(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def test_the_hub_without_pytorch_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install 'vision-tui\[torch\]'"):
        load("hf:owner/net")


def test_a_lone_logit_of_one_is_not_taken_for_certainty():
    model = fed(lambda images: images[:, 3, 3] / 4 - 2, TWO_CLASSES, input_scale="source", classes="even,odd")
    assert (IMAGES[:, 3, 3] == 12).any()
    np.testing.assert_allclose(model.probabilities(IMAGES)[:, 1], expit(IMAGES[:, 3, 3] / 4 - 2), atol=1e-6)
