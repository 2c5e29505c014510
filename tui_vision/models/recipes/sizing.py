"""What keeps time and memory bounded, however many or large the images are."""

import math

WORKING_SIDE = 32


def working_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """The shape, shrunk if need be to about the area of a square of WORKING_SIDE."""
    factor = min(1, WORKING_SIDE / math.sqrt(math.prod(shape)))
    return math.ceil(shape[0] * factor), math.ceil(shape[1] * factor)


def shards_for(work: float) -> int:
    """A small job keeps to one thread, since a whole class may be sharing the machine. Work is in pixels convolved."""
    return 2 if work > 2e7 else 1


def within(low: int, value: float, high: int) -> int:
    return min(max(round(value), low), high)
