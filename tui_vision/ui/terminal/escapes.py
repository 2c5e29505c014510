"""Cells as the fewest bytes that draw them: a colour is sent only when it changes."""

import re

import numpy as np

from tui_vision.core import Array
from tui_vision.ui.drawing.canvas import SPACE
from tui_vision.ui.drawing.frame import Frame, texts_between
from tui_vision.ui.drawing.styles import BOLD, PALETTE, REVERSE, RGB, inks_and_papers

_LONG_GAP = 12  # spaces; fewer are shorter than the codes that erase them
_GAP = re.compile(f" {{{_LONG_GAP},}}")
_INK, _PAPER = 30, 40  # what the terminal's codes for each start from


def _codes_of(base: int) -> Array:
    """How each colour's code starts, by its number in a style: the terminal's own, the palette, then each red."""
    first_16 = [f";{base + number % 8 + 60 * (number // 8)}" for number in range(16)]
    others = [f";{base + 8};5;{number}" for number in range(16, 256)]
    reds = [f";{base + 8};2;{red}" for red in range(256)]
    return np.array([f";{base + 9}"] * PALETTE + first_16 + others + reds, object)


_CODES = {base: _codes_of(base) for base in (_INK, _PAPER)}
_CHANNELS = np.array([f";{level}" for level in range(256)], object)
_WEIGHTS = np.array([";0", ";0;1", ";0;7", ";0;1;7"], object)  # plain, bold, reversed, both; 0 also clears the colours


def escape_codes(frame: Frame, cells: Array, theme: str, colours: int) -> str:
    """What draws these cells, numbered in reading order. The terminal starts and ends in its plain style."""
    if not len(cells):
        return ""
    characters, styles = frame.characters.ravel()[cells], frame.styles.ravel()[cells]
    inks, papers = inks_and_papers(styles, theme, colours)
    weights = styles // BOLD

    # A space shows no ink, so it keeps whatever came before it, and stays bold if that was.
    shows_ink = (characters != SPACE) | (styles & REVERSE != 0)
    last_inked = np.maximum.accumulate(np.where(shows_ink, np.arange(len(cells)), 0))
    inks, weights = inks[last_inked], np.where(shows_ink, weights, weights[last_inked] & 1)

    cleared = np.diff(weights, prepend=0) != 0
    new_ink = np.where(cleared, inks, np.diff(inks, prepend=0)) != 0
    new_paper = np.where(cleared, papers, np.diff(papers, prepend=0)) != 0
    rows, columns = np.divmod(cells, frame.characters.shape[1])
    jumps = (np.diff(cells, prepend=-2) > 1) | (columns == 0)
    restyled = cleared | new_ink | new_paper
    starts = np.flatnonzero(jumps | restyled)

    # One row of pieces for each stretch of text: a jump, the style's parts between its brackets, and the text.
    pieces = np.full((len(starts), 11), "", object)
    pieces[jumps[starts], 0] = _jump_codes(rows, columns, jumps)
    pieces[restyled[starts], 1], pieces[restyled[starts], 9] = "\x1b[", "m"
    pieces[cleared[starts], 2] = _WEIGHTS[weights[cleared]]
    pieces[new_ink[starts], 3:6] = _colour_codes(inks[new_ink], _INK)
    pieces[new_paper[starts], 6:9] = _colour_codes(papers[new_paper], _PAPER)
    pieces[:, 10] = texts_between(characters, starts)
    if colours >= 256:  # The oldest terminals cannot erase, and not all others erase in a paper of our choosing.
        is_bare = (papers[starts] == 0) & (weights[starts] < 2) & (np.diff(starts, append=len(cells)) >= _LONG_GAP)
        pieces[is_bare, 10] = [_GAP.sub(_erased, text) for text in pieces[is_bare, 10]]
    return "".join(pieces.ravel().tolist()).replace("\x1b[;", "\x1b[") + "\x1b[0m"


def _erased(gap: re.Match[str]) -> str:
    """Erase so many cells, and step over them."""
    return f"\x1b[{len(gap[0])}X\x1b[{len(gap[0])}C"


def _jump_codes(rows: Array, columns: Array, jumps: Array) -> list[str]:
    """Along a row, it is shorter to say how many cells to skip."""
    same_row = np.diff(rows, prepend=-1) == 0
    places = zip((rows[jumps] + 1).tolist(), (columns[jumps] + 1).tolist(), same_row[jumps].tolist(), strict=True)
    skipped = (np.diff(columns, prepend=0) - 1)[jumps].tolist()
    return [
        f"\x1b[{cells}C" if is_along else f"\x1b[{row};{column}H"
        for (row, column, is_along), cells in zip(places, skipped, strict=True)
    ]


def _colour_codes(colours: Array, base: int) -> Array:
    """(n, 3) pieces of text. Only true colour needs the second and third."""
    exact = colours >= RGB
    pieces = np.full((len(colours), 3), "", object)
    pieces[:, 0] = _CODES[base][np.where(exact, 2 * PALETTE + (colours >> 16 & 255), colours)]
    pieces[exact, 1], pieces[exact, 2] = _CHANNELS[colours[exact] >> 8 & 255], _CHANNELS[colours[exact] & 255]
    return pieces
