"""Drawings, pictures, users' models, saving and sharing."""

import queue
import shlex
import subprocess
import xml.dom.minidom

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tests.driving import Driver
from tui_vision.data.pictures import decoding
from tui_vision.explorer.actions.pointing import Pointer
from tui_vision.explorer.configuring import command_line

ONE = "up up up up up space down down down down down down down down down down space"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_digit_drawn_by_keys_is_read_and_flows_into_other_views(warm_cache):
    driver = Driver("--model robust --view draw")
    assert "blank" in driver.text
    assert " 1, " in driver.press(ONE).text
    assert "your drawing" in driver.press("tab tab").text
    assert "digits #10" in driver.press("escape").text


def test_a_fast_drag_is_one_unbroken_stroke_and_one_undo():
    driver = Driver("--model pixels --view draw")
    for gesture, row, column in (("press", 100, 100), ("drag", 900, 300), ("drag", 200, 900), ("release", 200, 900)):
        driver.session.point(Pointer(gesture, "pad", row, column))
    assert ndimage.label(driver.state.setup.drawing.pixels > 0.5)[1] == 1
    ink = driver.state.setup.drawing.pixels.sum()
    driver.session.point(Pointer("press", "pad", 900, 300, erasing=True))
    assert driver.state.setup.drawing.pixels.sum() < ink
    assert driver.press("u u").state.setup.drawing is None


def test_saving_asks_before_it_replaces(tmp_path):
    (tmp_path / "drawing.png").write_text("mine")
    driver = Driver("--model pixels --view draw").press(f"{ONE} W enter")
    assert "already exists" in driver.text
    driver.press("enter")
    assert (tmp_path / "drawing.png").read_text() == "mine"
    driver.press("W enter y")
    np.testing.assert_allclose(np.array(Image.open("drawing.png")) / 255, driver.state.setup.drawing.pixels, atol=0.01)


def test_a_failed_save_keeps_the_drawing_and_the_name():
    driver = Driver("--model pixels --view draw").press(f"{ONE} W").type("no/such.png").press("enter")
    assert "cannot write" in driver.text
    assert driver.state.overlay.dialog.typed.text == "no/such.png"


def test_switching_a_step_off_changes_what_the_model_sees(warm_cache):
    page = np.full((200, 300), 230, np.uint8)
    page[30:120, 50:58] = 20
    Image.fromarray(page).save("one.png")
    driver = Driver("one.png --model robust")
    assert " 1, " in driver.text
    before = driver.text
    assert "polarity is off" in driver.press("2").text
    assert driver.press("2 escape shift+tab shift+tab").text == before


def test_a_photograph_shows_its_cost():
    assert "427×640×3 is 3.3 MB as float32" in Driver("china --model pixels", (160, 48)).text


def test_one_bad_picture_does_not_lose_the_rest(tmp_path):
    (tmp_path / "bad.png").write_text("no")
    driver = Driver("bad.png china flower --model pixels")
    assert "bad.png" in driver.text
    assert "flower · 2 of 2" in driver.press("right").text


@pytest.mark.parametrize("ascii", [False, True])
def test_names_stay_text_on_screen_and_in_exports(tmp_path, ascii):
    names = np.array(["[b]<x>& สุนัข", "\x1b[2J\n猫猫"])
    np.savez("d[B].npz", x=np.random.default_rng(0).integers(0, 255, (40, 8, 8)), y=names[np.arange(40) % 2])
    driver = Driver("--data d[B].npz --model guess", (120, 40), ascii=ascii).press("c")
    assert "d[B].npz" in driver.text
    assert ("[b]<x>& ???" if ascii else "[b]<x>& สุนัข") in driver.text
    assert all(line.isprintable() for line in driver.text.split("\n"))
    assert driver.text.isascii() == ascii
    driver.press("enter S enter S").type("screen.txt").press("enter")
    assert "d[B].npz" in xml.dom.minidom.parse("screen.svg").toxml()
    assert "\x1b" not in (tmp_path / "screen.txt").read_text()


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("np.full((len(x), 10), np.nan)", "NaN"),
        ("np.ones((len(x), 3))", "3 scores"),
        ("np.ones((len(x), 10))", "near chance"),
    ],
)
def test_a_faulty_model_says_so_and_the_others_carry_on(tmp_path, body, shown):
    (tmp_path / "mine.py").write_text(f"import numpy as np\ndef f(x): return {body}")
    driver = Driver("--model mine.py:f --model pixels")
    assert shown in driver.text
    assert "46.3%" in driver.press("d").text
    for keys in ("x", "B", "o", "]", "]", "]", "] enter"):
        driver.press(keys)
        assert shown in driver.text or "mine.py:f" in driver.text
    assert "46.3%" in driver.press("escape escape r d").text


