import re
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate2d
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from tests.driving import Driver
from tests.touring import take_lesson, take_steps
from tui_vision.cli import main
from tui_vision.core import Dials, pooled_features
from tui_vision.errors import InputError
from tui_vision.explorer.tour import flow, race
from tui_vision.explorer.tour.figures import NOT_READY, filled
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.folds import window_scores
from tui_vision.explorer.tour.reader import built_in_lessons
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.ui.controls import CONTROLS

RELEASED_LESSONS = sorted((Path(__file__).parents[1] / "lessons").glob("format-1-*.toml"))


@pytest.mark.parametrize("number", range(1, 11))  # The last needs real weights, and is among those tests.
def test_every_step_fits_and_every_claim_holds(number, warm_cache):
    take_lesson(number)


def test_the_explorer_stays_live_and_the_text_stays_true():
    driver = Driver("--view tour").press("1 enter enter s")
    assert "down 1" in driver.text
    assert "Not quite. The 46 lit numbers have changed" in driver.press("1").text
    assert driver.press("backspace backspace").state.overlay.tour.number == 0
    assert driver.press("escape").state.setup.index == 10


def test_only_the_first_guess_counts_and_the_recap_leads_to_the_next_lesson():
    driver = Driver("--view tour").press("3 enter enter 3 backspace 1 enter enter 2 enter")
    assert "You guessed 1 of 2 correctly." in driver.text
    assert driver.press("enter").state.overlay.tour.lesson is built_in_lessons()[3]


def test_a_step_shows_only_what_it_names_and_keeps_the_users_style():
    driver = Driver("--view tour").press("1 H")
    assert "pooled" not in driver.text
    assert driver.press("enter enter 3 enter enter enter").state.appearance.style == "blocks"


def test_the_real_network_asks_before_it_downloads(monkeypatch):
    monkeypatch.setattr(flow, "downloaded_folder", lambda name: None)
    driver = Driver("--view tour").press("up enter")
    assert "Download it?" in driver.text
    assert "MB" in driver.text
    assert driver.press("escape").state.overlay.tour is None


def test_the_menu_remembers_the_lessons_that_were_finished():
    driver = Driver("--view tour").press("3 enter enter 3 enter enter 2 enter enter escape")
    assert re.search(r"From edges to a description +1 of 2 correct, done", driver.text)
    assert driver.text.count("done") == 1


def test_the_footer_of_an_exhibit_offers_only_the_lessons_keys():
    driver = Driver("--view tour").press("1")
    assert driver.text.splitlines()[-1].split("  ") == [" Enter go on", "Bksp back", "Esc leave", "? help", "q quit"]
    assert "dial" in driver.press("tab").text.splitlines()[-1]


def test_a_sentence_waits_for_its_figure():
    driver = Driver("--model guess")
    driver.lab.scheduler.work_behind(lambda urgent: None)  # No frame is drawn, so nothing runs.
    text = "A {label}. It scores {accuracy alter=zoom=1.5}. Or {consistency}. Will it {{last}}?"
    assert filled(text, driver.state, driver.lab) == f"A 0. {NOT_READY} Will it {{last}}?"


def test_cross_validation_agrees_with_scikit_learn():
    driver = Driver("--model guess")
    dataset, scores = driver.state.dataset, window_scores(driver.state, driver.lab).result()
    for window in 3, 5:
        features = pooled_features(dataset.images[dataset.train], Dials(window=window))
        model = make_pipeline(Normalizer(), StandardScaler(), LogisticRegression(max_iter=1000))
        expected = cross_val_score(model, features, dataset.labels[dataset.train]).mean()
        assert scores[window] == pytest.approx(expected, abs=0.04)


def test_the_race_is_fair():
    images, kernels = np.random.default_rng(0).random((3, 8, 8)), np.random.default_rng(1).random((2, 3, 3))
    expected = np.array([[correlate2d(image, kernel, "valid") for kernel in kernels] for image in images])
    np.testing.assert_allclose(race.loops(images, kernels).reshape(expected.shape), expected)
    np.testing.assert_allclose(race.tensors(images, kernels).transpose(0, 3, 1, 2), expected)


@pytest.mark.parametrize("path", RELEASED_LESSONS, ids=lambda path: path.stem)
def test_lesson_files_of_format_1_still_run(path, warm_cache):
    driver = Driver()
    lesson = find_lesson(str(path), CONTROLS)
    driver.session.state = at_step(driver.state, driver.lab, lesson, 0)
    take_steps(driver, lesson)


@pytest.mark.parametrize(
    ("step", "code", "said"),
    [
        ('say = "{accuracy}"\nclaims = ["{accuracy} > 0.9"]', 0, "true claims 1 of 1"),
        ('say = "x"\nclaims = ["{accuracy} > 0.99"]', 1, "it reads 96.1% > 0.99"),
        ('say = "{accuracy kernel=blur}"', 2, "kernel cannot affect {accuracy kernel=blur}"),
    ],
)
def test_check_reports_false_claims_and_idle_options(tmp_path, capsys, step, code, said):
    (tmp_path / "mine.toml").write_text(f'title = "Mine"\nset = {{model = "pixels"}}\n[[step]]\n{step}\n')
    assert main(["tour", str(tmp_path / "mine.toml"), "--check"]) == code
    assert said in capsys.readouterr().out


def test_a_handout_has_the_figures_and_pictures_and_replaces_nothing(tmp_path):
    handout = tmp_path / "one.md"
    assert main(["tour", "1", "--handout", str(handout)]) == 0
    text = handout.read_text(encoding="utf-8")
    assert "falls to 46.3%" in text
    assert "@@" in text
    assert main(["tour", "2", "--handout", str(handout)]) == 2
    assert handout.read_text(encoding="utf-8") == text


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
        ('say = "{accuracy alter=up}"', "step 2.*up needs a number"),
        ('say = "x"\nset = {index = 5000}', "step 2.*from 0 to 1796"),
        ('say = "x"\nguess = ["a", "b"]\nthen = "y"', "step 2.*answer"),
        ('say = "x"\nclaims = ["1 + 1"]', "step 2.*a claim compares"),
        ('say = "x"\npress = "S"\nthen = "y"', "step 2.*unknown key"),
        ('say = "x"\nset = {model = "evil.py:f"}', "runs no code"),
        ('say = "{accuracy model=evil.py:f}"', "runs no code"),
        ('say = "x"\nset = {dials = "window=20"}', "step 2.*larger than"),
        ('say = "{confused 1 x}"', "step 2.*unknown class"),
        ('say = "{cell}"', "step 2.*inspect"),
        ('say = "x"\nset = {only = "kernal"}', "step 2.*unknown exhibit"),
        ('say = "{__import__}"', "unknown figure"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, step, fault):
    with pytest.raises(InputError, match=f"mine.toml.*{fault}"):
        lesson_from(tmp_path, f'title = "Mine"\n[[step]]\nsay = "Fine"\n[[step]]\n{step}\n')
