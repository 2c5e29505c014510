"""What a network did to one image, in terms that suit both ONNX and PyTorch."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tui_vision.core import Array

Pair = tuple[int, int]  # (down, across)
OperationKind = Literal[
    "image",
    "convolution",
    "pooling",
    "summary",  # a mean or a maximum over whole axes
    "dense",
    "attention",
    "softmax",
    "normalisation",
    "mixing",  # keeps the shape, but lets every cell affect every other, as group normalisation does
    "resize",
    "transpose",
    "other",
]


class Footprint(NamedTuple):
    """How a convolution or a pooling moves over its input."""

    size: Pair
    stride: Pair
    dilation: Pair
    margin: Pair | None  # the padding above and to the left; None if it is as much as the output's shape needs


class Operation(NamedTuple):
    """A trace is a list of these in the order that they ran, starting with the image itself."""

    kind: OperationKind
    inputs: tuple[int, ...]  # positions in the trace; weights and other constants are left out
    shape: tuple[int, ...]  # of the result, for one image
    footprint: Footprint | None = None
    axes: tuple[int, ...] = ()  # of a transpose: the old axis that each new one was


def pair(value: int | Sequence[int]) -> Pair:
    """One number stands for both axes.

    >>> pair(2), pair([3]), pair((1, 7))
    ((2, 2), (3, 3), (1, 7))
    """
    return (value, value) if isinstance(value, int) else (value[0], value[-1])


def as_first_kernels(weights: Array) -> Array | None:
    """A convolution's (k, channels, h, w) weights as grey or colour pictures, if it takes an image."""
    if weights.ndim != 4 or weights.shape[1] not in (1, 3):
        return None
    kernels = weights.astype("float32")
    return kernels[:, 0] if weights.shape[1] == 1 else kernels.transpose(0, 2, 3, 1)
