"""A file of labels. Where it says which image each is for, that decides, and not the order of its rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.data.labels import LABEL_HEADINGS, class_name, missing_labels
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import parts_of_rows, role_of, split_note
from tui_vision.data.readers.tables.columns import is_number
from tui_vision.data.readers.tables.rows import PICTURE_SUFFIX, read_rows
from tui_vision.errors import InputError
from tui_vision.text import first_few

_KEY_HEADING = re.compile(r"(image|img|file|row|sample)?[ _-]?(id|idx|index|name|path|number)|image|img|file|fname")
_ROW_NAMES = ("", "unnamed: 0")  # the headings under which pandas and R write their own numbering


@dataclass(frozen=True)
class _Table:
    path: Path
    names: list[str]  # each column's heading, or else "column 1" and so on
    headings: list[str]  # the same, in the letter case of the file
    columns: list[list[str]]
    label: int | None  # the column that the user or a heading names

    def labels(self, keys: Sequence[int]) -> list[str]:
        labels = self._label_column([*keys, *self.splits])
        spellings: dict[str, str] = {}
        for label in dict.fromkeys(map(class_name, labels)):
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if len(plain) > 2 and spellings.setdefault(plain, label) != label:  # The letters a and A are two classes.
                raise InputError(f"{self.path}: has both {spellings[plain]!r} and {label!r}; spell each class one way")
        return labels

    @cached_property
    def splits(self) -> dict[int, list[str]]:
        """The part that each row is in, by the place of the column that says so."""
        others = [place for place in range(len(self.names)) if place != self.label]
        found = {place: parts_of_rows(self.path, self.names[place], self.columns[place]) for place in others}
        return {place: parts for place, parts in found.items() if parts}

    def split(self, notes: list[str]) -> list[str] | None:
        if len(self.splits) > 1:
            names = first_few([self.names[place] for place in self.splits])
            raise InputError(f"{self.path}: its columns {names} each say which rows to hold out; keep one")
        notes += [split_note(self.path, self.names[place]) for place in self.splits]
        return next(iter(self.splits.values()), None)

    def _label_column(self, keys: Sequence[int]) -> list[str]:
        """The column that is named. Or else, leaving out `keys`, the only column, or the only one that holds words.

        Failing that, there may be a column for each class, with one 1 in each row.
        """
        if self.label is not None:
            return self.columns[self.label]
        rest = [place for place, name in enumerate(self.names) if place not in keys and name not in _ROW_NAMES]
        worded = [place for place in rest if not all(map(is_number, self.columns[place]))]
        for candidates in (rest, [] if self.names[0] != "column 1" else worded):
            if len(candidates) == 1:
                return self.columns[candidates[0]]
        rows = list(zip(*([class_name(cell) for cell in self.columns[place]] for place in rest), strict=True))
        is_one_hot = rows and all(row.count("1") == 1 == len(row) - row.count("0") for row in rows)
        if is_one_hot and self.names[0] != "column 1":
            return [self.headings[rest[row.index("1")]] for row in rows]
        raise InputError(
            f"{self.path}: cannot tell which of its columns ({first_few(self.names)}) holds the labels; "
            "head it 'label', or choose with --label-column"
        )


def labels_of_rows(path: Path, count: int, request: Request, notes: list[str]) -> tuple[Array, list[str] | None]:
    """The label of each of an array's images, and its part if a column gives that."""
    table = _read_table(path, request)
    if len(table.columns[0]) != count:
        raise InputError(f"{path}: holds {len(table.columns[0]):,} labels for {count:,} images; each image needs one")
    others = [place for place in range(len(table.names)) if place != table.label] if len(table.names) > 1 else []
    numbers = {place: _numbers_in(table.columns[place]) for place in others}
    numberings = [
        place for place in others if sorted(numbers[place]) in (list(range(count)), list(range(1, count + 1)))
    ]
    keys = [place for place in others if place in numberings or _KEY_HEADING.fullmatch(table.names[place])]
    labels = np.array(table.labels(keys), object)

    deciding = [place for place in keys if table.names[place] not in _ROW_NAMES] or keys
    shuffled = [place for place in deciding if numbers[place] != sorted(numbers[place])]
    if not shuffled:
        if unused := [table.names[place] for place in deciding if place not in numberings]:
            notes.append(f"{path}: took its rows in order, since {unused[0]!r} does not number the images")
        return labels, table.split(notes)
    key = shuffled[0]
    if len(deciding) > 1 or key not in numberings or table.names[key] in _ROW_NAMES:
        raise InputError(
            f"{path}: its column {table.names[key]!r} is out of order, and may not be the place of each image; "
            "keep one column 'id' that numbers the images from 0 or 1, or none if the rows are in the images' order"
        )
    order, split = np.argsort(numbers[key]), table.split(notes)
    return np.asarray(labels[order]), split and [split[row] for row in order]


