"""Folders of IDX files, the format of MNIST and its many look-alikes."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import Part, assemble_as_asked
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import is_held_out
from tui_vision.data.reading import check_size, reading, unpacked
from tui_vision.errors import InputError

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
IDX_NAME = re.compile(r"(?!\.)(?P<part>.*?)[-_.]?(?P<kind>images|labels)[-_.](idx\d?([-_.]\w+?)?|ubyte)(\.gz)?", re.I)
_QMNIST_COLUMNS = 8


def idx_files(folder: Path) -> dict[tuple[str, str], Path]:
    """The IDX files in a folder, by part ("train", "t10k", "emnist-digits-test") and kind ("images", "labels")."""
    # Unpacked files come last, and so win over their gzipped twins.
    paths = sorted(folder.iterdir(), key=lambda path: path.suffix.lower() != ".gz")
    named = [(name, path) for path in paths if (name := IDX_NAME.fullmatch(path.name)) and path.is_file()]
    return {(name["part"].lower(), name["kind"].lower()): path for name, path in named}


def read_idx_folder(source: str, folder: Path, request: Request) -> Dataset:
    parts = idx_parts(folder)
    # EMNIST stores its images column by column.
    transposed = any(name.startswith("emnist") for name, _ in idx_files(folder)) and parts[0].images.ndim == 3
    if transposed:
        parts = [part._replace(images=part.images.swapaxes(1, -1)) for part in parts]
    return replace(assemble_as_asked(source, parts, request), may_be_transposed=transposed)


def idx_parts(folder: Path) -> list[Part]:
    files = idx_files(folder)
    names = sorted({name for name, _ in files}, key=lambda name: (is_held_out(name), name))
    if len(names) > len(set(map(is_held_out, names))):
        raise InputError(f"{folder}: holds several IDX sets ({', '.join(names)}); give each a folder of its own")
    labelled = any(kind == "labels" for _, kind in files)
    parts = []
    for name in names:
        for kind in ("images", "labels") if labelled else ("images",):
            if (name, kind) not in files:
                raise InputError(f"{folder}: the IDX file of {name} {kind} is missing; put it beside the others")
        images = read_idx(files[name, "images"])
        labels = read_idx(files[name, "labels"]) if labelled else None
        if labels is not None and labels.shape[1:] == (_QMNIST_COLUMNS,) and labels.max() > 1:
            raise InputError(
                f"{files[name, 'labels']}: holds eight numbers for each image, as QMNIST's extended labels do; "
                "keep only the first, which is the class"
            )
        parts.append(Part(images, labels, is_held_out(name)))
    return parts


def read_idx(path: Path) -> NDArray[Any]:
    """Two zero bytes, a type code, a count of axes, each axis's length, then the values: all big-endian."""
    with reading(path), path.open("rb") as raw:
        file = unpacked(raw)
        magic = file.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in _TYPES or not 1 <= magic[3] <= 4:
            raise InputError(f"{path}: not an IDX file; download it again")
        lengths = file.read(4 * magic[3])
        if len(lengths) < 4 * magic[3]:
            raise InputError(f"{path}: cut short within its header; download it again")
        shape, dtype = np.frombuffer(lengths, ">u4").tolist(), np.dtype(_TYPES[magic[2]])
        size = math.prod(shape) * dtype.itemsize
        check_size(f"{path} (by its header)", shape[0], size)
        values = np.empty(size, np.uint8)  # costs nothing until it is filled
        if (found := file.readinto(values.data)) < size or file.read(1):
            held = f"only {found:,}" if found < size else "more"
            raise InputError(f"{path}: its header claims {size:,} bytes, but it holds {held}; download it again")
    return values.view(dtype).reshape(shape) if size else values
