import numpy as np
import pytest
from scipy.signal import correlate2d
from sklearn.datasets import load_digits

from tests.driving import Driver
from tui_vision.core import KERNELS, alter
from tui_vision.explorer.actions.pointing import Pointer
from tui_vision.explorer.contents.learning import latest_snapshot
from tui_vision.explorer.contents.maps import explore_maps, inspect
from tui_vision.explorer.contents.results import model_of
from tui_vision.explorer.contents.subject import for_kernels, for_models
from tui_vision.explorer.keys import bindings, groups_in_force
from tui_vision.ui.controls import CONTROLS

DIGITS = load_digits()


def maps_of(driver):
    return explore_maps(driver.state, for_kernels(driver.state))


def test_one_key_breaks_the_pixel_model():
    driver = Driver()
    assert "digits #10 · a 0 · held out" in driver.text
    assert "0 ✓" in driver.text
    text = driver.press("d").text
    assert "1 ✗" in text
    assert "96.1% →  46.3%" in text
    assert "44 of 64 pixels changed" in text


@pytest.mark.parametrize(
    "keys", ["a d", "b w w s s", "+ + - -", "f F f F", ", .", "( )", "{ }", "n N", "I I", "d s + f r"]
)
def test_opposite_keys_restore_the_original(keys):
    subject = for_models(Driver().press(keys).state)
    assert np.array_equal(subject.altered, subject.original)


def test_stepping_through_images():
    driver = Driver()
    held_out = driver.state.dataset.held_out
    assert driver.press("right l").state.setup.index == held_out[2]
    assert driver.press("left h left").state.setup.index == held_out[-1]
    assert DIGITS.target[driver.press("7").state.setup.index] == 7
    assert DIGITS.target[driver.press("c 4 enter").state.setup.index] == 4
    assert "#0 · a 0 · training" in driver.press("g 0 enter").text
    assert driver.press("t right").state.setup.index not in held_out
    assert driver.press("t g 9 enter right").state.setup.index == 10


def test_a_bad_index_is_explained_and_can_be_mended():
    driver = Driver().press("g 1 7 9 7 enter")
    assert "from 0 to 1796" in driver.text
    assert driver.press("backspace 6 enter").state.setup.index == 1796


def test_mistakes_come_worst_first():
    driver = Driver("--model pixels --alter brightness=0.7")
    dataset, model = driver.state.dataset, model_of(driver.state, driver.lab, "pixels").result()
    probabilities, labels = model.probabilities(dataset.images * 0.7), dataset.labels
    wrong = [index for index in dataset.held_out if probabilities[index].argmax() != labels[index]]
    visited = [driver.press("x").state.setup.index for _ in wrong]
    assert sorted(visited) == wrong
    assert (np.diff(probabilities[visited, labels[visited]]) > -1e-3).all()
    assert f"Mistake 1 of {len(wrong)}" in driver.press("x").text


@pytest.mark.parametrize("padding", ["valid", "same", "wrap"])
def test_the_inspector_adds_up_to_every_cell(padding):
    driver = Driver(f"--model pixels --kernel emboss --response signed --padding {padding} --alter right=2")
    maps = maps_of(driver)
    for panel in ("convolved", "pooled"):
        for row, column in np.ndindex(maps[panel].values.shape):
            driver.session.point(Pointer("press", panel, row, column))
            found = inspect(driver.state, maps)
            total = found.inputs.max() if found.weights is None else (found.inputs * found.weights).sum()
            assert total == maps[panel].values[row, column]


def test_the_inspector_writes_the_sum_and_plays_to_the_end():
    driver = Driver("--model pixels --index 0 --padding valid --inspect convolved,2,0")
    assert "15×1" in driver.text
    assert "= 47" in driver.text
    driver.press("space")
    for _ in range(40):
        driver.session.beat()
    assert (driver.state.focus.cursor, driver.state.focus.playing) == (("convolved", 5, 5), False)


def test_the_maps_follow_each_keystroke_of_an_edit():
    driver, weights = Driver("--model pixels --response signed").press("e"), KERNELS["vertical"].copy()
    for key, weights[0, 0] in (("1", 1), ("2", 12), ("/", 12), ("4", 3)):
        expected = correlate2d(DIGITS.images[10], weights, "same")
        np.testing.assert_allclose(maps_of(driver.press(key))["convolved"].values, expected, atol=1e-4)
    assert driver.press("] enter").state.setup.kernel.array.shape == (5, 5)
    assert driver.press("u").state.setup.kernel.name == "vertical"


