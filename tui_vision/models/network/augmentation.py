"""Altered copies to train on. Never flips, which change what an image means."""

import numpy as np

from tui_vision.core.alterations import relight
from tui_vision.core.arrays import Array
from tui_vision.core.geometry import warp
from tui_vision.models.network.centring import roll_each

P = {"turn": 0.5, "zoom": 0.12, "shift": 0.7, "wrap": 0.3, "light": 0.5, "soft": 0.2, "noise": 0.1, "extra": 12}


def augment(stack: Array, random: np.random.Generator, scale: float, background: float) -> Array:
    """Alter each of (n, h, w) float32 images in its own random way. Each kind of change spares some of them."""
    count, height, width = stack.shape

    def some(share: float) -> Array:
        return random.random(count) < share

    def up_to(limit: float) -> Array:
        return random.uniform(-limit, limit, count)

    # A small image cannot be turned or moved as far as a large one and still be read.
    degrees = min(P["extra"] + min(height, width), 36)
    down, right = (random.integers(-reach, reach + 1, count) for reach in (min(height // 4, 4), min(width // 4, 4)))
    turned, moved, wrapped = some(P["turn"]), some(P["shift"]), some(P["wrap"])
    blank, wrapped = moved & ~wrapped, moved & wrapped

    zoom = np.exp(up_to(P["zoom"]) * turned)
    stack = warp(stack, up_to(degrees) * turned, zoom, right * blank, down * blank, background)
    stack = roll_each(stack, down * wrapped, right * wrapped)
    stack = _restroke(stack, up_to(0.6) * some(P["soft"]))
    stack += random.standard_normal(stack.shape, np.float32) * _each(up_to(0.15 * scale) * some(P["noise"]))
    return relight(stack, np.exp((up_to(0.45) - 0.15) * some(P["light"])), 1 + up_to(0.3) * some(P["noise"]), scale)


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
