"""MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges: downloaded once, and kept unpacked."""

import gzip
import hashlib
import io
import os
from dataclasses import dataclass, replace
from pathlib import Path

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import assemble
from tui_vision.data.readers.idx import idx_parts
from tui_vision.data.reading import reading
from tui_vision.errors import InputError
from tui_vision.files import cache_folder, write_whole
from tui_vision.progress import OnProgress

MIRROR_VARIABLE = "VISION_TUI_MNIST_MIRROR"
DEFAULT_MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
CHECKSUMS = {  # MD5 of the unpacked files, since mirrors compress them differently
    "train-images-idx3-ubyte": "6bbc9ace898e44ae57da46a324031adb",
    "train-labels-idx1-ubyte": "a25bea736e30d166cdddb491f175f624",
    "t10k-images-idx3-ubyte": "2646ac647ad5339dbf082846283269ea",
    "t10k-labels-idx1-ubyte": "27ae3e4e09519cfbb04c329615203637",
}
_LARGEST_FILE = 48_000_000


def load_mnist(on_progress: OnProgress) -> Dataset:
    folder = cache_folder() / "mnist"
    with reading(folder):
        for name in CHECKSUMS:
            if not (folder / name).exists():
                _install(folder / name, on_progress)
        return replace(assemble("mnist", idx_parts(folder), scale=255.0), flips_change_meaning=True)


def _install(path: Path, on_progress: OnProgress) -> None:
    """Unpack and check one file, from a copy that the user put in its folder or else from the mirror."""
    path.parent.mkdir(parents=True, exist_ok=True)
    by_hand = path.with_suffix(".gz")
    url = f"{(os.environ.get(MIRROR_VARIABLE) or DEFAULT_MIRROR).rstrip('/')}/{by_hand.name}"
    origin, packed = (by_hand, by_hand.read_bytes()) if by_hand.exists() else (url, _download(url, path, on_progress))
    with reading(origin):
        content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(_LARGEST_FILE)
    if hashlib.md5(content, usedforsecurity=False).hexdigest() != CHECKSUMS[path.name]:
        raise InputError(f"{origin}: its checksum is not MNIST's; get another copy, or set {MIRROR_VARIABLE}")
    with write_whole(path) as file:
        file.write(content)


def _download(url: str, path: Path, on_progress: OnProgress) -> bytes:
    import pooch

    packed = io.BytesIO()
    meter = _Meter(f"downloading {path.name}", on_progress)
    try:
        pooch.HTTPDownloader(progressbar=meter, chunk_size=1 << 16, timeout=15)(url, packed, None)
    except (OSError, ValueError) as error:
        names = ", ".join(f"{name}.gz" for name in CHECKSUMS)
        raise InputError(
            f"cannot download {url} ({type(error).__name__}); put {names} in {path.parent}, or set {MIRROR_VARIABLE}"
        ) from error
    return packed.getvalue()


@dataclass
class _Meter:
    """What pooch asks of a progress bar."""

    label: str
    on_progress: OnProgress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.on_progress(self.label, min(1.0, self.done / (self.total or _LARGEST_FILE)))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.on_progress(self.label, 1.0)
