import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from tui_vision.core import Alteration, alter
from tui_vision.core.alterations import ALTERATIONS, CONTROLS, Amount, alter_each
from tui_vision.errors import InputError

IMAGES = np.random.default_rng(0).integers(0, 17, (5, 7, 10)).astype(np.float64)
PHOTOS = np.random.default_rng(1).integers(0, 256, (2, 21, 30, 3)).astype(np.float64)
SHIFTS = st.integers(-48, 48).map(lambda quarters: quarters / 4)
ANY_ALTERATION = st.builds(
    Alteration,
    right=SHIFTS,
    down=SHIFTS,
    rotate=st.sampled_from([0, 15, -90]),
    zoom=st.sampled_from([1, 0.7, 1.5]),
    brightness=st.sampled_from([1, 0, 1.4]),
    contrast=st.sampled_from([1, 0.5, 2]),
    noise=st.sampled_from([0, 0.2]),
    flip=st.sampled_from(["none", "horizontal", "vertical", "both"]),
    invert=st.booleans(),
    border=st.sampled_from(["wrap", "blank", "scene"]),
    blur=st.sampled_from([0, 0.8]),
    jpeg=st.sampled_from([100, 40]),
)


@given(SHIFTS, SHIFTS)
def test_shifts_agree_with_scipy(right, down):
    for border, mode in (("wrap", "grid-wrap"), ("blank", "grid-constant"), ("scene", "reflect")):
        expected = ndimage.shift(IMAGES, (0, down, right), order=1, mode=mode, cval=3)
        assert np.array_equal(alter(IMAGES, Alteration(right, down, border=border), background=3), expected)


@given(SHIFTS, SHIFTS, st.sampled_from([0, 20, -135]), st.sampled_from([1, 0.2, 1.7]), st.booleans())
def test_the_scene_border_brings_in_the_rest_of_the_picture(right, down, degrees, zoom, flip):
    alteration = Alteration(right, down, degrees, zoom, flip="both" if flip else "none", border="scene")
    turned = alter(PHOTOS, alteration.but(right=0, down=0), 255, channel_axis=-1, crop=(38, 39))

    # The frame of 14×15 starts at (3, 7), and all that is asked for lies within twelve pixels of it.
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    backwards = np.array([[cos, sin], [-sin, cos]]) / zoom * (-1 if flip else 1)
    places = np.tensordot(backwards, np.indices((38, 39)) - np.reshape([18.5, 19], (2, 1, 1)), 1)
    expected = ndimage.map_coordinates(PHOTOS[1, ..., 2], [places[0] + 9.5, places[1] + 14], order=1, mode="reflect")
    np.testing.assert_allclose(turned[1, ..., 2], expected, atol=1e-8)
    moved = ndimage.shift(expected, (down, right), order=1)[12:-12, 12:-12]
    np.testing.assert_allclose(
        alter(PHOTOS, alteration, 255, channel_axis=-1, crop=(14, 15))[1, ..., 2], moved, atol=1e-8
    )


@given(ANY_ALTERATION)
def test_other_borders_see_nothing_outside_the_crop(alteration):
    alteration = alteration.but(border="blank") if alteration.border == "scene" else alteration
    cropped = alter(PHOTOS, alteration, 255, channel_axis=-1, crop=(14, 15))
    assert np.array_equal(cropped, alter(PHOTOS[:, 3:17, 7:22], alteration, 255, channel_axis=-1))


@given(ANY_ALTERATION)
def test_each_channel_is_altered_like_a_grey_image_wherever_the_channels_lie(alteration):
    last = alter(PHOTOS, alteration, 255, channel_axis=-1)
    first = alter(PHOTOS.transpose(0, 3, 1, 2), alteration, 255, channel_axis=1)
    np.testing.assert_allclose(first.transpose(0, 2, 3, 1), last)
    np.testing.assert_allclose(alter(PHOTOS[0], alteration, 255, channel_axis=2), last[0])
    separable = alteration.but(contrast=1, noise=0, jpeg=100)
    green = alter(PHOTOS, separable, 255, channel_axis=-1)[..., 1]
    np.testing.assert_allclose(green, alter(PHOTOS[..., 1], separable, 255), atol=1e-9)


@given(st.floats(0.05, 12))
def test_blur_agrees_with_scipy(deviation):
    expected = ndimage.gaussian_filter(PHOTOS, (0, deviation, deviation, 0))
    np.testing.assert_allclose(alter(PHOTOS, Alteration(blur=deviation), 255, channel_axis=-1), expected, atol=1e-9)


