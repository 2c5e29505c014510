"""What each alteration does to the pixels."""

import io
import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array
from tui_vision.core.geometry import Region, mirrored, mix, shift, warp
from tui_vision.errors import InputError

FLIP_AXES = {"none": (), "horizontal": (-1,), "vertical": (-2,), "both": (-2, -1)}
_NOISE_PATTERNS = 16381
_BLUR_RADIUS = 4  # in standard deviations; the weights beyond are too small to matter


class Scene(NamedTuple):
    """Images that are being altered, and the frame through which they are seen."""

    pixels: Array  # (n, height, width, channels)
    frame: Region
    border: str
    scale: float
    background: float
    originals: Array  # what the frame held before any alteration
    longest_shift: int = 0  # A shift may follow a turn, so the turn must draw this many pixels beyond the frame.

    @property
    def framed(self) -> Array:
        return cut(self.pixels, self.frame)

    def showing(self, pixels: Array) -> "Scene":
        """With these pixels in place of the old ones, and the frame at their centre."""
        return Scene(pixels, Region.centre_of(pixels.shape[1:], self.frame[2:]), *self[2:])


def cut(pixels: Array, region: Region) -> Array:
    """A region of (n, height, width, channels) images, which are mirrored where they run out."""
    if region == (0, 0, *pixels.shape[1:3]):
        return pixels
    for axis, start, size in ((1, region.top, region.height), (2, region.left, region.width)):
        if 0 <= start <= pixels.shape[axis] - size:
            pixels = pixels[:, start : start + size] if axis == 1 else pixels[:, :, start : start + size]
        else:
            pixels = pixels.take(mirrored(np.arange(start, start + size), pixels.shape[axis]).astype(np.intp), axis)
    return pixels


def _by_channel(change: Callable[[Array], Array], pixels: Array) -> Array:
    """Apply a function of grey images to each channel."""
    return change(pixels.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)


def flipped(scene: Scene, flip: str) -> Scene:
    axes, (top, left, height, width) = FLIP_AXES[flip], scene.frame
    # The frame is flipped too, since it may be half a pixel off centre.
    top = scene.pixels.shape[1] - top - height if -2 in axes else top
    left = scene.pixels.shape[2] - left - width if -1 in axes else left
    pixels = _by_channel(lambda planes: np.flip(planes, axes), scene.pixels)
    return scene._replace(pixels=pixels, frame=Region(top, left, height, width))


def turned(scene: Scene, rotate: float, zoom: float) -> Scene:
    is_scene = scene.border == "scene"
    region = scene.frame.grown(scene.longest_shift) if is_scene else scene.frame
    fill = None if is_scene else scene.background
    pixels = _by_channel(lambda planes: warp(planes, rotate, zoom, fill=fill, region=region), scene.pixels)
    return scene.showing(np.ascontiguousarray(pixels))


def shifted(scene: Scene, right: float, down: float) -> Scene:
    return scene.showing(_shifted(scene, right, down))


def _shifted(scene: Scene, right: float, down: float) -> Array:
    """A shift by a fraction of a pixel is a mixture of the whole shifts on either side of it."""
    whole_right, whole_down = math.floor(right), math.floor(down)
    if right != whole_right:
        return mix(_shifted(scene, whole_right, down), _shifted(scene, whole_right + 1, down), float(right % 1))
    if down != whole_down:
        return mix(_shifted(scene, right, whole_down), _shifted(scene, right, whole_down + 1), float(down % 1))
    if scene.border == "scene":  # Moving the picture right is moving the frame left.
        top, left, height, width = scene.frame
        return cut(scene.pixels, Region(top - whole_down, left - whole_right, height, width))
    fill = None if scene.border == "wrap" else scene.background
    return _by_channel(lambda planes: shift(planes, whole_right, whole_down, fill), scene.pixels)


def blurred(scene: Scene, blur: float) -> Scene:
    """A Gaussian blur is a blur down the columns and then one along the rows, and each is a matrix product."""
    pixels = scene.framed
    down, across = (_blur_weights(length, blur).astype(pixels.dtype) for length in pixels.shape[1:3])
    soft = _by_channel(lambda planes: down @ np.ascontiguousarray(planes) @ across.T, pixels)
    return scene.showing(np.minimum(soft, scene.scale))


@lru_cache(maxsize=4)
def _blur_weights(length: int, deviation: float) -> Array:
    """(new, old): how much of each old pixel goes into each new one."""
    radius = int(_BLUR_RADIUS * deviation + 0.5)
    offsets, places = np.arange(-radius, radius + 1), np.arange(length)[:, None]
    bell = np.exp(-0.5 * (offsets / deviation) ** 2)
    weights = np.zeros((length, length))
    np.add.at(weights, (places, mirrored(places + offsets, length).astype(np.intp)), bell / bell.sum())
    return weights


def relit(scene: Scene, brightness: float, contrast: float) -> Scene:
    return scene.showing(relight(np.ascontiguousarray(scene.framed), brightness, contrast, scene.scale))


def relight(stack: Array, brightness: ArrayLike, contrast: ArrayLike, scale: float) -> Array:
    """Set the contrast and then the brightness of grey or colour images. Each is one number, or one per image."""
    within_image = tuple(range(1, stack.ndim))
    brightness, contrast = (
        np.expand_dims(np.asarray(setting, stack.dtype).reshape(-1), within_image) for setting in (brightness, contrast)
    )
    contrasted = np.clip(stack * contrast + stack.mean(within_image, keepdims=True) * (1 - contrast), 0, scale)
    lit: Array = np.clip(contrasted * brightness, 0, scale)
    return lit


def inverted(scene: Scene, invert: bool) -> Scene:
    return scene.showing(scene.scale - scene.framed) if invert else scene


def noisy(scene: Scene, noise: float) -> Scene:
    """The noise is seeded by each image's own pixels, so an image gets the same alone or in any stack."""
    count, length = len(scene.originals), math.prod(scene.originals.shape[1:])
    levels = (scene.originals.reshape(count, length) * (255 / scene.scale)).round().astype(np.int64)
    checksums = levels @ np.arange(1, length + 1) % _NOISE_PATTERNS
    patterns = _noise_patterns(length)[checksums].reshape(scene.originals.shape)
    return scene.showing(np.clip(scene.framed + noise * scene.scale * patterns, 0, scene.scale))


@lru_cache(maxsize=4)
def _noise_patterns(length: int) -> Array:
    stream = np.random.default_rng(0).standard_normal(_NOISE_PATTERNS + length, np.float32)
    return sliding_window_view(stream, length)


def compressed(scene: Scene, jpeg: int) -> Scene:
    """Save each image as a JPEG file in memory, and read it back."""
    from PIL import Image

    levels = (scene.framed * (255 / scene.scale)).round().clip(0, 255).astype(np.uint8)
    channels = levels.shape[-1]
    if channels not in (1, 3):
        raise InputError(f"a JPEG has one channel or three; these images have {channels}")
    for image in levels[..., 0] if channels == 1 else levels:
        file = io.BytesIO()
        Image.fromarray(image).save(file, "JPEG", quality=int(jpeg))
        image[...] = Image.open(file, formats=["JPEG"])
    return scene.showing(levels.astype(scene.pixels.dtype) * scene.scale / 255)
