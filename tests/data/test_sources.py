"""Options, a second source of test images, and data that a caller has in hand."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tui_vision.data import ReadOptions, dataset_of_arrays, load_dataset, pictures_as_data, read_picture, with_test_data
from tui_vision.data.framing import Framing, framed, framed_picture
from tui_vision.data.source import Source, load_source
from tui_vision.errors import InputError

DIGITS = load_dataset("digits")
X, Y = DIGITS.images[:40], DIGITS.labels[:40]
COLOUR = np.random.default_rng(0).integers(0, 256, (4, 30, 41, 3), np.uint8)


@pytest.fixture
def saved(tmp_path):
    def save(name, **arrays):
        np.savez(tmp_path / name, **arrays)
        return str(tmp_path / f"{name}.npz")

    return save


def held_out(dataset):
    return dataset.images[dataset.held_out]


@pytest.mark.parametrize("option", [{"labels": "y.txt"}, {"label_column": "first"}, {"image_shape": "4x16"}], ids=str)
def test_an_option_that_no_source_obeys_is_refused(saved, option):
    path = saved("set", x=X, y=Y)
    for source in (Source("digits"), Source(path), Source("digits", test_data=path)):
        with pytest.raises(InputError, match=f"--{next(iter(option)).replace('_', '-')} does not apply"):
            load_source(source._replace(options=ReadOptions(**option)))


def test_an_option_may_be_for_the_test_data_alone(saved):
    path = saved("rows", x=X.reshape(40, 64), y=Y)
    assert (held_out(load_source(Source("digits", ReadOptions(image_shape="8x8"), path))) == X).all()


def test_test_images_of_the_same_size_are_never_repaired(saved):
    dataset = load_source(Source("digits", test_data=saved("inverted", x=16 - X, y=Y)))
    for learned_here in (True, False):
        assert (held_out(dataset.as_seen_by(learned_here)) == 16 - X).all()


def test_test_images_of_another_range_are_scaled_and_not_rounded(saved):
    dataset = load_source(Source("digits", test_data=saved("bytes", x=X * 15, y=Y)))
    np.testing.assert_allclose(held_out(dataset), X * (15 * 16 / 255), rtol=1e-6)
    assert dataset.fingerprint == DIGITS.fingerprint


def test_measurements_keep_their_values_on_both_sides(saved):
    dataset = load_source(Source(saved("old", x=X - 5.0, y=Y), test_data=saved("new", x=X / 2 - 9, y=Y)))
    assert (held_out(dataset) + dataset.offset == X / 2 - 9).all()
    assert (dataset.images[dataset.train] + dataset.offset == X - 5.0).all()


def test_only_models_trained_here_get_prepared_test_images(saved):
    large = 16 - X.repeat(3, axis=1).repeat(3, axis=2)
    dataset = load_source(Source("digits", test_data=saved("large", x=large, y=Y)))
    assert np.corrcoef(held_out(dataset).ravel(), X.ravel())[0, 1] > 0.7
    assert (held_out(dataset.as_seen_by(False)) == large).all()
    assert "for models trained here, its images are prepared" in dataset.notes[-1]


def test_photographs_as_test_data_stay_photographs(tmp_path):
    for label, image in enumerate(X[:3]):
        (tmp_path / str(label)).mkdir()
        Image.fromarray(255 - 15 * image).resize((300, 400)).save(tmp_path / str(label) / "a.png")
    (tmp_path / "0" / "empty.png").touch()
    dataset = load_source(Source("digits", test_data=str(tmp_path)))
    unprepared = dataset.as_seen_by(False)
    assert (dataset.shape, unprepared.lazy, dataset.labels[dataset.held_out].tolist()) == ((8, 8), True, [0, 1, 2])
    scene = unprepared.scenes(dataset.held_out[-1:], Framing((400, 300)))[0]
    np.testing.assert_allclose(scene * 255 / 16, Image.open(tmp_path / "2" / "a.png"), atol=1e-3)
    assert any("empty.png" in note for note in dataset.notes)


def test_classes_are_matched_by_name():
    other = replace(DIGITS, images=X, labels=9 - Y, classes=DIGITS.classes[::-1])
    mixed = with_test_data(DIGITS, other)
    assert (mixed.labels[mixed.held_out] == Y).all()
    with pytest.raises(InputError, match=r"circle, square, star, triangle are not among those of digits, 0, 1"):
        with_test_data(DIGITS, load_dataset("shapes"))
    with pytest.raises(InputError, match="no labels"):
        with_test_data(DIGITS, replace(other, classes=()))


def test_only_the_built_in_digits_excuse_a_flip(saved):
    sets = DIGITS, load_dataset("shapes"), load_dataset(saved("set", x=X, y=Y))
    assert [dataset.flips_change_meaning for dataset in sets] == [True, False, False]
    assert {dataset.usual_border for dataset in sets} == {"wrap"}


def test_pictures_as_data_have_their_full_resolution(tmp_path):
    wide = np.random.default_rng(0).integers(0, 256, (40, 1500, 3), np.uint8)
    Image.fromarray(wide).save(tmp_path / "wide.png")
    dataset = pictures_as_data([read_picture(str(tmp_path / "wide.png")), str(tmp_path / "gone.png")])
    whole, gone = dataset.scenes([0, 1], Framing((40, 1500)))
    assert (whole == wide).all()
    assert gone is None
    assert "gone.png: No such file" in dataset.unreadable[1]


def test_large_grey_pictures_do_not_make_a_colour_one_beside_them_grey(tmp_path, monkeypatch):
    monkeypatch.setattr("tui_vision.data.pictures.stacking._COLOUR_SAMPLE_PIXELS", 1)
    Image.fromarray(COLOUR[0]).save(colour := str(tmp_path / "colour.png"))
    Image.fromarray(COLOUR[0]).convert("L").convert("RGB").save(grey := str(tmp_path / "grey.png"))
    assert pictures_as_data([grey, colour]).colour
    assert pictures_as_data([colour, grey]).colour


def test_arrays_in_hand_are_all_held_out():
    dataset = dataset_of_arrays(np.moveaxis(COLOUR, -1, 1), ["a", "b", "a", "b"], "mine")
    assert (held_out(dataset) == COLOUR).all()
    assert (dataset.classes, len(dataset.train)) == (("a", "b"), 0)


@pytest.mark.parametrize("method", ["bilinear", "bicubic"])
def test_framing_has_pillows_pixels(method):
    theirs = [Image.fromarray(image).resize((27, 20), Image.Resampling[method.upper()]) for image in COLOUR]
    theirs = np.array(theirs)[:, 2:18, 5:21]
    assert (framed(COLOUR, Framing(20, (16, 16), method)) == theirs).all()
    assert np.abs(255 * framed(COLOUR / np.float32(255), Framing(20, (16, 16), method)) - theirs).mean() < 0.5


SIDES = st.integers(1, 150)


@settings(max_examples=300)
@given(
    st.tuples(SIDES, SIDES),
    SIDES | st.tuples(SIDES, SIDES),
    st.floats(0.3, 1.1),
    st.sampled_from(["bilinear", "bicubic"]),
)
def test_computing_only_the_crop_changes_no_pixel(shape, size, share, method):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    side = max(1, int(share * np.min(size)))
    framing = Framing(size, (side, side), method)
    assert np.array_equal(framed_picture(Image.fromarray(pixels), framing), framed(pixels[None], framing)[0])
