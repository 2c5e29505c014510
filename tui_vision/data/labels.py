"""From labels as a source has them to named classes."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Indices
from tui_vision.data.readers.reading import MAX_CLASSES, check_size, first_few, reading
from tui_vision.errors import InputError

LABEL_HEADINGS = {"label", "labels", "class", "target", "y", "digit", "category"}
_NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"|nan|-?inf|n/?a|null|#.+[!?]|#n/a", re.IGNORECASE)  # as NumPy, R and spreadsheets write it


def find_classes(source: str, labels: Sequence[object], notes: list[str]) -> tuple[Indices, tuple[str, ...]]:
    """Each label's position among the class names, and those names."""
    name_of = {label: class_name(label) for label in set(labels)}
    # A user's model has its columns in some order. This is the one that torchvision, Keras and scikit-learn give names.
    classes = sorted(set(name_of.values()))
    if all(map(_NUMBER.fullmatch, classes)):
        classes.sort(key=float)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{source}: {len(classes):,} different labels are past the limit of {MAX_CLASSES:,} classes")
    words = [name for name in classes if not _NUMBER.fullmatch(name)]
    if "" in words or (words and all(map(_MISSING.fullmatch, words))):
        place = [name_of[label] for label in labels].index(words[0])
        raise InputError(f"{source}: image {place} has {words[0]!r} for a label; label it or remove it")

    position = {name: place for place, name in enumerate(classes)}
    positions = np.array([position[name_of[label]] for label in labels], np.intp)
    lone = [name for name, count in zip(classes, np.bincount(positions), strict=True) if count == 1]
    if 0 < len(lone) < len(classes):
        notes.append(f"{source}: these classes have only one image, and may be slips: {first_few(lone)}")
    return positions, tuple(classes)


def class_name(label: object) -> str:
    """One name for the ways in which a label gets written.

    >>> {class_name(label) for label in (3, 3.0, b"3", " 3.00e+00")}
    {'3'}
    """
    name = label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
    name = unicodedata.normalize("NFC", name.strip())  # macOS stores accents apart from their letters
    is_plain = name.isascii() and name.isdigit()  # such as 007, which keeps its zeros
    return str(int(float(name))) if not is_plain and _NUMBER.fullmatch(name) and float(name).is_integer() else name


def natural_order(name: str) -> tuple[float, list[Any], str]:
    """A sort key that puts numbers in numerical order, alone or within names.

    >>> sorted(["b10", "10", "B9", "-1", "2.5", "a"], key=natural_order)
    ['-1', '2.5', '10', 'a', 'B9', 'b10']
    """
    value = float(name) if _NUMBER.fullmatch(name) else math.inf
    pieces = re.split(r"(\d+)", name.casefold())
    return value, [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def one_label_each(source: str, labels: NDArray[Any] | None, count: int) -> list[object]:
    """From a row or a column of labels, or one-hot rows."""
    if labels is None:
        raise InputError(f"{source}: some of its images have labels and some have none")
    if labels.shape[:1] != (count,) or labels.dtype.kind not in "buifSUO":
        raise InputError(f"{source}: {count:,} images, but labels of shape {labels.shape}; each image needs one")
    if labels.size == count:
        return list(labels.ravel().tolist())
    if labels.ndim == 2 and ((labels == 1).sum(axis=1) == 1).all() and (labels != 0).sum() == count:
        return list(labels.argmax(axis=1).tolist())
    raise InputError(f"{source}: labels of shape {labels.shape} give an image several classes; each needs just one")


def read_text_labels(path: Path) -> NDArray[Any]:
    """One label a line, or a table that has a column headed "label" or the like."""
    with reading(path):
        check_size(path, 0, path.stat().st_size)
        lines = [line for line in path.read_text("utf-8-sig", "backslashreplace").split("\n") if line.strip("\t;, ")]
        delimiter = next((mark for mark in "\t;" if lines and mark in lines[-1]), ",")
        try:
            rows = list(csv.reader(lines, delimiter=delimiter))
        except csv.Error as error:
            raise OSError(error) from error
    for above, row in enumerate(rows[:10], start=1):
        for place, cell in enumerate(row):
            is_heading = cell.strip().casefold() in LABEL_HEADINGS and len(cell) + len(row) > 2  # a lone y is a label
            if is_heading:
                return np.array(["".join(row[place : place + 1]) for row in rows[above:]], object)
    if any(cell.strip() for row in rows for cell in row[1:]):
        raise InputError(f"{path}: has several columns; put the heading 'label' above the one with the labels")
    return np.array([row[0] for row in rows], object)
