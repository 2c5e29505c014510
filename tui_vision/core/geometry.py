"""Moving pixels about: shifts, turns and changes of size. Rows and columns are the last two axes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, precision

Span = tuple[float, float]  # along one axis, in pixels from the image's edge


class Region(NamedTuple):
    """A rectangle of an image's pixels. It may hang over the border."""

    top: int
    left: int
    height: int
    width: int

    @classmethod
    def centre_of(cls, shape: tuple[int, ...], size: tuple[int, ...]) -> "Region":
        """
        >>> Region.centre_of((256, 383), (224, 224))
        Region(top=16, left=79, height=224, width=224)
        """
        return cls((shape[0] - size[0]) // 2, (shape[1] - size[1]) // 2, size[0], size[1])

    def grown(self, margin: int) -> "Region":
        return Region(self.top - margin, self.left - margin, self.height + 2 * margin, self.width + 2 * margin)


def shift(images: Array, right: int, down: int, fill: float | None = None) -> Array:
    """Move by whole pixels. What leaves one side comes back on the other, unless there is a `fill`.

    >>> shift(np.array([[1, 2, 3]]), right=1, down=0).tolist()
    [[3, 1, 2]]
    """
    # This is np.roll, which takes longer to read its arguments than to move a small image.
    moved, row, column = np.empty_like(images), down % images.shape[-2], right % images.shape[-1]
    height, width = images.shape[-2] - row, images.shape[-1] - column
    moved[..., row:, column:], moved[..., row:, :column] = images[..., :height, :width], images[..., :height, width:]
    moved[..., :row, column:], moved[..., :row, :column] = images[..., height:, :width], images[..., height:, width:]
    if fill is not None:
        moved[..., slice(down) if down >= 0 else slice(down, None), :] = fill
        moved[..., slice(right) if right >= 0 else slice(right, None)] = fill
    return moved


def mirrored(places: Array, length: int) -> Array:
    """Bring places from beyond the ends of an axis back inside, as if a mirror stood at each end.

    >>> mirrored(np.arange(-2, 5), 3).tolist()
    [1.0, 0.0, 0.0, 1.0, 2.0, 2.0, 1.0]
    """
    from_edge, period = places + 0.5, 2 * length
    inside: Array = np.clip(np.abs(from_edge - period * np.rint(from_edge / period)) - 0.5, 0, length - 1)
    return inside


def warp(
    stack: Array,
    degrees: ArrayLike = 0.0,
    zoom: ArrayLike = 1.0,
    right: ArrayLike = 0.0,
    down: ArrayLike = 0.0,
    fill: float | None = 0.0,
    *,
    slant: ArrayLike = 0.0,
    stretch: ArrayLike = 1.0,
    region: Region | None = None,
) -> Array:
    """Turn (n, h, w) images anticlockwise and zoom them about the centre, then move them by any fraction of a pixel.

    Colour is (n, channels, h, w). Before the turn, `slant` leans them to the right by that many pixels per row, and
    `stretch` widens them. Each setting is one number, one per image, or (n, h, w): one per new pixel. Outside the
    image is `fill`, or its mirror image if that is None. With a `region`, only that part is made, about its centre.

    Every new pixel asks where it came from, and mixes the four old pixels round that point. Asking backwards leaves
    no holes.
    """
    planes = stack if stack.ndim == 4 else stack[:, None]
    count, channels, height, width = planes.shape
    region = region or Region(0, 0, height, width)
    angle, zoom, right, down, slant, stretch = (
        np.asarray(setting, np.float64).reshape(-1, 1, *np.shape(setting)[1:] or (1, 1))
        for setting in (np.radians(degrees), zoom, right, down, slant, stretch)
    )
    # Rounding makes quarter turns exact: the cosine of 90° is otherwise 6e-17.
    cos, sin = np.cos(angle).round(15) / zoom, np.sin(angle).round(15) / zoom
    y = np.arange(region.height)[:, None] - (region.height - 1) / 2 - down
    x = np.arange(region.width) - (region.width - 1) / 2 - right

    # A ring of `fill`, one pixel before and two after, stands for everything outside the image.
    ringed = np.full((count, channels, height + 3, width + 3), fill or 0, stack.dtype)
    ringed[..., 1:-2, 1:-2] = planes
    per_x, per_y = cos / stretch + slant * sin, sin / stretch - slant * cos
    source_y = y * cos + (x * sin + (region.top + (region.height + 1) / 2))
    source_x = x * per_x - (y * per_y - (region.left + (region.width + 1) / 2))
    if fill is None:
        source_y, source_x = mirrored(source_y - 1, height) + 1, mirrored(source_x - 1, width) + 1
    else:
        source_y, source_x = np.clip(source_y, 0, height + 1), np.clip(source_x, 0, width + 1)
    row, column = source_y.astype(np.intp), source_x.astype(np.intp)
    lower, further = (source_y - row).astype(stack.dtype), (source_x - column).astype(stack.dtype)

    line, pixels = width + 3, ringed.ravel()
    plane_starts = np.arange(count * channels).reshape(count, channels, 1, 1) * ((height + 3) * line)
    corner = row * line + column + plane_starts
    top = mix(pixels.take(corner), pixels[1:].take(corner), further)
    bottom = mix(pixels[line:].take(corner), pixels[line + 1 :].take(corner), further)
    return mix(top, bottom, lower).reshape(*stack.shape[:-2], region.height, region.width)


def mix(start: Array, end: Array, share: Array | float) -> Array:
    """The values that lie `share` of the way from `start` to `end`."""
    mixed: Array = start + (end - start) * share
    return mixed


def resize(
    images: Array,
    height: int,
    width: int,
    rows: Span | None = None,
    columns: Span | None = None,
    *,
    channel_axis: int | None = None,
) -> Array:
    """Shrinking takes the mean of the area that each new pixel covers, and enlarging interpolates linearly.

    `rows` and `columns` choose a part, which may end between pixels or hang over the border, where there are zeros.

    >>> resize(np.array([[0, 2, 4, 8]]), 1, 2).tolist(), resize(np.array([[0, 4]]), 1, 4).tolist()
    ([[1.0, 6.0]], [[0.0, 1.0, 3.0, 4.0]])
    """
    if channel_axis is not None:
        planes = np.ascontiguousarray(np.moveaxis(images, channel_axis, 0), precision(images))
        return np.moveaxis(resize(planes, height, width, rows, columns), 0, channel_axis)
    tall: Array = _overlaps(images.shape[-2], height, rows) @ images.astype(precision(images), copy=False)
    resized: Array = tall @ _overlaps(images.shape[-1], width, columns).T
    return resized


@lru_cache(maxsize=16)
def _overlaps(old: int, new: int, span: Span | None) -> Array:
    """(new, old): the share of each new pixel that each old pixel covers."""
    start, stop = span or (0, old)
    step = (stop - start) / new
    width = max(step, 1.0)  # Never narrower than an old pixel, which is what makes enlarging smooth.
    centres = start + step * np.arange(0.5, new)
    if span is None:  # The outermost pixels reach to the border, and do not fade into it.
        centres = centres.clip(width / 2, old - width / 2)
    overlaps = (width + 1) / 2 - np.abs(centres[:, None] - np.arange(0.5, old))
    return np.asarray(overlaps.clip(0, 1) / width, np.float32)
