"""What counts as an image, and which precision it is computed in."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_vision.errors import InputError

Array = NDArray[Any]


def as_images(images: ArrayLike) -> Array:
    """Check that the last two axes are a grid of real numbers. An array is not copied."""
    array = np.asarray(images)
    if array.ndim < 2 or 0 in array.shape[-2:]:
        raise InputError(f"expected an image (height, width) or a stack (n, height, width); got shape {array.shape}")
    if array.dtype.kind not in "buif":
        raise InputError(f"expected images of real numbers; got {array.dtype}")
    return array


def as_stack(images: Array) -> Array:
    """(..., height, width) -> (n, height, width), so that one image is a stack of one."""
    return images.reshape(math.prod(images.shape[:-2]), *images.shape[-2:])


def precision(array: Array) -> type[np.floating[Any]]:
    return np.float64 if array.dtype.type is np.float64 else np.float32


def as_floats(images: ArrayLike) -> Array:
    array = as_images(images)
    return array.astype(precision(array), copy=False)


def luminance(colour: Array) -> Array:
    """(..., 3) red, green and blue -> (...) grey, by the weights of ITU-R 601, as in Pillow."""
    grey: Array = colour @ np.array([0.299, 0.587, 0.114], precision(colour))
    return grey


def softmax(scores: Array, axis: int = -1) -> Array:
    """Scores -> probabilities that sum to one along `axis`."""
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    probabilities: Array = odds / odds.sum(axis=axis, keepdims=True)
    return probabilities


def dimensions(shape: tuple[int, ...]) -> str:
    """The size of a grid as people say it.

    >>> dimensions((100, 8, 6))
    '8×6'
    """
    return f"{shape[-2]}×{shape[-1]}"
