"""What Explore and Bank draw is true, and cheap to send."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate2d

from tests.driving import Driver
from tui_vision.core import KERNELS
from tui_vision.explorer.actions.pointing import Pointer
from tui_vision.explorer.contents.comparison import comparisons
from tui_vision.explorer.contents.maps import explore_maps, inspect
from tui_vision.explorer.contents.subject import for_kernels, in_full
from tui_vision.ui.drawing.styles import FILLS_CELL, SELECTED
from tui_vision.ui.terminal.escapes import escape_codes


def maps_of(driver):
    return explore_maps(driver.state, for_kernels(driver.state))


def compared(driver):
    return comparisons(driver.state, in_full(driver.state))


def pixels_under(frame, cells, target):
    found = (frame.under(x, y) for y, x in np.argwhere(cells))
    return {(row, column) for name, row, column in found if name == target}


@pytest.mark.parametrize("padding", ["valid", "same", "wrap"])
@pytest.mark.parametrize(("stride", "dilation"), [(1, 2), (2, 1), (2, 2)])
def test_the_inspector_reads_and_lights_the_pixels_that_scipy_uses(padding, stride, dilation):
    options = f"--padding {padding} --conv-stride {stride} --dilation {dilation} --dials window=1"
    driver = Driver(f"--model guess --kernel emboss --response signed --alter right=2 {options}")
    spread = np.zeros((2 * dilation + 1,) * 2)
    spread[::dilation, ::dilation] = KERNELS["emboss"]
    maps, mode = maps_of(driver), "valid" if padding == "valid" else "same"
    expected = correlate2d(maps["altered"].values, spread, mode, "wrap" if padding == "wrap" else "fill")
    expected = expected[::stride, ::stride]
    np.testing.assert_allclose(maps["convolved"].values, expected, atol=1e-4)
    for row, column in (0, 0), (1, 0), np.subtract(expected.shape, 1).tolist():
        driver.session.point(Pointer("press", "convolved", row, column))
        found, frame = inspect(driver.state, maps), driver.frame
        assert (found.inputs * found.weights).sum() == expected[row, column]
        steps = np.arange(3) * dilation - (0 if padding == "valid" else dilation)
        read = {(row * stride + down, column * stride + across) for down in steps for across in steps}
        assert pixels_under(frame, frame.styles == SELECTED, "altered") == read
        assert f"size {len(expected)}×{len(expected)}" in frame.text


def test_the_ring_of_padding_is_drawn_and_the_size_is_written_out():
    text = Driver("--model guess").press("G E i").text
    assert "│" + "·" * 24 + "│" in text
    assert "4 rows = ⌊(8 image + 4 padding − 5 dilated kernel) / 2 stride⌋ + 1" in text
    assert "··" not in Driver("--model guess --padding valid").press("i").text


def test_stride_and_dilation_go_round_past_what_cannot_fit():
    driver = Driver("--model guess")
    assert [driver.press("E").state.setup.dials.conv_stride for _ in range(3)] == [2, 3, 1]
    assert [driver.press("G").state.setup.dials.dilation for _ in range(3)] == [2, 3, 1]


def test_padding_changes_the_features_in_the_bank():
    driver = Driver("--model guess --view bank")
    assert "8 kernels × 3×3 = 72 features; 3 rows = ⌊(8 map − 3 window) / 2 stride⌋ + 1" in driver.text
    assert "8 kernels × 2×2 = 32 features" in driver.press("p p").text


def test_blocks_hold_in_the_inspector():
    assert "@" in Driver("--model guess").press("i").text
    assert "@" not in Driver("--model guess").press("H i").text


@pytest.mark.parametrize("kernel", ["vertical", "sharpen", "blur"])
def test_no_cell_lies_outside_its_caption_and_the_pooled_values_are_written(kernel):
    driver = Driver(f"--model guess --kernel {kernel}")
    for _ in range(5):
        maps, text = maps_of(driver.press("right")), driver.text
        limits = [float(limit) for limit in re.findall(r"0\.\.([\d.]+) ╯", text)]
        assert all(map.values.max() <= limit + 0.05 for map, limit in zip(maps.values(), limits, strict=True))
        assert limits[2] == limits[3]
        written = re.findall(r"[\d.]*\d", " ".join(line[61:] for line in text.splitlines()[2:10]))
        np.testing.assert_allclose(np.array(written, float), maps["pooled"].values.ravel(), atol=0.5)


@pytest.mark.parametrize("options", ["", "--conv-stride 2 --dials window=1,stride=1", "china"])
@pytest.mark.parametrize("key", ["d", "s"])
def test_with_a_stride_of_2_one_pixel_changes_the_map_and_two_only_move_it(options, key):
    driver = Driver(f"--model guess {options}").press(f"V {key}")
    assert compared(driver)["pooled"].change > 0.02
    assert "changed" in driver.text
    after_two = compared(driver.press(key))["pooled"]
    assert after_two.compared.any()
    assert after_two.change < 1e-4 < after_two.unmoved_change
    assert "changed" not in driver.text
    assert not driver.press("escape").state.focus.comparing


def test_a_flip_only_moves_the_upright_edges_and_a_quarter_turn_changes_them():
    assert compared(Driver("--model guess --alter flip=horizontal"))["convolved"].change == 0
    assert compared(Driver("--model guess --alter rotate=90"))["convolved"].change > 0.5
    assert compared(Driver("--model guess --alter rotate=90 --kernel blur"))["convolved"].change < 1e-4


def test_a_photograph_fills_the_screen_with_its_answers_and_no_false_edges():
    driver = Driver("china --model guess")
    frame, edges = driver.frame, maps_of(driver)["convolved"].values
    assert (frame.styles & FILLS_CELL != 0).mean() > 0.5
    assert "%" in frame.text
    assert edges[:10, [0, -1]].max() < 0.02 * edges.max()  # the sky


def test_the_maps_are_said_not_to_be_those_of_a_users_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def predict(images):\n    return images.reshape(len(images), -1)[:, 20:30]\n")
    assert "A fixed kernel's maps. The model's own are in Layers" in Driver("--model mine.py:predict", (120, 30)).text


@pytest.mark.parametrize(
    ("options", "is_warned"), [("--resize 8x8", True), ("--resize 64x64", False), ("--data digits", False)]
)
def test_a_model_of_tiny_images_is_said_to_get_a_picture_unprepared(tmp_path, monkeypatch, options, is_warned):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def predict(images):\n    return images.reshape(len(images), -1)[:, 20:30]\n")
    assert ("Not prepared" in Driver(f"china --model mine.py:predict {options}").text) == is_warned


def test_pictures_grow_with_the_terminal():
    def cells_of_the_image(size):
        frame = Driver("--model guess", size).frame
        return sum(frame.under(x, y)[0] == "original" for y, x in np.ndindex(frame.styles.shape))

    assert [cells_of_the_image(size) for size in ((80, 24), (100, 30), (160, 48))] == [16 * 8, 24 * 12, 32 * 16]


def test_the_bank_shows_every_kernel_or_pages_through_them():
    driver = Driver("--model guess --view bank")
    assert set("→↗↑↖←↙↓↘") <= set("".join(driver.text.splitlines()[1:21]))
    assert (driver.frame.styles & FILLS_CELL != 0).sum() >= 8 * 16 * 8
    driver = Driver("--model guess --view bank", ascii=True)
    assert "for 4 of 8 (Space: more)" in driver.text
    assert "180deg" in "".join(driver.press("space").text.splitlines()[1:4])


@pytest.mark.parametrize(
    ("options", "most"),
    [("", 1_300), ("--view bank", 8_000), ("--view bank --panel all", 8_000), ("china flower", 16_000)],
)
def test_the_next_image_is_cheap_to_send(options, most):
    driver = Driver(f"--model pixels {options}")
    old, new = driver.frame, driver.press("right").frame
    assert 0 < len(escape_codes(new, new.changes_from(old), "terminal", 256).encode()) < most


@settings(max_examples=20)
@given(
    st.sampled_from(["", "china", "--kernel " + "/".join(["1,0,-1,2,3,0,1"] * 7), "--dials kernels=32"]),
    st.tuples(st.integers(72, 170), st.integers(20, 50)),
    st.sampled_from([{}, {"ascii": True}, {"colours": 0}, {"colours": 16}]),
    st.lists(st.sampled_from([*"iiVzz#HpEGvd,", "space", "right", "down"]), max_size=8),
)
def test_any_keys_at_any_size_leave_a_whole_screen(options, size, appearance, keys):
    driver = Driver(f"--model guess {options}", size, **appearance)
    for key in keys:
        lines = driver.press(key).text.split("\n")
        assert len(lines) == size[1]
        assert lines[-2].strip()
