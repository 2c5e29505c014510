"""Every view, at every size, on awkward data."""

import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import monkey
from tests.driving import Driver
from tui_vision.explorer.actions.pointing import Pointer
from tui_vision.ui.controls import CONTROLS
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.terminal.escapes import escape_codes

SCREENS = [{"view": view, "page": page} for view in CONTROLS.views for page in view.page_names or [None]]


@pytest.mark.parametrize(("colours", "ascii"), [(1 << 24, False), (256, False), (16, False), (0, True)])
def test_every_screen_at_every_size(colours, ascii, warm_cache):
    driver = Driver("--model pixels --model pooled --pause-at 1 --alter right=1", colours=colours, ascii=ascii)
    for size in monkey.SIZES:
        driver.session.resize(*size)
        for screen in SCREENS:
            driver.session.state = driver.state.looking(**screen)
            text = driver.text
            if size[0] >= 72 and size[1] >= 20:
                assert text.endswith("? help  q quit")
                assert text.count("?") == 1 + ("features help?" in text), "a glyph has no stand-in"
            elif size[0] > 1:
                assert "Needs 72" in text
            assert text.isascii() or not ascii


@pytest.mark.parametrize(("shape", "classes"), [((8, 8), 10), ((3, 3), 2), ((5, 40), 3), ((64, 9), 40), ((12, 12), 0)])
def test_a_monkey_finds_no_crash_on_odd_data(shape, classes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arrays = {"x": np.random.default_rng(0).normal(size=(120, *shape)), "y": np.arange(120) % max(classes, 1)}
    np.savez("odd.npz", **(arrays if classes else {"x": arrays["x"]}))
    driver = Driver("--data odd.npz --model guess --model histogram")
    models, dials = driver.state.lineup.models, driver.state.setup.dials
    for kind, *details in monkey.events(seed=classes, count=700):
        if kind == "resize":
            driver.session.resize(*details)
        elif kind == "mouse":
            driver.session.point(Pointer("press" if details[3] else "drag", *driver.frame.under(*details[1:3])))
        elif driver.state.view.name != "tour" or details[0] == "tab":
            driver.session.press(details[0])
        if getattr(driver.state.overlay.dialog, "title", "") in ("Data set", "Models"):  # Either can start a download.
            driver.press("escape")
        driver.session.state = (
            driver.state.lining_up(models=models, chosen="guess")
            .trying(dials=dials)
            .overlaying(tour=None)
            .looking(training=driver.state.focus.training._replace(pause_at=0))
        )
        assert driver.frame.characters.shape == driver.state.appearance.size[::-1]


WRITES = st.lists(st.tuples(st.integers(0, 19), st.integers(0, 2), st.text("ab 猫é", max_size=8), st.integers(0, 4)))


@given(WRITES, WRITES)
def test_sending_only_the_changes_gives_the_same_screen_as_sending_everything(first, second):
    def frame(writes):
        canvas = Canvas.blank(20, 3)
        for x, y, text, ink in writes:
            canvas.write(x, y, (text, ink))
        return Frame(canvas, ascii=False)

    def shown(*frames):
        screen = pyte.Screen(20, 3)
        for old, new in zip((frame([]), *frames), frames, strict=False):
            pyte.Stream(screen).feed(escape_codes(new, new.changes_from(old), "terminal", 256))
        return [[cell.data.strip() and cell for cell in map(screen.buffer[y].__getitem__, range(20))] for y in range(3)]

    assert shown(frame(first), frame(second)) == shown(frame(second))


@pytest.mark.parametrize("page", ["shifts", "table", "occlusion"])
def test_five_models_fit_under_tmuxs_status_line_and_more_are_mentioned(page, warm_cache):
    assert "robust" in Driver(f"--view robustness --page {page}", (80, 23)).text
    assert "of the 5 models" in Driver("--view robustness", (72, 20)).text
