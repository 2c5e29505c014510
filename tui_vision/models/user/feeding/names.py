"""The names of a model's outputs: reading a list of them, and what each line of it says."""

import csv
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tui_vision.data.labels import class_name
from tui_vision.data.reading import reading, user_path
from tui_vision.errors import InputError
from tui_vision.text import one_line

MAX_OUTPUTS = 100_000
MAX_FILE_BYTES = 20_000_000
_IMAGENET_CLASSES = 1000
_ID_THEN_WORDS = re.compile(r"""([A-Za-z]?\d+)(?:\.0?)?[\s:,;]+["']?(.+?)["']?,?""")


class OutputName(NamedTuple):
    shown: str
    spellings: tuple[tuple[str, ...], ...]  # what a data set may call this class, in groups from the surest down


def read_names(text: str) -> tuple[str, ...]:
    """From the text of `--classes`: a file with one name on each line, a JSON file, or a list with commas."""
    path = user_path(text)
    try:
        is_file = path.exists() and not path.is_dir()
    except OSError:  # A long list is too long to be a file's name.
        is_file = False
    if not is_file and "," not in text:
        raise InputError(f"--classes {text}: no such file; give a file with one class on each line, or a list: a,b,c")
    try:
        names = _names_in_file(path) if is_file else _listed(text.replace("\n", " "))
    except (csv.Error, json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"--classes {one_line(text)}: cannot be read: {one_line(error)}") from error
    if not 2 <= len(names) <= MAX_OUTPUTS or not all(names):
        raise InputError(f"--classes {one_line(text)}: should hold from 2 to {MAX_OUTPUTS:,} names, none of them empty")
    return names


def _names_in_file(path: Path) -> tuple[str, ...]:
    with reading(path), path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"--classes {path}: past the limit of {MAX_FILE_BYTES / 1e6:.0f} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"--classes {path}: not UTF-8 text; save it as UTF-8") from error
    if path.suffix.lower() == ".json":
        document = json.loads(text)
        if names := names_in(document.get("id2label", document) if isinstance(document, dict) else document):
            return names
        raise InputError(f'--classes {path}: should hold a list of names, or a table like {{"0": "cat", "1": "dog"}}')
    lines = [line for line in (line.strip().rstrip(",;\t ") for line in text.splitlines()) if line]
    if len(lines) == 1:
        return _listed(lines[0])
    return tuple(", ".join(_listed(line)) if line.startswith('"') else class_name(line) for line in lines)


def _listed(line: str) -> tuple[str, ...]:
    return tuple(map(class_name, next(csv.reader([line], skipinitialspace=True))))


def names_in(value: object) -> tuple[str, ...]:
    """From a list of names, or a table between them and the outputs' numbers. Empty if it is neither.

    >>> names_in({"1": "dog", "0": "cat"}), names_in({"cat": 0, "dog": 1}), names_in({"0": ["n02119789", "kit_fox"]})
    (('cat', 'dog'), ('cat', 'dog'), ('n02119789 kit_fox',))
    """
    if isinstance(value, Mapping):
        by_number = {str(number): name for number, name in value.items()}
        if all(isinstance(number, int) for number in value.values()):
            by_number = {str(number): name for name, number in value.items()}
        value = [by_number.get(str(number)) for number in range(len(value))]
    if not isinstance(value, list | tuple):
        return ()
    names = [" ".join(map(str, name)) if isinstance(name, list) else name for name in value]
    return tuple(map(class_name, names)) if all(isinstance(name, str | int) for name in names) else ()


def say_something(names: Sequence[str]) -> bool:
    """Libraries make up names such as LABEL_0 for a model that was given none."""
    return any(not re.fullmatch(rf"label_{number}|class{number}", name.lower()) for number, name in enumerate(names))


def output_names(lines: Sequence[str]) -> list[OutputName]:
    """
    >>> [name.shown for name in output_names(["n01 tench", "n02 crane", "n03 crane"])]
    ['tench', 'crane (n02)', 'crane (n03)']
    """
    ids, words = _ids_and_words(lines)
    synonyms = [tuple(synonym.strip() for synonym in text.split(",")) for text in words]
    # ImageNet lists synonyms, as in "candle, taper, wax light". In a shorter list, what follows a comma may matter.
    shown = [each[0] for each in synonyms] if len(lines) >= _IMAGENET_CLASSES else words
    shown = _told_apart(_told_apart(shown, words), [f"{text} ({ids[at] or at})" for at, text in enumerate(words)])
    return [
        OutputName(shown[at], ((line,), (ids[at], words[at]), synonyms[at][:1], synonyms[at][1:]))
        for at, line in enumerate(lines)
    ]


def _ids_and_words(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """A list has ids only if every line starts with its own. "1 euro" and "2 euro" are just names."""
    parts = [match for line in lines if (match := _ID_THEN_WORDS.fullmatch(line))]
    ids, words = [part[1] for part in parts], [part[2] for part in parts]
    if len(set(ids)) == len(lines) and len(set(words)) > len(lines) / 2:
        return ids, words
    return ["" for _ in lines], list(lines)


def _told_apart(names: Sequence[str], longer_names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [name if counts[name] == 1 else longer for name, longer in zip(names, longer_names, strict=True)]
