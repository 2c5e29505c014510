"""NumPy's .npy and .npz files."""

import tokenize
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import Part, assemble_as_asked, split_by_rows
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import choose_parts, role_of, words_of
from tui_vision.data.readers.tables.labels import labels_of_rows
from tui_vision.data.reading import check_size, reading, user_path
from tui_vision.errors import InputError
from tui_vision.text import first_few

_IMAGE_WORDS = ("images", "image", "imgs", "img", "x", "data", "features", "inputs")
_LABEL_WORDS = ("labels", "label", "y", "targets", "target")


def read_numpy(source: str, path: Path, request: Request) -> Dataset:
    notes: list[str] = []
    with _opened(path) as content:
        if isinstance(content, np.ndarray):
            parts = [Part(content, None)]
        else:
            parts = _named_parts(source, content.files, content.__getitem__, notes) or [_by_size(path, content)]
    return _assemble(source, parts, request, notes)


def read_numpy_files(source: str, paths: list[Path], request: Request) -> Dataset | None:
    """Files named as an archive's arrays are, such as x_train.npy and y_train.npy. None if they are not."""
    notes: list[str] = []
    by_name = {path.stem: path for path in paths}
    if len(by_name) < len(paths) or not _keys_by_part(list(by_name), _LABEL_WORDS):
        return None
    parts = _named_parts(source, list(by_name), lambda name: _only_array(by_name[name]), notes)
    return _assemble(source, parts, request, notes) if parts else None


def _assemble(source: str, parts: list[Part], request: Request, notes: list[str]) -> Dataset:
    if request.options.labels is not None and len(parts) == 1 and parts[0].labels is None and parts[0].images.ndim:
        path = user_path(request.options.labels)
        if "labels" in request.obeyed:
            raise InputError(f"{path}: cannot label both --data and --test-data; save each with its labels in an .npz")
        request.obeyed.add("labels")
        count = len(parts[0].images)
        if path.suffix.lower() in (".npy", ".npz"):
            labels, split = _only_array(path, _LABEL_WORDS), None
        else:
            labels, split = labels_of_rows(path, count, request, notes)
        parts = [split_by_rows(source, parts[0]._replace(labels=labels), split, notes)]
    return assemble_as_asked(source, parts, request, notes)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """An array, or an archive of arrays that are read when asked for. Either is known to be within the limits."""
    with reading(path), path.open("rb") as file:
        magic = file.peek(6)
        if not magic.startswith((b"\x93NUMPY", b"PK")):
            raise InputError(f"{path}: not a NumPy file; write it with numpy.save or numpy.savez")
        try:
            if magic.startswith(b"PK"):
                with np.load(file) as archive:
                    check_size(path, 0, sum(member.file_size for member in archive.zip.infolist()))
                    if not all(name.endswith(".npy") for name in archive.zip.namelist()):
                        raise InputError(f"{path}: a zip file, but not of NumPy arrays; unpack it and give the folder")
                    yield archive
            else:
                mapped = np.load(path, mmap_mode="r")  # checks the header against the file's length
                check_size(path, len(mapped) if mapped.ndim else 0, mapped.nbytes)
                yield np.array(mapped)
        except InputError:
            raise
        except (ValueError, RuntimeError, SyntaxError, tokenize.TokenError, zipfile.BadZipFile) as error:
            if "object" in str(error).lower():
                raise InputError(f"{path}: holds pickles, which are never loaded; save numbers or str") from error
            raise OSError(error) from error


def _only_array(path: Path, words: Sequence[str] = ()) -> Array:
    """What a file holds. Of an archive's several arrays, the one that is named by one of the words."""
    with _opened(path) as content:
        if isinstance(content, np.ndarray):
            return content
        keys = content.files if len(content.files) == 1 else list(_keys_by_part(content.files, words).values())
        if len(keys) != 1:
            raise InputError(f"{path}: should hold one array, but holds [{first_few(content.files)}]")
        return np.asarray(content[keys[0]])


def _named_parts(source: str, keys: list[str], array: Callable[[str], Array], notes: list[str]) -> list[Part]:
    """None at all, if the names do not say which arrays are images and which are labels."""
    labels = _keys_by_part(keys, _LABEL_WORDS)
    images = _keys_by_part([key for key in keys if key not in labels.values()], _IMAGE_WORDS)
    label_key = {key: labels.get(part) for part, key in images.items()}
    is_part = {key: bool(label_key[key] or role_of(key) or not part) for part, key in images.items()}
    label_key = {key: label for key, label in label_key.items() if is_part[key]}
    if not label_key or not (any(label_key.values()) or len(keys) == len(label_key)):
        return []
    given = {key: array(label) for key, label in label_key.items() if label}
    # Where a test part's labels are kept secret, they are all -1.
    given = {key: values for key, values in given.items() if values.dtype.kind not in "if" or (values != -1).any()}
    labelled = {key: key in given for key in label_key}
    sides = choose_parts(source, labelled, notes, lambda *_: "name them x_train, y_train, x_test and y_test")
    if unused := [key for key in keys if key not in (*label_key, *label_key.values())]:
        notes.append(f"{source}: left out {first_few(unused)}")
    return [Part(array(key), given.get(key), held_out) for key, held_out in sides.items()]


def _by_size(path: Path, archive: Any) -> Part:
    """Of one or two arrays, whatever their names, the larger is the images."""
    if len(archive.files) not in (1, 2):
        raise InputError(
            f"{path}: cannot tell images from labels among [{first_few(archive.files)}]; "
            "name them x and y, or x_train, y_train, x_test and y_test"
        )
    larger, *smaller = sorted(archive.values(), key=np.size, reverse=True)
    return Part(larger, smaller[0] if smaller else None)


def _keys_by_part(keys: list[str], words: Sequence[str]) -> dict[str, str]:
    """The keys that hold one of the words, by the rest of their names.

    >>> _keys_by_part(["X_train", "testImages", "y_train", "xval"], _IMAGE_WORDS)
    {'test': 'testImages', 'train': 'X_train', 'val': 'xval'}
    """
    found: dict[str, str] = {}
    for word in words:
        for key in keys:
            others = [other for other in words_of(key) if other != word]
            run_together = key.lower().removeprefix(word).removesuffix(word)
            if word in words_of(key):
                found.setdefault(" ".join(others), key)
            elif run_together != key.lower() and role_of(run_together):
                found.setdefault(run_together, key)
    return found
