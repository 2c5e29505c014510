"""Applying alterations to images."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from tui_vision.core.alterations.effects import Scene, cut
from tui_vision.core.alterations.table import Alteration, Effect
from tui_vision.core.arrays import Array, as_floats
from tui_vision.core.geometry import Region
from tui_vision.errors import InputError

_ROUNDING = 1e-4  # how far, as a share of the scale, float arithmetic may have left a value outside its range


def alter(
    images: ArrayLike,
    alteration: Alteration,
    scale: float = 16.0,
    background: float = 0.0,
    channel_axis: int | None = None,
    crop: tuple[int, int] | None = None,
) -> Array:
    """Alter one image or a stack, whose values run from 0 to `scale`. Uncovered pixels take `background`.

    Colour images need `channel_axis`, the axis that holds their channels. `crop` keeps only that much of the centre,
    and the rest is what the scene border brings in.

    >>> alter([[4, 8, 12]], Alteration(right=1, brightness=2)).tolist()
    [[16.0, 8.0, 16.0]]
    """
    images = as_floats(images)
    if channel_axis is None and images.ndim > 2 and images.shape[-1] in (1, 3, 4) and min(images.shape[-3:-1]) > 4:
        raise InputError(f"the last axis of shape {images.shape} looks like channels; give channel_axis=-1")
    low, high = images.min(initial=0), images.max(initial=0)
    if high > scale * (1 + _ROUNDING):
        raise InputError(f"values go up to {high:g}, but scale is {scale:g}; give the value of white, as in scale=255")
    if low < -scale * _ROUNDING:
        raise InputError(f"values go down to {low:g}, but black must be 0; alter images before normalising them")
    altered = next(alter_each(images, [alteration], scale, background, channel_axis, crop))
    return altered.copy() if np.may_share_memory(altered, images) else altered


def alter_each(
    images: ArrayLike,
    alterations: Iterable[Alteration],
    scale: float,
    background: float = 0.0,
    channel_axis: int | None = None,
    crop: tuple[int, int] | None = None,
) -> Iterator[Array]:
    """`alter`, for each alteration, without its checks. Do not write to the results, which may share memory.

    An alteration reuses the first effects of the one before it, so nine shifts of a turned image cost one turn.
    """
    images, alterations = as_floats(images), list(alterations)
    channels_last = _channels_last(images, channel_axis)
    *leading, height, width, channels = channels_last.shape
    pixels = channels_last.reshape(math.prod(leading), height, width, channels)
    frame = Region.centre_of((height, width), crop or (height, width))
    originals = cut(pixels, frame)
    shifts = [max(abs(each.right), abs(each.down)) for each in alterations if each.turns]
    longest_shift = min(math.ceil(max(shifts, default=0)), max(frame.height, frame.width))

    scenes: list[Scene] = []  # the one before any effect, and then the one after each of `done`
    done: tuple[Effect, ...] = ()
    for alteration in alterations:
        if not scenes or scenes[0].border != alteration.border:
            whole = Scene(pixels, frame, alteration.border, scale, background, originals, longest_shift)
            scenes, done = [whole if alteration.border == "scene" else whole.showing(originals)], ()
        shared = _common_length(done, alteration.effects)
        done = alteration.effects
        del scenes[shared + 1 :]
        for effect in done[shared:]:
            scenes.append(effect.function(scenes[-1], **effect.values))
        altered = scenes[-1].framed.astype(images.dtype, copy=False).reshape(*leading, *frame[2:], channels)
        yield altered[..., 0] if channel_axis is None else np.moveaxis(altered, -1, channel_axis)


def _channels_last(images: Array, channel_axis: int | None) -> Array:
    """Grey images get one channel, so that the effects have only one layout to know."""
    if channel_axis is None:
        return images[..., None]
    if images.ndim < 3 or not -images.ndim <= channel_axis < images.ndim:
        raise InputError(f"shape {images.shape} has no room for rows, columns and channel_axis={channel_axis}")
    return np.moveaxis(images, channel_axis, -1)


def _common_length(first: tuple[Effect, ...], second: tuple[Effect, ...]) -> int:
    """How many effects both begin with."""
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length
