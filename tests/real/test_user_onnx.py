"""Real ONNX files, against accuracies that were measured with their own preprocessing."""

import shutil

import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from tests.models.user.feeding import DIGITS, IMAGES, WORDS, load
from tests.real.commands import rows, score_photographs
from tests.real.exports import export_resnet
from tui_vision.data import dataset_of_arrays
from tui_vision.models.pretrained import download
from tui_vision.progress import completed


@pytest.mark.parametrize(("options", "decided_by"), [(["--input-scale", "imagenet"], "option"), ([], "trial")])
def test_resnet20(public_data, capsys, options, decided_by):
    given = ["--data", public_data / "cifar10.zip", "--model", public_data / "models/cifar-resnet20.onnx", *options]
    (row,) = rows(capsys, "score", *given)
    assert row["accuracy"] == pytest.approx(0.804, abs=0.0011)
    assert row["input"]["values"] == {"value": "imagenet", "decided_by": decided_by}


def test_resnet20_within_a_pixel(public_data, capsys):
    given = ["--data", public_data / "cifar10.zip", "--model", public_data / "models/cifar-resnet20.onnx"]
    shifts = [f"--alter=right={right},down={down}" for right in (-1, 0, 1) for down in (-1, 0, 1)]
    scored = rows(capsys, "score", *given, "--input-scale", "imagenet", "--border", "wrap", *shifts)
    assert np.mean([row["accuracy"] for row in scored]) == pytest.approx(0.801, abs=0.0011)


@pytest.fixture(scope="module")
def resnet50(tmp_path_factory):
    return export_resnet("microsoft/resnet-50", tmp_path_factory.mktemp("export") / "resnet50.onnx")


def test_resnet50_by_options(public_data, capsys, resnet50):
    options = ["--input-scale", "imagenet", "--resize", "256", "--crop", "224"]
    assert score_photographs(capsys, public_data, resnet50, *options) == (pytest.approx(194, abs=1), {"option"})


def test_resnet50_by_trial(public_data, capsys, resnet50):
    assert score_photographs(capsys, public_data, resnet50) == (pytest.approx(194, abs=2), {"trial", "default"})


def test_an_export_with_four_free_axes_beside_its_settings(public_data, capsys, tmp_path):
    path = export_resnet("microsoft/resnet-18", tmp_path / "model.onnx", free_axes=range(4))
    for name in ("config.json", "preprocessor_config.json"):
        shutil.copy(completed(download("resnet18")) / name, tmp_path)
    assert score_photographs(capsys, public_data, path) == (pytest.approx(167, abs=1), {"model"})
    exported, built_in = rows(capsys, "predict", "china", "--model", path, "--model", "resnet18")
    assert [answer["label"] for answer in exported["top"]] == [answer["label"] for answer in built_in["top"]]


@pytest.mark.parametrize("names", [np.arange(10), np.arange(1, 11), np.array(WORDS)], ids=["from 0", "from 1", "words"])
@pytest.mark.parametrize("count", [2, 3, 10])
@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (SVC(), None),
        (SVC(decision_function_shape="ovo"), None),
        (SVC(decision_function_shape="ovo"), {"zipmap": False}),
        (RandomForestClassifier(5, random_state=0), None),
        (RandomForestClassifier(5, random_state=0), {"zipmap": False}),
    ],
    ids=str,
)
def test_skl2onnx_exports_answer_as_predict_does(tmp_path, estimator, options, count, names):
    labels, pixels = names[DIGITS.labels % count], DIGITS.images.reshape(-1, 64).astype(np.float32)
    estimator.fit(pixels[::5], labels[::5])
    (path := tmp_path / "model.onnx").write_bytes(to_onnx(estimator, pixels[:1], options=options).SerializeToString())
    model = load(path, dataset_of_arrays(DIGITS.images, labels, "digits"), input_scale="source")
    answers = np.array(model.classes)[model.probabilities(IMAGES).argmax(axis=1)]
    assert (answers == estimator.predict(pixels[DIGITS.held_out]).astype(str)).all()
