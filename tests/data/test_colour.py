"""One picture with colour, among many that are read on demand."""

import json
import time

import numpy as np
import pytest
from PIL import Image

from tests.driving import new_session
from tui_vision.cli import main
from tui_vision.data import ReadOptions, load_dataset
from tui_vision.data.pictures import colour
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render

COUNT, RED = 210, (200, 0, 0)
MODEL = """
import numpy as np

def redness(images):
    red = (images[..., 0] - images[..., 1]).mean(axis=(1, 2)) if images.ndim == 4 else np.zeros(len(images))
    return np.stack([np.ones(len(images)), red], axis=1)
"""


@pytest.fixture(params=["L", "RGB"])
def folder(request, tmp_path, empty_cache):
    """Grey pictures, with one channel or three. Only the second has colour, and a sample steps over it."""
    (tmp_path / "data/plain").mkdir(parents=True)
    (tmp_path / "data/red").mkdir()
    for number in range(COUNT):
        Image.new("L", (130, 130), number).convert(request.param).save(tmp_path / f"data/plain/{number}.png")
    for number in range(3):
        Image.new("L", (130, 130), number).convert(request.param).save(tmp_path / f"data/red/{number}.png")
    Image.new("RGB", (130, 130), RED).save(tmp_path / "data/red/1.png")
    return tmp_path / "data"


def test_the_colour_is_kept(folder):
    dataset = load_dataset(str(folder))
    assert dataset.lazy
    assert (dataset.images[dataset.files.index("red/1.png")] == RED).all()
    assert (dataset.images[7] == (7, 7, 7)).all()
    assert not load_dataset(str(folder), ReadOptions(grey=True)).colour


def test_a_model_gets_it(folder, capsys):
    (folder.parent / "model.py").write_text(MODEL)
    options = ["--data", str(folder), "--subset", "all", "--input-scale", "source", "--classes", "plain,red", "--json"]
    assert main(["score", "--model", f"{folder.parent}/model.py:redness", *options]) == 0
    [row] = json.loads(capsys.readouterr().out)
    assert row["accuracy"] == pytest.approx((COUNT + 1) / (COUNT + 3))


def test_grey_is_remembered_until_a_file_changes(folder, monkeypatch):
    Image.new("RGB", (130, 130), (9, 9, 9)).save(folder / "red/1.png")
    assert load_dataset(str(folder)).images[:2].shape == (2, 130, 130)
    with monkeypatch.context() as patch:
        patch.setattr(colour, "_may_have_colour", lambda place: pytest.fail("searched again"))
        assert not load_dataset(str(folder)).colour
    Image.new("RGB", (130, 130), RED).save(folder / "red/1.png")
    assert load_dataset(str(folder)).colour


def test_the_app_opens_first_and_then_turns_to_colour(folder):
    session = new_session(f"--data {folder} --model guess")
    assert session.state.dataset.may_hide_colour
    session.lab.scheduler.work_behind(lambda urgent: None)
    screens, deadline = [], time.monotonic() + 60
    while not session.state.dataset.colour and time.monotonic() < deadline:
        with session.frame():
            screens.append(render(Scene(session.state, session.lab)).text)
        time.sleep(0.01)
    session.lab.scheduler.close()
    assert "checking that every picture is grey" in screens[0]
    assert "Some pictures have colour" in screens[-1]
    assert np.all(session.state.dataset.images[COUNT + 1] == RED)
