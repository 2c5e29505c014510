"""Moving pixels about: shifts, turns and changes of size."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array


def shift(images: Array, right: int, down: int, fill: float | None = None) -> Array:
    """Move by whole pixels. What leaves one side comes back on the other, unless there is a `fill`.

    >>> shift(np.array([[1, 2, 3]]), right=1, down=0).tolist()
    [[3, 1, 2]]
    """
    moved = np.roll(images, (down, right), axis=(-2, -1))
    if fill is not None:
        moved[..., slice(down) if down >= 0 else slice(down, None), :] = fill
        moved[..., slice(right) if right >= 0 else slice(right, None)] = fill
    return moved


def warp(
    stack: Array,
    degrees: ArrayLike = 0.0,
    zoom: ArrayLike = 1.0,
    right: ArrayLike = 0.0,
    down: ArrayLike = 0.0,
    fill: float = 0.0,
    *,
    slant: ArrayLike = 0.0,
    stretch: ArrayLike = 1.0,
) -> Array:
    """Turn (n, h, w) images anticlockwise and zoom them about the centre, then move them by any fraction of a pixel.

    Before the turn, `slant` leans them to the right by that many pixels a row, and `stretch` widens them.
    Each setting is one number, one an image, or (n, h, w): one for each new pixel. Every new pixel asks where it came
    from, and mixes the four old pixels round that point; asking backwards leaves no holes.
    """
    count, height, width = stack.shape
    angle, zoom, right, down, slant, stretch = (
        np.asarray(setting, np.float64).reshape(-1, *np.shape(setting)[1:] or (1, 1))
        for setting in (np.radians(degrees), zoom, right, down, slant, stretch)
    )
    # Rounding makes quarter turns exact: the cosine of 90° is otherwise 6e-17.
    cos, sin = np.cos(angle).round(15) / zoom, np.sin(angle).round(15) / zoom
    y = np.arange(height)[:, None] - (height - 1) / 2 - down
    x = np.arange(width) - (width - 1) / 2 - right

    # A frame of `fill`, one pixel before and two after, stands for everything outside the image.
    framed = np.full((count, height + 3, width + 3), fill, stack.dtype)
    framed[:, 1:-2, 1:-2] = stack
    source_y = np.clip(y * cos + (x * sin + (height + 1) / 2), 0, height + 1)
    per_x, per_y = cos / stretch + slant * sin, sin / stretch - slant * cos
    source_x = np.clip(x * per_x - (y * per_y - (width + 1) / 2), 0, width + 1)
    row, column = source_y.astype(np.intp), source_x.astype(np.intp)
    lower, further = (source_y - row).astype(stack.dtype), (source_x - column).astype(stack.dtype)

    line, pixels = width + 3, framed.ravel()
    corner = row * line + column + np.arange(count)[:, None, None] * ((height + 3) * line)
    top = _mix(pixels.take(corner), pixels[1:].take(corner), further)
    bottom = _mix(pixels[line:].take(corner), pixels[line + 1 :].take(corner), further)
    return _mix(top, bottom, lower)


def _mix(start: Array, end: Array, share: Array) -> Array:
    mixed: Array = start + (end - start) * share
    return mixed


def resize(images: Array, height: int, width: int) -> Array:
    """Each new pixel is the mean of the area that it covers.

    >>> resize(np.array([[0, 2, 4, 8]]), 1, 2).tolist()
    [[1.0, 6.0]]
    """
    resized: Array = _coverage(images.shape[-2], height) @ images @ _coverage(images.shape[-1], width).T
    return resized


@lru_cache(maxsize=64)
def _coverage(old: int, new: int) -> Array:
    """(new, old): the share of each new pixel that each old pixel makes up."""
    edges = np.linspace(0, old, new + 1)[:, None]
    overlap = np.minimum(edges[1:], np.arange(1, old + 1)) - np.maximum(edges[:-1], np.arange(old))
    shares: Array = (np.maximum(overlap, 0) * new / old).astype(np.float32)
    return shares
