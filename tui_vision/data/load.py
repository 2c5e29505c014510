"""From a name or a path to the reader for it."""

from pathlib import Path

from tui_vision.data.assemble import assemble
from tui_vision.data.dataset import Dataset, Progress
from tui_vision.data.digits import load_digits
from tui_vision.data.idx import idx_files, read_idx_folder
from tui_vision.data.limits import reading
from tui_vision.data.mnist import load_mnist
from tui_vision.data.options import ReadOptions
from tui_vision.data.shapes import load_shapes
from tui_vision.errors import InputError

BUILT_IN = {
    "digits": "1,797 handwritten digits, 8×8",
    "shapes": "1,600 circles, squares, triangles and stars, 28×28",
    "mnist": "70,000 handwritten digits, 28×28; an 11 MB download on first use",
}


def load_dataset(source: str, options: ReadOptions = ReadOptions(), progress: Progress | None = None) -> Dataset:  # noqa: B008
    """A built-in data set by its name, or any other by its path."""
    progress = progress or (lambda _label, _share: None)
    match source:
        case "digits":
            return load_digits()
        case "shapes":
            return load_shapes()
        case "mnist":
            return load_mnist(progress)
    path = Path(source)
    with reading(path):
        if path.is_dir() and idx_files(path):
            return assemble(source, read_idx_folder(path), options.shape)
    raise InputError(f"unknown data {source!r}; choose from {', '.join(BUILT_IN)}, or give a path that exists")
