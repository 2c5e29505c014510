import re

import pytest

from tests.driving import Driver
from tui_vision.errors import InputError
from tui_vision.explorer.tour.figures import filled, holds
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.reader import built_in_lessons
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.ui.controls import CONTROLS


@pytest.mark.parametrize("number", range(1, 10))
def test_every_step_fits_and_every_claim_holds(number, warm_cache):
    driver = Driver("--view tour").press(str(number))
    for step in built_in_lessons()[number - 1].steps:
        assert driver.state.overlay.tour.step is step
        for text, key in ((step.say, str(step.answer or step.press or "enter")), (step.then, "enter")):
            place = driver.state.overlay.tour
            said = filled(text, place.shown or place.asked, driver.lab)
            assert not re.search(r"[…{]|\[\w", said), said
            assert said in " ".join(driver.text.split())
            assert driver.text.split("\n")[17].startswith("─"), "the text needs more than four lines"
            if place.shown:
                assert [claim for claim in step.claims if not holds(claim, place.shown, driver.lab)] == []
            driver.press(key)
    assert (driver.state.view.name, driver.state.overlay.tour) == ("tour", None)


def test_the_explorer_stays_live_and_the_text_stays_true():
    driver = Driver("--view tour").press("1 enter enter s")
    assert "down 1" in driver.text
    assert "Not quite. 46 of the 64 changed" in driver.press("1").text
    assert driver.press("backspace backspace").state.overlay.tour.number == 0
    assert driver.press("escape").state.setup.index == 10


def lesson_from(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    driver = Driver()
    return driver, find_lesson(str(tmp_path / "mine.toml"), CONTROLS)


def test_a_teachers_lesson_runs_and_a_false_claim_is_owned_up_to(tmp_path):
    step = 'set = {model = "pixels"}\r\nsay = "[b]Scores[/] {{ }} {accuracy}"\r\nclaims = ["{accuracy} > 0.99"]'
    driver, lesson = lesson_from(tmp_path, f'\ufefftitle = "Mine"\r\n[[step]]\r\n{step}')
    driver.session.state = at_step(driver.state, driver.lab, lesson, 0)
    assert "[b]Scores[/] { } 96.1% (The numbers here do not bear this out.)" in driver.text


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ('say = "x', "line 5"),
        ('sya = "x"', r"step 2 \(line 4\): unknown field 'sya'"),
        ('say = "{acuracy}"', "step 2.*unknown figure"),
        ('say = "{accuracy alter=up}"', "step 2.*up needs a whole number"),
        ('say = "x"\nset = {index = 5000}', "step 2.*from 0 to 1796"),
        ('say = "x"\nguess = ["a", "b"]\nthen = "y"', "step 2.*answer"),
        ('say = "x"\nclaims = ["1 + 1"]', "step 2.*a claim compares"),
        ('say = "x"\npress = "S"\nthen = "y"', "step 2.*unknown key"),
        ('say = "x"\nset = {model = "evil.py:f"}', "runs no code"),
        ('say = "{accuracy model=evil.py:f}"', "runs no code"),
        ('say = "x"\nset = {dials = "window=20"}', "step 2.*larger than"),
        ('say = "{confused 1 x}"', "step 2.*unknown class"),
        ('say = "{cell}"', "step 2.*inspect"),
        ('say = "{__import__}"', "unknown figure"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, step, fault):
    with pytest.raises(InputError, match=f"mine.toml.*{fault}"):
        lesson_from(tmp_path, f'title = "Mine"\n[[step]]\nsay = "Fine"\n[[step]]\n{step}\n')
