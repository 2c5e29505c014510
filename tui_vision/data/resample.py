"""Resizing, with a frame that may fall between pixels or hang over the border."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.float32]
Span = tuple[float, float]


def resample(
    image: NDArray[Any], shape: tuple[int, ...], rows: Span | None = None, columns: Span | None = None
) -> Grey:
    """The given span of rows and columns (by default all), as `shape` pixels. Beyond the border is zero.

    Shrinking averages over each new pixel's area, and enlarging interpolates linearly.

    >>> resample(np.array([[0, 2, 4, 4]]), (1, 2))
    array([[1., 4.]], dtype=float32)
    """
    height, width = image.shape[-2:]
    resampled: Grey = _overlaps(height, shape[0], rows) @ image.astype(np.float32, copy=False)
    return resampled @ _overlaps(width, shape[1], columns).T


def shrunk(image: Grey, longest: int) -> Grey:
    """An image from 0 to 1 with no side above `longest`, in its own proportions."""
    return image if max(image.shape) <= longest else resample(image, scaled_shape(image.shape, longest)).clip(0, 1)


def scaled_shape(shape: tuple[int, ...], longest: int) -> tuple[int, int]:
    height, width = (max(1, round(side * longest / max(shape))) for side in shape)
    return height, width


def _overlaps(old: int, new: int, span: Span | None) -> Grey:
    """(new, old): the share of each new pixel that each old pixel covers."""
    start, stop = span or (0, old)
    step = (stop - start) / new
    width = max(step, 1.0)
    centres = start + step * np.arange(0.5, new)
    if span is None:  # the outermost pixels reach to the border, and do not fade into it
        centres = centres.clip(width / 2, old - width / 2)
    overlaps = (width + 1) / 2 - np.abs(centres[:, None] - np.arange(0.5, old))
    return np.asarray(overlaps.clip(0, 1) / width, np.float32)
