"""`tui_vision.audit`: what it takes, what the model gets, and that it agrees with the command and with a loop."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import ndimage, stats

from tests.onnx_export import export_linear
from tui_vision import Report, audit
from tui_vision.data import load_dataset
from tui_vision.errors import InputError
from tui_vision.models import trained

DIGITS = load_dataset("digits")
FIGURES = ("accuracy", "mean_accuracy", "worst_case_accuracy", "consistency")
POSES = list(product((-10, -5, 0, 5, 10), (-1, 0, 1), (-1, 0, 1)))  # (rotate, down, right)


def figures(report):
    return [getattr(report, figure) for figure in FIGURES]


def plain_loop(model, images):
    """(poses, images) answers, by SciPy and numpy alone. A turn uncovers the usual value along the borders."""
    grey = images @ [0.299, 0.587, 0.114] if images.ndim == 4 else images
    border = np.sort(np.concatenate([grey[:, [0, -1]].ravel(), grey[:, :, [0, -1]].ravel()]))
    how = {"reshape": False, "order": 1, "mode": "grid-constant", "cval": round(float(border[len(border) // 2]))}
    turned = {angle: ndimage.rotate(images.astype(float), angle, (2, 1), **how) for angle in (-10, -5, 0, 5, 10)}
    return np.array([model(np.roll(turned[angle], shift, (1, 2))).argmax(axis=1) for angle, *shift in POSES])


@pytest.mark.parametrize("colour", [False, True], ids=["grey", "colour"])
def test_the_call_the_command_and_a_plain_loop_agree(run, make_case, colour):
    images, labels, models = make_case(colour)
    report = audit(models["good"], images, labels, shift=1, rotate=10, border="wrap")
    [printed] = run("--json --data data.npz --subset all --model models.py:good --border wrap --worst 150")
    answers, truth = plain_loop(models["good"], images), np.unique(labels, return_inverse=True)[1]
    right, unaltered = answers == truth, POSES.index((0, 0, 0))
    expected = [right[unaltered].mean(), right.mean(), right.all(axis=0).mean(), (answers == answers[unaltered]).mean()]

    assert 0.1 < expected[2] < expected[1] < expected[0] < 1
    assert figures(report) == [printed[figure] for figure in FIGURES] == expected
    assert printed["shift_accuracy"] == right.mean(axis=1).reshape(5, 3, 3)[2].tolist()
    assert printed["rotation_accuracy"] == right.mean(axis=1).reshape(5, 3, 3)[:, 1, 1].tolist()
    for field in ("intervals", "classes", "failing_images", "confusions", "worst_pose", "shift_intervals"):
        assert report.to_json()[field] == printed[field]
    for place, row in enumerate(printed["classes"]):
        own = right[:, truth == place]
        assert (row["accuracy"], row["worst_case_accuracy"]) == (own[unaltered].mean(), own.all(axis=0).mean())
    exact = stats.binomtest(right.all(axis=0).sum(), len(images)).proportion_ci()
    assert report.intervals["worst_case_accuracy"] == pytest.approx(tuple(exact))

    wrong_poses = (~right).sum(axis=0)
    assert [image.wrong_poses for image in report.worst_images] == sorted(wrong_poses[wrong_poses > 0], reverse=True)
    assert {image.index for image in report.fragile_images} == set(np.flatnonzero(right[unaltered] & (wrong_poses > 0)))
    for image, row in zip(report.worst_images, printed["worst_images"], strict=True):
        pose = (image.alteration.rotate, image.alteration.down, image.alteration.right)
        assert (row["index"], row["answer"], row["alteration"]) == (image.index, image.answer, str(image.alteration))
        assert image.label == labels[image.index] != image.answer == "abc"[answers[POSES.index(pose), image.index]]
        for smaller in product(*({0, part} for part in pose)):
            assert smaller == pose or right[POSES.index(smaller), image.index]


@pytest.mark.parametrize(
    ("colour", "there", "back"),
    [
        (True, lambda x: np.moveaxis(x, 3, 1), lambda x: np.moveaxis(x, 1, 3)),
        (True, lambda x: x / np.float32(255), lambda x: x * 255),
        (False, lambda x: x[:, None], lambda x: x[:, 0]),
        (False, lambda x: x[..., None], lambda x: x[..., 0]),
        (False, lambda x: x / 127.5 - 1, lambda x: (x + 1) * 127.5),
        (False, lambda x: x.reshape(len(x), -1), lambda x: x),
    ],
    ids=["channels first", "0..1", "one channel first", "one channel last", "-1..1", "flat"],
)
def test_the_model_gets_the_layout_and_range_that_were_passed(make_case, colour, there, back):
    images, labels, models = make_case(colour)
    given, batches = there(images), []

    def model(batch):
        batches.append(batch.copy())
        return models["good"](back(batch))

    report = audit(model, given, labels, border="wrap")
    assert {batch.shape[1:] for batch in batches} == {given.shape[1:]}
    assert np.abs(np.concatenate(batches) - given[7]).reshape(-1, given[7].size).max(axis=1).min() < 1e-6
    assert figures(report) == pytest.approx(figures(audit(models["good"], images, labels, border="wrap")), abs=0.007)


def test_a_function_that_needs_bytes_gets_bytes(make_case):
    images, labels, models = make_case()

    def scales_only_bytes(batch):
        return models["unit"](batch / 255 if batch.dtype == np.uint8 else batch)

    def takes_only_bytes(batch):
        return models["good"](np.arange(256)[batch])

    expected = audit(models["good"], images, labels, rotate=0)
    for model in (scales_only_bytes, takes_only_bytes):
        assert figures(audit(model, images, labels, rotate=0)) == figures(expected)


def test_labels_are_columns_or_sorted_names_unless_classes_says(make_case):
    images, labels, models = make_case()
    good, numbers = models["good"], np.arange(len(images)) % 3
    expected = figures(audit(good, images, labels, rotate=0))

    def among_ten(batch):
        scores = np.full((len(batch), 10), -1e3)
        scores[:, [2, 5, 9]] = good(batch)
        return scores

    assert figures(audit(good, images, numbers.tolist(), rotate=0)) == expected
    assert figures(audit(among_ten, images, np.array([2, 5, 9])[numbers], rotate=0)) == expected
    names = ["z, last", "m", "a"]
    assert figures(audit(good, images, np.array(names)[numbers], classes=names, rotate=0)) == expected
    assert figures(audit(models["unit"], images, labels, input_scale="0..1", rotate=0)) == expected


def test_a_classifier_and_an_onnx_file(make_case, tmp_path):
    from sklearn.linear_model import LogisticRegression

    images, labels, _ = make_case(colour=True)
    planes = np.moveaxis(images, 3, 1) / np.float32(255)
    fitted = LogisticRegression().fit(planes[:60].reshape(60, -1), labels[:60])
    weights, biases = fitted.coef_.T.astype(np.float32), fitted.intercept_.astype(np.float32)
    path = export_linear(tmp_path / "net.onnx", weights, biases, shape=("n", 3, 12, 12))
    report, exported = audit(fitted, planes, labels, rotate=0), audit(path, planes, labels, rotate=0)
    assert report.accuracy == fitted.score(planes.reshape(len(planes), -1), labels)
    assert figures(exported) == figures(report)
    assert len(exported.to_json()["model_sha256"]) == 64


def test_a_built_in_model_by_name_or_in_hand(run):
    [printed] = run("--json --model pixels --rotate 0")
    model, held_out = trained("pixels", DIGITS), DIGITS.held_out
    images, labels = DIGITS.images[held_out], DIGITS.labels[held_out]
    for arguments in [("pixels", "digits"), ("pixels", DIGITS), (model, DIGITS), (model, images / 16, labels)]:
        assert figures(audit(*arguments, rotate=0)) == [printed[figure] for figure in FIGURES]
    assert audit("pixels", "digits", rotate=0).worst_images[0].command == printed["worst_images"][0]["command"]

    faint, some = np.minimum(images, 15)[labels > 6], labels[labels > 6]
    assert audit(model, faint, some, rotate=0).accuracy == (model.probabilities(faint).argmax(axis=1) == some).mean()
    assert audit("pixels", DIGITS.images, DIGITS.labels, rotate=0).accuracy == pytest.approx(0.9611, abs=0.002)


def test_a_failed_check_says_why_and_on_which_images(make_case):
    images, labels, models = make_case()
    old = audit(models["good"], images, labels, fail_under=0.1)
    old.check()
    for baseline in (old, models["good"]):
        report = audit(models["top_row"], images, labels, baseline=baseline)
        assert isinstance(report, Report)
        assert not report.passed
        assert report.against_baseline.worst_case.result == "worse"
        assert set(report.against_baseline.worst_case.broken) == set(report.failing_indices) - set(old.failing_indices)
    with pytest.raises(AssertionError, match="top_row is significantly worse than the baseline good") as failure:
        report.check()
    assert f"\n  {report.fragile_images[0].index} " in str(failure.value)
    assert len(str(failure.value).splitlines()) < 60
    missed = audit(models["good"], images, labels, fail_under=0.99)
    assert "is under 99.00%" in repr(missed)
    assert len(repr(missed)) < 240  # pytest cuts out the middle of anything longer
    assert str(missed).splitlines()[-2] == "Failed: good"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"labels": None}, "needs a label"),
        ({"labels": [0, 1]}, "label"),
        ({"images": np.zeros((150, 12, 12, 4))}, "1 or 3 channels"),
        ({"images": np.full((150, 12, 12), np.nan)}, "NaN"),
        ({"images": [np.zeros((2, 2)), np.zeros((3, 3))]}, "differ in shape"),
        ({"images": iter([])}, "array or a tensor"),
        ({"images": ["a.png", "b.png"]}, "pass their folder"),
        ({"images": DIGITS}, "its own labels"),
        ({"model": 7}, "function"),
        ({"scale": 16}, "from 0 to 16"),
        ({"shift": 0.5}, "whole number"),
        ({"border": "mirror"}, "unknown border"),
        ({"limit": 0}, "at least 1"),
        ({"fail_under": 90}, "from 0 to 1"),
    ],
)
def test_bad_input_is_named(make_case, change, cause):
    images, labels, models = make_case()
    with pytest.raises(InputError, match=cause):
        audit(**{"model": models["good"], "images": images, "labels": labels, **change})


def test_a_baseline_s_gate_refuses_models_that_seem_wrongly_fed(make_case):
    images, labels, models = make_case()
    good, backwards, unit = models["good"], models["backwards"], models["unit"]
    for model, baseline in [(backwards, good), (good, backwards), (good, audit(backwards, images, labels))]:
        with pytest.raises(InputError, match=r"backwards is near chance.*--input-scale or --classes"):
            audit(model, images, labels, baseline=baseline)
    with pytest.raises(InputError, match=r"unit does clearly better with the scale 0\.\.1"):
        audit(good, images, labels, baseline=unit, input_scale="0..255")
    apart = audit(unit, images, labels, input_scale="0..1")
    assert audit(good, images, labels, baseline=apart, input_scale="0..255").passed


def test_a_gate_needs_a_bar_and_a_comparison_the_same_images(make_case):
    images, labels, models = make_case()
    report = audit(models["good"], images, labels, rotate=0)
    with pytest.raises(InputError, match="fail_under or baseline"):
        report.check()
    for other in ({"rotate": 5}, {"labels": labels[::-1]}, {"images": images[:90], "labels": labels[:90]}):
        with pytest.raises(InputError, match="same images"):
            audit(models["good"], **{"images": images, "labels": labels, "rotate": 0, **other}, baseline=report)


def test_the_package_imports_nothing_until_the_audit_is_asked_for():
    script = """
