import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.models.user.feeding import DIGITS, EXPECTED, IMAGES, LABELS, WORDS, accuracy, choice, fed, linear
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.classes import match, order_option
from tui_vision.models.user.feeding.names import output_names, read_names

NAMED = replace(DIGITS, classes=tuple(sorted(WORDS)), labels=np.argsort(np.argsort(WORDS))[DIGITS.labels])
RIGHT = (EXPECTED.argmax(axis=1) == LABELS).mean()
FIRST_EIGHT = DIGITS.labels < 8
EIGHT = replace(
    DIGITS,
    classes=tuple("01234567"),
    train=DIGITS.train[FIRST_EIGHT[DIGITS.train]],
    held_out=DIGITS.held_out[FIRST_EIGHT[DIGITS.held_out]],
)


def test_a_list_names_the_outputs_in_order():
    model = fed(linear, NAMED, classes=", ".join(WORDS))
    assert model.classes == NAMED.classes
    assert accuracy(model, NAMED) == RIGHT
    assert choice(model, "classes").decided_by == "option"


def test_a_model_may_know_more_classes_than_the_data_and_an_answer_outside_them_is_wrong():
    model = fed(linear, EIGHT)
    assert model.classes == tuple("0123456789")
    assert accuracy(model, EIGHT) == (EXPECTED.argmax(axis=1) == LABELS)[LABELS < 8].mean()


def test_more_outputs_than_named_classes_need_a_list():
    eight_words = replace(EIGHT, classes=WORDS[:8])
    with pytest.raises(
        InputError, match=r"10 scores per image, but digits has 8 classes.*--classes.*file.*fewer classes"
    ):
        fed(linear, eight_words)
    assert fed(linear, eight_words, classes=",".join(WORDS)).classes == WORDS


@pytest.mark.parametrize("names", [[f"n{70 + at}" for at in range(10)], [word.title() for word in WORDS]])
def test_a_line_with_an_id_matches_either_part_and_shows_the_words(tmp_path, names):
    (path := tmp_path / "classes.txt").write_text("".join(f"n{70 + at} {word}\n" for at, word in enumerate(WORDS)))
    dataset = replace(DIGITS, classes=tuple(names[::-1]), labels=9 - DIGITS.labels)
    model = fed(linear, dataset, classes=str(path))
    assert [name.lower() for name in model.classes] == list(WORDS[::-1])
    assert accuracy(model, dataset) == RIGHT


def test_a_misspelt_list_is_not_scored():
    model = fed(linear, NAMED, classes=",".join(WORDS).replace("seven", "sevn"))
    assert not model.knows_data
    assert "none for seven" in choice(model, "classes").value
    assert not fed(linear, NAMED, classes=",".join(WORDS).replace("seven", "six")).knows_data


def test_a_list_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="has 10 outputs, but --classes names 3"):
        fed(linear, classes="a,b,c")


def test_outputs_with_the_same_name_stay_apart_unless_the_data_uses_that_name():
    lines = ("n01 crane", "n02 maillot", "n03 crane", "n04 maillot, tank suit", "n05 tench")
    assert match(lines, ["n03", "maillot"]).places.tolist() == [2, 1, 0, 3, 4]
    assert match(lines, ["n03"]).classes[:2] == ("crane (n03)", "crane (n01)")
    both = match(lines, ["crane", "tank_suit"])
    np.testing.assert_allclose(both.arranged(np.array([[0.1, 0.2, 0.3, 0.15, 0.25]])), [[0.4, 0.15, 0.2, 0.25]])


def test_only_imagenets_synonyms_are_cut_short():
    assert [name.shown for name in output_names(["pear, rotten", "1 euro"])] == ["pear, rotten", "1 euro"]
    assert output_names([f"candle {number}, taper" for number in range(1000)])[7].shown == "candle 7"


def test_many_outputs_come_back_with_the_datas_classes_first():
    names = [f"thing {number}" for number in range(990)] + list(DIGITS.classes)
    model = fed(lambda x: np.c_[np.full((len(x), 990), -99), linear(x)], classes=",".join(names))
    assert model.classes[:11] == (*DIGITS.classes, "thing 0")
    np.testing.assert_allclose(model.probabilities(IMAGES)[:, :10], EXPECTED, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "cat\nsea lion, young\nÉmu"),
        ("a.txt", "\ufeffcat \r\n\r\nsea lion, young\r\nE\u0301mu\r\n\r\n"),
        ("a.csv", '"cat",\n"sea lion, young",\nÉmu,\n'),
        ("a.txt", 'cat, "sea lion, young", Ému\n'),
        ("a.json", json.dumps(["cat", "sea lion, young", "Ému"])),
        ("a.json", json.dumps({"id2label": {"2": "Ému", "0": "cat", "1": "sea lion, young"}})),
        ("a.json", json.dumps({"Ému": 2, "cat": 0, "sea lion, young": 1})),
    ],
)
def test_the_ways_in_which_a_file_of_classes_is_written(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_names(str(tmp_path / name)) == ("cat", "sea lion, young", "Ému")


@pytest.mark.parametrize("line", ["{} {}", "{}\t{}", "{},{}", '"{}","{}"', "{}: '{}',", "{}.0;{}", "{}. {}"])
def test_numbered_lines(tmp_path, line):
    (path := tmp_path / "a.csv").write_text(
        "\n".join(line.format(*row) for row in enumerate(["cat", "sea lion", "emu"]))
    )
    matching = match(read_names(str(path)), ["2", "sea_lion"])
    assert (matching.classes, matching.places.tolist()) == (("emu", "sea_lion", "cat"), [2, 1, 0])


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("a.txt", None, "no such file"),
        ("a.txt", b"", "empty"),
        ("a.txt", b"one\n", "from 2 to"),
        ("a.txt", "cat\ndog".encode("utf-16"), "UTF-8"),
        ("a.json", b"[", "cannot be read"),
        ("a.json", b'{"1": "cat", "2": "dog"}', "a table like"),
    ],
)
def test_files_that_hold_no_classes(tmp_path, name, content, fault):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=fault):
        read_names(str(tmp_path / name))


@given(st.lists(st.text("ab ,\"'-=é", min_size=1).map(str.strip).filter(bool), min_size=2, max_size=8, unique=True))
def test_any_order_is_read_back_from_the_option_that_pins_it(names):
    text = order_option(tuple(names), sorted(names))[-1].removeprefix("--classes=")
    matching = match(read_names(text), sorted(names))
    assert [sorted(names)[place] for place in matching.places] == names
