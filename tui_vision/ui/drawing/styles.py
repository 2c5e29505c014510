"""A cell's style is a small number. Colour is calm and has meaning, and nothing depends on it alone."""

from functools import cache

from rich.color import Color
from rich.style import Style

# Inks by meaning: one accent, and one colour-blind-safe pair, blue and orange, for sign and for right and wrong.
TEXT, MUTED, ACCENT, POSITIVE, NEGATIVE = range(5)
BOLD, REVERSE = 1 << 20, 1 << 21
SELECTED = ACCENT | REVERSE

_FIXED = 256  # added to a number in the terminal's 256-colour palette
_PAPER = 1 << 10
FILLS_CELL = REVERSE | 1023 * _PAPER  # the bits that make a space visible

# (paper, inks). The terminal theme keeps the user's own ink and paper, and takes tones that read on light and dark.
_THEMES: dict[tuple[str, int], tuple[int | None, tuple[int | None, ...]]] = {
    ("terminal", 256): (None, (None, 244, 37, 33, 166)),
    ("dark", 256): (233, (254, 246, 80, 75, 215)),
    ("light", 256): (231, (234, 242, 30, 26, 166)),
    ("terminal", 16): (None, (None, None, 6, 12, 9)),
    ("dark", 16): (0, (15, 7, 14, 12, 11)),
    ("light", 16): (15, (0, 0, 6, 4, 1)),
}

GREYS = (16, 235, 238, 241, 244, 247, 250, 253, 231)
_HEAT = (166, 172, 215, 223, 188, 153, 117, 75)  # from always wrong to always right


def heat_colour(accuracy: float) -> int:
    """The scale is finer near the top, where models differ."""
    return _HEAT[min(int(accuracy**1.5 * len(_HEAT)), len(_HEAT) - 1)]


def fixed(ink: int, paper: int) -> int:
    """A style of two colours from the 256-colour palette, for pictures."""
    return _FIXED + ink + (_FIXED + paper) * _PAPER


@cache
def rich_style(style: int, theme: str, colours: int) -> Style:
    ink: int | None
    paper, inks = _THEMES.get((theme, colours), (None, (None,) * 5))
    ink, fixed_paper = style % _PAPER, style // _PAPER % _PAPER
    ink = ink - _FIXED if ink >= _FIXED else inks[ink]
    paper = fixed_paper - _FIXED if fixed_paper else paper
    return Style(
        color=None if ink is None else Color.from_ansi(ink),
        bgcolor=None if paper is None else Color.from_ansi(paper),
        bold=bool(style & BOLD) or None,
        reverse=bool(style & REVERSE) or None,
    )


@cache
def escape_code(style: int, theme: str, colours: int) -> str:
    """What puts the terminal in this style, from any other."""
    opening = rich_style(style, theme, colours).render("\0").partition("\0")[0]
    return opening.replace("[", "[0;") or "\x1b[0m"
