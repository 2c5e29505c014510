"""Brightness as characters, so that a picture needs no colour."""

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_floats, as_stack
from tui_vision.errors import InputError

RAMP = " .:-=+*#%@"


def ramp_levels(values: Array, scale: float) -> Array:
    """Each value's place in the ramp: 0 for nothing (or NaN), 9 for `scale` and above."""
    if not 0 < scale < np.inf:
        raise InputError(f"the scale must be a number above zero; got {scale}")
    return np.fmin(np.fmax(values / scale * 9.999, 0), 9).astype(np.intp)


def to_ascii(image: ArrayLike, scale: float = 16.0) -> str:
    """One character per pixel. The images of a stack are separated by an empty line.

    >>> print(to_ascii([[2, 8, 16], [16, 12, 4]]))
    .=@
    @#:
    """
    characters = np.array(list(RAMP))[ramp_levels(as_stack(as_floats(image)), scale)]
    return "\n\n".join("\n".join(map("".join, rows)) for rows in characters)