def labels_of_pictures(
    path: Path, folder: Path, parts: Mapping[str, list[str]], request: Request, notes: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """By route, the label of each picture that the file lists, and its part if a column gives that.

    `parts` holds the routes in each part of the folder.
    """
    table = _read_table(path, request)
    by_stem: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for part, routes in parts.items():
        for route in routes:
            by_stem[_stem(route)].append((route, part))

    def fitness(place: int) -> tuple[bool, bool, bool, int]:
        column, name = table.columns[place], table.names[place]
        matches = len(by_stem.keys() & set(map(_stem, column)))
        is_unique = 2 * len(set(column)) > len(column)
        return bool(PICTURE_SUFFIX.search(column[-1])), name not in _ROW_NAMES, is_unique, matches

    others = [place for place in range(len(table.names)) if place != table.label]
    if len(table.names) < 2:
        raise InputError(f"{path}: has one column; for pictures it needs two, as in cat_01,cat: a name and a label")
    key = max(others, key=fitness)
    more_keys = [place for place in others if _KEY_HEADING.fullmatch(table.names[place])]
    labels = table.labels([key, *more_keys] if len(table.names) > 2 else [key])
    file_role = role_of(path.stem) or role_of(path.absolute().parent.name)
    top = folder.absolute().as_posix()

    found: dict[str, tuple[int, str]] = {}  # how well the row fits, and its label
    unmatched, missing = [], missing_labels(labels)
    split, part_of = table.split(notes), {}
    for row, (name, label) in enumerate(zip(table.columns[key], labels, strict=True)):
        role = role_of(split[row]) if split else file_role
        candidates = by_stem.get(_stem(name), [])
        # A name in train.csv means the training picture, if the test pictures have the same names.
        fits = {
            route: 2 * _shared_ending(name, f"{top}/{route}") + int(role_of(part) == role is not None)
            for route, part in candidates
        }
        best = [route for route, fit in fits.items() if fit == max(fits.values())]
        if len(best) > 1:
            raise InputError(f"{path}: {name!r} could be {best[0]} or {best[1]}; write the folder before each name")
        if not best:
            unmatched.append(name)
        elif label not in missing:
            fit = fits[best[0]]
            earlier_fit, earlier = found.get(best[0], (-1, label))
            if fit == earlier_fit and class_name(earlier) != class_name(label):
                raise InputError(f"{path}: gives {best[0]} two labels, {earlier!r} and {label!r}; keep one")
            if fit > earlier_fit:
                found[best[0]] = fit, label
                if split:
                    part_of[best[0]] = split[row]
    if len(unmatched) < len(labels) and not found:
        raise InputError(f"{path}: its column of labels is empty")
    if found:
        request.obeyed.add("labels")
        if unmatched:
            notes.append(f"{path}: {len(unmatched):,} rows name no picture in {folder}, such as {unmatched[0]!r}")
    elif not request.two_sources:
        raise InputError(f"{path}: names none of the pictures in {folder}; its first is {table.columns[key][0]!r}")
    return {route: class_name(label) for route, (_, label) in found.items()}, part_of


def _read_table(path: Path, request: Request) -> _Table:
    rows = read_rows(path)
    choice = (request.options.label_column or "").strip().casefold()
    above = next((place + 1 for place, row in enumerate(rows[:10]) if _is_header(row, choice)), 0)
    header = list(rows[above - 1]) if above else []
    rows = [row for row in rows[above:] if not above or row != rows[above - 1]]  # joined files repeat the header
    if not rows:
        raise InputError(f"{path}: holds no labels")
    if header and all(len(row) == len(header) + 1 and row[-1] for row in rows):  # R gives its row names no heading
        header.insert(0, "")
    width = max(map(len, rows))
    if header and (long := next((row for row in rows if any(row[len(header) :])), None)):
        raise InputError(f"{path}: the row of {long[0]!r} has more cells than the header; put its label in quotes")
    columns = [["".join(row[place : place + 1]) for row in rows] for place in range(width)]
    used = [place for place in range(width) if any(columns[place] + header[place : place + 1])]
    headings = [
        "".join(header[place : place + 1]) if header else f"column {number}" for number, place in enumerate(used, 1)
    ]
    names = [heading.casefold() for heading in headings]
    return _Table(path, names, headings, [columns[place] for place in used], _named_label(path, names, choice, request))


def _is_header(row: list[str], choice: str) -> bool:
    cells = [cell.casefold() for cell in row if cell]
    if len(cells) == 1:  # A lone y is a label.
        return len(cells[0]) > 1 and cells[0] in (*LABEL_HEADINGS, choice)
    has_data = any(PICTURE_SUFFIX.search(cell) for cell in cells) or any(map(is_number, cells[:1]))
    return not has_data and any(cell in (*LABEL_HEADINGS, choice) or _KEY_HEADING.fullmatch(cell) for cell in cells)


def _named_label(path: Path, names: list[str], choice: str, request: Request) -> int | None:
    if choice:
        places = {name: place for place, name in enumerate(names)} | {"first": 0, "last": len(names) - 1}
        if choice not in places:
            raise InputError(f"{path}: has no column {choice!r}; for --label-column choose from {first_few([*places])}")
        request.obeyed.add("label_column")
        return places[choice]
    headed = [place for place, name in enumerate(names) if name in LABEL_HEADINGS]
    headed = [place for place in headed if names[place] == "label"] or headed
    return headed[0] if len(headed) == 1 else None


def _numbers_in(column: list[str]) -> list[int]:
    """The number in each cell, as in 17 or img_17.png; none at all, unless they differ in nothing else."""
    pieces = [re.fullmatch(r"(\D*)(\d{1,18})(\D*)", class_name(cell)) for cell in column]
    if len({piece and (piece[1], piece[3]) for piece in pieces}) > 1:
        return []
    return [int(piece[2]) for piece in pieces if piece]


def _steps(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").split("/")


def _stem(path: str) -> str:
    """What a file's name and a row's key must share. Tables leave out suffixes, and spreadsheets drop leading zeros."""
    stem = class_name(PICTURE_SUFFIX.sub("", _steps(path)[-1]))
    return (stem.lstrip("0") or "0") if stem.isdecimal() else stem


def _shared_ending(name: str, path: str) -> int:
    """How well a key fits a path with the same stem: the folders that they end in count most, then the exact name."""
    (*ours, our_name), (*theirs, their_name) = _steps(name), _steps(path)
    shared = 0
    while ours and theirs and ours.pop() == theirs.pop():
        shared += 1
    return 2 * shared + int(our_name in (their_name, PICTURE_SUFFIX.sub("", their_name)))
