"""From a picture file to upright grey or colour pixels with all their bits, through Pillow."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from tui_vision.core.arrays import Array
from tui_vision.data.pictures.places import PictureFile, open_file
from tui_vision.data.reading import MAX_PICTURE_PIXELS, reading
from tui_vision.data.values import on_a_ground
from tui_vision.errors import InputError

# An 8-bit picture stays with Pillow, in mode L or RGB. A deeper one is an array of the values that the file holds.
Decoded: TypeAlias = Image.Image | Array

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")  # Pillow has the first five loaded already
_TO_UPRIGHT = {  # by EXIF's orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_READ_BYTES = 1 << 19  # most photographs in one piece, so that a thread waits for Python's lock less often
_METADATA = frozenset(("exif", "xmp", "Raw profile type exif"))  # where an orientation may be
_NATIVE_ORDER = {"F;32BF": "F;32NF", "I;32BS": "I;32NS", "I;16BS": "I;16NS"}
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if np.little_endian else "16L"}

logging.getLogger("PIL").addHandler(logging.NullHandler())  # or its complaints go to stderr
warnings.filterwarnings("ignore", module=r"PIL\.")
Image.MAX_IMAGE_PIXELS = MAX_PICTURE_PIXELS // 2  # Pillow warns at this figure, and refuses at twice it


@contextmanager
def opened(file: PictureFile) -> Iterator[ImageFile.ImageFile]:
    """The picture with only its header read. Any failure within the block becomes a line that names the file."""
    with reading(str(file)):
        try:
            # Given a path and not a stream, Pillow maps an uncompressed TIFF, and garbles one that lies on its side.
            with open_file(file) as stream:
                yield _identified(file, stream)
        except Image.DecompressionBombError as error:
            raise InputError(f"{file}: past the limit of {MAX_PICTURE_PIXELS:,} pixels; shrink it") from error
        except (InputError, OSError, MemoryError):
            raise
        except Exception as error:  # each decoder has its own way to fail
            raise OSError(error) from error


def decode(file: PictureFile, longest: int | None = None) -> Decoded:
    """The picture, upright and with nothing transparent. Given `longest`, it is reduced to fit, which is quicker."""
    with opened(file) as image:
        factor = math.ceil(max(image.size) / longest) if longest else 1
        if is_deep(image):
            values = _deep_values(file, image)
            return values if factor == 1 else _reduced(values, factor)
        if factor > 1:  # JPEG can do part of the reduction as it decodes.
            image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
        image.decodermaxblock = _READ_BYTES
        image.load()
        plain = _without_transparency(_upright(image))
        return plain.reduce(math.ceil(max(plain.size) / longest)) if longest and factor > 1 else plain


def is_deep(image: ImageFile.ImageFile) -> bool:
    """Whether a picture that is not yet decoded has more than eight bits per channel."""
    return image.mode[0] in "IF" or (
        image.mode in ("RGB", "RGBA")
        and _raw_mode(image)[-3:] in _OTHER_BYTE
        and _raw_mode(image).startswith(image.mode)
    )


def upright_shape(image: ImageFile.ImageFile) -> tuple[int, int]:
    """(height, width) of a picture that is not yet decoded."""
    # Pillow turns a TIFF itself, and looks for a PNG's tag by decoding it unless the tag comes first.
    if image.format != "TIFF" and "exif" in image.info and _orientation(image) >= 5:
        return image.width, image.height
    return image.height, image.width


def _identified(file: PictureFile, stream: BinaryIO) -> ImageFile.ImageFile:
    try:
        return Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError as error:
        stream.seek(0)
        start = stream.read(8)
        if start[4:] == b"ftyp":
            _teach_pillow_heic()
            return Image.open(stream, formats=("HEIF",))
        fault = "not a picture in PNG, JPEG, HEIC, AVIF, WebP, BMP, GIF, TIFF or PGM" if start else "the file is empty"
        raise InputError(f"{file}: {fault}") from error


@cache
def _teach_pillow_heic() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def _orientation(image: Image.Image) -> int:
    if image.format in ("JPEG", "PNG") and not _METADATA.intersection(image.info):
        return 1
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged metadata is no reason to lose the picture.
        return 1


def _upright(image: Image.Image) -> Image.Image:
    """`ImageOps.exif_transpose` also writes the tags back, and fails on any that a camera mistyped."""
    turn = _TO_UPRIGHT.get(_orientation(image))
    return image if turn is None else image.transpose(turn)


def _without_transparency(image: Image.Image) -> Image.Image:
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"))
        if opacity.min() < 255:
            tone = on_a_ground(np.asarray(image.convert(mode)), opacity / np.float32(255), 255)
            return Image.fromarray(tone.round().astype(np.uint8))
    return image if image.mode == mode else image.convert(mode)


def _deep_values(file: PictureFile, image: ImageFile.ImageFile) -> Array:
    if image.tile and image.tile[0][0] == "libtiff":  # which gives native byte order, though Pillow expects the file's
        _set_raw_mode(image, _NATIVE_ORDER.get(_raw_mode(image), _raw_mode(image)))
    raw_mode = _raw_mode(image)
    image.load()
    values = np.asarray(_upright(image))
    if values.ndim == 3:
        values = values.astype(np.uint16) * 256 + _low_bytes(file, raw_mode)
        if values.shape[2] == 4:
            return on_a_ground(values[..., :3], values[..., 3] / np.float32(65535), 65535).round().astype(np.uint16)
    elif "transparency" in image.info:
        opacity = (values != image.info["transparency"]).astype(np.float32)
        return on_a_ground(values, opacity, 65535).astype(values.dtype)
    elif getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0:  # A TIFF where zero is white.
        if values.dtype.kind != "u":
            raise InputError(f"{file}: stores white as zero, and does not say what black is; save it as min-is-black")
        return np.asarray(65535 - values)
    return np.asarray(np.nan_to_num(values, posinf=0, neginf=0))


def _low_bytes(file: PictureFile, raw_mode: str) -> Array:
    """Of 16-bit colour, Pillow keeps each value's high byte. Told the wrong byte order, it keeps the low one."""
    with opened(file) as image:
        _set_raw_mode(image, raw_mode[:-3] + _OTHER_BYTE[raw_mode[-3:]])
        image.load()
        return np.asarray(_upright(image))


def _raw_mode(image: ImageFile.ImageFile) -> str:
    """Pillow's name for the way in which the file lays out a pixel, such as RGB;16B."""
    arguments = image.tile[0][3] if image.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _set_raw_mode(image: ImageFile.ImageFile, raw_mode: str) -> None:
    image.tile = [
        tile._replace(args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode)
        for tile in image.tile
    ]


def _reduced(values: Array, factor: int) -> Array:
    channels = np.moveaxis(np.atleast_3d(values), -1, 0)
    planes = np.dstack([np.asarray(Image.fromarray(channel.astype(np.float32)).reduce(factor)) for channel in channels])
    return np.asarray(planes if values.ndim == 3 else planes[..., 0], values.dtype)
