"""A folder of pictures: one subfolder a class, perhaps below train/ and test/."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tui_vision.data.dataset import Dataset
from tui_vision.data.labels import natural_order
from tui_vision.data.pictures.decoding import PICTURE_SUFFIXES
from tui_vision.data.pictures.picture import read_picture, to_bytes
from tui_vision.data.readers.assemble import Part, assemble, choose_parts, part_of
from tui_vision.data.readers.options import ReadOptions
from tui_vision.data.readers.reading import check_size
from tui_vision.data.resample import resample, scaled_shape
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress

LONGEST_SIDE = 256  # larger pictures are shrunk to this, unless --image-shape says otherwise
_SIZE_SAMPLE = 15


class _Entry(NamedTuple):
    path: Path
    label: str | None
    held_out: bool


def read_picture_folder(source: str, folder: Path, options: ReadOptions, progress: OnProgress) -> Dataset:
    notes: list[str] = []
    entries = _entries(folder, notes)
    if not entries:
        raise InputError(f"{folder}: holds no pictures or IDX files; use one subfolder a class, or name a data file")
    shape = options.shape[:2] if options.shape else _usual_shape([entry.path for entry in entries])
    check_size(folder, len(entries), len(entries) * shape[0] * shape[1])

    images = np.empty((len(entries), *shape), np.uint8)
    kept: list[_Entry] = []
    resized = 0
    for done, entry in enumerate(entries):
        if done % max(1, len(entries) // 100) == 0:
            progress(f"reading {len(entries):,} pictures", done / len(entries))
        try:
            picture = read_picture(str(entry.path.absolute()))
        except InputError as error:
            notes.append(f"skipped {error}")
            continue
        images[len(kept)] = to_bytes(resample(picture.grey, shape))
        kept.append(entry)
        resized += (picture.height, picture.width) != shape
    if not kept:
        raise InputError(f"{folder}: none of its pictures can be read; {notes[-1]}")
    if resized and not options.shape:
        notes.append(f"{folder}: resized {resized:,} pictures to {shape[0]}×{shape[1]}; --image-shape sets the size")

    cut = sum(not entry.held_out for entry in kept)
    labels = np.array([entry.label for entry in kept]) if kept[0].label else None
    halves = {False: slice(cut), True: slice(cut, len(kept))}
    parts = [Part(images[half], None if labels is None else labels[half], side) for side, half in halves.items()]
    files = tuple(str(entry.path.relative_to(folder)) for entry in kept)
    return replace(assemble(source, parts, scale=255.0, notes=notes), files=files)


def _entries(folder: Path, notes: list[str]) -> list[_Entry]:
    """Every picture with its class, training pictures first."""
    pictures = _pictures_below(folder, folder, notes)
    parts = {part_of(route[0]): route[0] for route in pictures if len(route) > 1}
    if None in parts and parts.keys() >= {"train", "test"}:
        notes.append(f"{folder}: left out all but its training and test folders")
        del parts[None]
    if parts and None not in parts:
        roots = choose_parts(folder, parts, notes)
        found = [(route, 1, roots[route[0]]) for route in pictures if route[0] in roots]
    else:
        found = [(route, 0, False) for route in pictures]

    entries = [
        _Entry(folder.joinpath(*route), route[depth] if len(route) > depth + 1 else None, held_out)
        for route, depth, held_out in found
    ]
    labelled = [entry for entry in entries if entry.label]
    if 0 < len(labelled) < len(entries):
        loose = next(entry.path for entry in entries if not entry.label)
        notes.append(f"skipped {len(entries) - len(labelled):,} pictures that are in no class folder, such as {loose}")
    if len({entry.label for entry in labelled}) == 1 and all(len(route) > depth + 2 for route, depth, _ in found):
        return _entries(folder / found[0][0][0], notes)  # an archive's wrapping folder
    return sorted(labelled or entries, key=lambda entry: entry.held_out)


def _pictures_below(top: Path, folder: Path, notes: list[str]) -> list[tuple[str, ...]]:
    """The route from `top` to each picture, in natural order. Links are followed, unless they lead back up."""
    routes, others = [], []
    for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if path.name.startswith((".", "__")) or path.name in ("Thumbs.db", "desktop.ini"):
            continue
        if path.is_dir():
            if not any(path.samefile(above) for above in path.absolute().parents):
                routes += _pictures_below(top, path, notes)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            routes.append(path.parts[len(top.parts) :])
        else:
            others.append(path)
        check_size(top, len(routes), 0)
    if others and folder != top:
        notes.append(f"skipped {len(others):,} files that are not named as pictures, such as {others[0]}")
    return routes


def _usual_shape(paths: list[Path]) -> tuple[int, ...]:
    """The commonest size among a sample of the pictures; of equally common ones, the middle one."""
    sizes: Counter[tuple[int, int]] = Counter()
    for place in set(np.linspace(0, len(paths) - 1, _SIZE_SAMPLE, dtype=int)):
        try:
            picture = read_picture(str(paths[place].absolute()))
        except InputError:
            continue  # reported when its turn comes
        sizes[picture.height, picture.width] += 1
    commonest = sorted(size for size, count in sizes.items() if count == max(sizes.values()))
    shape = commonest[len(commonest) // 2] if commonest else (LONGEST_SIDE, LONGEST_SIDE)
    return scaled_shape(shape, min(max(shape), LONGEST_SIDE))
