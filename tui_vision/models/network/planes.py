"""Grey and colour images in one layout, (image, channel, row, column), in which each row's pixels lie together."""

import numpy as np

from tui_vision.core.arrays import Array


def as_planes(images: Array) -> Array:
    """(n, h, w) or (n, h, w, 3) -> float32 (n, 1 or 3, h, w). It may be a view, so do not write to it."""
    return np.ascontiguousarray(images[:, None] if images.ndim == 3 else images.transpose(0, 3, 1, 2), np.float32)


def from_planes(planes: Array) -> Array:
    """The same images as (n, h, w) or (n, h, w, 3), without a copy."""
    return planes[:, 0] if planes.shape[1] == 1 else planes.transpose(0, 2, 3, 1)
