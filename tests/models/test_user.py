import sys
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.onnx_export import export_linear, fit_linear
from tui_vision.data import load_dataset
from tui_vision.errors import InputError
from tui_vision.models.user.loading import load_user_model

DIGITS = load_dataset("digits")
IMAGES = DIGITS.images[DIGITS.held_out]
WEIGHTS, BIASES = fit_linear(DIGITS)
EXPECTED = softmax(IMAGES.reshape(-1, 64) @ WEIGHTS + BIASES, axis=1)
TWO_CLASSES = replace(DIGITS, classes=("even", "odd"), labels=DIGITS.labels % 2)


@pytest.fixture
def python_model(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def load(source, dataset=DIGITS, scaling=None, name=":model", folder=tmp_path):
        (folder / "mine.py").write_text("import numpy as np\n" + dedent(source))
        return load_user_model(f"{folder / 'mine.py'}{name}", dataset, scaling)

    return load


@pytest.fixture
def onnx_model(tmp_path):
    def load(weights=WEIGHTS, biases=BIASES, dataset=DIGITS, scaling=None, **layout):
        return load_user_model(str(export_linear(tmp_path / "net.onnx", weights, biases, **layout)), dataset, scaling)

    return load


@pytest.mark.parametrize(
    "layout",
    [
        {"shape": ("n", 1, 8, 8)},
        {"shape": ("n", 8, 8, 1)},
        {"shape": ("n", "c", "h", "w")},
        {"shape": (None, 8, 8)},
        {"shape": ("n", 64)},
        {"shape": (1, 1, 8, 8)},
        {"shape": (7, 64)},
        {"rows": 1},
        {"dtype": np.uint8},
        {"dtype": np.float64},
        {"dtype": np.float16},
        {"output": "probabilities"},
        {"output": "zipmap"},
    ],
    ids=str,
)
def test_every_onnx_layout_gives_the_same_probabilities(onnx_model, layout, capfd):
    np.testing.assert_allclose(onnx_model(**layout).probabilities(IMAGES), EXPECTED, atol=1e-4)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("output", ["zipmap", "label"])
def test_onnx_classes_are_matched_by_name(onnx_model, output):
    model = onnx_model(WEIGHTS[:, ::-1], BIASES[::-1], output=output, classes=list(range(9, -1, -1)))
    assert (model.probabilities(IMAGES).argmax(axis=1) == EXPECTED.argmax(axis=1)).all()
    assert model.probabilities(IMAGES[:1]).argmax() == EXPECTED[0].argmax()


@pytest.mark.parametrize("axis", [0, 2])
def test_each_colour_channel_gets_its_own_scaling(onnx_model, axis):
    square = WEIGHTS.reshape(8, 8, 10)
    weights = np.stack([0 * square, 0 * square, square], axis)
    scaling = "mean=0.5,0.5,0,std=1,1,0.0625"  # the third channel gets 0..16
    model = onnx_model(weights.reshape(-1, 10), shape=("n", *weights.shape[:3]), scaling=scaling)
    np.testing.assert_allclose(model.probabilities(IMAGES), EXPECTED, atol=1e-4)


def test_images_are_resized_to_the_onnx_input(onnx_model):
    enlarged = IMAGES.repeat(2, axis=1).repeat(2, axis=2)
    model = onnx_model(dataset=replace(DIGITS, images=enlarged))
    np.testing.assert_allclose(model.probabilities(enlarged), EXPECTED, atol=1e-4)


def test_a_function_agrees_with_its_onnx_export(python_model, onnx_model, tmp_path):
    np.savez(tmp_path / "weights.npz", weights=WEIGHTS, biases=BIASES)
    model = python_model("""
        saved = dict(np.load(__file__.replace("mine.py", "weights.npz")))
        def model(images):
            assert images.dtype == np.float32 and images.shape[1:] == (8, 8) and len(images) <= 512
            return images.reshape(-1, 64) @ saved["weights"] + saved["biases"]
    """)
    np.testing.assert_allclose(model.probabilities(IMAGES), onnx_model().probabilities(IMAGES), atol=1e-4)


@pytest.mark.parametrize(
    ("scaling", "offset", "black", "white"),
    [
        (None, 0, 0, 16),
        (None, -8, -8, 8),
        ("0..1", -8, 0, 1),
        ("-1..1", 0, -1, 1),
        ("255..0", 0, 255, 0),
        ("mean=.5, std=0.25", 0, -2, 2),
    ],
)
def test_input_scaling(python_model, scaling, offset, black, white):
    source = f"model = lambda x: np.eye(10)[[int(np.allclose([x.flat[0], x.flat[1]], [{black}, {white}]))]]"
    image = np.zeros((1, 8, 8), np.uint8)
    image[0, 0, 1] = 16
    assert python_model(source, replace(DIGITS, offset=offset), scaling).probabilities(image)[0, 1] == 1


@pytest.mark.parametrize("scaling", ["", "255", "1..1", "0..nan", "mean=0,std=0", "mean=1,2,std=1"])
def test_malformed_scaling(python_model, scaling):
    with pytest.raises(InputError, match="--input-scale"):
        python_model("model = len", scaling=scaling)


@pytest.mark.parametrize(
    "estimator",
    ["naive_bayes.MultinomialNB()", "linear_model.RidgeClassifier()", "svm.SVC(decision_function_shape='ovo')"],
)
def test_estimators_answer_in_the_datas_class_order(python_model, estimator):
    names = tuple(f"class {5 * digit}" for digit in range(10))  # scikit-learn sorts "class 5" after "class 45"
    source = f"""
        from sklearn import datasets, linear_model, naive_bayes, svm
        x, y = datasets.load_digits(return_X_y=True)
        model = {estimator}.fit(x[::3], np.array({names})[y[::3]])
    """
    probabilities = python_model(source, replace(DIGITS, classes=names)).probabilities(IMAGES)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert (probabilities.argmax(axis=1) == DIGITS.labels[DIGITS.held_out]).mean() > 0.85
    with pytest.raises(InputError, match="not all among the data's"):
        python_model(source).probabilities(IMAGES)


@pytest.mark.parametrize("score", ["x.mean((1, 2)) - 4.5", "1 / (1 + np.exp(4.5 - x.mean((1, 2))))[:, None]"])
def test_one_score_for_two_classes(python_model, score):
    model = python_model(f"model = lambda x: {score}", TWO_CLASSES)
    one_by_one = [model.probabilities(image[None])[0, 1] for image in IMAGES[:20]]
    np.testing.assert_allclose(one_by_one, expit(IMAGES[:20].mean(axis=(1, 2)) - 4.5), atol=1e-5)


def test_log_probabilities_may_be_minus_infinity(python_model):
    model = python_model("model = lambda x: np.where(np.eye(10)[[3] * len(x)], 0, -np.inf)")
    assert model.probabilities(IMAGES[:1]).tolist() == [np.eye(10)[3].tolist()]


def test_unlabelled_data_takes_any_number_of_outputs(python_model):
    model = python_model("model = lambda x: x[:, 0, :3]", replace(DIGITS, classes=()))
    assert model.probabilities(IMAGES).shape == (len(IMAGES), 3)


def test_a_model_cannot_spoil_the_images(python_model):
    images = IMAGES.astype(np.float32)
    python_model("def model(x):\n x[:] = 0; return np.ones((len(x), 10))").probabilities(images)
    assert (images == IMAGES).all()


def test_each_model_imports_its_own_neighbours(python_model, tmp_path):
    for digit in (3, 5):
        folder = tmp_path / str(digit)
        folder.mkdir()
        (folder / "neighbour.py").write_text(f"answer = {digit}")
        model = python_model("from neighbour import answer\nmodel = lambda x: np.eye(10)[[answer]]", folder=folder)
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
        ("model = lambda x: x", r"not \(5, 8, 8\)"),
        ("model = lambda x: np.arange(5)", r"not \(5,\)"),
        ("model = lambda x: np.ones((1, 10))", r"not \(1, 10\)"),
        ("model = lambda x: np.ones((5, 9))", "9 scores an image, but digits has 10 classes"),
        ("model = lambda x: np.full((5, 10), np.nan)", "NaN"),
    ],
)
def test_a_failing_model_gets_one_line(python_model, source, fault):
    with pytest.raises(InputError, match=rf"\A.*mine.py:model: .*{fault}.*\Z"):
        python_model(source).probabilities(IMAGES[:5])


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
        load_user_model(str(tmp_path / name), DIGITS)
    assert capfd.readouterr() == ("", "")


def test_onnx_without_its_runtime_says_what_to_install(onnx_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="pip install onnxruntime"):
        onnx_model()
