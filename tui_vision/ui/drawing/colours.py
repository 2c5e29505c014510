"""Values as colours, and colours as the nearest that the terminal has. A colour is red, green and blue, 0 to 255."""

from functools import cache
from itertools import product

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import luminance
from tui_vision.explorer.appearance import TRUE_COLOUR, Appearance
from tui_vision.ui.drawing.styles import PALETTE, RGB

# The first 16 differ from one terminal to the next. These are typical; the other 240 are standard.
_FIRST_16 = (
    "000000 b21818 18a018 b26818 1830b2 b218b2 18a8b2 b8b8b8 686868 ff6454 54f054 ffe854 5c7cff ff54ff 54ffff ffffff"
)
_TERMINAL_PALETTE = np.array(
    [tuple(bytes.fromhex(colour)) for colour in _FIRST_16.split()]
    + list(product((0, 95, 135, 175, 215, 255), repeat=3))
    + [(grey, grey, grey) for grey in range(8, 248, 10)],
    np.float32,
)

# Palette numbers, from the most negative through zero to the most positive: orange, the ground, blue.
_SIGNED = {
    ("dark", 256): (215, 208, 166, 130, 94, 234, 24, 25, 32, 39, 117),
    ("light", 256): (130, 166, 208, 215, 223, 255, 153, 111, 69, 26, 19),
    ("dark", 16): (11, 3, 0, 4, 12),
    ("light", 16): (1, 9, 15, 12, 4),
}
_SMOOTH_SIGNED = {"dark": (215, 166, 234, 32, 117), "light": (130, 208, 255, 69, 19)}
_HEAT = (124, 196, 208, 226)  # red to yellow
_SHADES = 32  # on each side of zero, in true colour; more would cost bytes and look no different
_HEAT_COVER = 0.7  # how much of the image the strongest heat hides
_GREYS_UNDER_HEAT = 7  # steps; the image is only a guide there, and fewer greys are fewer bytes
_FAINT_INK, _NEAR_ZERO = 0.38, 0.25
_SATURATION = 1.4
_BITS = 6  # of each channel, in the table of nearest colours


def grey_colours(shares: Array) -> Array:
    """Black for 0 and white for 1, in every theme: a photograph must not turn into its negative."""
    return np.repeat(shares.clip(0, 1)[..., None] * 255, 3, axis=-1)


def true_to_life(shares: Array, colours: int) -> Array:
    """Red, green and blue from 0 to 1. A palette has few muted colours, so they are made stronger, or would go grey."""
    if colours != TRUE_COLOUR:
        grey = luminance(shares)[..., None]
        shares = grey + (shares - grey) * _SATURATION
    rgb: Array = shares.clip(0, 1) * 255
    return rgb


def signed_colours(shares: Array, appearance: Appearance) -> Array:
    """Orange for -1, the ground for 0 and blue for 1."""
    scale = _signed_scale("light" if appearance.theme == "light" else "dark", appearance.colours)
    middle = len(scale) // 2
    return scale.take(middle + (shares * middle).round().astype(np.intp), axis=0, mode="clip")


@cache
def _signed_scale(ground: str, colours: int) -> Array:
    if colours == TRUE_COLOUR:
        return _blend(_SMOOTH_SIGNED[ground], np.linspace(0, 1, 2 * _SHADES + 1))
    return _TERMINAL_PALETTE[list(_SIGNED[ground, colours])]


def heated(greys: Array, heat: Array) -> Array:
    """Heat from 0 to 1 over a dimmed grey image, so that any colour is heat."""
    heat = heat.clip(0, 1)
    cover = _HEAT_COVER * np.minimum(1, 2 * heat)[..., None]
    greys = np.round(greys * _GREYS_UNDER_HEAT) / _GREYS_UNDER_HEAT
    mixed: Array = grey_colours(greys) * (0.75 - 0.6 * cover) + _blend(_HEAT, heat) * cover
    return mixed.clip(0, 255)


def signed_over(greys: Array, shares: Array, appearance: Appearance) -> Array:
    """Signed values, with a faint image of ink showing wherever they are near zero."""
    faint = _FAINT_INK * greys.clip(0, 1)
    ground = grey_colours(0.93 - faint if appearance.theme == "light" else 0.11 + faint)
    return np.where(np.abs(shares)[..., None] >= _NEAR_ZERO, signed_colours(shares, appearance), ground)


def _blend(palette_numbers: tuple[int, ...], shares: Array) -> Array:
    stops = _TERMINAL_PALETTE[list(palette_numbers)]
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(shares, places, channel) for channel in stops.T], axis=-1).astype(np.float32)


def nearest(rgb: Array, colours: int) -> Array:
    """(..., 3) -> (...) colours for a style, out of those that the terminal has."""
    channels = (rgb + 0.5).astype(np.int64)
    if colours == TRUE_COLOUR:
        exact: Array = RGB + channels @ (1 << 16, 1 << 8, 1)
        return exact
    table = _nearest_table(colours)
    keys = (channels >> (8 - _BITS)) @ (1 << 2 * _BITS, 1 << _BITS, 1)
    found: Array = table[keys]
    if not found.all():
        new = np.unique(keys[found == 0])
        levels = np.stack(np.unravel_index(new, (1 << _BITS,) * 3), axis=-1)
        table[new] = _search(levels * np.float32(255 / ((1 << _BITS) - 1)), colours)
        found = table[keys]
    return found.astype(np.int64)


@cache
def _nearest_table(colours: int) -> Array:
    """Filled in as colours are met, since working out all of it would hold up the first picture."""
    return np.zeros(1 << 3 * _BITS, np.uint16)


def _search(rgb: Array, colours: int) -> Array:
    first, last = (16, 256) if colours == 256 else (0, 16)
    choices = _as_seen(_TERMINAL_PALETTE[first:last])
    # The squared distance, less the part that is the same for every choice.
    distances = (choices**2).sum(axis=1) - 2 * _as_seen(rgb) @ choices.T
    found: Array = PALETTE + first + distances.argmin(axis=1)
    # Without this, a grey between two of the palette's may come out tinted.
    is_grey, grey_choices = np.ptp(rgb, axis=1) == 0, np.flatnonzero(np.ptp(_TERMINAL_PALETTE[first:last], axis=1) == 0)
    gaps = np.abs(rgb[is_grey, :1] - _TERMINAL_PALETTE[first + grey_choices, 0])
    found[is_grey] = PALETTE + first + grey_choices[gaps.argmin(axis=1)]
    return found


def _as_seen(rgb: Array) -> Array:
    """Brightness and two colour differences (YCbCr), in which equal distances look about equally far."""
    axes = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
    seen: Array = rgb.astype(np.float32) @ axes.T
    return seen
