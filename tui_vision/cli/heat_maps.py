"""An audit's heat maps as a picture for a report."""

import io
from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

from rich.color import Color

from tui_vision.text import ascii_only, harmless, whole_percent
from tui_vision.ui.drawing.styles import heat_colour

CELL, FONT, MAPS_ACROSS = 44, 15, 3


class Label(NamedTuple):
    """Centred text in a rectangle of colour. Both formats are drawn from a list of these."""

    left: int
    top: int
    width: int
    text: str
    fill: str = "#ffffff"


def heat_maps(data: str, reports: list[dict[str, Any]], suffix: str) -> bytes:
    side = max(len(reports[0]["shifts"]) + 2, 7) * CELL
    width = max(min(len(reports), MAPS_ACROSS) * side, 14 * CELL)
    labels = list(_labels(data, reports, side, width))
    height = max(label.top for label in labels) + CELL * 3 // 2
    return (_svg if suffix == ".svg" else _png)(labels, width, height)


def _labels(data: str, reports: list[dict[str, Any]], side: int, width: int) -> Iterator[Label]:
    shifts, images, border = (reports[0][field] for field in ("shifts", "images", "border"))
    yield Label(0, 0, width, f"{data[-24:]}: % right of {images:,} images at each shift, border {border}")
    for place, report in enumerate(reports):
        across, down = min(len(reports), MAPS_ACROSS), (len(shifts) + 3) * CELL
        left, top = (width - across * side) // 2 + place % across * side, CELL + place // across * down
        yield Label(left, top, side, report["model"][-32:])
        left += (side - len(shifts) * CELL) // 2
        yield Label(left - CELL, top + CELL, CELL, "down")
        yield Label(left + len(shifts) * CELL, top + CELL, CELL, "right")
        for row, shift in enumerate(shifts):
            yield Label(left + row * CELL, top + CELL, CELL, str(shift))
            yield Label(left - CELL, top + (row + 2) * CELL, CELL, str(shift))
            for column, share in enumerate(report["shift_accuracy"][row]):
                fill = Color.from_ansi(heat_colour(share)).get_truecolor().hex
                yield Label(left + column * CELL, top + (row + 2) * CELL, CELL, str(whole_percent(share)), fill)


def _svg(labels: list[Label], width: int, height: int) -> bytes:
    shapes = "\n".join(
        f'<rect x="{left}" y="{top}" width="{across}" height="{CELL}" fill="{fill}"/>'
        f'<text x="{left + across // 2}" y="{top + (CELL + FONT) // 2 - 2}">{escape(harmless(text))}</text>'
        for left, top, across, text, fill in labels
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
    for left, top, across, text, fill in labels:
        draw.rectangle((left, top, left + across - 1, top + CELL - 1), fill)
        draw.text((left + across // 2, top + CELL // 2), ascii_only(harmless(text)), "black", font, anchor="mm")
    image.save(file, "PNG")
    return file.getvalue()
