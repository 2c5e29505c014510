import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tui_vision.core.geometry import resize, warp

IMAGES = np.random.default_rng(0).random((3, 9, 12))


@pytest.mark.parametrize("degrees", [0, 25])
@pytest.mark.parametrize(("slant", "stretch"), [(0.3, 1), (0, 1.4), (-0.5, 0.7)])
def test_slant_and_stretch_match_scipy(degrees, slant, stretch):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    # On (row, column): lean the top to the right, widen, and turn anticlockwise.
    forwards = np.array([[cos, -sin], [sin, cos]]) @ np.diag([1, stretch]) @ [[1, 0], [-slant, 1]]
    backwards, middle = np.linalg.inv(forwards), (np.array(IMAGES.shape[1:]) - 1) / 2
    expected = [
        ndimage.affine_transform(image, backwards, middle - backwards @ middle, order=1, mode="grid-constant", cval=0.5)
        for image in IMAGES
    ]
    np.testing.assert_allclose(warp(IMAGES, degrees, fill=0.5, slant=slant, stretch=stretch), expected, atol=1e-9)


def test_a_move_for_each_pixel_matches_scipy():
    down, right = np.random.default_rng(1).normal(0, 2, (2, *IMAGES.shape))
    image, row, column = np.indices(IMAGES.shape)
    expected = ndimage.map_coordinates(IMAGES, [image, row - down, column - right], order=1, mode="grid-constant")
    np.testing.assert_allclose(warp(IMAGES, right=right, down=down), expected, atol=1e-9)


def test_shrinking_averages_areas():
    finer = IMAGES.repeat(2, axis=1).repeat(5, axis=2)
    np.testing.assert_allclose(resize(IMAGES, 2, 5), finer.reshape(3, 2, 9, 5, 12).mean(axis=(2, 4)), atol=1e-6)


def test_enlarging_matches_pillow():
    image = IMAGES[0].astype(np.float32)
    expected = Image.fromarray(image).resize((31, 20), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(resize(image, 20, 31), expected, atol=1e-6)


def test_a_span_may_hang_over_the_border():
    assert resize(np.array([[2, 4, 8]]), 1, 3, columns=(-1.5, 1.5)).tolist() == [[0, 1, 3]]


def test_colour_is_resized_channel_by_channel():
    colour = resize(np.moveaxis(IMAGES, 0, -1), 4, 20, channel_axis=-1)
    np.testing.assert_allclose(np.moveaxis(colour, -1, 0), resize(IMAGES, 4, 20))
