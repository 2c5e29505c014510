"""Altered copies to train on. Never flips, which change what an image means."""

from __future__ import annotations  # Naming numpy.random would import it, and slow every launch.

from typing import NamedTuple

import numpy as np

from tui_vision.core.alterations import relight
from tui_vision.core.arrays import Array
from tui_vision.core.geometry import warp
from tui_vision.models.network.centring import roll_each


class Variety(NamedTuple):
    """The share of the images that gets each kind of change."""

    bent: float = 0.65  # turned, zoomed, stretched and slanted
    moved: float = 0.75  # by a few whole pixels
    wrapped: float = 0.3  # of those moved; the rest get a blank border
    moved_anywhere: float = 0.15
    restroked: float = 0.35
    noisy: float = 0.2
    relit: float = 0.5


def augment(stack: Array, variety: Variety, random: np.random.Generator, scale: float, background: float) -> Array:
    """Alter each of (n, h, w) float32 images in its own random way."""
    count, height, width = stack.shape

    def some(share: float) -> Array:
        return random.random((count,)) < share

    def up_to(limit: float, chosen: Array) -> Array:
        return np.where(chosen, random.uniform(-limit, limit, count), 0)

    # A small image cannot be turned or moved as far as a large one and still be read.
    degrees = min(12 + min(height, width), 36)
    reach = np.minimum([[height // 4], [width // 4]], 4)
    moves = random.integers(-reach, reach + 1, (2, count)) * some(variety.moved)
    bent, wrapped = some(variety.bent), some(variety.wrapped)

    down, right = moves * ~wrapped
    zoom, stretch, slant = np.exp(up_to(0.12, bent)), np.exp(up_to(0.2, bent)), up_to(0.2, bent)
    stack = warp(stack, up_to(degrees, bent), zoom, right, down, background, slant=slant, stretch=stretch)
    anywhere = random.integers(0, [[height], [width]], (2, count)) * some(variety.moved_anywhere)
    stack = roll_each(stack, *(moves * wrapped + anywhere))

    stack = _restroke(stack, up_to(0.6, some(variety.restroked)))
    stack += random.standard_normal(stack.shape, np.float32) * _each(up_to(0.15 * scale, some(variety.noisy)))
    brightness = np.where(some(variety.relit), random.uniform(0.5, 1.3, count), 1)
    return relight(stack, brightness, 1 + up_to(0.3, some(variety.noisy)), scale)


def _restroke(stack: Array, amount: Array) -> Array:
    """Mix each pixel with its brightest neighbour (amount > 0) or its darkest, so strokes thicken or thin, and blur."""
    sign = _each(np.sign(amount))
    spread = stack * sign
    spread[:, 1:] = np.maximum(spread[:, 1:], spread[:, :-1])
    spread[:, :, 1:] = np.maximum(spread[:, :, 1:], spread[:, :, :-1])
    mixed: Array = stack + (spread * sign - stack) * _each(np.abs(amount))
    return mixed


def _each(settings: Array) -> Array:
    return settings.astype(np.float32)[:, None, None]
