"""The table of views, and the Robustness view on data other than the digits."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.driving import Driver
from tui_vision.core import Alteration
from tui_vision.errors import InputError
from tui_vision.explorer.configuring import command_line, configured
from tui_vision.explorer.contents.results import scores_under
from tui_vision.explorer.controls import Action, KeyGroup, View

REDNESS = """
import numpy as np

def f(images):
    red = images[:, 100:124, 100:124, 0].mean(axis=(1, 2)) / 255
    return np.stack([red, 1 - red], axis=1)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_new_view_is_one_record():
    shout = Action("Shout", lambda state, lab, _: state.saying("Hello there"), {"!": ""}, "shout")
    view = View("extra", lambda canvas, scene: canvas.write(0, 0, "painted"), (KeyGroup("Extra", [shout]),))
    driver = Driver(size=(100, 30))
    controls = driver.state.controls
    driver.session.state = replace(driver.state, controls=replace(controls, views=(*controls.views, view)))
    assert configured(driver.state, {"view": ["extra"]}, driver.lab).view is view
    screen = driver.press("shift+tab !").text
    assert all(text in screen for text in ("Extra", "painted", "Hello there", "! shout"))
    assert "--view=extra" in command_line(driver.state)
    assert ("!", "Shout") in driver.press("?").state.overlay.dialog.rows


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--view bank --page confusion", "bank view has no pages"),
        ("--view learn --page confusion", "choose from convnet, maxout"),
        ("--view bank --panel original", "unknown bank panel"),
        ("--view bnak", "choose from explore, bank"),
        ("--input-scale 0..1", "is for your own models"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Driver(options)


def test_a_page_opens_its_view():
    assert Driver("--model guess --page confusion").state.view.name == "robustness"


def test_one_photograph_is_scored_against_its_unaltered_answer(tmp_path):
    (tmp_path / "m.py").write_text(REDNESS)
    driver = Driver("flower --model m.py:f --input-scale 0..255 --resize 256 --crop 224 --classes red,other")
    assert driver.state.alteration.border == "scene"
    unaltered = scores_under(driver.state, driver.lab, "m.py:f", Alteration()).result().sureness[0, 0]
    assert f"{unaltered:.1%}" in driver.press("tab tab").text
    assert "jpeg" in driver.press("]").text
    assert re.search(r"chance of red.*JPEG 30 +\d+\.\d%", driver.press("]").text, re.DOTALL)
    assert "no labels" in driver.press("]").text
    assert "m.py:f: red" in driver.press("]").text
    assert "now says other, not red" in driver.press("B").text


def test_many_classes_get_a_list_of_mistakes_that_opens_their_images(tmp_path):
    labels = np.arange(400) % 40
    np.savez("many.npz", x=np.ones((400, 8, 8)) * labels[:, None, None], y=labels)
    (tmp_path / "m.py").write_text(
        "import numpy as np\nf = lambda x: np.eye(40)[np.where(x[:, 0, 0] == 7, 31, x[:, 0, 0]).astype(int)]"
    )
    driver = Driver("--data many.npz --model m.py:f --page confusion")
    assert re.search(r"3 7 +31", driver.text)
    assert set(labels[list(driver.press("down enter").state.setup.subset)]) == {7}


def test_text_is_edited_at_the_cursor():
    driver = Driver().press("g 1 3 left 2 home delete end 4")
    assert driver.state.overlay.dialog.typed.text == "234"
    assert driver.press("enter").state.setup.index == 234


def test_draw_shows_no_preparation_for_a_model_that_gets_the_photograph_itself(tmp_path):
    (tmp_path / "m.py").write_text(REDNESS)
    feeding = "--input-scale 0..255 --resize 256 --crop 224 --classes red,other"
    driver = Driver(f"flower --model m.py:f --model pixels {feeding} --view draw")
    assert "224×224" in driver.text
    assert "polarity" not in driver.text
    assert "polarity" in driver.press("m").text
