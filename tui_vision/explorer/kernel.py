"""A kernel as the explorer holds it: named, editable, and able to say how to draw its map."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np

from tui_vision.core import KERNELS, Array
from tui_vision.core.kernels import KERNEL_NOTES
from tui_vision.errors import InputError, unknown
from tui_vision.options.dials import KERNEL_SIZES

Response = Literal["absolute", "relu", "signed"]  # what a convolved map shows
RESPONSES: tuple[Response, ...] = get_args(Response)
MAX_WEIGHT = 1e6


class Kernel(NamedTuple):
    name: str
    weights: tuple[tuple[float, ...], ...]

    @property
    def array(self) -> Array:
        return np.array(self.weights)

    @property
    def note(self) -> str:
        if self.name.startswith("learned"):
            return "found by training"
        return KERNEL_NOTES.get(self.name, "your own weights")

    @property
    def finds_edges(self) -> bool:
        """The other kind gives back a picture: its weights are all positive, or add up to one."""
        return bool(self.array.min() < 0 and not math.isclose(self.array.sum(), 1))

    @property
    def usual_response(self) -> Response:
        """An oriented kernel has an opposite to catch what ReLU drops. Other edge finders need both signs."""
        return "absolute" if self.finds_edges and not self.name.startswith(("edge-", "learned")) else "relu"

    @property
    def gain(self) -> float:
        """The scale of its map, as a multiple of the image's."""
        strongest = max(self.array.clip(min=0).sum(), -self.array.clip(max=0).sum())
        return float(strongest if self.finds_edges else abs(self.array.sum())) or 1.0

    def __str__(self) -> str:
        if self.name in KERNELS:
            return self.name
        rows = "/".join(",".join(repr(weight).removesuffix(".0") for weight in row) for row in self.weights)
        return rows if self.name == "edited" else f"{self.name}:{rows}"


def kernel_of(name: str, weights: Array) -> Kernel:
    return Kernel(name, tuple(map(tuple, weights.tolist())))


def named_kernel(name: str) -> Kernel:
    if name not in KERNELS:
        raise unknown("kernel", name, [*KERNELS, "or weights such as 0,1,0/1,-4,1/0,1,0"])
    return kernel_of(name, KERNELS[name])


def parse_kernel(text: str) -> Kernel:
    """A kernel's name, or its weights, with `/` between rows.

    >>> str(parse_kernel("0 1 0 / 1 -4 1 / 0 1 0"))
    '0,1,0/1,-4,1/0,1,0'
    """
    if "/" not in text and "," not in text:
        return named_kernel(text)
    name, _, written = text.rpartition(":")
    rows = tuple(tuple(map(parse_weight, row.replace(",", " ").split())) for row in written.split("/"))
    if len(rows) not in KERNEL_SIZES or any(len(row) != len(rows) for row in rows):
        lengths = ", ".join(str(len(row)) for row in rows)
        raise InputError(f"a kernel is 3×3, 5×5 or 7×7, with / between its rows; got rows of length {lengths}")
    return Kernel(name if name.startswith("learned") else "edited", rows)


def parse_weight(text: str) -> float:
    """A number, or a fraction such as 1/9."""
    numerator, slash, denominator = text.partition("/")
    try:
        weight = float(numerator) / (float(denominator) if slash else 1)
    except (ValueError, ZeroDivisionError):
        weight = math.nan
    if not abs(weight) <= MAX_WEIGHT:
        raise InputError(f"a weight is a finite number up to {MAX_WEIGHT:,.0f}, such as -2 or 0.5; got {text!r}")
    return weight if abs(weight) >= 1e-9 else 0.0
