"""What the top of a CSV file says about its layout: the delimiter, the header, and each column's job."""

import csv
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tui_vision.data.labels import LABEL_HEADINGS, natural_order
from tui_vision.data.readers.tables.delimiter import find_delimiter
from tui_vision.errors import InputError
from tui_vision.shell import shell_word

_FEWEST_PIXELS = 4
_SERIAL_NAME = re.compile(r"|unnamed: ?0|(image|row)?[ _]?(id|idx|index)")


@dataclass(frozen=True)
class Columns:
    delimiter: str
    first_row: int  # how many of the lines come before the data
    header: str | None  # its line
    width: int
    label: int | None  # None if there is none, or if only the values can tell
    pixels: list[int]
    text: dict[int, str]  # the names of the columns of text that are not the label, by place


def find_columns(path: Path, lines: Sequence[str], label_column: str | None) -> Columns:
    """`lines` are the file's first, without the blank ones."""
    delimiter = find_delimiter(lines, _FEWEST_PIXELS)
    if delimiter == " " and re.search(r'[,;]"?(\d+ ){15}', lines[-1]):
        raise InputError(
            f"{path}: keeps all of an image's pixels in one cell, as FER2013 does; give each pixel a column of its own"
        )
    rows = [cells(line, delimiter) for line in lines]
    first_row = next((place for place, row in enumerate(rows) if _is_data(row)), None)
    if first_row is None or max(map(len, rows)) < _FEWEST_PIXELS:
        raise InputError(
            f"{path}: has no rows of pixels, with one number in each column; "
            f"if it lists the labels of pictures, give --data FOLDER --labels {shell_word(str(path))}"
        )
    data = rows[first_row:]
    width = statistics.mode(map(len, data))
    data = [row for row in data if len(row) == width]  # the reader reports the others, with their line numbers

    headers = [place for place in range(first_row) if sum(map(bool, rows[place])) > width / 2]
    names = [name.lstrip("# ").casefold() for name in rows[headers[0]]] if headers else []
    if len(names) == width - 1:  # R gives its column of row names no heading
        names.insert(0, "")
    if names and len(names) != width:
        raise InputError(f"{path}: its header names {len(names)} columns, but its rows have {width}; make them agree")

    columns = list(zip(*data, strict=True))
    spare = {place for place in range(width) if _is_spare(columns[place], names[place] if names else None, place)}
    text = [place for place in range(width) if place not in spare and _is_text(columns[place])]
    used = [place for place in range(width) if place not in spare]
    label = _chosen_label(path, label_column, names, used) if label_column else _evident_label(path, names, used, text)
    pixels = [place for place in used if place != label and place not in text]
    if names and len({re.sub(r"\d+", "#", names[place], count=1) for place in pixels}) == 1:
        pixels.sort(key=lambda place: natural_order(names[place]))  # in case pixel10 was sorted before pixel2
    return Columns(
        delimiter,
        first_row,
        lines[headers[0]] if headers else None,
        width,
        label,
        pixels,
        text={place: names[place] if names else f"column {place + 1}" for place in text if place != label},
    )


def tidy(line: str, delimiter: str) -> str:
    """The line without trailing delimiters, runs of separating spaces, or decimal commas."""
    line = " ".join(line.split()) if delimiter == " " else line.rstrip(f"{delimiter} \n")
    return re.sub(r",(?=\d)", ".", line) if delimiter != "," and "," in line else line


def cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([tidy(line, delimiter)], delimiter=delimiter))]


def is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell)) and cell.isascii() and "_" not in cell  # what numpy.loadtxt takes
    except ValueError:
        return False


def _is_data(row: list[str]) -> bool:
    """Mostly numbers, and not the 0, 1, 2, … that pandas writes as a header."""
    numbers = [float(cell) for cell in row if is_number(cell)]
    is_header = len(numbers) > _FEWEST_PIXELS and numbers[0] <= 1 and _counts_up(numbers)
    return len(numbers) > max(1, sum(map(bool, row)) / 2) and not is_header


def _counts_up(numbers: Sequence[float]) -> bool:
    return all(after == before + 1 for before, after in pairwise(numbers))


def _is_spare(column: Sequence[str], name: str | None, place: int) -> bool:
    """Whether a column is an empty margin or numbers the rows."""
    if name is not None:
        return bool(_SERIAL_NAME.fullmatch(name))
    is_serial = place == 0 and len(column) > 100 and all(map(is_number, column)) and _counts_up([*map(float, column)])
    return is_serial or not any(column)


def _is_text(column: Sequence[str]) -> bool:
    return sum(bool(cell) and not is_number(cell) for cell in column) > len(column) / 2


def _chosen_label(path: Path, choice: str, names: list[str], used: list[int]) -> int | None:
    choices = {"first": used[0], "last": used[-1], "none": None}
    wanted = choice.strip().casefold()
    if wanted in choices:
        return choices[wanted]
    if wanted in names:
        return names.index(wanted)
    shown = [*choices, *(names if len(names) < 7 else [*names[:3], "…", *names[-3:]])]
    raise InputError(f"{path}: has no column {choice!r}; for --label-column choose from {', '.join(shown)}")


def _evident_label(path: Path, names: list[str], used: list[int], text: list[int]) -> int | None:
    """The column with a label's name, or else with a name unlike the pixels' names, or else with text."""
    candidates = [place for place in used if names and names[place] in LABEL_HEADINGS]
    if names and not candidates:
        stems = {place: re.sub(r"\d+", "", names[place]) for place in used}
        usual = statistics.mode(stems.values())
        unlike = [place for place in used if stems[place] != usual]
        candidates = unlike if len(unlike) < len(used) / 2 else []
    candidates = candidates or text
    if len(candidates) > 1:
        shown = ", ".join(names[place] if names else f"column {place + 1}" for place in candidates[:6])
        raise InputError(f"{path}: the labels could be any of {shown}; choose with --label-column")
    return candidates[0] if candidates else None
