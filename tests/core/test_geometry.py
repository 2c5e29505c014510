import numpy as np
import pytest
from scipy import ndimage

from tui_vision.core.geometry import warp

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
