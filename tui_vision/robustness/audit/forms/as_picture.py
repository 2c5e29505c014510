"""An audit's shift maps, as one picture."""

import io
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms.shading import darkness, fill_colour, ink_colour
from tui_vision.text import ascii_only, harmless, percent, percent_digits

CELL, FONT, MAPS_ACROSS = 44, 15, 3
_WHOLE_PERCENTS_FROM = 0.1  # A map whose accuracies lie closer than this needs a decimal to tell them apart.


class Label(NamedTuple):
    """Centred text in a rectangle of colour. Both formats are drawn from a list of these."""

    left: int
    top: int
    width: int
    text: str
    fill: str = "#ffffff"
    ink: str = "#000000"


def as_picture(results: Sequence[Findings], suffix: str) -> bytes:
    side = max(len(results[0].grid.shifts) + 2, 7) * CELL
    width = max(min(len(results), MAPS_ACROSS) * side, 14 * CELL)
    labels = list(_labels(results, side, width))
    height = max(label.top for label in labels) + CELL * 3 // 2
    return (_svg if suffix == ".svg" else _png)(labels, width, height)


def _labels(results: Sequence[Findings], side: int, width: int) -> Iterator[Label]:
    first, shifts = results[0], results[0].grid.shifts
    title = (
        f"{first.dataset.name[-24:]}: % correct of {first.images:,} images at each shift, border {first.grid.border}"
    )
    yield Label(0, 0, width, title)
    maps = [result.shift_accuracy for result in results]
    across, down = min(len(results), MAPS_ACROSS), (len(shifts) + 4) * CELL
    for place, (result, accuracies, shades) in enumerate(zip(results, maps, darkness(maps), strict=True)):
        left, top = (width - across * side) // 2 + place % across * side, CELL + place // across * down
        scale = f"lightest {percent(accuracies.max())}, darkest {percent(accuracies.min())}"
        yield Label(left, top, side, result.model[-32:])
        yield Label(left, top + (len(shifts) + 2) * CELL, side, scale)
        left += (side - len(shifts) * CELL) // 2
        yield Label(left - CELL, top + CELL, CELL, "down")
        yield Label(left + len(shifts) * CELL, top + CELL, CELL, "right")
        decimals = 0 if np.ptp(accuracies) >= _WHOLE_PERCENTS_FROM else 1
        for row, shift in enumerate(shifts):
            yield Label(left + row * CELL, top + CELL, CELL, str(shift))
            yield Label(left - CELL, top + (row + 2) * CELL, CELL, str(shift))
            for column, (share, dark) in enumerate(zip(accuracies[row], shades[row], strict=True)):
                number, colours = percent_digits(share, decimals), (fill_colour(dark), ink_colour(dark))
                yield Label(left + column * CELL, top + (row + 2) * CELL, CELL, number, *colours)


def _svg(labels: list[Label], width: int, height: int) -> bytes:
    shapes = "\n".join(
        f'<rect x="{left}" y="{top}" width="{across}" height="{CELL}" fill="{fill}"/>'
        f'<text x="{left + across // 2}" y="{top + (CELL + FONT) // 2 - 2}" fill="{ink}">'
        f"{escape(harmless(text))}</text>"
        for left, top, across, text, fill, ink in labels
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        f'font-size="{FONT}" text-anchor="middle">\n'
        f'<rect width="100%" height="100%" fill="#ffffff"/>\n{shapes}\n</svg>\n'
    ).encode()


def _png(labels: list[Label], width: int, height: int) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image, font, file = Image.new("RGB", (width, height), "white"), ImageFont.load_default(FONT), io.BytesIO()
    draw = ImageDraw.Draw(image)
    for left, top, across, text, fill, ink in labels:
        draw.rectangle((left, top, left + across - 1, top + CELL - 1), fill)
        draw.text((left + across // 2, top + CELL // 2), ascii_only(harmless(text)), ink, font, anchor="mm")
    image.save(file, "PNG")
    return file.getvalue()
