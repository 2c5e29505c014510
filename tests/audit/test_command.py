"""`vision-tui audit`: its gates, its files, and what it says of the data and the models."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import xml.dom.minidom
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats

from tests.driving import Driver
from tests.onnx_export import export_linear, fit_linear
from tui_vision.core import Alteration
from tui_vision.data import load_dataset
from tui_vision.models import trained
from tui_vision.text import byte_size

DIGITS = load_dataset("digits")
CASE = "--data data.npz --subset all"


def write_digits(folder, indices, names=("Zero", "one", "two")):  # Capitals sort first, as they do for torchvision.
    for index in indices:
        (place := folder / names[DIGITS.labels[index]]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(DIGITS.images[index] * 15).save(place / f"{index}.png")


def test_a_built_in_model_with_a_blank_border_agrees_with_scipy(run):
    [report] = run("--json --model pixels --shift 1 --rotate 5 --limit 200 --border blank --curves")
    chosen, model = DIGITS.held_out[:200], trained("pixels", DIGITS)
    images, truth = DIGITS.images[chosen].astype(float), DIGITS.labels[chosen]
    turned = [
        ndimage.rotate(images, angle, (2, 1), reshape=False, order=1, mode="grid-constant") for angle in (-5, 0, 5)
    ]
    poses = [ndimage.shift(stack, (0, y, x), order=0) for stack, y, x in product(turned, (-1, 0, 1), (-1, 0, 1))]
    answers = np.array([model.probabilities(pose).argmax(axis=1) for pose in poses])
    assert (report["images"], report["poses"], report["accuracy"]) == (200, 27, (answers[13] == truth).mean())
    assert report["mean_accuracy"] == (answers == truth).mean()
    assert report["worst_case_accuracy"] == (answers == truth).all(axis=0).mean()
    assert report["consistency"] == (answers == answers[13]).mean()
    assert report["curves"]["noise"]["accuracy"][0] == report["standard"][0]["accuracy"] == report["accuracy"]
    assert [row["alteration"] for row in report["standard"] if row["changes_meaning"]] == ["flip=horizontal"]


def test_the_verdict_of_a_threshold_is_on_stdout_and_in_the_json(run):
    assert "pixels: worst-case accuracy 0.00% is under 50.00%" in run("--model pixels --fail-under 0.5", code=1)
    assert "is under 50.00%" in run.err
    [report] = run("--json --model pixels --shift 0 --rotate 0 --fail-under 95%")
    assert report["passed"]
    assert "meets 95.00%" in report["verdict"][0]
    assert run("--model pixels --rotate 0 --curves --ascii").isascii()


def test_a_baseline_fails_only_a_significantly_worse_model(run, make_case):
    make_case()
    [worse] = run(f"--json {CASE} --model models.py:top_row --baseline models.py:good", code=1)
    [good] = run(f"--json {CASE} --model models.py:good --baseline models.py:top_row")
    test = worse["against_baseline"]
    assert set(test["broken_images"]) == set(worse["failing_images"]) - set(good["failing_images"])
    assert set(test["fixed_images"]) == set(good["failing_images"]) - set(worse["failing_images"])
    assert test["p_value"] == pytest.approx(stats.binomtest(test["fixed"], test["fixed"] + test["broken"]).pvalue)
    assert (test["result"], good["against_baseline"]["result"]) == ("worse", "better")
    assert "from {:+.1f} to {:+.1f} points".format(*100 * np.array(test["interval"])) in worse["verdict"][0]
    assert test["other"]["worst_case_accuracy"] == good["worst_case_accuracy"]

    [few] = run(f"--json {CASE} --limit 9 --model models.py:top_row --baseline models.py:good")
    assert few["against_baseline"]["difference"] < 0
    assert few["against_baseline"]["result"] == "not significant"
    assert "Passed" in run(f"{CASE} --model models.py:good --baseline models.py:good")
    both = run(f"--json {CASE} --model models.py:good --model models.py:top_row")
    assert both[1]["against_first"] == test


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("", ""),
        ("--curves", " or --no-curves"),
        ("--report a.md", " or --no-curves"),
        ("--report a.md --no-curves", ""),
    ],
)
def test_curves_can_be_turned_off_and_the_forecast_says_so(run, monkeypatch, options, remedy):
    def always_long(work, tell):
        tell("2 minutes")
        return work

    monkeypatch.setattr("tui_vision.robustness.audit.measuring.with_forecast", always_long)
    [report] = run(f"--json --model pixels --baseline guess --limit 20 --rotate 0 {options}")
    assert ("curves" in report) == bool(remedy)
    assert f"pixels, one of 2 models, will take about 2 minutes; --limit{remedy} would" in run.err


def test_the_weakest_class_of_any_model_comes_first(run):
    options = "--model pixels --model pooled --rotate 0"
    lowest = np.min(
        [[one["worst_case_accuracy"] for one in row["classes"]] for row in run(f"--json {options}")], axis=0
    )
    rows = run(options).partition("the weakest first\n")[2].splitlines()
    order = [int(row.split()[0]) for row in rows if row.strip()[:1].isdecimal()][:10]
    assert lowest[order].tolist() == sorted(lowest)


def test_missing_classes_are_named_as_in_the_tables(run, make_case):
    make_case(names=("n01", "n02", "n03"))
    Path("names.txt").write_text("n01 ant\nn02 bee\nn03 cat\n")
    options = f"{CASE} --model models.py:good --classes names.txt --limit 2 --rotate 0"
    assert "1 of the 3 classes: cat" in run(options)
    assert run(f"--json {options}")[0]["missing_classes"] == ["n03"]


def test_a_loss_that_the_worst_case_hides_is_told(run):
    assert "But on unaltered images, edges is significantly worse" in run("--model edges --baseline pixels --shift 2")


@pytest.mark.parametrize("gate", ["--fail-under 0.1", "--baseline models.py:unit"])
def test_a_gate_never_rests_on_the_trial(run, make_case, gate):
    make_case()
    [report] = run(f"--json {CASE} --model models.py:unit")
    assert report["input"]["values"]["decided_by"] == "trial"
    assert run(f"{CASE} --model models.py:unit {gate}", code=2) == ""
    pins = run.err.strip().rpartition("give ")[2]
    assert pins.split() == report["input"]["options"]
    [pinned] = run(f"--json {CASE} --model models.py:unit {gate} {pins}")
    assert pinned["worst_case_accuracy"] == report["worst_case_accuracy"]


@pytest.mark.parametrize(("model", "baseline"), [("backwards",) * 2, ("good", "backwards"), ("backwards", "good")])
def test_a_baseline_s_gate_refuses_a_model_near_chance(run, make_case, model, baseline):
    make_case()
    assert run(f"{CASE} --classes a,b,c --model models.py:{model} --baseline models.py:{baseline}", code=2) == ""
    assert "models.py:backwards is near chance" in run.err
    assert "--input-scale or --classes" in run.err


def test_near_chance_is_the_first_note(run, make_case):
    make_case()
    text = run(f"{CASE} --classes a,b,c --model pixels --model models.py:backwards --rotate 0")
    first, *others = (line for line in text.splitlines() if line.startswith("note: "))
    assert "near chance" in first
    assert others


def test_a_shared_scale_is_obeyed_and_checked_for_each_model(run, make_case):
    make_case()
    shared = f"{CASE} --rotate 0 --input-scale 0..255 --model models.py:good"
    doubt = "models.py:unit does clearly better with the scale 0..1"
    good, unit = run(f"--json {shared} --model models.py:unit")
    assert (good["notes"], unit["input"]["values"]["value"]) == ([], "0..255")
    assert doubt in unit["notes"][0]
    assert doubt in run(f"{shared} --model models.py:unit").partition("Not a fair comparison")[2]
    for gate in ("--baseline models.py:unit", "--model models.py:unit --fail-under 0"):
        run(f"{shared} {gate}", code=2)
        assert doubt in run.err
        assert "--baseline-input-scale" in run.err
    [apart] = run(f"--json {shared} --baseline models.py:unit --baseline-input-scale 0..1")
    assert apart["against_baseline"]["difference"] == 0
    [alone] = run(f"--json {CASE} --rotate 0 --input-scale 0..255 --model models.py:unit")
    assert "clearly better" not in "".join(alone["notes"])


def test_a_model_that_fails_makes_the_audit_incomplete(run, make_case):
    make_case()
    text = run(f"{CASE} --model models.py:broken --model models.py:good --fail-under 0.1 --report r.md", code=2)
    assert "Incomplete: models.py:broken" in text
    assert "Incomplete" in Path("r.md").read_text("utf-8").splitlines()[0]
    assert run(f"{CASE} --model models.py:good --baseline models.py:broken", code=2) == ""
    assert "no weights" in run.err


def test_missing_classes_leaks_and_unreadable_pictures_are_in_the_text_and_the_json(run, tmp_path):
    first = np.flatnonzero(DIGITS.labels < 3)[:60]
    write_digits(tmp_path / "leaky" / "train", first)
    write_digits(tmp_path / "leaky" / "test", first[DIGITS.labels[first] < 2][:14])
    (tmp_path / "leaky" / "test" / "one" / "torn.png").write_text("no")
    options = "--data leaky --model pixels --shift 0 --rotate 0 --fail-under 0.9"
    [report] = run(f"--json {options}")
    assert (report["missing_classes"], report["leaked"], report["images"]) == (["two"], 14, 14)
    notes = "\n".join(line for line in run(options).splitlines() if line.startswith("note: "))
    assert "14 of its 14 held-out images are also training images" in notes
    assert "torn.png" in notes
    assert notes.count("1 of") == 1
    assert notes.count(": two") == 1
    [report] = run(f"--json {options} --subset all")
    assert report["missing_classes"] == []
    assert "1 of" not in "".join(report["notes"])


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_command_of_a_worst_image_opens_the_explorer_on_its_wrong_answer(run, tmp_path):
    folder = "my 'data'\x1b[2J\n"
    write_digits(tmp_path / folder, np.flatnonzero(DIGITS.labels < 3)[:90])
    weights, biases = fit_linear(load_dataset(folder))
    export_linear(tmp_path / "$net.onnx", weights * 255, biases)
    options = ["--data", folder, "--subset", "all", "--model", "$net.onnx", "--input-scale", "0..1", "--shift", "2"]
    [report] = run(["--json", *options])
    assert report["model_sha256"] == hashlib.sha256(Path("$net.onnx").read_bytes()).hexdigest()
    text = run(options)
    for image in report["fragile_images"][:3]:
        assert image["file"].startswith(image["label"])
        assert image["command"] in text
        read_back = subprocess.run(
            ["bash", "-c", f"printf '%s\\0' {image['command']}"], capture_output=True, check=True
        )
        program, *words = map(os.fsdecode, read_back.stdout.split(b"\0")[:-1])
        assert (program, words[0]) == ("vision-tui", f"--data={folder}")
        explorer = Driver(shlex.join(words), size=(120, 40))
        assert f"{image['answer']} ✗" in explorer.text
        assert f"#{image['index']} " in explorer.text
        assert Alteration.parse(image["alteration"], "wrap").describe() in explorer.text


def test_an_onnx_model_audits_like_the_same_model_in_python(run, tmp_path):
    write_digits(tmp_path / "images", np.flatnonzero(DIGITS.labels < 3)[:90])
    weights, biases = fit_linear(load_dataset("images"))
    export_linear(tmp_path / "net.onnx", weights, biases, shape=(1, 1, 8, 8))
    np.savez("net.npz", weights=weights, biases=biases)
    (tmp_path / "net.py").write_text(
        "import numpy as np\nnet = np.load('net.npz')\n"
        "same = lambda x: x.reshape(len(x), -1) @ net['weights'] + net['biases']"
    )
    onnx, python = run("--json --data images --model net.onnx --model net.py:same --input-scale source")
    assert "27 held-out images of 90" in run.err
    assert onnx["accuracy"] > 0.9
    run("--data images --model net.onnx --model net.py:same --input-scale source --report a.md --no-curves")
    size = byte_size(Path("net.onnx").stat().st_size)
    costs = rf"`net.onnx` [\d.]+ ms \(a file of {size}\); `net.py:same` [\d.]+ ms\."
    assert re.search(costs, Path("a.md").read_text("utf-8"))
    assert (onnx["shift_accuracy"], onnx["consistency"]) == (python["shift_accuracy"], python["consistency"])


def test_heat_maps_show_small_differences_and_replace_no_file_unasked(run, make_case):
    run("--model pixels --rotate 0 --heat-maps maps.svg")
    assert ">46<" in xml.dom.minidom.parse("maps.svg").toxml()
    make_case()
    [report] = run(f"--json {CASE} --model models.py:top_row --rotate 0 --heat-maps maps.svg --force")
    fills = {cell.getAttribute("fill") for cell in xml.dom.minidom.parse("maps.svg").getElementsByTagName("rect")}
    assert len(fills - {"#ffffff"}) == len(np.unique(report["shift_accuracy"])) > 2
    run("--model pixels --rotate 0 --heat-maps maps.png")
    assert len(Image.open("maps.png").getcolors(1 << 20)) > 4
    run("--model pixels --heat-maps maps.png", code=2)
    assert "--force" in run.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--shift 99", "from 0 to 7"),
        ("--rotate nan", "from 0 to 180"),
        ("--limit 0", "at least 1"),
        ("--worst -1", "at least 0"),
        ("--fail-under most", "0.9"),
        ("--fail-under 1.5", "90%"),
        ("--baseline nosuch", "unknown model"),
        ("--baseline pixels --baseline edges", "twice"),
        ("--baseline pixels --baseline-input-scale 0..1", "not trained here"),
        ("--baseline a.onnx --baseline-input-scale 0..1 --input-scale 0..1", "applies to no model"),
        ("--report audit.pdf", ".html or .md"),
        ("--report no/where.md", "no folder"),
    ],
)
def test_bad_input_gets_one_line(run, options, cause):
    assert run(options, code=2) == ""
    assert cause in run.err
    assert run.err.count("\n") == 1