def test_nan_is_no_weight():
    driver = Driver().press("e n a n enter")
    assert "a weight is a finite number" in driver.text
    assert driver.state.setup.kernel.name == "vertical"


def test_undo_takes_back_one_change_at_a_time():
    driver = Driver().press("d down right r")
    assert driver.press("u").state.alteration.right == 1
    assert driver.press("u u").state.setup.kernel.name == "vertical"
    assert driver.press("u").state.alteration.right == 0
    assert "nothing to undo" in driver.press("u").text


def test_signs_show_without_colour():
    def convolved_panel(options):
        return "".join(line[41:59] for line in Driver(options, colours=0).text.split("\n")[2:10])

    assert set(convolved_panel("--model pixels --response signed")) == set("+-· ")
    assert "@" in convolved_panel("--model pixels")


def test_numbers_are_the_pixels():
    row = next(line for line in Driver().press("#").text.split("\n")[2:] if line.strip("│ "))
    assert [float(value) for value in row.replace("│", " ").split()[:8]] == DIGITS.images[10, 0].tolist()


def test_the_palette_runs_what_the_keys_do():
    driver = Driver().press("ctrl+p").type("shift right").press("enter")
    assert (driver.state.alteration.right, driver.state.overlay.dialog) == (1, None)


def test_help_lists_every_action():
    rows = Driver().press("?").state.overlay.dialog.rows
    assert {action.summary for group in CONTROLS.groups for action in group.actions} <= {text for _, text in rows}


def test_no_place_binds_a_key_twice_and_escape_never_quits():
    for group in CONTROLS.groups:
        keys = [key for action in group.actions for keys in action.keys for key in keys.split()]
        assert len(keys) == len(set(keys))
    driver = Driver()
    for _ in range(5):
        assert {"q", "?", "tab"} <= bindings(groups_in_force(driver.press("tab").state)).keys()
    assert driver.press("escape escape escape").state.overlay.request is None


def test_a_flip_is_marked_as_a_change_of_meaning():
    assert "change of meaning" in Driver().press("f").text


def test_dials_change_the_count_and_say_when_they_cannot_fit():
    driver = Driver("--model pixels --view bank")
    assert "8 kernels × 3×3 = 72 features" in driver.text
    assert "8 kernels × 6×6 = 288 features" in driver.press("down down down [").text
    assert "9×9 pooling window is larger than the 8×8 map" in driver.press("up ] ] ] ] ] ]").text
    assert "max, 1×1" in driver.press("escape").text


def test_break_it_finds_a_change_that_breaks_and_no_smaller_one_of_its_kind():
    driver = Driver().press("B")
    dataset, found = driver.state.dataset, driver.state.alteration
    model, image = model_of(driver.state, driver.lab, "pixels").result(), dataset.images[10]
    assert model.probabilities(alter(image[None], found)).argmax() != 0
    assert "Smallest break" in driver.text
    for degrees in range(int(abs(found.rotate))):
        assert model.probabilities(alter(image[None], found.but(rotate=degrees))).argmax() == 0


def test_break_it_admits_when_it_finds_nothing():
    driver = Driver("--model guess")
    commonest = np.bincount(driver.state.dataset.labels[driver.state.dataset.train]).argmax()
    assert "No shift up to 4 pixels" in driver.press(f"{commonest} B").text


def test_the_heat_map_sets_the_shift_and_a_confusion_cell_opens_its_images():
    driver = Driver("--model pixels --view robustness").press("right")
    assert "46.3% of 540" in driver.text
    state = driver.press("[ [" + " up left" * 9 + " right enter").state
    model = model_of(state, driver.lab, "pixels").result()
    assert (state.view.name, set(DIGITS.target[list(state.setup.subset)])) == ("explore", {0})
    assert set(model.probabilities(np.roll(DIGITS.images[list(state.setup.subset)], 1, axis=2)).argmax(axis=1)) == {1}
    assert driver.press("escape").state.page.name == "confusion"


def test_learning_pauses_steps_restarts_and_lends_its_kernels():
    driver = Driver("--model pixels --view learn --pause-at 0")
    assert "paused step 0 of" in driver.text
    assert "paused step 2 of" in driver.press("e e").text
    assert "paused step 0 of" in driver.press("A").text
    assert "augmentation on" in driver.text
    kernel = driver.press("escape K").type("learned-2").press("enter").state.setup.kernel
    np.testing.assert_allclose(kernel.array, latest_snapshot(driver.state, driver.lab).kernels[1], atol=1e-3)
