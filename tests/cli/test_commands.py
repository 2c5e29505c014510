import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from tests.onnx_export import export_linear, fit_linear
from tui_vision.cli.commands import COMMANDS, parse, parser_for
from tui_vision.core import feature_maps, oriented_kernels
from tui_vision.data import load_dataset

APP = [sys.executable, "-m", "tui_vision"]
DIGITS = load_dataset("digits")
ONE_IMAGE = 1 / 540 + 1e-4


def test_score_reproduces_the_lessons_figures(run):
    rows = run("score --json --model pixels --model edges --model both --model guess")
    assert [row["accuracy"] for row in rows] == pytest.approx([0.9611, 0.7759, 0.9815, 0.1019], abs=3 * ONE_IMAGE)
    alterations = ["right=1", "down=2", "brightness=0.70", "flip=horizontal"]
    rows = run("score --json --model pixels --alter " + " --alter ".join(alterations))
    assert [row["alteration"] for row in rows] == alterations
    assert [row["accuracy"] for row in rows] == pytest.approx([0.4630, 0.0852, 0.9630, 0.3852], abs=ONE_IMAGE)
    [blank] = run("score --json --model pixels --alter down=2 --border blank")
    assert blank["accuracy"] == pytest.approx(0.0963, abs=ONE_IMAGE)
    assert "change of meaning" in run("score --model guess --alter flip=vertical")


def test_show_prints_the_lessons_pictures(run):
    assert "|@@= :@|" in run("show --model pixels --index 0 --padding valid")
    [shown] = run("show --json --model pixels --index 0 --padding valid --kernel sharpen --alter none")
    assert shown["pictures"]["convolved"][3] == "+#  @@"
    text = run("show --model pixels --alter right=1 --ascii")
    assert "1 wrong" in text
    assert "96.1% -> 46.3%" in text
    assert text.isascii()


def test_a_users_model_may_print_or_fail_without_spoiling_the_results(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nprint('hello')\nbad = lambda x: 1 / 0\n"
        "def noisy(x):\n print('hi')\n return np.ones((len(x), 10))"
    )
    rows = run("score --json --model mine.py:bad --model mine.py:noisy --model pixels", code=2)
    assert [row["model"] for row in rows] == ["mine.py:noisy", "pixels"]
    assert "ZeroDivisionError" in run.err
    assert "near chance" in run.err


def test_predict_reports_blank_and_bad_pictures_and_keeps_the_rest(run, tmp_path):
    Image.fromarray((255 - DIGITS.images[10] * 15.9).astype(np.uint8)).resize((80, 80)).save("zero\x1b[2J.png")
    Image.new("RGB", (50, 50), "ivory").save("blank.png")
    (tmp_path / "bad.png").write_text("no")
    rows = run("predict --json --model pixels 'zero\x1b[2J.png' bad.png blank.png", code=2)
    assert [(row["label"], row["blank"]) for row in rows] == [("0", False), ("blank", True)]
    assert "bad.png" in run.err
    assert "\x1b" not in run("predict --model pixels 'zero\x1b[2J.png'")


def test_predict_takes_the_pictures_below_a_folder(run, tmp_path):
    (tmp_path / "scans/more").mkdir(parents=True)
    (tmp_path / "scans/notes.txt").write_text("no")
    run("predict --model pixels scans", code=2)
    assert "scans: holds no pictures" in run.err
    for name, index in (("scans/a.png", 10), ("scans/more/b.png", 11)):
        Image.fromarray((DIGITS.images[index] * 15.9).astype(np.uint8)).save(name)
    rows = run("predict --json --model pixels scans")
    assert [(row["file"], row["label"]) for row in rows] == [("scans/a.png", "0"), ("scans/more/b.png", "1")]
    assert "notes.txt" in run.err


def test_real_handwriting(run, public_data, warm_cache):
    files = sorted((public_data / "handwriting").glob("*.png"))
    rows = run(f"predict --json --model robust {shlex.join(map(str, files))}")
    assert [row["label"] for row in rows] == [file.stem for file in files]


