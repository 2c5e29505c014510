"""Which reader a path needs, and what to say of the formats that have none."""

import re
from dataclasses import replace
from pathlib import Path

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.arrays import read_numpy, read_numpy_files
from tui_vision.data.readers.folders.listing import Listing, list_folder, list_zip
from tui_vision.data.readers.idx import IDX_NAME, read_idx_folder
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import is_held_out, role_of
from tui_vision.data.readers.tables.pixels import read_table
from tui_vision.data.reading import PICTURE_SUFFIXES, TABLE_SUFFIXES, data_options, reading, user_path, zip_holding
from tui_vision.errors import InputError
from tui_vision.text import first_few

_NUMPY_SUFFIXES = (".npy", ".npz")
_CONVERT = "save the images and labels with numpy.savez(FILE, x=images, y=labels)"
_UNREAD = {  # by a pattern for the file's name
    r"(data_batch_\d|test_batch|batches\.meta|meta)|.*\.(pkl|pickle|p|pt|pth|joblib)(\.gz)?": (
        f"a pickle, which is never loaded because it can run any code; {_CONVERT}"
    ),
    r".*\.(tar(\.\w+)?|tgz|7z|rar)": "an archive that is not a zip file; unpack it and give the folder",
    r".*\.(xlsx?|ods)": "a spreadsheet; save it as CSV UTF-8",
    r".*\.(parquet|arrow|h5|hdf5|mat|tfrecords?(-.*)?|bin|dcm|nii(\.gz)?)": f"a format that is not read; {_CONVERT}",
    f".*({'|'.join(map(re.escape, PICTURE_SUFFIXES))})": "one picture; give it without --data, or give its folder",
    IDX_NAME.pattern: "one IDX file; give the folder that holds it and its companions",
}


def read_path(source: str, request: Request) -> Dataset | None:
    """None if there is nothing at the path."""
    path = user_path(source)
    may_be_folder = path.is_dir() or any(above.suffix.lower() == ".zip" for above in (path, *path.parents))
    if source and may_be_folder and (dataset := _read_folder(source, path, request)):
        return dataset
    if not source or not path.exists():
        return None
    with reading(path):
        if path.is_file() and path.suffix.lower() in _NUMPY_SUFFIXES:
            return read_numpy(source, path, request)
        if path.is_file() and _is_table(path.name):
            return read_table(source, path, request)
    cause = _why_unread(path.name) or "not a kind of data that is read; give a folder, .zip, .csv, .npz or .npy"
    raise InputError(f"{path}: {cause}")


def _read_folder(source: str, path: Path, request: Request) -> Dataset | None:
    """None if the path is neither a folder nor in a zip file."""
    archive = zip_holding(path)
    if not archive and not path.is_dir():
        return None
    with reading(archive or path):
        listing = list_zip(archive, path) if archive else list_folder(path)
    files = [Path(route) for route in listing.others]
    idx_folders = sorted({file.parent for file in files if IDX_NAME.fullmatch(file.name)})
    arrays = [file for file in files if file.suffix.lower() in _NUMPY_SUFFIXES]
    tables = [file for file in files if _is_table(file.name) and "readme" not in file.name.lower()]

    if (listing.top.children or listing.top.pictures) and (archive or Path() not in idx_folders):
        from tui_vision.data.readers.folders.pictures import read_pictures  # Only this needs Pillow.

        return read_pictures(source, path, listing, request)
    if archive and (idx_folders or arrays or tables):
        raise InputError(f"{source}: holds no pictures, and only those are read from a zip file; unpack it")
    if len(idx_folders) == 1 or Path() in idx_folders:
        used = {file for file in files if file.parent == idx_folders[0] and IDX_NAME.fullmatch(file.name)}
        return _with_unused(read_idx_folder(source, path / idx_folders[0], request), listing, used)
    if not idx_folders and (dataset := read_numpy_files(source, [path / file for file in arrays], request)):
        return _with_unused(dataset, listing, set(arrays))
    unread = [f"{file} is {cause}" for file in files if (cause := _why_unread(file.name))]
    if choices := idx_folders or arrays or ([] if unread else tables):
        train = min(choices, key=lambda choice: role_of(str(choice)) != "train")
        held_out = [choice for choice in choices if choice != train and is_held_out(str(choice))]
        options = data_options(*(str(Path(source, choice)) for choice in [train, *held_out[:1]]))
        raise InputError(f"{source}: holds no pictures; name the data in it, as in {options}")
    raise InputError(f"{source}: holds no pictures; {unread[0] if unread else 'use one subfolder for each class'}")


def _with_unused(dataset: Dataset, listing: Listing, used: set[Path]) -> Dataset:
    unused = [route for route in listing.others if Path(route) not in used] + listing.top.routes()
    note = f"{dataset.name}: left out {first_few(unused)}"
    return replace(dataset, notes=(*dataset.notes, note)) if unused else dataset


def _is_table(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(TABLE_SUFFIXES)


def _why_unread(name: str) -> str | None:
    return next((cause for pattern, cause in _UNREAD.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)
