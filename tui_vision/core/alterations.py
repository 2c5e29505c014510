"""Alterations are settings, always applied to the original in one order, so undoing one restores it exactly.

The order: flip, zoom and rotation, shift, contrast, brightness, inversion, noise.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from tui_vision.core.arrays import Array, as_floats, as_stack
from tui_vision.core.geometry import shift, warp
from tui_vision.errors import InputError, unknown

BORDERS = ("wrap", "blank")
FLIP_AXES = {"none": (), "horizontal": (-1,), "vertical": (-2,), "both": (-2, -1)}
_NOISE_PATTERNS = 16381


class Setting(NamedTuple):
    """A number that can be altered: its range, one key press of it, and how it is said."""

    low: float
    high: float
    step: float
    phrase: str
    opposite: str = ""  # the name of its negative


SETTINGS = {
    "right": Setting(-10_000, 10_000, 1, "{name} {value:g}", opposite="left"),
    "down": Setting(-10_000, 10_000, 1, "{name} {value:g}", opposite="up"),
    "rotate": Setting(-360, 360, 5, "rotated {value:g}°"),
    "zoom": Setting(0.1, 10, 0.1, "zoom {value:g}"),
    "brightness": Setting(0, 10, 0.1, "brightness {value:g}"),
    "contrast": Setting(0, 10, 0.1, "contrast {value:g}"),
    "noise": Setting(0, 1, 0.05, "noise {value:g}"),
}


@dataclass(frozen=True)
class Alteration:
    right: int = 0
    down: int = 0
    rotate: float = 0.0  # degrees anticlockwise
    zoom: float = 1.0
    brightness: float = 1.0  # multiplies every pixel
    contrast: float = 1.0  # multiplies every pixel's distance from its image's mean
    noise: float = 0.0  # standard deviation, as a share of the scale
    flip: str = "none"
    invert: bool = False
    border: str = "wrap"  # what a shift brings in

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if not setting.low <= value <= setting.high:
                raise InputError(f"{name} must be from {setting.low:g} to {setting.high:g}; got {value}")
        if not all(isinstance(pixels, int | np.integer) for pixels in (self.right, self.down)):
            raise InputError(f"a shift is a whole number of pixels; got right={self.right}, down={self.down}")
        if self.flip not in FLIP_AXES:
            raise unknown("flip", self.flip, FLIP_AXES)
        if self.border not in BORDERS:
            raise unknown("border", self.border, BORDERS)

    @classmethod
    def parse(cls, text: str, border: str = "wrap") -> "Alteration":
        """Read the form that `--alter` takes, which is also what `str` writes.

        >>> str(Alteration.parse("left=1, flip=horizontal"))
        'right=-1,flip=horizontal'
        """
        settings: dict[str, Any] = {}
        for item in [] if text.strip() == "none" else text.split(","):
            name, _, written = (part.strip() for part in item.partition("="))
            name, value = _parse_setting(name, written)
            if name in settings:
                raise InputError(f"{name} is set twice in {text!r}; give each alteration once")
            settings[name] = value
        return cls(border=border, **settings)

    def __str__(self) -> str:
        items = [f"{name}={value:.12g}" for name, value in self._numbers()]
        return ",".join(items + [f"flip={self.flip}"] * (self.flip != "none") + ["invert"] * self.invert) or "none"

    def describe(self) -> str:
        """The alteration in words.

        >>> Alteration(right=-1, brightness=0.7).describe()
        'left 1, brightness 0.7, wrapped'
        """
        phrases = []
        for name, value in self._numbers():
            setting = SETTINGS[name]
            if value < 0 and setting.opposite:
                name, value = setting.opposite, -value
            phrases.append(setting.phrase.format(name=name, value=value))
        phrases += [f"flip {self.flip}"] * (self.flip != "none") + ["inverted"] * self.invert
        if self.right or self.down:
            phrases.append("wrapped" if self.border == "wrap" else "blank border")
        return ", ".join(phrases) or "unchanged"

    @property
    def changes_nothing(self) -> bool:
        """A border alone changes nothing, since no shift brings it in."""
        return not (self._numbers() or self.flip != "none" or self.invert)

    @property
    def changes_meaning(self) -> bool:
        """A mirrored or overturned digit is a different thing, and a model is right not to know it."""
        return self.flip != "none" or 45 < self.rotate % 360 < 315

    def but(self, **settings: Any) -> "Alteration":
        return replace(self, **settings)

    def stepped(self, name: str, presses: int) -> "Alteration":
        setting = SETTINGS[name]
        value = round(getattr(self, name) + presses * setting.step, 6)
        return self.but(**{name: min(max(value, setting.low), setting.high)})

    def _numbers(self) -> list[tuple[str, float]]:
        return [(name, getattr(self, name)) for name in SETTINGS if getattr(self, name) != getattr(Alteration, name)]


def _parse_setting(name: str, written: str) -> tuple[str, Any]:
    opposites = {setting.opposite: name for name, setting in SETTINGS.items() if setting.opposite}
    if name == "flip":
        if not written:
            raise InputError("flip needs a direction: flip=horizontal, flip=vertical or flip=both")
        return name, written
    if name == "invert":
        switch = {"": True, "1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
        if written.lower() not in switch:
            raise InputError(f"invert takes no value, or yes or no; got {written!r}")
        return name, switch[written.lower()]
    if name not in SETTINGS and name not in opposites:
        raise unknown("alteration", name, [*SETTINGS, *opposites, "flip", "invert", "or none alone"])
    field = opposites.get(name, name)
    whole = isinstance(getattr(Alteration, field), int)
    try:
        value = int(written) if whole else float(written)
    except ValueError:
        raise InputError(f"{name} needs a {'whole ' * whole}number, as in {name}=1; got {written!r}") from None
    return field, -value if name in opposites else value


def alter(images: ArrayLike, alteration: Alteration, scale: float = 16.0, background: float = 0.0) -> Array:
    """Alter one image or a stack, whose values run from 0 to `scale`. Uncovered pixels take `background`.

    >>> alter([[4, 8, 12]], Alteration(right=1, brightness=2)).tolist()
    [[16.0, 8.0, 16.0]]
    """
    return next(alter_each(images, [alteration], scale, background))


def alter_each(
    images: ArrayLike, alterations: Iterable[Alteration], scale: float, background: float = 0.0
) -> Iterator[Array]:
    """`alter`, for each alteration. Neighbours that differ only from the shift onwards share one rotation."""
    images = as_floats(images)
    originals = as_stack(images)
    turn, turned = ("none", 0.0, 1.0), originals
    for alteration in alterations:
        if turn != (turn := (alteration.flip, alteration.rotate, alteration.zoom)):
            turned = np.flip(originals, FLIP_AXES[alteration.flip])
            if alteration.rotate != 0 or alteration.zoom != 1:
                turned = warp(turned, alteration.rotate, alteration.zoom, fill=background)
        altered = shift(turned, alteration.right, alteration.down, None if alteration.border == "wrap" else background)
        if alteration.contrast != 1 or alteration.brightness != 1:
            altered = relight(altered, alteration.brightness, alteration.contrast, scale)
        if alteration.invert:
            altered = scale - altered
        if alteration.noise:
            altered = np.clip(altered + alteration.noise * scale * _noise(originals, scale), 0, scale)
        yield altered.reshape(images.shape).astype(images.dtype, copy=False)


def relight(stack: Array, brightness: ArrayLike, contrast: ArrayLike, scale: float) -> Array:
    """Set the contrast and then the brightness of (n, h, w) images. Each is one number, or one an image."""
    brightness, contrast = (np.asarray(setting, stack.dtype).reshape(-1, 1, 1) for setting in (brightness, contrast))
    contrasted = np.clip(stack * contrast + stack.mean(axis=(1, 2), keepdims=True) * (1 - contrast), 0, scale)
    lit: Array = np.clip(contrasted * brightness, 0, scale)
    return lit


def _noise(originals: Array, scale: float) -> Array:
    """Standard normal noise, seeded by each image's own pixels, so an image gets the same alone or in any stack."""
    count, height, width = originals.shape
    levels = (originals.reshape(count, height * width) * (255 / scale)).round().astype(np.int64)
    checksums = levels @ np.arange(1, height * width + 1) % _NOISE_PATTERNS
    return _noise_patterns(height * width)[checksums].reshape(originals.shape)


@lru_cache(maxsize=4)
def _noise_patterns(length: int) -> Array:
    stream = np.random.default_rng(0).standard_normal(_NOISE_PATTERNS + length, np.float32)
    return sliding_window_view(stream, length)
