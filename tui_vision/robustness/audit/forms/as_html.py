"""A report as one HTML file, with no script and nothing to fetch."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

import numpy as np
from PIL import Image

from tui_vision.core import Array
from tui_vision.data.pictures.picture import to_bytes
from tui_vision.robustness.audit.forms import blocks
from tui_vision.robustness.audit.forms.blocks import Block, Cell, Table
from tui_vision.robustness.audit.forms.charts import curve_chart, line_key
from tui_vision.robustness.audit.forms.shading import fill_colour, ink_colour
from tui_vision.robustness.audit.forms.verdict import Verdict
from tui_vision.robustness.audit.forms.words import named, pieces, plain, span, with_interval
from tui_vision.robustness.audit.records import WorstImage
from tui_vision.robustness.audit.statistics import Estimate
from tui_vision.shell import shell_command
from tui_vision.text import percent, percent_digits

IMAGES_LISTED = 8
_WIDEST_NUMBERED_MAP = 17
_LARGEST_EXACT_PICTURE = 96  # pixels a side. A larger one is a photograph, and is kept small as a JPEG.
_LARGEST_PICTURE = 256
_LONGEST_BOLD_NAME = 40
_GATE_MARKS = {True: '<b class="pass">✓</b> ', False: '<b class="fail">✗</b> ', None: ""}


def as_page(report: Iterable[Block]) -> str:
    report = list(report)
    title = next(plain(block.headline) for block in report if isinstance(block, Verdict))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Audit. {escape(title)}</title>\n</head>\n"
        f'<body style="margin:0;background:#fff">\n{as_fragment(report)}\n</body>\n</html>\n'
    )


def as_fragment(report: Iterable[Block]) -> str:
    """For a notebook. The styles touch nothing outside the report."""
    styles = files(__package__).joinpath("report.css").read_text("utf-8")
    body = "\n".join(map(_element, report))
    return f'<style>\n{styles}</style>\n<div class="vision-audit tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def _element(block: Block) -> str:
    match block:
        case Verdict():
            reasons = "".join(f"<li>{_GATE_MARKS[passed]}{_inline(text)}</li>" for text, passed in block.reasons)
            return f'<header class="{block.status}"><h1>{_inline(block.headline)}</h1><ul>{reasons}</ul></header>'
        case blocks.Heading():
            tag = "h3" if block.is_minor else "h2"
            return f"<{tag}>{_inline(block.text)}</{tag}>"
        case blocks.Paragraph():
            return f"<p>{_inline(block.text)}</p>"
        case blocks.Legend():
            return f'<p class="quiet">{_inline(block.text)}</p>'
        case blocks.Caveats():
            return f'<ul class="caveats">{"".join(f"<li>{_inline(line)}</li>" for line in block.lines)}</ul>'
        case Table():
            return _folded(block.folded_under, _table(block)) if block.folded_under else _table(block)
        case blocks.ShiftMaps():
            return f'<div class="maps">{"".join(map(_shift_map, block.maps))}</div>'
        case blocks.Curves():
            return _curves(block.curves)
        case blocks.Gallery():
            cards = "".join(_card(block, image) for image in block.images)
            kind = "photographs" if max(block.result.posed_shape) > _LARGEST_EXACT_PICTURE else "small"
            return f'<h3>{_inline(block.title)}</h3><div class="cards {kind}">{cards}</div>'
        case blocks.Command():
            return f"<pre>{escape(shell_command(block.words))}</pre>"


def _inline(text: str) -> str:
    def element(piece: str, is_name: bool) -> str:
        stands_out = ' class="name"' if len(piece) <= _LONGEST_BOLD_NAME else ""
        return f"<bdi{stands_out}>{escape(piece)}</bdi>" if is_name else escape(piece)

    return "".join(element(*piece) for piece in pieces(text))


def _folded(summary: str, content: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{content}</details>"


def _table(block: Table) -> str:
    def line(tag: str, cells: Sequence[Cell]) -> str:
        kinds = ["words" if place < block.text_columns else "figure" for place in range(len(cells))]
        inside = (f'<{tag} class="{kind}">{_cell(cell)}</{tag}>' for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(inside)}</tr>\n"

    rows = "".join(line("td", row) for row in block.rows)
    return f'<div class="wide"><table class="figures">{line("th", block.header)}{rows}</table></div>'


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Estimate):
        return _inline(cell)
    stops = ";".join(f"--{name}:{share:.1%}" for name, share in cell._asdict().items())
    return f'{percent(cell.value)} <small>({span(cell)})</small><div class="bar" style="{stops}"></div>'


def _shift_map(one: blocks.ShiftMap) -> str:
    has_numbers = len(one.shifts) <= _WIDEST_NUMBERED_MAP

    def label(shift: int) -> str:
        return f"<th>{shift}</th>" if has_numbers else ""

    def square(cell: Estimate, dark: float) -> str:
        colours = f"background:{fill_colour(dark)};color:{ink_colour(dark)}"
        number = percent_digits(cell.value) if has_numbers else ""
        return f'<td style="{colours}" title="{with_interval(cell)}">{number}</td>'

    rows = [f"<th>↓ →</th>{''.join(map(label, one.shifts))}"] if has_numbers else []
    for down, cells, shades in zip(one.shifts, one.cells, one.darkness, strict=True):
        rows.append(label(down) + "".join(map(square, cells, shades)))
    values = [cell.value for row in one.cells for cell in row]
    gradient = ",".join(map(fill_colour, np.linspace(one.darkness.min(), one.darkness.max(), 5)))
    return (
        f"<figure><h3>{_inline(named(one.model))}</h3>"
        f'<div class="wide"><table class="{"map" if has_numbers else "map fine"}">'
        f"{''.join(f'<tr>{row}</tr>' for row in rows)}</table></div>"
        f'<div class="scale">{percent(max(values))}<span style="background:linear-gradient(90deg,{gradient})"></span>'
        f"{percent(min(values))}</div>"
        f"<figcaption>{_inline(one.caption)}</figcaption></figure>"
    )


def _curves(curves: Sequence[blocks.Curve]) -> str:
    keys = (
        f"<span>{line_key(place)} {_inline(named(model))}</span>" for place, (model, _) in enumerate(curves[0].lines)
    )
    return (
        f'<p class="key">{"".join(keys)}<span class="quiet">Bands are 95% intervals.</span></p>'
        f'<div class="charts">{"".join(map(curve_chart, curves))}</div>'
        + _folded("Every point", "".join(_table(curve.table) for curve in curves))
    )


def _card(gallery: blocks.Gallery, image: WorstImage) -> str:
    poses = dict.fromkeys([gallery.result.grid.unaltered, image.alteration])
    pictures = "".join(
        f"<div>{_picture(gallery.result.picture(image.index, pose), f'image {image.index}, {pose.describe()}')}"
        f"<small>{'unaltered' if pose.changes_nothing else escape(str(pose).replace(',', ', '))}</small></div>"
        for pose in poses
    )
    file = f"<br>{_inline(named(image.file))}" if image.file else ""
    command = _folded("Open in the explorer", f"<pre>{escape(image.command)}</pre>") if image.command else ""
    return (
        f'<figure><div class="pictures">{pictures}</div><figcaption>{_inline(gallery.failure(image))}<br>'
        f"<small>{gallery.extent(image)}<br>image {image.index}{file}</small></figcaption>{command}</figure>"
    )


def _picture(values: Array, description: str) -> str:
    picture, file = Image.fromarray(to_bytes(values)), io.BytesIO()
    kind = "png" if max(picture.size) <= _LARGEST_EXACT_PICTURE else "jpeg"
    picture.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
    picture.save(file, kind)
    source = f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'<img class="{kind}" alt="{escape(description)}" src="{source}">'
