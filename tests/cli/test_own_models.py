"""`score`, `predict` and `features` on colour, photographs and users' models."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import softmax

from tests.robustness.stand_ins import write_photographs
from tui_vision.core import Dials, pooled_features

MODELS = """
import numpy as np

def hues(images):
    return images.mean(axis=(1, 2)) @ np.random.default_rng(0).normal(size=(3, 1000)) / 50

def reddish(images):
    with open("calls", "a") as calls:
        print(len(images), file=calls)
    return images[:, 0, 0, :2]

def tiring(images, seen=[]):
    seen.extend(images)
    assert len(seen) < 70, "tired"
    return images[:, 0, 0, :2]
"""
HUES = "--model models.py:hues --resize 40 --crop 32 --input-scale 0..255"


@pytest.fixture
def photographs(tmp_path):
    (tmp_path / "models.py").write_text(MODELS)
    return sorted(str(path.relative_to(tmp_path)) for path in write_photographs(tmp_path / "photos", 6).glob("*/*"))


def framed_by_pillow(file, side, crop):
    picture = Image.open(file)
    width = picture.width * side // picture.height
    top, left = (side - crop) // 2, (width - crop) // 2
    return picture.resize((width, side), Image.Resampling.BICUBIC).crop((left, top, left + crop, top + crop))


def test_predict_needs_no_data_and_lists_the_top_five(run, photographs):
    rows = run(f"predict --json {HUES} {' '.join(photographs)}")
    weights = np.random.default_rng(0).normal(size=(3, 1000))
    assert [row["file"] for row in rows] == photographs
    for row in rows:
        expected = softmax(np.mean(framed_by_pillow(row["file"], 40, 32), axis=(0, 1)) @ weights / 50)
        assert [answer["label"] for answer in row["top"]] == list(map(str, np.argsort(-expected)[:5]))
        assert [answer["probability"] for answer in row["top"]] == pytest.approx(np.sort(expected)[:-6:-1], rel=1e-3)
        assert row["top"][0] == {"label": row["label"], "probability": row["probability"]}
    text = run(f"predict {HUES} --top 2 {photographs[0]}").splitlines()
    assert [line.split()[-2] for line in text[1:3]] == [answer["label"] for answer in rows[0]["top"][:2]]
    assert text[3] == ""
    assert "was fed" in text[4]


def test_predict_says_when_a_model_for_small_figures_gets_unprepared_pictures(run, photographs):
    run(f"predict {HUES} {photographs[0]}")
    assert "--data" not in run.err
    run(f"predict --model models.py:hues --resize 28x28 --input-scale 0..255 {photographs[0]}")
    assert "to prepare handwriting" in run.err


def test_predict_names_each_unreadable_picture_once_and_goes_on(run, photographs):
    Path("bad.jpg").write_text("no")
    rows = run(f"predict --json {HUES} bad.jpg {photographs[0]} missing.png", code=2)
    assert [row["file"] for row in rows] == photographs[:1]
    assert (run.err.count("bad.jpg"), run.err.count("missing.png")) == (1, 1)
    assert run(f"predict --json {HUES} bad.jpg", code=2) == []
    run(f"predict {HUES} --skip crop {photographs[0]}", code=2)
    assert "--skip is for" in run.err


def test_predict_streams_and_outlives_a_model_that_fails_late(run, photographs):
    files = [f"{number}.png" for number in range(150)]
    for number, file in enumerate(files):
        Image.new("RGB", (8, 8), (number, 100, 0)).save(file)
    models = "--model models.py:reddish --model models.py:tiring --input-scale 0..255"
    rows = run(f"predict --json {models} {' '.join(files)}", code=2)
    assert run.out == json.dumps(rows, indent=2) + "\n"
    assert [row["label"] for row in rows if row["model"].endswith("reddish")] == ["1"] * 100 + ["0"] * 50
    assert 0 < sum(row["model"].endswith("tiring") for row in rows) < 70
    assert run.err.count("tired") == 1


def test_score_says_what_the_data_lacks_and_how_the_model_was_fed(run, photographs):
    for part, classes in (("train", 3), ("test", 2)):
        write_photographs(Path("set") / part, 6, classes)
    Path("set/test/1/broken.png").write_bytes(Path("set/test/1/001.png").read_bytes()[:2000])
    command = f"score --data set {HUES} --alter flip=horizontal"
    [row] = run(f"{command} --json")
    assert (row["missing_classes"], row["leaked"], row["unreadable"], row["images"]) == (["2"], 6, 1, 6)
    assert (row["border"], row["changes_meaning"], row["consistency"]) == ("scene", False, 1)
    assert row["input"]["size"]["decided_by"] == "option"
    assert any("broken.png" in note for note in row["notes"])
    text = run(command)
    assert "6 held-out images of 13, from only 2 of its 3 classes, 6 of them also in training" in text
    assert "models.py:hues was fed" in text
    assert "broken.png" in run.err


def test_a_slow_model_is_called_only_a_few_times(run, photographs):
    images = np.random.default_rng(0).integers(0, 256, (300, 16, 16, 3), np.uint8)
    np.savez("noise.npz", images=images, labels=images[:, 0, 0, :2].argmax(axis=1))
    [row] = run("score --json --data noise.npz --subset all --model models.py:reddish --input-scale 0..255")
    assert row["accuracy"] == 1
    assert len(Path("calls").read_text().split()) <= 4


def test_features_of_photographs_are_of_their_luminance(run, photographs):
    shutil.copy(photographs[0], "photos/1/zz.png")
    Path("photos/1/zz.png").write_bytes(Path("photos/1/zz.png").read_bytes()[:2000])
    run("features --data photos --out f.npy --dials kernels=2,window=32,stride=32,pooling=mean", code=2)
    greys = np.array([framed_by_pillow(file, 256, 224).convert("L") for file in photographs])
    features = np.load("f.npy")
    np.testing.assert_allclose(features[:6], pooled_features(greys, Dials(2, 3, 32, 32, "mean")), atol=0.02)
    assert np.isnan(features[6]).all()
    assert "zz.png" in run.err