def test_features_are_the_cores(run):
    run("features --out f.npy --dials kernels=4,window=2,pooling=sum")
    expected = feature_maps(DIGITS.images, oriented_kernels(4), size=2, how="sum")
    assert np.array_equal(np.load("f.npy"), expected.reshape(1797, -1))
    run("features --out f.npy --force --subset 3,5 --padding wrap --conv-stride 2 --dilation 2")
    expected = feature_maps(DIGITS.images[[3, 5]], padding="wrap", conv_stride=2, dilation=2)
    assert np.array_equal(np.load("f.npy"), expected.reshape(2, -1))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_features_leave_no_file(tmp_path, ending):
    command = [*APP, "features", "--data", "shapes", "--out", "f.npy", "--dials", "kernels=32,window=28,stride=1"]
    script = (
        "import time, tui_vision.core as c; c.pooled_features = lambda *_: time.sleep(60); import tui_vision.__main__"
    )
    with subprocess.Popen([APP[0], "-c", script, *command[3:]], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not list(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(ending)
        assert process.communicate()[1] == b""
    assert process.returncode == 128 + ending
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command_line", "cause"),
    [
        ("show --kernel sobel", "choose from vertical, horizontal"),
        ("show --kernel nan,0,0/0,0,0/0,0,0", "finite number"),
        ("show --kernel 1,2/3", "3×3, 5×5 or 7×7"),
        ("show --index 1797", "from 0 to 1796"),
        ("show --index -1", "from 0 to 1796"),
        ("show --dials window=9", "larger than the 8×8 map"),
        ("score --model resnet", "choose from guess, pixels"),
        ("score --model model.pkl", "wrap.py"),
        ("score --alter right=one", "needs a number"),
        ("score --border mirror", "wrap, blank"),
        ("score --data nowhere", "digits, shapes, mnist"),
        ("score --frobnicate", "vision-tui score --help"),
        ("score --data digits --data shapes", "--test-data"),
        ("score --model pixels --input-scale 0..1", "--input-scale is for your own models"),
        ("score --model pixels --classes 1,0", "--classes is for your own models"),
        ("score --model pixels --dials window=2", "--dials changes only pooled"),
        ("score --model pixels --dilation 2", "--dilation changes only pooled"),
        ("predict a.png --alter right=1 --alter down=1", "given twice"),
        ("predict a.png --top 0", "at least 1"),
        ("predict a.png --model net.onnx --labels a.csv", "give --data"),
        ("features --out no/where.npy", "no folder"),
        ("tour 12", "1 or pixels"),
        ("scroe", "score"),
        ("--model pixels score", "goes before its options"),
        ("missing.png", "missing.png"),
        ("", "ssh -t"),
    ],
)
def test_bad_input_gets_one_line(run, command_line, cause):
    assert run(command_line, code=2) == ""
    assert cause in run.err
    assert run.err.count("\n") == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_short_and_its_examples_parse(command):
    short, full = (parser_for(command, everything).format_help() for everything in (False, True))
    assert "--ascii" in full
    assert "--ascii" not in short.partition("examples:")[0]
    examples = short.partition("examples:")[2].strip().splitlines()
    assert {parse(shlex.split(example, comments=True)[1:]).command for example in examples} >= {command}


def test_launches_that_race_for_one_cache_all_succeed(empty_cache):
    command = [*APP, "score", "--json", "--model", "guess", "--model", "pixels"]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(8)]
    outputs = {racer.communicate()[0] for racer in racers}
    assert [racer.returncode for racer in racers] == [0] * 8
    assert len(outputs) == 1


def test_an_onnx_model_scores_like_the_same_model_in_python_on_a_folder(run, tmp_path):
    names = ["Zero", "one", "two"]  # Capitals sort first, as they do for torchvision.
    for index in np.flatnonzero(DIGITS.labels < 3)[:90]:
        (folder := tmp_path / "images" / names[DIGITS.labels[index]]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(DIGITS.images[index] * 15).save(folder / f"{index}.png")
    weights, biases = fit_linear(load_dataset("images"))
    export_linear(tmp_path / "net.onnx", weights, biases, shape=(1, 1, 8, 8))
    np.savez("net.npz", weights=weights, biases=biases)
    (tmp_path / "net.py").write_text(
        "import numpy as np\nnet = np.load('net.npz')\n"
        "same = lambda x: x.reshape(len(x), -1) @ net['weights'] + net['biases']\n"
        "backwards = lambda x: same(x)[:, ::-1]"
    )
    onnx, python = run("score --json --alter right=1 --data images --model net.onnx --model net.py:same")
    assert "27 held-out images of 90" in run.err
    assert 0.5 < onnx["accuracy"] < 1
    assert (onnx["accuracy"], onnx["consistency"]) == (python["accuracy"], python["consistency"])
    run("score --data images --model net.py:backwards")
    assert "--classes (taken as Zero, one, two)" in run.err
    [row] = run("score --json --data images --model net.py:backwards --classes two,one,Zero --subset all")
    assert (row["images"], row["accuracy"] > 0.9, run.err) == (90, True, "")


def test_an_output_path_may_start_with_a_tilde(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    run("features --subset 0,1 --out=~/two.npy")
    assert len(np.load(tmp_path / "two.npy")) == 2
