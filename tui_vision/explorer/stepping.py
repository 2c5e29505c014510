"""The words that keys pass to actions, and stepping through a list by them."""

from collections.abc import Sequence
from typing import TypeVar

Member = TypeVar("Member")

ARROWS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
SIGN = {"previous": -1, "next": 1, "down": -1, "up": 1}


def cycled(options: Sequence[Member], current: Member, way: str = "next") -> Member:
    """The neighbour of `current`, going round. From outside the list, next is its first and previous its last."""
    place = options.index(current) if current in options else min(0, -SIGN[way])
    return options[(place + SIGN[way]) % len(options)]


def clamped(value: int, limit: int) -> int:
    """The nearest place in a list of `limit` things."""
    return max(0, min(value, limit - 1))
