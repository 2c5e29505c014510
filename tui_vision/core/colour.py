"""A colour image is three grey ones, so whatever works on a stack of grey images works on colour."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_images
from tui_vision.errors import InputError


def each_channel(work: Callable[[Array], Array], images: ArrayLike, channel_axis: int) -> Array:
    """Do the work on each channel as a grey image. Channels that came last are last in the result too.

    >>> each_channel(lambda grey: grey[..., ::2, ::2], np.ones((5, 8, 6, 3)), channel_axis=-1).shape
    (5, 4, 3, 3)
    """
    images = as_images(images)
    if images.ndim < 3 or channel_axis not in range(-images.ndim, images.ndim):
        raise InputError(f"shape {images.shape} has no channel axis {channel_axis} beside its height and width")
    from_the_end = channel_axis % images.ndim - images.ndim
    if from_the_end < -2:  # The channels come before the rows, so they are a stack already.
        return work(images)
    return np.moveaxis(work(np.moveaxis(images, from_the_end, 0)), 0, from_the_end)
