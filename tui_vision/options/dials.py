"""The five dials, as users name and turn them."""

from dataclasses import replace
from typing import Any, NamedTuple

from tui_vision.core import Dials
from tui_vision.core.pooling import POOLINGS
from tui_vision.errors import InputError, unknown

KERNEL_SIZES = (3, 5, 7)


class Dial(NamedTuple):
    field: str
    positions: tuple[Any, ...]


DIALS = {
    "kernels": Dial("n_kernels", tuple(range(1, 33))),
    "size": Dial("kernel_size", KERNEL_SIZES),
    "window": Dial("window", tuple(range(1, 65))),
    "stride": Dial("stride", tuple(range(1, 65))),
    "pooling": Dial("how", tuple(POOLINGS)),
}


def positions(dials: Dials) -> dict[str, Any]:
    return {name: getattr(dials, dial.field) for name, dial in DIALS.items()}


def turned(dials: Dials, name: str, notches: int) -> Dials:
    dial = DIALS[name]
    place = dial.positions.index(getattr(dials, dial.field)) + notches
    if isinstance(dial.positions[0], str):  # Words have no order, so they go round.
        place %= len(dial.positions)
    if not 0 <= place < len(dial.positions):
        raise InputError(f"{name} goes from {dial.positions[0]} to {dial.positions[-1]}")
    return replace(dials, **{dial.field: dial.positions[place]})


def parse_dials(text: str) -> Dials:
    """
    >>> write_dials(parse_dials("window=4, pooling=sum"))
    'kernels=8,size=3,window=4,stride=2,pooling=sum'
    """
    dials = Dials()
    for item in text.split(","):
        name, _, written = (part.strip() for part in item.partition("="))
        if name not in DIALS:
            raise unknown("dial", name, DIALS)
        choices = {str(position): position for position in DIALS[name].positions}
        if written not in choices:
            first, *_, last = choices
            raise unknown(name, written, choices if len(choices) < 5 else [f"{first} to {last}"])
        dials = replace(dials, **{DIALS[name].field: choices[written]})
    return dials


def write_dials(dials: Dials) -> str:
    return ",".join(f"{name}={position}" for name, position in positions(dials).items())
