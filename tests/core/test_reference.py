"""The pictures and figures of the lessons that students keep open beside the product."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from tui_vision.core import EDGE_BANK, KERNELS, Alteration, Dials, alter, convolve, quadrant_edges, relu, to_ascii

DIGITS = load_digits().images
PICTURES = {
    (0, None): ["  -%+   ", "  %@*@- ", " .@. *= ", " :#  == ", " -=  += ", " :*  #= ", " .%-*#  ", "  -%*   "],
    (0, "vertical"): ["@@= :@", "@:@*=@", "@-@%#%", "@=@@#@", "@:#@:@", "@---+%"],
    (0, "horizontal"): ["-:+==*", ".-@@+ ", " -:   ", "   .. ", " -**.-", "- #=+*"],
    (0, "blur"): [":=++=:", "-====-", "--::--", "--::--", "----=-", ":-==-:"],
    (0, "sharpen"): [" @@*@.", " @  @@", " @  #@", "+#  @@", ".@  @@", " @ @@ "],
    (13, None): [" .+@%+. ", " :%=+@= ", "   -%@. ", "   *%.  ", "   .@*  ", "    .@: ", "  --%@- ", " .##%*  "],
    (13, "vertical"): ["%*:=+@", "-*@=@@", " #@ @#", " -@+@@", "..*@=@", "+==%*@"],
}


@pytest.mark.parametrize(("index", "kernel"), PICTURES)
def test_pictures(index, kernel):
    image = DIGITS[index]
    if kernel is None:
        drawn = to_ascii(image)
    elif kernel in ("vertical", "horizontal"):
        drawn = to_ascii(np.abs(convolve(image, KERNELS[kernel])), scale=40)
    else:
        drawn = to_ascii(relu(convolve(image, KERNELS[kernel])))
    assert drawn.split("\n") == PICTURES[index, kernel]


def test_alterations_of_the_first_image():
    moved = np.abs(alter(DIGITS[0], Alteration(right=1)) - DIGITS[0])
    assert (np.count_nonzero(moved), round(moved.mean(), 2)) == (46, 4.78)
    assert np.count_nonzero(alter(DIGITS[0], Alteration(brightness=1.4)) != DIGITS[0]) == 35


def test_quadrant_edges():
    assert quadrant_edges(DIGITS[:2]).round(1).tolist() == [
        [35.8, 15.3, 27.6, 15.3, 28.3, 9.7, 30.4, 14.7],
        [37.4, 13.9, 39.8, 5.6, 41.3, 10.7, 42.1, 4.6],
    ]


def test_edge_bank():
    assert EDGE_BANK[:4].tolist() == [
        [[1, 0, -1], [1, 0, -1], [1, 0, -1]],
        [[0, -1, -1], [1, 0, -1], [1, 1, 0]],
        [[-1, -1, -1], [0, 0, 0], [1, 1, 1]],
        [[-1, -1, 0], [-1, 0, 1], [0, 1, 1]],
    ]
    assert np.array_equal(EDGE_BANK[4:], -EDGE_BANK[:4])


def test_feature_counts():
    assert [np.prod(Dials().maps_shape((side, side))) for side in (8, 28)] == [72, 1352]
