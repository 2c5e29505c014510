"""One picture, to look at or to save."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tui_vision.core.arrays import Array
from tui_vision.data.reading import VIEWING_SIDE, sklearn_file, user_path
from tui_vision.data.values import as_grey, has_colour, own_range

SAMPLE_PHOTOS = ("china", "flower")  # scikit-learn's; CC BY 2.0, by danielbuechele and vultilion on Flickr


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    pixels: NDArray[np.float32]  # (h, w) or (h, w, 3), from 0 to 1, upright, no side above VIEWING_SIDE
    width: int  # these three are the file's own, upright
    height: int
    channels: int
    path: str | None = None  # where the full resolution is, unless it was drawn

    @cached_property
    def grey(self) -> NDArray[np.float32]:
        return as_grey(self.pixels).clip(0, 1)


def picture_path(source: str) -> str:
    """The file that a path, or one of SAMPLE_PHOTOS, stands for."""
    return str(sklearn_file(f"images/{source}.jpg") if source in SAMPLE_PHOTOS else user_path(source))


def read_picture(source: str, grey: bool = False) -> Picture:
    """The picture at a path, or one of SAMPLE_PHOTOS."""
    from tui_vision.data.pictures.decoding import decode, opened, upright_shape

    path = picture_path(source)
    with opened(path) as image:
        height, width = upright_shape(image)
        channels = 3 if image.mode == "P" else len(image.getbands())
    values = np.asarray(decode(path, VIEWING_SIDE))
    if values.ndim == 3 and not has_colour(values):
        values = values[..., 0]
    black, white = own_range(values)
    pixels = values.astype(np.float32)
    pixels -= black
    pixels /= white - black
    return Picture(source, as_grey(pixels).clip(0, 1) if grey else pixels, width, height, channels, path)


def png_bytes(pixels: Array) -> bytes:
    """A PNG file of (h, w) grey or (h, w, 3) colour values: uint8, or else from 0 to 1."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels if pixels.dtype == np.uint8 else to_bytes(pixels)).save(file, "PNG")
    return file.getvalue()


def to_bytes(pixels: Array) -> NDArray[np.uint8]:
    """From 0..1 to 0..255."""
    return np.asarray((255 * pixels.clip(0, 1)).round(), np.uint8)
