"""Choosing among a data set's rows."""

import math

import numpy as np

from tui_vision.core.arrays import Array


def in_blocks(rows: Array, size: int) -> list[Array]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def shuffled(rows: Array) -> Array:
    """In a seeded order, so that the first few are a fair sample even of a file that is sorted by class."""
    return np.random.default_rng(0).permutation(rows)


def set_aside(rows: Array, most: int) -> tuple[Array, Array]:
    """Shuffled rows to learn from, and a tenth, but at most `most`, to validate on."""
    rows, count = shuffled(rows), min(math.ceil(len(rows) / 10), most)
    return rows[count:], rows[:count]
