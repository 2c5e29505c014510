"""How a picture of any size becomes an image of the size that a model takes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.geometry import resize
from tui_vision.core.workers import in_parallel
from tui_vision.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Shape = tuple[int, int]  # (height, width)
Filter = Literal["area", "bilinear", "bicubic"]
MAX_RESIZED_PIXELS = 20_000_000  # a thin strip would otherwise grow without end


@dataclass(frozen=True)
class Framing:
    """Resize, then keep the centre. The default leaves a picture as it is."""

    resize: int | Shape | None = None  # the shorter side, or both sides
    crop: Shape | None = None
    filter: Filter = "bicubic"

    def resized_shape(self, shape: Shape) -> Shape:
        """Rounded down, as torchvision and transformers do.

        >>> Framing(resize=256).resized_shape((427, 640))
        (256, 383)
        """
        if not isinstance(self.resize, int):
            return self.resize or shape
        height, width = (side * self.resize // min(shape) for side in shape)
        return height, width


PHOTOGRAPH_FRAMING = Framing(resize=256, crop=(224, 224))  # as most ImageNet models take them


def framed(images: Array, framing: Framing) -> Array:
    """A stack, (n, h, w) or (n, h, w, 3), resized and then cropped.

    >>> framed(np.zeros((5, 40, 60, 3), np.uint8), Framing(resize=20, crop=(16, 16))).shape
    (5, 16, 16, 3)
    """
    shape = framing.resized_shape((images.shape[1], images.shape[2]))
    if shape != images.shape[1:3]:
        if framing.filter == "area" or not len(images):
            images = _resized_by_area(images, shape)
        else:
            images = np.stack(in_parallel(lambda image: resized(image, framing), list(images)))
    return centre_cropped(images, framing.crop) if framing.crop else images


def resized(image: Array | Image, framing: Framing) -> Array:
    """One image, resized but not yet cropped. Bytes come out as Pillow makes them, and other values as float32."""
    from PIL import Image

    old = (image.height, image.width) if isinstance(image, Image.Image) else (image.shape[0], image.shape[1])
    height, width = framing.resized_shape(old)
    if (height, width) == old:
        return np.asarray(image)
    if height * width > MAX_RESIZED_PIXELS:
        raise InputError(f"resized to {height:,}×{width:,}, it is past the limit of {MAX_RESIZED_PIXELS:,} pixels")
    if framing.filter == "area":
        return np.asarray(_resized_by_area(np.asarray(image)[None], (height, width))[0])
    method = Image.Resampling[framing.filter.upper()]
    if isinstance(image, Image.Image):
        return np.asarray(image.resize((width, height), method))
    if image.dtype == np.uint8:
        return np.asarray(Image.fromarray(image).resize((width, height), method))
    # Pillow holds fractions in one channel only, and its bicubic filter overshoots at an edge.
    channels = np.moveaxis(np.atleast_3d(image).astype(np.float32), -1, 0)
    planes = np.dstack([np.asarray(Image.fromarray(channel).resize((width, height), method)) for channel in channels])
    return np.asarray(planes.reshape(height, width, *image.shape[2:]).clip(min(0, image.min()), image.max()))


def framed_picture(picture: Array | Image, framing: Framing) -> Array:
    """One image, resized and cropped. Where Pillow holds it, most of what the crop would discard is never computed."""
    from PIL import Image

    if framing.crop is None:
        return resized(picture, framing)
    if isinstance(picture, Image.Image) and framing.filter != "area":
        height, width = framing.resized_shape((picture.height, picture.width))
        # Pillow starts with the columns instead if it has far more rows to lose, and then rounds differently.
        rows_first = picture.height - height <= max(0, 2 * (picture.width - width))
        holds_crop = framing.crop[0] <= height and framing.crop[1] <= width
        if rows_first and holds_crop and height * width <= MAX_RESIZED_PIXELS:
            return _resized_centre(picture, (height, width), framing.crop, Image.Resampling[framing.filter.upper()])
    return np.array(centre_cropped(resized(picture, framing)[None], framing.crop)[0])


def _resized_centre(picture: Image, shape: Shape, crop: Shape, method: int) -> Array:
    """Pillow resizes each row, then each column. Doing these apart leaves out needless ones, and changes no pixel."""
    (height, width), (kept_height, kept_width) = shape, crop
    top, left = (height - kept_height) // 2, (width - kept_width) // 2
    step = picture.height / height
    reach = 2 * max(step, 1) + 1  # how many old rows away the filter looks, at most
    first, last = max(0, int(top * step - reach)), min(picture.height, int((top + kept_height) * step + reach) + 1)
    rows = picture.crop((0, first, picture.width, last)).resize((width, last - first), method)
    columns = rows.crop((left, -first, left + kept_width, picture.height - first))  # padded back to the full height
    return np.asarray(columns.resize((kept_width, height), method))[top : top + kept_height]


def centre_cropped(images: Array, crop: Shape) -> Array:
    """The middle of each image of a stack. An image that is too small gets a black margin."""
    missing = [max(0, wanted - side) for wanted, side in zip(crop, images.shape[1:3], strict=True)]
    if any(missing):
        margins = [(0, 0), *((count - count // 2, count // 2) for count in missing), (0, 0)]
        images = np.pad(images, margins[: images.ndim])
    top, left = (images.shape[1] - crop[0]) // 2, (images.shape[2] - crop[1]) // 2
    return images[:, top : top + crop[0], left : left + crop[1]]


def _resized_by_area(images: Array, shape: Shape) -> Array:
    return resize(images, *shape, channel_axis=-1 if images.ndim == 4 else None).astype(np.float32, copy=False)
