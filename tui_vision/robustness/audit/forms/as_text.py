"""A report for a terminal or a log. The notes and the verdict come last, where the eye is when the output stops."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from tui_vision.robustness.audit.forms import blocks
from tui_vision.robustness.audit.forms.blocks import Block, Table, cell_text
from tui_vision.robustness.audit.forms.verdict import Verdict
from tui_vision.robustness.audit.forms.words import named, plain
from tui_vision.shell import shell_command
from tui_vision.tables import table
from tui_vision.text import percent

IMAGES_LISTED = 3


def as_text(report: Iterable[Block], ascii: bool = False) -> list[str]:
    lines: list[str] = []
    for block in sorted(report, key=lambda block: (isinstance(block, Verdict), isinstance(block, blocks.Caveats))):
        lines += [plain(line).rstrip() for line in _lines(block, ascii)]
    return lines[1:] if lines[:1] == [""] else lines


def as_failure(report: Iterable[Block], model: str) -> list[str]:
    """Just enough for a failed test: the verdict, the main figures and this model's worst images."""
    verdict, *rest = report
    opening = takewhile(lambda block: not isinstance(block, blocks.Heading), rest)
    galleries = [block for block in rest if isinstance(block, blocks.Gallery) and block.result.model == model]
    return [*as_text([verdict]), "", *as_text(opening), "", *as_text(galleries)]


def _lines(block: Block, ascii: bool) -> Iterator[str]:
    match block:
        case Verdict():
            yield from ["", block.headline, *(f"  {reason.text}" for reason in block.reasons)]
        case blocks.Heading():
            yield from ["", block.text if block.is_minor else f"== {block.text}"]
        case blocks.Paragraph():
            yield block.text
        case blocks.Caveats():
            yield from ["", *(f"note: {line}" for line in block.lines)]
        case Table() if block.folded_under:
            yield f"{block.folded_under} are in the JSON and the HTML."
        case Table():
            yield from _table(block)
        case blocks.ShiftMaps():
            for one in block.maps:
                rows = [
                    [str(down), *(percent(cell.value) for cell in row)]
                    for down, row in zip(one.shifts, one.cells, strict=True)
                ]
                yield named(one.model)
                yield from _table(Table(["down \\ right", *map(str, one.shifts)], rows, text_columns=0))
                yield one.caption
        case blocks.Curves():
            for place, curve in enumerate(block.curves):
                yield from ([""] if place else [])
                yield from _table(curve.table)
        case blocks.Gallery():
            yield block.title
            yield from (f"  {line}" for line in _table(block.table))
            yield from (f"  {shell_command(one.command_words, ascii)}" for one in block.images if one.command_words)
        case blocks.Command():
            yield shell_command(block.words, ascii)


def _table(block: Table) -> list[str]:
    return table([[plain(cell_text(cell)) for cell in row] for row in (block.header, *block.rows)], block.text_columns)
