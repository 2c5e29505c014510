"""The named kernels."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array

# Anticlockwise from the right. Each points from bright to dark.
ARROWS = "→↗↑↖←↙↓↘"
_DIRECTIONS = ("right", "up-right", "up", "up-left", "left", "down-left", "down", "down-right")


def _constant(weights: ArrayLike) -> Array:
    array = np.array(weights, dtype=np.float64)
    array.flags.writeable = False
    return array


@cache
def oriented_kernels(count: int = 8, size: int = 3) -> Array:
    """(count, size, size) edge detectors at even angles, each 1 on its bright side and -1 on its dark side.

    >>> oriented_kernels(8)[1].astype(int).tolist()
    [[0, -1, -1], [1, 0, -1], [1, 1, 0]]
    """
    angles = np.arange(count)[:, None, None] * 2 * np.pi / count
    rightward = np.arange(size) - (size - 1) / 2
    upward = -rightward[:, None]
    into_the_dark = rightward * np.cos(angles) + upward * np.sin(angles)
    # The cells beside a diagonal edge lie 1/√2 from it, and should count in full.
    return _constant(np.clip(-np.sqrt(2) * into_the_dark, -1, 1).round(2) + 0.0)


EDGE_BANK = oriented_kernels(8, 3)

_TABLE: dict[str, tuple[ArrayLike, str]] = {
    "vertical": ([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], "finds upright edges"),
    "horizontal": ([[-1, -2, -1], [0, 0, 0], [1, 2, 1]], "finds level edges"),
    "blur": (np.full((3, 3), 1 / 9), "averages nine pixels"),
    "sharpen": ([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], "boosts fine detail"),
    "identity": ([[0, 0, 0], [0, 1, 0], [0, 0, 0]], "copies each pixel"),
    "outline": ([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], "finds edges of any slant"),
    "emboss": ([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]], "lights it from a corner"),
    **{
        f"edge-{direction}": (kernel, f"finds bright {arrow} dark")
        for direction, arrow, kernel in zip(_DIRECTIONS, ARROWS, EDGE_BANK, strict=True)
    },
}
KERNELS = {name: _constant(weights) for name, (weights, _) in _TABLE.items()}
KERNEL_NOTES = {name: note for name, (_, note) in _TABLE.items()}
