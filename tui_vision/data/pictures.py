"""Picture files, in and out, through Pillow."""

from __future__ import annotations

import io
import math
import warnings
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.built_in.digits import sklearn_file
from tui_vision.data.readers.reading import MAX_PICTURE_PIXELS, reading, user_path
from tui_vision.data.resample import Grey
from tui_vision.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

SAMPLE_PHOTOS = ("china", "flower")  # scikit-learn's; CC BY 2.0, by danielbuechele and vultilion on Flickr
WORKING_SIDE = 1024
_FORMATS = {  # Pillow's name for each, and its usual suffixes
    "PNG": ".png",
    "JPEG": ".jpg .jpeg .jfif",
    "HEIF": ".heic .heif",
    "WEBP": ".webp",
    "BMP": ".bmp",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "PPM": ".pgm .pbm .ppm .pnm",
}
PICTURE_SUFFIXES = frozenset(" ".join(_FORMATS.values()).split())


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    pixels: Grey  # from 0 to 1, upright, no side above WORKING_SIDE
    width: int  # these three are the file's own, upright
    height: int
    channels: int


def read_picture(source: str) -> Picture:
    """The picture at a path, or one of SAMPLE_PHOTOS."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    _set_up_pillow()
    path = sklearn_file(f"images/{source}.jpg") if source in SAMPLE_PHOTOS else user_path(source)
    # Given a path and not a file, Pillow maps an uncompressed TIFF into memory, and garbles one that lies on its side.
    with reading(path), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=list(_FORMATS)) as image:
                width, height = image.size
                channels = 3 if image.mode == "P" else len(image.getbands())
                factor = _reduction(image)
                image.draft("L", (max(1, width // factor), max(1, height // factor)))  # JPEG can shrink as it decodes
                stored_size = image.size
                ImageOps.exif_transpose(image, in_place=True)
                if image.size != stored_size:
                    width, height = height, width
                return Picture(source, _grey(image), width, height, channels)
        except UnidentifiedImageError as error:
            raise InputError(f"{path}: not a picture in PNG, JPEG, HEIC, WebP, BMP, GIF, TIFF or PGM") from error
        except Image.DecompressionBombError as error:
            raise InputError(f"{path}: past the limit of {MAX_PICTURE_PIXELS:,} pixels; shrink it") from error
        except (OSError, MemoryError):
            raise
        except Exception as error:  # each decoder has its own way to fail
            raise OSError(error) from error


def png_bytes(pixels: NDArray[Any]) -> bytes:
    """A PNG file of (h, w) grey or (h, w, 3) colour values: uint8, or else from 0 to 1."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels if pixels.dtype == np.uint8 else to_bytes(pixels)).save(file, "PNG")
    return file.getvalue()


def to_bytes(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """From 0..1 to 0..255."""
    return np.asarray((255 * pixels.clip(0, 1)).round(), np.uint8)


@cache
def _set_up_pillow() -> None:
    import logging

    import pi_heif
    from PIL import Image

    pi_heif.register_heif_opener()
    logging.getLogger("PIL").addHandler(logging.NullHandler())  # or its complaints go to stderr
    Image.MAX_IMAGE_PIXELS = MAX_PICTURE_PIXELS // 2  # Pillow warns at this figure, and refuses at twice it


def _reduction(image: Image) -> int:
    return math.ceil(max(image.size) / WORKING_SIDE)


def _grey(image: Image) -> Grey:
    if image.mode[0] in "IF":
        return _deep_grey(image)
    if image.mode == "LAB":
        image = image.getchannel("L")
    if not image.has_transparency_data:
        return np.asarray(image.convert("L").reduce(_reduction(image)), np.float32) / np.float32(255)
    layers = np.asarray(image.convert("RGBA").convert("LA").reduce(_reduction(image)), np.float32) / np.float32(255)
    return _on_a_ground(layers[..., 0], layers[..., 1])


def _deep_grey(image: Image) -> Grey:
    """Pillow clips 16-bit and floating-point values when it makes bytes of them, so they are scaled here."""
    values = np.nan_to_num(np.asarray(image.convert("F").reduce(_reduction(image))), posinf=0, neginf=0)
    low, high = min(values.min(), 0), max(values.max(), 1 if image.mode == "F" else 65535)
    opacity = values != image.info.get("transparency", np.nan)
    return _on_a_ground((values - low) / (high - low), opacity.astype(np.float32))


def _on_a_ground(tone: Grey, opacity: Grey) -> Grey:
    """Fill what is transparent: with more of the page if there is a page, and else with what shows the ink."""
    if not opacity.any():
        return np.ones_like(tone)
    visible = tone[opacity >= opacity.max() / 2]
    is_page = visible.size > tone.size / 2 and np.ptp(visible) > 0.25
    ground = np.median(visible) if is_page else visible.mean() < 0.5
    return np.asarray(tone * opacity + ground * (1 - opacity), np.float32)
