"""What pixel values mean: colour or grey, what is transparent, and which value is white."""

import numpy as np

from tui_vision.core.arrays import Array, luminance

USUAL_WHITES = (1, 16, 255, 4095, 65535)
BLOCK = 256  # images converted at a time, so that no full-size copy is made on the way


def as_grey(image: Array) -> Array:
    """One image, (h, w) or (h, w, 3), as (h, w)."""
    return image if image.ndim == 2 else luminance(image)


def with_colour(image: Array, colour: bool) -> Array:
    """One image as (h, w, 3) if `colour`, and else as (h, w)."""
    if not colour:
        return as_grey(image)
    return image if image.ndim == 3 else np.repeat(image[..., None], 3, axis=-1)


def has_colour(images: Array) -> bool:
    """Whether the channels of (..., 3) values differ anywhere."""
    blocks = (images[start : start + BLOCK] for start in range(0, len(images), BLOCK))
    return any((block[..., 1:] != block[..., :1]).any() for block in blocks)


def grey_stack(images: Array) -> Array:
    """(n, h, w, 3) -> (n, h, w). Whole numbers stay whole, as in Pillow."""
    if not has_colour(images):
        return images[..., 0]
    grey = np.empty(images.shape[:3], np.float32 if images.dtype.kind in "bf" else images.dtype)
    for start in range(0, len(images), BLOCK):
        block = luminance(images[start : start + BLOCK])
        grey[start : start + BLOCK] = block if grey.dtype.kind == "f" else block.round()
    return grey


def compact(values: Array) -> Array:
    """As uint8 if that loses nothing, and else as float32."""
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    blocks = (values[start : start + BLOCK] for start in range(0, len(values), BLOCK))
    with np.errstate(invalid="ignore"):
        fits = all((block.astype(np.uint8) == block).all() for block in blocks)
    return np.ascontiguousarray(values, np.uint8 if fits else np.float32)


def black_and_white(low: float, high: float, whole_numbers: bool) -> tuple[float, float]:
    """The values of black and white, for images whose values run from `low` to `high`.

    A dark set never reaches white, so white is the next usual value above its brightest pixel.

    >>> black_and_white(0, 90, True), black_and_white(0, 4080, True), black_and_white(0, 0.3, False)
    ((0.0, 255.0), (0.0, 4095.0), (0.0, 1.0))

    Measurements, such as standardised values or a scanner's, have no usual white, and keep their own range.

    >>> black_and_white(-1000, 400, True), black_and_white(0, 5.5, False)
    ((-1000.0, 400.0), (0.0, 5.5))
    """
    black = float(min(low, 0))
    span = float(high - black) or 1.0
    usual = next((white for white in USUAL_WHITES if span <= white + 1e-6), span)
    is_usual = span > usual / 2 or (black == 0 and (whole_numbers or usual in (1, 255)))
    return black, black + (usual if is_usual else span)


def on_a_ground(tone: Array, opacity: Array, white: float) -> Array:
    """Fill what is transparent: with more of the page if there is a page, and else with what shows the ink.

    `tone` is one grey or colour image from 0 to `white`, and `opacity` is (h, w), from 0 to 1.
    """
    if not opacity.any():
        return np.full(tone.shape, white, np.float32)
    visible = as_grey(tone)[opacity >= opacity.max() / 2]
    if visible.size > opacity.size / 2 and np.ptp(visible) > white / 4:
        ground = float(np.median(visible))
    else:
        ground = white if visible.mean() < white / 2 else 0.0
    cover = opacity if tone.ndim == 2 else opacity[..., None]
    return np.asarray(tone * cover + ground * (1 - cover), np.float32)


def own_range(picture: Array) -> tuple[float, float]:
    """The values of black and white in one decoded picture, taken alone."""
    if picture.dtype == np.uint8:
        return 0.0, 255.0
    whole_numbers = picture.dtype.kind != "f"
    return black_and_white(float(picture.min()), max(float(picture.max()), 255 if whole_numbers else 0), whole_numbers)
