"""From labels as a source has them to named classes."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Indices
from tui_vision.data.reading import MAX_CLASSES
from tui_vision.errors import InputError
from tui_vision.text import first_few

LABEL_HEADINGS = {"label", "labels", "class", "target", "y", "digit", "category"}
_NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"|nan|-?inf|n/?a|null|#.+[!?]|#n/a", re.IGNORECASE)  # as NumPy, R and spreadsheets write it


def find_classes(source: str, labels: Sequence[object], notes: list[str]) -> tuple[Indices, tuple[str, ...]]:
    """Each label's position among the class names, and those names."""
    name_of = {label: class_name(label) for label in set(labels)}
    # Names are sorted as torchvision, Keras and scikit-learn sort them, and numbers as numbers.
    classes = sorted(set(name_of.values()))
    if all(map(_NUMBER.fullmatch, classes)):
        classes.sort(key=float)
    check_class_count(source, len(classes))
    words = [name for name in classes if not _NUMBER.fullmatch(name)]
    if "" in words or (words and all(map(_MISSING.fullmatch, words))):
        place = [name_of[label] for label in labels].index(words[0])
        raise InputError(f"{source}: image {place} has {words[0]!r} for a label; label it or remove it")
    if _minus_one_is_no_class(classes):
        raise InputError(
            f"{source}: -1 beside 0, 1 and 2 usually means no label; remove those images, or rename their class"
        )
    if 2 * sum("." in name for name in set(classes).difference(words)) > len(labels):
        raise InputError(f"{source}: its labels, such as {first_few(classes[:3])}, are measurements and not classes")

    position = {name: place for place, name in enumerate(classes)}
    positions = np.array([position[name_of[label]] for label in labels], np.intp)
    lone = [name for name, count in zip(classes, np.bincount(positions), strict=True) if count == 1]
    if 0 < len(lone) < len(classes):
        notes.append(f"{source}: these classes have only one image, and may be slips: {first_few(lone)}")
    if len(mixed := _lists_of_classes(classes)) > 1:
        notes.append(f"{source}: an image has one class, so these count as classes of their own: {first_few(mixed)}")
    return positions, tuple(classes)


def _lists_of_classes(classes: Collection[str]) -> list[str]:
    """Those names that are made of other classes' names, as when each image has several tags.

    >>> _lists_of_classes(["cat", "dog", "cat|dog", "dog, cat", "hot dog"])
    ['cat|dog', 'dog, cat']
    """
    known = set(classes)
    tags_of = {name: re.split(r"\s*[,;|]\s*" if re.search("[,;|]", name) else r"\s+", name) for name in classes}
    return [name for name, tags in tags_of.items() if len(tags) > 1 and known.issuperset(tags)]


def check_class_count(source: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise InputError(f"{source}: {count:,} different labels are past the limit of {MAX_CLASSES:,} classes")


def missing_labels(cells: Collection[str]) -> set[str]:
    """Those of a column's cells that stand for no label. R writes NA, but among other capitals it may be a class.

    >>> missing_labels(["cat", "dog", "NA"]), missing_labels(["KA", "SA", "NA"]), missing_labels(["ka", "na"])
    ({'NA'}, set(), set())
    """
    names = {cell: class_name(cell) for cell in set(cells)}
    classes = {name for name in names.values() if name in ("na", "Na", "Null") or not _MISSING.fullmatch(name)}
    if any(len(name) == 2 and name.isalpha() and name.isupper() for name in classes):
        classes.add("NA")
    if _minus_one_is_no_class(classes):
        classes.remove("-1")
    classes -= yet_to_be_labelled(classes)
    return {cell for cell, name in names.items() if name not in classes}


def yet_to_be_labelled(names: Collection[str]) -> set[str]:
    """What labelling tools call the pictures that have no class. As one of two, it is a class: a jar with no label."""
    return {name for name in names if name.casefold() in ("unlabeled", "unlabelled") and len(names) > 2}


def _minus_one_is_no_class(classes: Collection[str]) -> bool:
    """It is a class in -1, 1 and in -1, 0, 1, and on a scale that goes lower."""
    return {"-1", "0", "1", "2"} <= set(classes) and "-2" not in classes


def matched_classes(source: str, names: Collection[str], known_source: str, known: Collection[str]) -> dict[str, str]:
    """For each of the held-out images' classes, the training class that it means. One that means none is refused."""
    spellings = defaultdict(list)
    for name in known:
        spellings[class_key(name)].append(name)
    exact = set(known)
    matches = {name: [name] if name in exact else spellings[class_key(name)] for name in names}
    if strangers := sorted(name for name, found in matches.items() if len(found) != 1):
        raise InputError(
            f"{source}: its classes {first_few(strangers)} are not among those of {known_source}, "
            f"{first_few(sorted(known))}; rename them to match, or give these images alone as --data"
        )
    return {name: found[0] for name, found in matches.items()}


def class_key(name: str) -> str:
    """The same for the ways in which two people might name one class's folder.

    >>> class_key("Great_Dane") == class_key("great dane"), class_key("007") == class_key("7")
    (True, True)
    """
    name = class_name(name).casefold()
    return (name.lstrip("0") or "0") if _NUMBER.fullmatch(name) else re.sub(r"(?<=[^\W\d])[-_ ]+(?=\w)", "", name)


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


def in_natural_order(names: list[str]) -> list[str]:
    """Files' names, sorted as by `natural_order`. Their keys are made as one text, which is several times quicker.

    >>> in_natural_order(["b10.png", "B9.png", "a.png", "10.png", "9.png"])
    ['9.png', '10.png', 'a.png', 'B9.png', 'b10.png']
    """
    pieces = re.split(r"([0-9]+)", "\0".join(names).casefold())
    pieces[1::2] = ["\1" + digits.zfill(20) for digits in pieces[1::2]]  # \1 sorts a number before any letter
    return [name for _, name in sorted(zip("".join(pieces).split("\0"), names, strict=True))]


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
