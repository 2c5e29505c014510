"""NumPy's .npy and .npz files."""

import re
import tokenize
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Dataset
from tui_vision.data.labels import read_text_labels
from tui_vision.data.readers.assemble import Part, assemble, choose_parts, part_of
from tui_vision.data.readers.options import ReadOptions
from tui_vision.data.readers.reading import check_size, first_few, reading, user_path
from tui_vision.errors import InputError

_WORDS = {
    "images": ("images", "image", "imgs", "img", "x", "data", "features", "inputs"),
    "labels": ("labels", "label", "y", "targets", "target"),
}


def read_numpy(source: str, path: Path, options: ReadOptions) -> Dataset:
    notes: list[str] = []
    with _opened(path) as content:
        parts = [Part(content, None)] if isinstance(content, np.ndarray) else _parts(path, content, notes)
    if options.labels and len(parts) == 1 and parts[0].labels is None and parts[0].images.ndim:
        parts = [parts[0]._replace(labels=_read_labels(user_path(options.labels), len(parts[0].images)))]
    return assemble(source, parts, options.shape, notes=notes)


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


def _parts(path: Path, archive: Any, notes: list[str]) -> list[Part]:
    if not all(name.endswith(".npy") for name in archive.zip.namelist()):
        raise InputError(f"{path}: a zip file, but not of NumPy arrays; unpack it and give the folder")
    images, labels = (_keys_by_part(archive.files, kind) for kind in _WORDS)
    if images:
        sides = choose_parts(path, images, notes)
        label_key = {key: labels.get(part) for part, key in images.items()}
        if labels or len(archive.files) == len(images):
            return [Part(archive[key], archive.get(label_key[key]), held_out) for key, held_out in sides.items()]
    if len(archive.files) in (1, 2):  # whatever their names, the larger array is the images
        larger, *smaller = sorted(archive.values(), key=np.size, reverse=True)
        return [Part(larger, smaller[0] if smaller else None)]
    raise InputError(
        f"{path}: cannot tell images from labels among [{first_few(archive.files)}]; "
        "name them x and y, or x_train, y_train, x_test and y_test"
    )


def _keys_by_part(keys: list[str], kind: str) -> dict[str | None, str]:
    """The keys that name images, or labels.

    >>> _keys_by_part(["X_train", "testImages", "y_train", "x_mean"], "images")
    {'test': 'testImages', 'train': 'X_train'}
    """
    found: dict[str | None, str] = {}
    for word in _WORDS[kind]:
        for key in keys:
            rest, count = re.subn(f"^{word}[-_ ]?|[-_ ]?{word}$", "", key.lower(), count=1)
            if count and (not rest or part_of(rest)):
                found.setdefault(part_of(rest), key)
    return found


def _read_labels(path: Path, count: int) -> NDArray[Any]:
    if path.suffix.lower() == ".npy":
        with _opened(path) as content:
            labels = np.asarray(content)
    else:
        labels = read_text_labels(path)
    if labels.shape[:1] != (count,):
        raise InputError(f"{path}: holds {labels.size:,} labels for {count:,} images; each image needs one")
    return labels
