"""The scale of the shift maps, which is the same in every form."""

from collections.abc import Sequence

import numpy as np

from tui_vision.core import Array

_LARGE_SPREAD = 0.1  # A map whose accuracies lie this far apart may use the darkest shade.
_SHADES = np.array([(255, 250, 235), (254, 204, 122), (244, 124, 62), (200, 40, 50), (110, 10, 60)])  # light to dark


def darkness(maps: Sequence[Array]) -> list[Array]:
    """For maps of accuracy, how dark each cell is, from 0 to 1.

    One scale runs from the best cell of all to the worst, so that a difference of one point shows, and a colour means
    the same in every map. A scale that spans little stops at a lighter shade, so that it does not look as bad.

    >>> [shades.round(2).tolist() for shades in darkness([np.array([0.95, 0.94]), np.array([0.85, 0.75])])]
    [[0.0, 0.05], [0.5, 1.0]]
    >>> [shades.round(2).tolist() for shades in darkness([np.array([0.99, 0.98])])]
    [[0.0, 0.46]]
    """
    best, spread = np.max(maps), float(np.ptp(maps))
    darkest = np.cbrt(min(1, spread / _LARGE_SPREAD))
    return [(best - accuracies) / (spread or 1) * darkest for accuracies in maps]


def fill_colour(dark: float) -> str:
    """
    >>> fill_colour(0), fill_colour(1)
    ('#fffaeb', '#6e0a3c')
    """
    stops = np.linspace(0, 1, len(_SHADES))
    return "#" + bytes(round(np.interp(dark, stops, channel)) for channel in _SHADES.T).hex()


def ink_colour(dark: float) -> str:
    return "#ffffff" if dark > 0.62 else "#000000"
