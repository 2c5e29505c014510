import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from tui_vision.core import Alteration, alter
from tui_vision.core.alterations import SETTINGS, alter_each
from tui_vision.errors import InputError

IMAGES = np.random.default_rng(0).integers(0, 17, (5, 7, 10)).astype(np.float64)
ALTERATIONS = st.builds(
    Alteration,
    right=st.integers(-12, 12),
    down=st.integers(-12, 12),
    rotate=st.sampled_from([0, 15, -90]),
    zoom=st.sampled_from([1, 0.7, 1.5]),
    brightness=st.sampled_from([1, 0, 1.4]),
    contrast=st.sampled_from([1, 0.5, 2]),
    noise=st.sampled_from([0, 0.2]),
    flip=st.sampled_from(["none", "horizontal", "vertical", "both"]),
    invert=st.booleans(),
    border=st.sampled_from(["wrap", "blank"]),
)


@given(st.integers(-12, 12), st.integers(-12, 12))
def test_shifts_agree_with_scipy(right, down):
    for border, mode in (("wrap", "grid-wrap"), ("blank", "grid-constant")):
        expected = ndimage.shift(IMAGES, (0, down, right), order=0, mode=mode, cval=3)
        assert np.array_equal(alter(IMAGES, Alteration(right, down, border=border), background=3), expected)


@given(st.floats(-180, 180), st.floats(0.3, 3))
def test_rotation_and_zoom_agree_with_scipy(degrees, zoom):
    turned = ndimage.rotate(IMAGES[0], degrees, reshape=False, order=1, mode="grid-constant")
    np.testing.assert_allclose(alter(IMAGES[0], Alteration(rotate=degrees)), turned, atol=1e-9)
    centre = (np.array(IMAGES[0].shape) - 1) / 2
    zoomed = ndimage.affine_transform(
        IMAGES[0], np.eye(2) / zoom, centre - centre / zoom, order=1, mode="grid-constant"
    )
    np.testing.assert_allclose(alter(IMAGES[0], Alteration(zoom=zoom)), zoomed, atol=1e-9)


@given(st.lists(ALTERATIONS, min_size=1, max_size=4))
def test_an_image_is_altered_the_same_alone_or_in_company(alterations):
    untouched = IMAGES.copy()
    for alteration, stack in zip(alterations, alter_each(IMAGES, alterations, 16), strict=True):
        assert np.array_equal(stack, [alter(image, alteration) for image in IMAGES])
        assert 0 <= stack.min() <= stack.max() <= 16 + 1e-9
    assert np.array_equal(IMAGES, untouched)


@given(ALTERATIONS)
def test_text_form_round_trips(alteration):
    assert Alteration.parse(str(alteration), alteration.border) == alteration


@pytest.mark.parametrize("name", SETTINGS)
def test_there_and_back_restores_the_original(name):
    there = Alteration(border="blank").stepped(name, 1).stepped(name, 2)
    assert not np.array_equal(alter(IMAGES, there), IMAGES)
    assert np.array_equal(alter(IMAGES, there.stepped(name, -1).stepped(name, -1).stepped(name, -1)), IMAGES)


def test_lighting_and_flips():
    image = [[0, 4], [8, 12]]
    assert alter(image, Alteration(contrast=0.5)).tolist() == [[3, 5], [7, 9]]
    assert alter(image, Alteration(invert=True)).tolist() == [[16, 12], [8, 4]]
    assert alter(image, Alteration(flip="horizontal")).tolist() == [[4, 0], [12, 8]]
    assert alter(image, Alteration(flip="vertical")).tolist() == [[8, 12], [0, 4]]


def test_noise_has_the_stated_strength_and_differs_between_images():
    greys = np.stack([np.full((60, 60), 8.0), np.full((60, 60), 7.0)])
    noise = alter(greys, Alteration(noise=0.1)) - greys
    assert noise.std() == pytest.approx(1.6, rel=0.05)
    assert abs(np.corrcoef(noise.reshape(2, -1))[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "unknown alteration"),
        ("sideways=1", "choose from right, down"),
        ("right", "needs a whole number"),
        ("right=1.5", "needs a whole number"),
        ("right=1,left=1", "twice"),
        ("right=" + "9" * 400, "must be from"),
        ("brightness=nan", "from 0 to 10"),
        ("flip=diagonal", "horizontal, vertical"),
    ],
)
def test_malformed_text_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Alteration.parse(text)