import sys, tui_vision
assert "numpy" not in sys.modules
from tui_vision import audit
import tui_vision.cli.audit, tui_vision.robustness.audit.forms.as_picture
assert callable(audit)
assert not {"tui_vision.ui", "tui_vision.explorer", "scipy.stats", "PIL", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("baseline_has_curves", [False, True])
def test_a_report_shows_only_the_curves_that_its_baseline_has_too(make_case, tmp_path, baseline_has_curves):
    images, labels, models = make_case()
    earlier = audit(models["good"], images, labels, curves=baseline_has_curves)
    report = audit(models["good"], images, labels, curves=not baseline_has_curves, baseline=earlier)
    report.save(tmp_path / "audit.html")
    report.save(tmp_path / "audit.md")
    for text in (str(report), *((tmp_path / name).read_text("utf-8") for name in ("audit.html", "audit.md"))):
        assert "rotate (degrees)" in text
        assert "Left out, since the two audits did not sweep the same values: " in text
    assert ("curves" in report.to_json()) != baseline_has_curves


def test_a_baseline_may_have_had_other_standard_conditions():
    labels = np.arange(20) % 2
    figures_on_black = np.zeros((20, 12, 12))
    figures_on_black[:, 4:8, 4:8] = 0.5 + 0.5 * labels[:, None, None]
    on_noise = np.maximum(figures_on_black, np.random.default_rng(0).uniform(0, 0.45, (20, 12, 12)))

    def bright_centre(images):
        return 10 * (images[:, 5:7, 5:7].mean(axis=(1, 2)) - 0.75)

    earlier = audit(bright_centre, figures_on_black, labels, border="wrap")
    text = str(audit(bright_centre, on_noise, labels, border="wrap", baseline=earlier))
    assert (text.count("\nbrightness=0.7 "), text.count("\njpeg=30 "), text.count("\nflip=horizontal ")) == (1, 1, 2)


def test_the_size_of_an_onnx_file_is_found_under_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    export_linear(tmp_path / "net.onnx", np.ones((64, 10), np.float32), np.zeros(10, np.float32), shape=(1, 1, 8, 8))
    report = audit("~/net.onnx", DIGITS.images[:20], DIGITS.labels[:20], shift=0, rotate=0)
    assert report.origin.model_bytes == (tmp_path / "net.onnx").stat().st_size


def test_a_built_in_model_refuses_options_about_feeding():
    with pytest.raises(InputError, match="leave out input_scale"):
        audit("pixels", "digits", input_scale="0..1")
