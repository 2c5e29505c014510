"""A cell's style is one number: its ink, its paper, and whether it is bold or reversed."""

from functools import lru_cache

import numpy as np
from rich.color import Color
from rich.style import Style

from tui_vision.core import Array
from tui_vision.explorer.appearance import TRUE_COLOUR

# Inks by meaning: one accent, and one colour-blind-safe pair, blue and orange, for sign and for right and wrong.
TEXT, MUTED, ACCENT, POSITIVE, NEGATIVE = range(5)
# Other colours are a number in the terminal's palette plus PALETTE, or 0xRRGGBB plus RGB.
PALETTE, RGB = 256, 1 << 24
PAPER = 1 << 25  # A style is ink + paper * PAPER. A paper of 0 is the theme's own.
BOLD, REVERSE = 1 << 50, 1 << 51
SELECTED = ACCENT | REVERSE
FILLS_CELL = REVERSE | (PAPER - 1) * PAPER  # the bits that make a space visible

# The palette numbers of the paper and of each ink. _OWN stands for the user's own, which the terminal theme keeps;
# its other inks read on both light and dark.
_OWN = -PALETTE
_THEMES = {
    ("terminal", 256): (_OWN, (_OWN, 244, 37, 33, 166)),
    ("dark", 256): (233, (254, 246, 80, 75, 215)),
    ("light", 256): (231, (234, 242, 30, 26, 166)),
    ("terminal", 16): (_OWN, (_OWN, _OWN, 6, 12, 9)),
    ("dark", 16): (0, (15, 7, 14, 12, 11)),
    ("light", 16): (15, (0, 0, 6, 4, 1)),
}
_NO_COLOUR = _OWN, (_OWN,) * 5

_ACCURACIES = (166, 172, 215, 223, 188, 153, 117, 75)  # from always wrong to always right


def heat_colour(accuracy: float) -> int:
    """A number in the 256-colour palette. The scale is finer near the top, where models differ."""
    return _ACCURACIES[min(int(accuracy**1.5 * len(_ACCURACIES)), len(_ACCURACIES) - 1)]


def fixed(ink: int, paper: int) -> int:
    """A style of two colours from the terminal's palette, whatever the theme."""
    return PALETTE + ink + (PALETTE + paper) * PAPER


def inks_and_papers(styles: Array, theme: str, colours: int) -> tuple[Array, Array]:
    """The two colours of each style in this theme. 0 is the terminal's own."""
    paper, named = _THEMES.get((theme, 256 if colours == TRUE_COLOUR else colours), _NO_COLOUR)
    inks, papers = styles & (PAPER - 1), styles // PAPER & (PAPER - 1)
    named_inks = np.add(named, PALETTE).take(inks, mode="clip")
    return np.where(inks < PALETTE, named_inks, inks), np.where(papers == 0, paper + PALETTE, papers)


@lru_cache(maxsize=4096)
def rich_style(style: int, theme: str, colours: int) -> Style:
    ink, paper = inks_and_papers(np.array(style), theme, colours)
    return Style(
        color=_rich_colour(int(ink)),
        bgcolor=_rich_colour(int(paper)),
        bold=bool(style & BOLD) or None,
        reverse=bool(style & REVERSE) or None,
    )


def _rich_colour(colour: int) -> Color | None:
    if colour >= RGB:
        return Color.from_rgb(*(colour - RGB).to_bytes(3, "big"))
    return Color.from_ansi(colour - PALETTE) if colour else None