@pytest.mark.parametrize(
    "keys",
    [
        "right d d b + , n f I down v p z z # T",
        "e 1 / 3 right - 2 ] enter i right down H",
        "t g 1 0 enter",
        "tab down down ] v z",
        "tab tab right ] down right",
        "tab tab d [ [ right enter right",
        "O enter down z z z",
        "O enter P shift+tab shift+tab 1 3",
        "M space down down space enter m",
    ],
)
def test_the_shared_command_reopens_the_same_screen(keys):
    driver = Driver().press(keys).press("F F")  # The last two clear any message.
    assert Driver(" ".join(command_line(driver.state)[1:])).text == driver.text


@pytest.mark.parametrize("name", ["a b" + " c" * 60 + ".npz", "it's\x1b[2J\n" * 12 + ".npz"])
def test_a_long_shared_command_survives_its_line_breaks(name):
    np.savez(name, x=np.ones((40, 8, 8)) * np.arange(8), y=np.arange(40) % 2)
    driver = Driver(f"--model guess --data {shlex.quote(name)}").press("e ] ] 1 / 7 enter C")
    shown = "\n".join(driver.text.split("\n")[4:-2]).strip().replace("vision-tui", "printf '%s\\0'", 1)
    words = subprocess.run(["bash", "-c", shown], capture_output=True, text=True, check=True).stdout.split("\0")[:-1]
    assert words == [f"--data={name}", "--model=guess", f"--kernel={driver.state.setup.kernel}"]


def test_opening_a_data_file_again_reads_it_again():
    driver = Driver("--model guess")
    for count in (40, 30):
        np.savez("mine.npz", x=np.ones((count, 8, 8)) * np.arange(8), y=np.arange(count) % 2)
        driver.press("D").type("another").press("enter").type("mine.npz").press("enter")
        assert len(driver.state.dataset.images) == count


def test_the_screen_shows_the_test_image_that_the_chosen_model_gets(tmp_path):
    np.savez(tmp_path / "large.npz", x=np.random.default_rng(0).integers(0, 17, (20, 12, 12)), y=np.arange(20) % 10)
    (tmp_path / "m.py").write_text("import numpy as np\ndef flat(images): return np.zeros((len(images), 10))")
    driver = Driver(f"--test-data {tmp_path}/large.npz --model guess --model {tmp_path}/m.py:flat --input-scale source")
    assert "8×8, 0..16" in driver.press("escape").text
    assert "12×12, 0..16" in driver.press("m").text


def test_the_next_photograph_is_decoded_before_its_key(tmp_path, monkeypatch):
    for number in range(3):
        Image.new("RGB", (300, 260), (number, 90, 200)).save(tmp_path / f"{number}.png")
    driver = Driver(f"--data {tmp_path} --model guess")
    decoded, decode = queue.SimpleQueue(), decoding.decode
    monkeypatch.setattr(decoding, "decode", lambda file, *rest: (decode(file, *rest), decoded.put(file))[0])
    driver.state.dataset.images._cache.__init__()
    driver.lab.scheduler.work_behind(lambda urgent: None)
    with driver.session.frame():
        pass
    assert decoded.get(timeout=30) == str(tmp_path / "1.png")
    driver.lab.scheduler.close()


def test_bright_sides_are_mentioned_only_where_zeros_make_them(tmp_path):
    scenes = np.random.default_rng(0).integers(0, 256, (20, 20, 20, 3), np.uint8)
    np.savez(tmp_path / "scenes.npz", x=scenes, y=np.arange(20) % 2)
    assert "Bright sides" in Driver(f"--data {tmp_path}/scenes.npz --grey --model guess").text
    assert "Bright sides" not in Driver(f"--data {tmp_path}/scenes.npz --model guess").text
