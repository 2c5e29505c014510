"""From a name or a path to the reader for it."""

from pathlib import Path

from tui_vision.data.built_in.digits import load_digits
from tui_vision.data.built_in.shapes import load_shapes
from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import assemble
from tui_vision.data.readers.options import ReadOptions
from tui_vision.data.readers.reading import reading, user_path
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress

BUILT_IN = {
    "digits": "1,797 handwritten digits, 8×8",
    "shapes": "1,600 generated shapes of four kinds, 28×28",
    "mnist": "70,000 handwritten digits, 28×28; 11 MB to fetch",
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".tra", ".tes")  # the last three are UCI's


def load_dataset(source: str, options: ReadOptions = ReadOptions(), progress: OnProgress | None = None) -> Dataset:  # noqa: B008
    """A built-in data set by its name, or any other by its path."""
    progress = progress or (lambda _label, _share: None)
    match source:
        case "digits":
            return load_digits()
        case "shapes":
            return load_shapes()
        case "mnist":
            from tui_vision.data.built_in.mnist import load_mnist

            return load_mnist(progress)
    return _load_path(source, options, progress)


def _load_path(source: str, options: ReadOptions, progress: OnProgress) -> Dataset:
    # Imported here, so that a launch on built-in data does not wait for them.
    from tui_vision.data.readers.arrays import read_numpy
    from tui_vision.data.readers.folders import read_picture_folder
    from tui_vision.data.readers.idx import idx_files, read_idx_folder
    from tui_vision.data.readers.table import read_table

    path = user_path(source)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with reading(path):
        if not source or not path.exists():
            raise InputError(f"{source}: no such data; choose from {', '.join(BUILT_IN)}, or give a file or folder")
        if path.is_dir():
            if idx_files(path):
                return assemble(source, read_idx_folder(path), options.shape)
            return read_picture_folder(source, path, options, progress)
        if suffix in (".npz", ".npy") and path.is_file():
            return read_numpy(source, path, options)
        if suffix in _TABLE_SUFFIXES and path.is_file():
            return read_table(source, path, options, progress)
    raise InputError(f"{path}: not a kind of data that is read; give .csv, .npz, .npy, or a folder of pictures or IDX")