@pytest.mark.parametrize(("image", "channel_axis"), [(PHOTOS[0], -1), (PHOTOS[0, ..., 0], None)])
def test_jpeg_is_what_a_saved_file_gives_at_any_scale(image, channel_axis):
    Image.fromarray(image.astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=30)
    saved = np.asarray(Image.open(file))
    assert np.array_equal(alter(image, Alteration(jpeg=30), 255, channel_axis=channel_axis), saved)
    np.testing.assert_allclose(alter(image / 255, Alteration(jpeg=30), 1, channel_axis=channel_axis), saved / 255)


@pytest.mark.parametrize(
    ("images", "options", "cause"),
    [
        (np.zeros((4, 32, 32, 3)), {}, "channel_axis=-1"),
        (np.zeros((32, 32, 3)), {}, "channel_axis=-1"),
        (np.zeros((8, 8)), {"channel_axis": -1}, "no room"),
        (np.full((8, 8), 200), {}, "up to 200, but scale is 16"),
        (np.full((8, 8), -1), {}, "black must be 0"),
    ],
)
def test_images_that_would_be_misread_are_refused(images, options, cause):
    with pytest.raises(InputError, match=cause):
        alter(images, Alteration(right=1), **options)


def test_the_result_is_never_the_callers_own_memory():
    assert not np.shares_memory(alter(IMAGES, Alteration()), IMAGES)


@given(st.floats(-180, 180), st.floats(0.3, 3))
def test_rotation_and_zoom_agree_with_scipy(degrees, zoom):
    turned = ndimage.rotate(IMAGES[0], degrees, reshape=False, order=1, mode="grid-constant")
    np.testing.assert_allclose(alter(IMAGES[0], Alteration(rotate=degrees)), turned, atol=1e-9)
    centre = (np.array(IMAGES[0].shape) - 1) / 2
    zoomed = ndimage.affine_transform(
        IMAGES[0], np.eye(2) / zoom, centre - centre / zoom, order=1, mode="grid-constant"
    )
    np.testing.assert_allclose(alter(IMAGES[0], Alteration(zoom=zoom)), zoomed, atol=1e-9)


@given(st.lists(ANY_ALTERATION, min_size=1, max_size=4))
def test_an_image_is_altered_the_same_alone_or_in_company(alterations):
    untouched = IMAGES.copy()
    for alteration, stack in zip(alterations, alter_each(IMAGES, alterations, 16), strict=True):
        assert np.array_equal(stack, [alter(image, alteration) for image in IMAGES])
        assert 0 <= stack.min() <= stack.max() <= 16 + 1e-9
    assert np.array_equal(IMAGES, untouched)


@given(ANY_ALTERATION)
def test_text_form_round_trips(alteration):
    assert Alteration.parse(str(alteration), alteration.border) == alteration


@pytest.mark.parametrize(("name", "way"), [(name, way) for ways in CONTROLS.values() for way, name in ways.items()])
def test_opposite_presses_cancel_exactly_among_other_alterations(name, way):
    start = Alteration(1, -2, 15, 0.7, 1.3, 0.7, 0.15, border="blank", blur=1.5, jpeg=60)
    kind = ALTERATIONS[name]
    back = way
    if isinstance(kind, Amount):
        [back] = [other for other, step in kind.steps.items() if step == -kind.steps[way]]
    there = start.pressed(name, way).pressed(name, way).pressed(name, way)
    assert not np.array_equal(alter(IMAGES, there), alter(IMAGES, start))
    # In floating point, 0.7 + 0.1 + 0.1 + 0.1 - 0.1 - 0.1 - 0.1 is not 0.7.
    assert there.pressed(name, back).pressed(name, back).pressed(name, back) == start


def test_every_alteration_has_keys_of_its_own():
    keys = [key for control in CONTROLS for group in control.keys for key in group.split()]
    assert len(keys) == len(set(keys))
    assert {name for ways in CONTROLS.values() for name in ways.values()} == set(ALTERATIONS)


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
        ("right", "needs a number"),
        ("jpeg=50.5", "whole number"),
        ("invert=maybe", "yes or no"),
        ("right=1,left=1", "twice"),
        ("right=" + "9" * 400, "must be from"),
        ("brightness=nan", "from 0 to 10"),
        ("flip=diagonal", "horizontal, vertical"),
    ],
)
def test_malformed_text_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Alteration.parse(text)
