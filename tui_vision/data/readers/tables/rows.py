"""A file of labels as rows of text, whether it is CSV or JSON lines."""

import csv
import io
import json
import re
from pathlib import Path

from tui_vision.data.readers.tables.delimiter import DELIMITERS, TOP_LINES, find_delimiter, is_blank
from tui_vision.data.reading import PICTURE_SUFFIXES, read_text, reading
from tui_vision.errors import InputError

PICTURE_SUFFIX = re.compile(f"({'|'.join(map(re.escape, PICTURE_SUFFIXES))})$", re.IGNORECASE)
_UNREAD_SUFFIXES = (".json", ".xml", ".yaml", ".yml", ".xlsx", ".xls", ".ods", ".parquet", ".mat", ".npy", ".npz")


def read_rows(path: Path) -> list[list[str]]:
    text = read_text(path)
    if path.suffix.lower() in _UNREAD_SUFFIXES:
        raise InputError(f"{path}: labels are not read from this format; save them as CSV, headed file,label")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save the labels as CSV UTF-8")
    if path.suffix.lower() == ".jsonl":
        return _json_rows(path, text)
    with reading(path):
        lines = [line for line in io.StringIO(text) if not is_blank(line)]
        # A label may hold spaces, so they separate only what follows a file's name, as in ImageNet's lists.
        spaced = bool(lines) and bool(PICTURE_SUFFIX.search(lines[-1].split(" ")[0].strip()))
        delimiter = find_delimiter(lines[:TOP_LINES], 2, DELIMITERS if spaced else DELIMITERS.strip(" "))
        try:
            return [
                [cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            ]
        except csv.Error as error:
            raise OSError(error) from error


def _json_rows(path: Path, text: str) -> list[list[str]]:
    """A header and rows, from the one object on each line that Hugging Face's metadata.jsonl has."""
    try:
        records = [json.loads(line) for line in io.StringIO(text) if line.strip()]
        header = list(dict.fromkeys(key for record in records for key in record.keys()))  # noqa: SIM118 (no lists)
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f'{path}: each line should be like {{"file_name": "1.png", "label": "cat"}}') from error
    rows = [[record.get(key) for key in header] for record in records]
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise InputError(f"{path}: holds lists or objects; keep just a file's name and one label on each line")
    return [header, *(["" if cell is None else str(cell) for cell in row] for row in rows)]
