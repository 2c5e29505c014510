"""The Layers view, on digits and on a small residual network."""

import re
import shlex

import numpy as np
import pytest

from tests.driving import Driver
from tests.onnx_graph import residual_network
from tui_vision.errors import InputError
from tui_vision.explorer.actions.pointing import Pointer
from tui_vision.explorer.background.lab import KEPT_LARGE_RESULTS, Lab
from tui_vision.explorer.configuring import command_line
from tui_vision.explorer.contents.layers import Inside, inside
from tui_vision.progress import SoFar
from tui_vision.ui.views.layers.maps import _reaching

STRIDED = "--model strided --view layers"


@pytest.fixture(scope="module")
def residual(tmp_path_factory):
    path = residual_network(1).save(tmp_path_factory.mktemp("layers") / "net.onnx", ["n", 1, 8, 8])
    return f"--model {path} --input-scale 0..1 --view layers"


def row_of(driver, name):
    return next(line for line in driver.text.splitlines() if re.match(rf" [▸ ] {re.escape(name)} ", line))


def test_the_selection_follows_the_loss_until_a_layer_is_picked():
    driver = Driver(STRIDED)
    assert "Press d to shift it" in driver.text
    driver.press("d")
    assert re.search(r"▸ pool 1 +16×4×4 +2 .* lost", row_of(driver, "pool 1"))
    assert re.search(r" 1 +0%", row_of(driver, "conv 1"))
    assert re.search(r"% ━+ +0%", row_of(Driver(STRIDED, (120, 24)).press("d"), "conv 1"))
    assert "A shift of 1 is lost at pool 1, which steps 2 pixels at a time." in driver.text
    assert re.search(r"answer +0 \(\d+%\) → \d \(\d+%\)", driver.text)
    assert re.search(r"▸ conv\+pool 2 .* lost", driver.press("d").text)
    assert "▸ pool 1" in driver.press("up a d").text


def test_a_model_without_layers_says_which_have_them_and_offers_one():
    driver = Driver("--model pixels --view layers")
    assert "pixels has no layers" in driver.text
    assert "resnet18" in driver.text
    assert driver.press("down").state.overlay.message.is_error
    assert "conv 1" in driver.press("L").text
    assert driver.state.lineup.models == ("pixels", "strided")


def test_a_model_that_recentres_says_so():
    assert "recentres each image" in Driver("--model convnet --view layers").press("d").text


def test_channels_come_strongest_first_and_go_round():
    driver = Driver(STRIDED)
    maps = inside(driver.state, driver.lab).result().before[0].values[0]
    seen = [int(re.search(r"Channel (\d+)", driver.press(key).text)[1]) for key in ["r", *"]" * len(maps)]]
    assert seen == [*sorted(range(len(maps)), key=lambda channel: -maps[channel].std()), seen[0]]


@pytest.mark.parametrize("layer", [0, 1, 2])
def test_the_marked_pixels_are_those_that_can_change_the_cell(layer):
    driver = Driver(STRIDED)
    layers = driver.lab.models.learned("strided", driver.state.dataset, driver.state.setup.dials).result().model.layers
    images = np.full((9, 8, 8), 4, np.float32)
    images[range(8), range(8)] = 400
    output = layers.outputs(images)[layer]
    changed = (abs(output.values[:-1] - output.values[-1]) > 1e-4).any(axis=(1, 3))
    for cell in range(changed.shape[1]):
        assert list(_reaching(output, cell, 8)) == np.flatnonzero(changed[:, cell]).tolist()


def test_the_cursor_follows_a_shift_and_keeps_its_place_from_layer_to_layer():
    driver = Driver(f"{STRIDED} --alter right=1 --layer 'conv 1' --layer-cell 4,4")
    before, after = re.search(r"Cell 4,4: (\S+) → (\S+)\. Only the marked 3×3", driver.text).groups()
    assert before == after != "0"
    assert re.search(r"Cell 2,1: .* marked 4×4", driver.press("left pagedown").text)
    assert "Cell" not in driver.press("escape").text
    assert driver.state.is_at("layers")


def test_a_stage_unfolds_and_folds(residual):
    driver = Driver(residual).press("down")
    assert "▸ stage 1 +" in driver.text
    assert "block 1.2" not in driver.text
    assert "▸ block 1.2" in driver.press("space down").text
    driver.session.point(Pointer("press", "layer block 1.2"))
    assert "▸ stage 1 +" in driver.text
    assert "nothing to unfold" in driver.press("up space").text


@pytest.mark.parametrize("keys", ["d", "down space down ] ] i left", "down space down down z z", "d z z z ]"])
def test_the_shared_command_reopens_the_screen(residual, keys):
    driver = Driver(residual).press(keys)
    words = shlex.split(" ".join(command_line(driver.state)))
    assert Driver(shlex.join(words[1:])).text == driver.text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--layer stem", "choose from conv 1"),
        ("--channel 16", "0 to 15"),
        ("--layer-cell 8,0", "0 to 7"),
        ("--layer dense --channel 1", "no map"),
        ("--unfold dense", "no stages"),
    ],
)
def test_a_selection_that_does_not_exist_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        Driver(f"{STRIDED} {options}")


@pytest.mark.parametrize("size", [(72, 20), (300, 20), (72, 90)])
@pytest.mark.parametrize("appearance", [{}, {"ascii": True}, {"colours": 0, "style": "blocks"}])
def test_every_layer_and_panel_keeps_the_sentence_in_sight(residual, size, appearance):
    driver = Driver(residual, size, **appearance).press("d up up up i")
    for key in ["z", "z", "z", "z", "pagedown"] * 5:
        assert "A shift of 1 is lost at block 2.1" in driver.press(key).text


def test_only_a_few_results_are_kept():
    driver = Driver(STRIDED)
    for _ in range(10):
        assert driver.press("d").text
    jobs = driver.lab.scheduler._lanes["recipes"].jobs.values()
    assert sum(isinstance(job.outcome.value, Inside) for job in jobs) == KEPT_LARGE_RESULTS


def test_the_last_result_stands_in_only_for_its_own_model():
    lab = Lab()
    assert lab.results.get_large("a", "model", 1, "", lambda: iter([SoFar(1.0, "first")])).done
    lab.scheduler.work_behind(lambda _: None)
    for question in range(2, 9):
        waiting = lab.results.get_large("a", "model", question, "", lambda: iter([]))
        assert (waiting.value, waiting.done) == ("first", False)
    assert lab.results.get_large("b", "other", 1, "", lambda: iter([])).value is None
