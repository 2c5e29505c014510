"""The kinds of thing that a report is made of. Every form can show each of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tui_vision.core import Array
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms.verdict import Verdict
from tui_vision.robustness.audit.forms.words import named, with_interval
from tui_vision.robustness.audit.records import WorstImage
from tui_vision.robustness.audit.statistics import Estimate

Cell = str | Estimate
_UNITS = {"rotate": "degrees", "right": "px", "blur": "px", "jpeg": "quality", "noise": "share of white"}


class Heading(NamedTuple):
    text: str
    is_minor: bool = False


class Paragraph(NamedTuple):
    text: str


class Legend(NamedTuple):
    """How to read what follows, for someone who has not met the tool. A terminal leaves it out."""

    text: str


class Caveats(NamedTuple):
    lines: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1  # the first few; the rest hold figures
    folded_under: str = ""  # a long table shows only these words, until it is opened


class ShiftMap(NamedTuple):
    model: str
    shifts: range
    cells: Sequence[Sequence[Estimate]]  # (downs, rights)
    darkness: Array
    caption: str


class ShiftMaps(NamedTuple):
    maps: Sequence[ShiftMap]


class Curve(NamedTuple):
    alteration: str
    lines: Sequence[tuple[str, Mapping[float, Estimate]]]  # each model's accuracy, at the same values

    @property
    def title(self) -> str:
        unit = _UNITS.get(self.alteration)
        return f"{self.alteration} ({unit})" if unit else self.alteration

    @property
    def values(self) -> list[float]:
        return list(self.lines[0][1])

    @property
    def table(self) -> Table:
        rows: list[list[Cell]] = [[f"{value:g}", *(line[value] for _, line in self.lines)] for value in self.values]
        return Table([self.title, *(named(model) for model, _ in self.lines)], rows, text_columns=0)


class Curves(NamedTuple):
    curves: Sequence[Curve]


class Gallery(NamedTuple):
    title: str
    result: Findings  # of the model that gets them wrong
    images: Sequence[WorstImage]

    def failure(self, image: WorstImage) -> str:
        return f"{named(image.label)} taken for {named(image.answer)}"

    def extent(self, image: WorstImage) -> str:
        return f"wrong in {image.wrong_poses:,} of {self.result.poses:,} poses"

    @property
    def table(self) -> Table:
        has_files = bool(self.result.dataset.files)
        header = ["image", *(["file"] if has_files else []), "label", "answer", "smallest failing pose", "wrong poses"]
        rows = [
            [
                str(image.index),
                *([named(image.file)] if has_files else []),
                named(image.label),
                named(image.answer),
                named(image.alteration),
                f"{image.wrong_poses:,} of {self.result.poses:,}",
            ]
            for image in self.images
        ]
        return Table(header, rows, text_columns=len(header) - 1)


class Command(NamedTuple):
    words: Sequence[str]


Block = Verdict | Heading | Paragraph | Legend | Caveats | Table | ShiftMaps | Curves | Gallery | Command


def cell_text(cell: Cell) -> str:
    return with_interval(cell) if isinstance(cell, Estimate) else cell
