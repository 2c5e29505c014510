"""CSV files with one image per row, read a block at a time."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import Part, assemble_as_asked, split_by_rows, square_shape
from tui_vision.data.readers.options import ReadOptions, Request
from tui_vision.data.readers.parts import parts_of_rows, split_note
from tui_vision.data.readers.tables.columns import Columns, cells, find_columns, is_number, tidy
from tui_vision.data.readers.tables.delimiter import TOP_LINES, is_blank
from tui_vision.data.reading import MAX_LINE, check_size, unpacked
from tui_vision.data.values import compact
from tui_vision.errors import InputError

_BLOCK_CHARACTERS = 1_000_000
_Lines = dict[int, str]  # by line number


def read_table(source: str, path: Path, request: Request) -> Dataset:
    options = request.options
    request.obeyed.add("label_column")
    size = path.stat().st_size
    check_size(path, 0, size)
    label_codes: dict[str, int] = {}
    text_codes: dict[str, int] = {}
    pixel_blocks, code_blocks, text_blocks = [], [], []
    with path.open("rb") as raw, io.TextIOWrapper(unpacked(raw), "utf-8-sig", "backslashreplace") as file:
        try:
            blocks = _blocks(path, file)
            top = list(next(blocks).items())
            if not top:
                raise InputError(f"{path}: holds only blank lines")
            columns = find_columns(path, [line for _, line in top[:TOP_LINES]], options.label_column)
            for lines in chain([dict(top[columns.first_row :])], blocks):
                values = _parse(path, lines, columns, label_codes, text_codes)
                pixel_blocks.append(compact(values.take(columns.pixels, axis=1)))
                code_blocks.append(values[:, columns.label or 0].copy())
                text_blocks.append(values.take(np.array(list(columns.text), np.intp), axis=1))
                request.on_progress(f"reading {path.name}", raw.tell() / size)
        except csv.Error as error:
            raise InputError(f"{path}: not a table with one number per column ({error})") from error
    pixels = np.concatenate(pixel_blocks)
    pixel_blocks.clear()

    texts = np.array(list(text_codes), object)[np.concatenate(text_blocks).astype(np.intp)]
    split, ignored, notes = None, [], []
    for name, column in zip(columns.text.values(), texts.T, strict=True):
        if split or not (split := parts_of_rows(path, name, column.tolist())):
            ignored.append(name)
        else:
            notes.append(split_note(path, name))
    if ignored:
        notes.append(f"{path}: left out the text in {', '.join(ignored)}")
    labels = None
    if columns.label is not None:
        labels = np.array(list(label_codes), object)[np.concatenate(code_blocks).astype(np.intp)]
    elif not options.label_column and not _fits(pixels.shape[1], options):
        end = _label_end(path, pixels, options)
        pixels, labels = (pixels[:, 1:], pixels[:, 0]) if end == "first" else (pixels[:, :-1], pixels[:, -1])
        notes.append(f"{path}: took the {end} column for the labels; --label-column chooses another")
    return assemble_as_asked(source, [split_by_rows(source, Part(pixels, labels), split, notes)], request, notes)


def _blocks(path: Path, file: TextIO) -> Iterator[_Lines]:
    """The lines that are not blank, about a megabyte at a time, as long as they stay within the limits."""
    block: _Lines = {}
    rows = characters = block_start = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
        if "\0" in line:
            raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8")
        if len(line) == MAX_LINE:
            raise InputError(f"{path}: line {number} is past the limit of {MAX_LINE:,} characters; use an .npy file")
        characters += len(line)
        if not is_blank(line):
            block[number] = line
            rows += 1
        # A blank line counts as a quarter of an image, so that endless blank lines reach the limit too.
        check_size(path, max(rows - 1, number // 4), characters)
        if characters - block_start > _BLOCK_CHARACTERS and len(block) > 4:
            yield block
            block, block_start = {}, characters
    yield block


def _parse(
    path: Path, lines: _Lines, columns: Columns, label_codes: dict[str, int], text_codes: dict[str, int]
) -> NDArray[Any]:
    """Every column as numbers: text becomes its code, from a table that grows, and a spare column zero."""
    lines = {number: line for number, line in lines.items() if line != columns.header}  # joined files repeat it
    if not lines:
        return np.empty((0, columns.width), np.float32)
    converters: dict[Any, Any] = dict.fromkeys(set(range(columns.width)).difference(columns.pixels), lambda _: 0)
    converters |= dict.fromkeys(columns.text, lambda text: text_codes.setdefault(text.strip(), len(text_codes)))
    if columns.label is not None:
        converters[columns.label] = lambda label: label_codes.setdefault(label.strip(), len(label_codes))
    tidied = [tidy(line, columns.delimiter) for line in lines.values()]
    # Integers parse several times faster. But before 2.3, NumPy makes an integer of 0.5 or nan without an error.
    for dtype in [np.int32, np.float32] if all(map(_may_be_whole, tidied)) else [np.float32]:
        with suppress(ValueError):
            values = np.loadtxt(tidied, dtype, None, columns.delimiter, converters, ndmin=2, quotechar='"')
            if values.shape == (len(lines), columns.width) and np.isfinite(values).all() and "" not in label_codes:
                return values
    raise _first_fault(path, lines, columns)


def _may_be_whole(line: str) -> bool:
    """Whether a line has no fraction, sign, nan or inf. Searching for one character is quick, so that comes first."""
    if "." in line or "-" in line:
        return False
    return not (("n" in line or "N" in line) and ("nan" in line.lower() or "inf" in line.lower()))


def _first_fault(path: Path, lines: _Lines, columns: Columns) -> InputError:
    """Go through a block that failed, slowly, to say where."""
    for number, line in lines.items():
        row = cells(line, columns.delimiter)
        if len(row) != columns.width:
            return InputError(f"{path}: line {number} has {len(row)} values, not {columns.width}; mend or remove it")
        if columns.label is not None and not row[columns.label]:
            return InputError(f"{path}: line {number} has no label; mend or remove it")
        for place in columns.pixels:
            if not is_number(row[place]):
                cell = row[place][:30]
                return InputError(f"{path}: line {number}, column {place + 1}: {cell!r} is not a number; mend it")
    return InputError(f"{path}: lines {min(lines)} to {max(lines)} hold an unclosed quote or a huge number; mend it")


def _fits(values: int, options: ReadOptions) -> bool:
    return values == math.prod(options.shape) if options.shape else square_shape(values) is not None


def _label_end(path: Path, values: NDArray[Any], options: ReadOptions) -> str:
    """Which end of nameless columns holds the labels, if the other end is plainly a corner pixel."""
    width = values.shape[1]
    if not _fits(width - 1, options):
        image = f"{options.image_shape or 'square'} image"
        raise InputError(f"{path}: {width} columns make no {image}, label or not; give --image-shape HxW or HxWx3")
    first, last = _is_pixel(values[:, 0], values[:, 1]), _is_pixel(values[:, -1], values[:, -2])
    if first == last:
        raise InputError(f"{path}: cannot tell which column holds the labels; give --label-column first or last")
    return "last" if first else "first"


def _is_pixel(column: NDArray[Any], neighbour: NDArray[Any]) -> bool:
    """Whether a column at one end of the rows holds a corner pixel, and so not the labels.

    Labels are whole numbers that have nothing to do with the next column. A pixel may be a fraction; or it is nearly
    always the background, as its neighbour often is; or it rises and falls with its neighbour.
    """
    usual = np.median(column)
    if (column % 1).any() or ((column == usual).mean() > 0.8 and (neighbour == usual).mean() > 0.3):
        return True
    return bool(np.ptp(column) and np.ptp(neighbour) and np.corrcoef(column, neighbour)[0, 1] > 0.8)
