"""Coloured dots as block characters. A cell has two colours, and holds two dots (halves) or four (quarters)."""

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import luminance
from tui_vision.ui.drawing.canvas import SPACE, Canvas, codes
from tui_vision.ui.drawing.colours import nearest
from tui_vision.ui.drawing.styles import PAPER

# A character's place, in binary, says which quarters it inks: 1 and 2 are the top two, 4 and 8 the bottom two.
_QUARTERS = codes(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")
_TOP, _BOTTOM = 3, 12
_FLAT = 10  # of 255; quarters that differ by less are drawn as one colour, which costs half the bytes


def paint_dots(area: Canvas, dots: Array, colours: int) -> None:
    """`dots` is (rows, columns, 3), with two rows for each of the area's, and one or two columns."""
    odd = len(dots) % 2
    if odd:
        dots = np.concatenate([dots, dots[-1:]])
    shapes, inks, papers = _halves(dots, colours) if dots.shape[1] == area.width else _quarters(dots, colours)
    flat = inks == papers
    area.characters[:] = np.where(flat, SPACE, _QUARTERS[shapes])
    area.styles[:] = np.where(flat, 0, inks) + papers * PAPER
    if odd:  # Below the last row of dots is the screen's own paper.
        last_row = dots[-1].reshape(area.width, -1, 3).mean(axis=1)
        area.characters[-1], area.styles[-1] = _QUARTERS[_TOP], nearest(last_row, colours)


def _halves(dots: Array, colours: int) -> tuple[Array, Array, Array]:
    found = nearest(dots, colours)
    upper, lower = found[::2], found[1::2]
    # The darker half is always the paper, so that neighbours share a colour more often and it need not be sent.
    upper_is_ink = luminance(dots[::2] - dots[1::2]) > 0
    shapes = np.where(upper_is_ink, _TOP, _BOTTOM)
    return shapes, np.where(upper_is_ink, upper, lower), np.where(upper_is_ink, lower, upper)


def _quarters(dots: Array, colours: int) -> tuple[Array, Array, Array]:
    """The quarters that are brighter than their cell's mean share the ink, and the others share the paper."""
    quarters = np.stack([dots[::2, ::2], dots[::2, 1::2], dots[1::2, ::2], dots[1::2, 1::2]])
    brightness = luminance(quarters)
    inked = (brightness > brightness.mean(axis=0)) & (np.ptp(brightness, axis=0) > _FLAT)
    count = inked.sum(axis=0, dtype=np.float32)[..., None]
    ink_total = (quarters * inked[..., None]).sum(axis=0)
    papers = nearest(((quarters.sum(axis=0) - ink_total) / (4 - count)).clip(0, 255), colours)
    inks = nearest(ink_total / np.maximum(count, 1), colours)
    shapes = inked[0] + 2 * inked[1] + 4 * inked[2] + 8 * inked[3]
    return shapes, np.where(shapes == 0, papers, inks), papers


def paint_stencil(area: Canvas, inked: Array, ink: int) -> None:
    """Half blocks in one ink, which need no colour. `inked` has two rows for each of the area's."""
    inked = np.pad(inked, ((0, len(inked) % 2), (0, 0)))
    area.characters[:], area.styles[:] = _QUARTERS[_TOP * inked[::2] + _BOTTOM * inked[1::2]], ink
