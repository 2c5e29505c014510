"""Learning from mirror images, without assuming that they keep their class.

A mirrored cat is a cat, but a mirrored "turn left" sign says "turn right". So the scores of a mirrored copy pass
through one more learned matrix before they meet the label. It starts by changing nothing, and learns to swap any
classes that a mirror swaps. It is used only in training.
"""

from collections.abc import Callable

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.models.model import Weights

SWAPS = "mirror.swaps"  # the matrix's name among the weights. It holds the difference from changing nothing.


def mirror_first(images: Array, count: int) -> Array:
    """The same images, with the first `count` flipped from left to right."""
    return np.concatenate([images[:count, :, ::-1], images[count:]]) if count else images


def swap_classes(scores: Array, swaps: Array, count: int) -> tuple[Array, Callable[[Array], tuple[Array, Weights]]]:
    """(class, image) scores, of which the first `count` are of mirror images, -> scores for the original labels.

    As a layer does, it also returns its backward step, which gives the gradients of `scores` and of `swaps`.
    """

    def backward(dy: Array) -> tuple[Array, Weights]:
        gradient = dy[:, :count] @ scores[:, :count].T
        dy[:, :count] += swaps.T @ dy[:, :count]
        return dy, {SWAPS: gradient}

    y = scores.copy()
    y[:, :count] += swaps @ scores[:, :count]
    return y, backward
