"""Altered copies to train on. Flips can change what an image means, and are left to `mirroring`."""

from __future__ import annotations  # Naming numpy.random would import it, and slow every launch.

from typing import NamedTuple

import numpy as np

from tui_vision.core.alterations import relight
from tui_vision.core.arrays import Array
from tui_vision.core.geometry import resize, warp
from tui_vision.models.network.centring import roll_each
from tui_vision.models.network.planes import as_planes, from_planes

_PATCH_RADIUS, _PUSH = 0.22, 0.15  # as shares of the side


class Variety(NamedTuple):
    """The share of the images that gets each kind of change."""

    bent: float = 0.65  # turned, zoomed, stretched and slanted
    moved: float = 0.75  # by a few whole pixels
    wrapped: float = 0.3  # of those moved; the rest get a blank border
    moved_anywhere: float = 0.15
    restroked: float = 0.35
    noisy: float = 0.2
    relit: float = 0.5
    reshaped: float = 0.0  # rippled and partly rubbed out, to look like someone else's handwriting


def augment(images: Array, variety: Variety, random: np.random.Generator, scale: float, background: float) -> Array:
    """Alter each of some grey or colour images in its own random way."""
    stack = as_planes(images)
    reshaped = round(variety.reshaped * len(stack))  # A batch is in random order, so its first images will do.
    if reshaped:
        rubbed = _rub_out(stack[:reshaped], random, background)
        stack = np.concatenate([_ripple(rubbed, random, background), stack[reshaped:]])
    # Half of those get no other change, since a prepared picture is new in shape but upright and in its place.
    finished, rest = np.split(stack, [reshaped // 2])
    disturbed = _disturb(rest, variety, random, scale, background)
    return from_planes(np.concatenate([finished, disturbed]) if len(finished) else disturbed)


def _rub_out(stack: Array, random: np.random.Generator, background: float) -> Array:
    """Fade a round patch of half the images into the background, so that no single stroke is relied on."""
    count, _, height, width = stack.shape
    row, column = random.uniform(0.2, 0.8, (2, count, 1, 1, 1))
    distance = np.hypot(np.arange(0.5, height)[:, None] / height - row, np.arange(0.5, width) / width - column)
    patch = np.exp(-((distance / _PATCH_RADIUS) ** 4)).astype(np.float32) * _each(random.random((count,)) < 0.5)
    rubbed: Array = stack + (background - stack) * patch
    return rubbed


def _ripple(stack: Array, random: np.random.Generator, background: float) -> Array:
    """Push each ninth of an image its own way, smoothly, as if it were drawn on rubber."""
    count, _, height, width = stack.shape
    pushes = random.normal(0, _PUSH, (2, count, 3, 3))
    pushes[0, :, [0, -1]] *= 0.4  # The top and bottom rise and fall less, so that a figure keeps its height.
    down, right = resize(pushes.astype(np.float32), height, width)
    return warp(stack, right=right * width, down=down * height, fill=background)


def _disturb(stack: Array, variety: Variety, random: np.random.Generator, scale: float, background: float) -> Array:
    """Change the pose, the strokes' weight and the light."""
    count, _, height, width = stack.shape

    def picked(share: float) -> Array:
        """True for about this share of the images."""
        return random.random((count,)) < share

    def up_to(limit: float, chosen: Array) -> Array:
        return np.where(chosen, random.uniform(-limit, limit, count), 0)

    # A small image cannot be turned or moved as far as a large one and still be read.
    degrees = min(12 + min(height, width), 36)
    reach = np.minimum([[height // 4], [width // 4]], 4)
    moves = random.integers(-reach, reach + 1, (2, count)) * picked(variety.moved)
    bent, wrapped = picked(variety.bent), picked(variety.wrapped)

    down, right = moves * ~wrapped
    zoom, stretch, slant = np.exp(up_to(0.12, bent)), np.exp(up_to(0.2, bent)), up_to(0.2, bent)
    stack = warp(stack, up_to(degrees, bent), zoom, right, down, background, slant=slant, stretch=stretch)
    anywhere = random.integers(0, [[height], [width]], (2, count)) * picked(variety.moved_anywhere)
    stack = roll_each(stack, *(moves * wrapped + anywhere))

    restroked = picked(variety.restroked)
    stack[restroked] = _restroke(stack[restroked], up_to(0.6, restroked)[restroked])
    stack += random.standard_normal((count, 1, height, width), np.float32) * _each(
        up_to(0.15 * scale, picked(variety.noisy))
    )
    brightness = np.where(picked(variety.relit), random.uniform(0.5, 1.3, count), 1)
    return relight(stack, brightness, 1 + up_to(0.3, picked(variety.noisy)), scale)


def _restroke(stack: Array, amount: Array) -> Array:
    """Mix each pixel with its brightest neighbour (amount > 0) or its darkest, so strokes thicken or thin, and blur."""
    sign = _each(np.sign(amount))
    spread = stack * sign
    spread[..., 1:, :] = np.maximum(spread[..., 1:, :], spread[..., :-1, :])
    spread[..., 1:] = np.maximum(spread[..., 1:], spread[..., :-1])
    mixed: Array = stack + (spread * sign - stack) * _each(np.abs(amount))
    return mixed


def _each(settings: Array) -> Array:
    """One number per image, shaped to multiply a stack of planes."""
    return settings.astype(np.float32)[:, None, None, None]
