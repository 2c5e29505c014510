"""A report for a pull request or a CI summary. Neither shows embedded pictures, so figures are drawn as text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tui_vision.core import Array, to_ascii
from tui_vision.core.geometry import resize
from tui_vision.data.values import as_grey
from tui_vision.markdown import code_block, code_span, markdown_text
from tui_vision.robustness.audit.forms import blocks
from tui_vision.robustness.audit.forms.blocks import Block, Table, cell_text
from tui_vision.robustness.audit.forms.verdict import Verdict
from tui_vision.robustness.audit.forms.words import named, pieces
from tui_vision.shell import shell_command
from tui_vision.text import percent, percent_digits

IMAGES_LISTED = 3
_MOST_FOLDED_ROWS = 100  # A comment on GitHub holds 65,536 characters.
_WIDEST_TABLE_MAP = 9
_PICTURE_COLUMNS = 32
_PICTURES_ACROSS = 3
_SQUARES = "⬜🟨🟧🟥"
_BARS = "▁▂▃▄▅▆▇█"
_MARKS = {"passed": "✅ ", "failed": "❌ ", "incomplete": "⚠️ ", "no gate": ""}
_GATE_MARKS = {True: "✅ ", False: "❌ ", None: ""}


def as_markdown(report: Iterable[Block]) -> str:
    listed: set[int] = set()
    return "\n\n".join(part for block in report for part in _parts(block, listed)) + "\n"


def _parts(block: Block, listed: set[int]) -> Iterator[str]:
    """`listed` gathers the indices of the images that have been shown."""
    match block:
        case Verdict():
            yield f"## {_MARKS[block.status]}{_inline(block.headline)}"
            yield "\n".join(f"- {_GATE_MARKS[reason.passed]}{_inline(reason.text)}" for reason in block.reasons)
        case blocks.Heading():
            yield f"{'####' if block.is_minor else '###'} {_inline(block.text)}"
        case blocks.Paragraph() | blocks.Legend():
            yield _inline(block.text)
        case blocks.Caveats():
            yield "\n>\n".join(f"> ⚠️ {_inline(line)}" for line in block.lines)
        case Table() if block.folded_under and len(block.rows) > _MOST_FOLDED_ROWS:
            yield f"{block.folded_under} are in the JSON and the HTML."
        case Table() if block.folded_under:
            yield _folded(block.folded_under, [_table(block)])
        case Table():
            yield _table(block)
        case blocks.ShiftMaps():
            for one in block.maps:
                yield from _shift_map(one)
        case blocks.Curves():
            yield _table(_sketches(block.curves))
            yield _folded("Every point", [_table(curve.table) for curve in block.curves])
        case blocks.Gallery():
            yield from _gallery(block, listed)
            listed.update(image.index for image in block.images)
        case blocks.Command():
            yield code_block(shell_command(block.words), "sh")


def _shift_map(one: blocks.ShiftMap) -> Iterator[str]:
    squares = np.array(list(_SQUARES))[np.ceil(one.darkness * (len(_SQUARES) - 1) - 0.2).astype(int)]
    values = [cell.value for row in one.cells for cell in row]
    lightest, darkest = squares.flat[one.darkness.argmin()], squares.flat[one.darkness.argmax()]
    yield _inline(f"{named(one.model)}, from {lightest} {percent(max(values))} to {darkest} {percent(min(values))}")
    if len(one.shifts) > _WIDEST_TABLE_MAP:
        yield code_block("\n".join(f"{down:4} {''.join(row)}" for down, row in zip(one.shifts, squares, strict=True)))
    else:
        rows = [
            [str(down), *(f"{square} {percent_digits(cell.value)}" for square, cell in zip(*row, strict=True))]
            for down, *row in zip(one.shifts, squares, one.cells, strict=True)
        ]
        yield _table(Table(["down \\ right", *map(str, one.shifts)], rows, text_columns=0))
    yield _inline(one.caption)


def _sketches(curves: Sequence[blocks.Curve]) -> Table:
    """Each curve as a row of bars. The models of one alteration share a scale."""
    rows = []
    for curve in curves:
        accuracies = np.array([[point.value for point in line.values()] for _, line in curve.lines])
        heights = np.interp(accuracies, (accuracies.min(), accuracies.max()), (0, len(_BARS) - 1)).round().astype(int)
        for (model, _), line, levels in zip(curve.lines, accuracies, heights, strict=True):
            bars = named("".join(_BARS[level] for level in levels))
            alteration = f"{curve.alteration}, {curve.values[0]:g} to {curve.values[-1]:g}"
            rows.append([alteration, named(model), bars, percent(line.min()), percent(line.max())])
    return Table(["alteration", "model", "accuracy", "lowest", "highest"], rows, text_columns=3)


def _gallery(gallery: blocks.Gallery, listed: set[int]) -> Iterator[str]:
    yield f"#### {_inline(gallery.title)}"
    if repeated := [str(image.index) for image in gallery.images if image.index in listed]:
        yield f"Listed above: {'image' if len(repeated) == 1 else 'images'} {', '.join(repeated)}."
    gallery = gallery._replace(images=[image for image in gallery.images if image.index not in listed])
    if gallery.images:
        yield _table(gallery.table)
    if gallery.result.dataset.on_plain_ground:  # A photograph cannot be made out in characters.
        yield from _pictures(gallery)
    if commands := [image.command for image in gallery.images if image.command]:
        yield _folded("Open them in the explorer", [code_block("\n".join(commands), "sh")])


def _pictures(gallery: blocks.Gallery) -> Iterator[str]:
    pictures = [
        [f"image {image.index}", *_ramp_rows(gallery.result.picture(image.index, image.alteration))]
        for image in gallery.images
    ]
    for start in range(0, len(pictures), _PICTURES_ACROSS):
        beside = pictures[start : start + _PICTURES_ACROSS]
        width = max(len(row) for picture in beside for row in picture)
        lines = ("  ".join(row.ljust(width) for row in rows).rstrip() for rows in zip(*beside, strict=False))
        yield code_block("\n".join(lines))


def _ramp_rows(picture: Array) -> list[str]:
    """A character is about twice as tall as it is wide."""
    grey = as_grey(picture)
    height, width = grey.shape
    if 2 * max(height, width) <= _PICTURE_COLUMNS:
        cells = grey.repeat(2, axis=1)
    else:
        shrink = min(1, _PICTURE_COLUMNS / max(height, width))
        cells = resize(grey, max(1, round(height * shrink / 2)), max(1, round(width * shrink)))
    # Ten characters are few, so they are spread over the picture's own range.
    return [f"|{row}|" for row in to_ascii(cells - cells.min(), scale=float(np.ptp(cells)) or 1).split("\n")]


def _table(block: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    # A bar ends a cell even inside code, unless a backslash comes before it.
    header, *rows = (
        [_inline(cell_text(cell)).replace("|", "\\|") for cell in row] for row in (block.header, *block.rows)
    )
    alignments = [":--" if place < block.text_columns else "--:" for place in range(len(header))]
    return "\n".join(map(line, [header, alignments, *rows]))


def _inline(text: str) -> str:
    """A name goes in as code: nothing else stops a site from making a link, a mention or a formula of it."""
    return "".join(code_span(piece) if is_name else markdown_text(piece) for piece, is_name in pieces(text))


def _folded(summary: str, parts: Sequence[str]) -> str:
    return "\n\n".join([f"<details><summary>{summary}</summary>", *parts, "</details>"])
