"""The scale of the shift maps, which is the same in every form."""

from collections.abc import Sequence

import numpy as np

from tui_vision.core import Array

_LARGE_SPREAD = 0.1  # A map whose accuracies lie this far apart may use the darkest shade.
_SHADES = np.array([(255, 250, 235), (254, 204, 122), (244, 124, 62), (200, 40, 50), (110, 10, 60)])  # light to dark


def share_a_scale(maps: Sequence[Array]) -> bool:
    """They do unless that would leave one of them flat, with its differences hidden."""
    return bool(min(map(np.ptp, maps)) >= np.ptp(maps) / 4)


def darkness(maps: Sequence[Array]) -> list[Array]:
    """For maps of accuracy, how dark each cell is, from 0 to 1.

    A scale runs from its best cell to its worst, so that a difference of one point shows. One that spans less than
    another stops at a lighter shade, so that it does not look as bad.

    >>> [shades.round(2).tolist() for shades in darkness([np.array([0.9, 0.1]), np.array([0.99, 0.98])])]
    [[0.0, 1.0], [0.0, 0.23]]
    >>> [shades.round(2).tolist() for shades in darkness([np.array([0.8, 0.75]), np.array([0.75, 0.7])])]
    [[0.0, 0.5], [0.5, 1.0]]
    """
    scales = [np.array(maps)] * len(maps) if share_a_scale(maps) else maps
    spreads = [float(np.ptp(scale)) for scale in scales]
    largest = max(_LARGE_SPREAD, *spreads)
    return [
        (scale.max() - accuracies) / (spread or 1) * np.cbrt(spread / largest)
        for accuracies, scale, spread in zip(maps, scales, spreads, strict=True)
    ]


def fill_colour(dark: float) -> str:
    """
    >>> fill_colour(0), fill_colour(1)
    ('#fffaeb', '#6e0a3c')
    """
    stops = np.linspace(0, 1, len(_SHADES))
    return "#" + bytes(round(np.interp(dark, stops, channel)) for channel in _SHADES.T).hex()


def ink_colour(dark: float) -> str:
    return "#ffffff" if dark > 0.62 else "#000000"
