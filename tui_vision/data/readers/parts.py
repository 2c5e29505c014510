"""Which part of a source is for training and which is held out. The parts' names decide this."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from tui_vision.errors import InputError
from tui_vision.text import first_few

Role = Literal["train", "test", "val"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("train", "training", "trainval", "trn"), "train"),
    **dict.fromkeys(("test", "tests", "testing", "tst", "eval", "evaluation", "holdout", "heldout"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "val"),
}
_FILLER = re.compile(r"(data)?sets?$|data$|images?$|imgs?$|split$")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_MOST_PARTS = 8  # A column with more values may be of paths, such as train/1.png.
SPLIT_ADVICE = "in the column that names the parts, write train and test"


def words_of(name: str) -> list[str]:
    """
    >>> words_of("segTrain_2017 (X)")
    ['seg', 'train', '2017', 'x']
    """
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower())


def role_of(name: str) -> Role | None:
    """
    >>> [role_of(name) for name in ("seg_train", "TestSet", "val2017", "held-out", "invalid", "train_test_split")]
    ['train', 'test', 'val', 'test', None, None]
    """
    roles = {_ROLES[word] for word in _telling_words(name) if word in _ROLES}
    if roles == {"train", "val"}:
        return "train"
    return roles.pop() if len(roles) == 1 else None


def is_held_out(name: str) -> bool:
    """Whether a part with this name is for testing or for validation."""
    return role_of(name) in ("test", "val")


def parts_of_rows(source: object, heading: str, cells: Sequence[str]) -> list[str] | None:
    """The part that each row is in, if this column of a table splits the rows.

    >>> parts_of_rows("", "set", ["Train", "val"]), parts_of_rows("", "is_valid", ["True", "False"])
    (['train', 'val'], ['val', 'train'])
    """
    values = {cell.casefold() for cell in set(cells)}
    if not 1 < len(values) <= _MOST_PARTS:
        return None
    if len({role_of(value) for value in values} - {None}) > 1 and not any("." in value for value in values):
        return [cell.casefold() or "(blank)" for cell in cells]
    if words_of(heading)[:1] == ["is"] and (role := role_of(heading)) and values <= _TRUTHS.keys():
        other = "test" if role == "train" else "train"
        return [role if _TRUTHS[cell.casefold()] else other for cell in cells]
    if heading in ("split", "partition"):
        raise InputError(f"{source}: its column {heading!r} does not say which rows to hold out; write train and test")
    return None


def split_note(source: object, heading: str) -> str:
    return f"{source}: its column {heading!r} decides what is held out"


def choose_parts(
    source: str, labelled: Mapping[str, bool], notes: list[str], advice: Callable[[str, str | None], str]
) -> dict[str, bool]:
    """Given whether each part has labels, the parts to read, training first, and whether to hold each out.

    `advice` says what to do when the names cannot settle it, given a likely training part and a likely held-out one.
    """
    usable = [name for name in labelled if labelled[name]] or list(labelled)
    train = _plainest([name for name in usable if role_of(name) == "train"])
    held_out = _plainest([name for name in usable if role_of(name) == "test"])
    held_out = held_out or _plainest([name for name in usable if role_of(name) == "val"])
    unnamed = [name for name in usable if role_of(name) is None]
    if len(train) > 1 or len(held_out) > 1 or (unnamed and len(usable) > 1 and not (train and held_out)):
        first = (train or unnamed or held_out)[0]
        second = next((name for name in held_out + unnamed if name != first), None)
        raise InputError(
            f"{source}: the names {first_few(usable)} do not say which to train on and which to hold out; "
            + advice(first, second)
        )
    chosen = dict.fromkeys(train or unnamed, False) | dict.fromkeys(held_out, True)
    for name in labelled:
        if name not in chosen:
            reason = "it has no labels" if name not in usable else f"it reads {' and '.join(chosen)}"
            notes.append(f"{source}: left out {name}, as {reason}")
    return chosen


def _telling_words(name: str) -> list[str]:
    joined = re.sub(r"(?i)\b(h[eo]ld)[-_ ]out", r"\1out", name.replace("t10k", "test"))
    return [word for word in (_FILLER.sub("", word) for word in words_of(joined)) if word]


def _plainest(names: list[str]) -> list[str]:
    """Those that add least to the bare word: `test` beats `web_test` and `eval`, but `test1` ties with `test2`."""
    extras = {name: {word for word in _telling_words(name) if word not in _ROLES} for name in names}
    plainest = [name for name in names if all(extras[name] <= other for other in extras.values())] or names
    return [name for name in plainest if {"train", "test"} & set(_telling_words(name))] or plainest
