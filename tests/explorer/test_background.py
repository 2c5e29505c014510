"""Work behind the screen."""

import re
import threading
import time

import pytest

from tests.driving import new_session
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.reader import read_lesson
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render

SCORE = re.compile(r"[\d.]+% of 540")


class Behind:
    def __init__(self, command_line, hold=60):
        self.session, self.woken = new_session(command_line, hold=hold), threading.Event()
        self.session.lab.scheduler.work_behind(lambda urgent: self.woken.set())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.lab.scheduler.close()

    def frame(self):
        session = self.session
        with session.frame():
            return render(Scene(session.state, session.lab), session.waiting).text

    def until(self, text):
        """Frames come only when the lab asks for one, as in the app."""
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text
        deadline = time.monotonic() + 120
        while not pattern.search(screen := self.frame()):
            assert self.woken.wait(60), screen
            assert time.monotonic() < deadline, screen
            self.woken.clear()
        return screen


def test_a_figure_that_is_not_ready_is_pending_and_never_the_last_one():
    with Behind("--model pixels") as app:
        app.session.press("d")
        app.until("46.3%")
        app.session.press("s")
        assert "96.1% →      …" in app.frame()


def test_keys_wait_their_turn_behind_a_search():
    expected = new_session()
    with Behind("--model pixels") as app:
        app.until("96.1%")
        for key in ("x", "x", "right", "d", "x"):
            app.session.press(key)
            expected.press(key)
        assert "Esc stops" in app.frame()
        app.until(expected.state.overlay.message.text)
        assert (app.session.state.setup.index, app.session.waiting) == (expected.state.setup.index, None)


def test_a_model_that_hangs_holds_up_no_other_and_can_be_escaped(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef f(x): time.sleep(600)")
    with Behind(f"--model {tmp_path}/slow.py:f --model pixels") as app:
        app.until("96.1%")
        app.session.press("x")
        assert "Esc stops" in " ".join(app.frame().split())  # The long path may wrap the line.
        app.session.press("escape")
        app.session.press("d")
        app.until("46.3%")


def test_training_works_without_a_cache_and_follows_the_dials(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with Behind("--model pixels --view bank --dial window") as app:
        first = SCORE.search(app.until(SCORE))[0]
        for _ in range(5):
            app.session.press("]")
        assert not SCORE.search(app.frame())
        assert SCORE.search(app.until(SCORE))[0] != first


def test_a_lessons_key_waits_for_the_model_that_it_needs(empty_cache, tmp_path):
    (tmp_path / "a.toml").write_text(
        'title = "A"\n[[step]]\nset = {model = "guess"}\nsay = "S"\npress = "x"\nthen = "Found"'
    )
    with Behind("--model guess") as app:
        app.session.state = at_step(app.session.state, app.session.lab, read_lesson(tmp_path / "a.toml"), 0)
        app.session.press("x")
        app.until("Found")


def test_a_step_that_waits_for_a_pictures_layers_arrives(tmp_path, warm_cache):
    settings = 'picture = "flower", model = "convnet", view = "layers", layer = "scores"'
    (tmp_path / "a.toml").write_text(
        f'title = "A"\n[[step]]\nsay = "S"\n[[step]]\nset = {{{settings}}}\nsay = "Arrived"'
    )
    with Behind("--model guess") as app:
        app.session.state = at_step(app.session.state, app.session.lab, read_lesson(tmp_path / "a.toml"), 0)
        app.session.press("enter")
        app.until("Arrived")


def test_typing_ahead_of_a_wait_is_kept_and_escape_cancels_only_the_wait():
    with Behind("--model pixels") as app:
        app.until("96.1%")
        for key in ("x", "d", "g", "q"):
            app.session.press(key)
        app.session.paste("12\nqq")
        app.session.press("escape")
        state = app.session.state
        assert (state.setup.index, state.alteration.right, state.overlay.dialog.typed.text, state.overlay.request) == (
            10,
            1,
            "q12",
            None,
        )


SLOW_MODEL = """
import os, time
import numpy as np

def f(images):
    with open(__file__ + ".calls", "a") as calls:
        print(len(images), file=calls)
    time.sleep(0.03 * len(images) if os.path.exists(__file__ + ".slow") else 0)
    return np.eye(10)[[0] * len(images)] + 0.01
"""


@pytest.mark.parametrize(("keys", "doing"), [("B", "trying to break"), ("o", "covering"), ("tab tab", "scoring")])
def test_long_work_shows_progress_lets_keys_by_and_stops(keys, doing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.py").write_text(SLOW_MODEL)
    calls = tmp_path / "m.py.calls"
    with Behind("--model m.py:f", hold=0) as app:
        app.until("all 540 held out")
        (tmp_path / "m.py.slow").touch()
        calls.write_text("")
        for key in keys.split():
            app.session.press(key)
        app.until(re.compile(rf"{doing}.* \d+%"))
        app.session.press("T")
        assert app.session.state.appearance.theme == "dark"
        app.session.press("escape")
        assert doing not in app.frame()
        begun = len(calls.read_text().split())
        time.sleep(0.3)
        sizes = list(map(int, calls.read_text().split()))
        assert len(sizes) <= begun + 1
        assert max(sizes) <= 2


def test_a_search_goes_on_in_another_view_and_then_takes_effect():
    with Behind("--model pixels", hold=0) as app:
        app.until("96.1%")
        app.session.press("B")
        app.session.press("tab")
        assert (app.session.state.view.name, app.session.state.alteration.changes_nothing) == ("bank", True)
        app.until("Smallest break")
        assert (app.session.state.view.name, app.session.state.alteration.changes_nothing) == ("bank", False)


def test_a_path_that_fails_after_a_wait_comes_back_to_be_mended():
    with Behind("--model pixels", hold=0) as app:
        for key in ("O", *"chxna", "enter"):
            app.session.press(key)
        app.until("No such file")
        for key in ("home", "right", "right", "delete", "i", "enter"):
            app.session.press(key)
        app.until(re.compile("Tour +china"))
