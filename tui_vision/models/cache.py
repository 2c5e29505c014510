"""Trained weights on disk. If the cache cannot be read or written, the model is just trained again."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from tui_vision.core import Array
from tui_vision.files import cache_folder, write_whole
from tui_vision.models.model import Weights
from tui_vision.version import __version__

MAX_BYTES = 256 * 2**20
ABANDONED_AFTER_SECONDS = 3600
_PACKAGE_FOLDER = Path(__file__).parents[1]
_IMPORT = re.compile(rb"from (tui_vision\.[\w.]+) import")  # the one form in which the package imports its own code


class Entry:
    """The place for one model's weights, named after everything that they depend on."""

    def __init__(self, name: str, *ingredients: object) -> None:
        digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()
        self.path = cache_folder() / "models" / f"{name}-{digest[:24]}.npz"

    def load(self) -> Weights | None:
        try:
            with self.path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                record, seal = archive["weights"], archive["seal"].item()
            if seal != self._seal(record):
                return None
        except Exception:  # A damaged archive can raise nearly anything.
            return None
        with suppress(OSError):
            os.utime(self.path)
        return {name: record[name].copy() for name in record.dtype.names}

    def save(self, weights: Weights) -> None:
        # One record with a field for each array loads several times faster than as many arrays.
        record = np.array(
            tuple(weights.values()), [(name, array.dtype, array.shape) for name, array in weights.items()]
        )
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(self.path) as file:
                np.savez(file, weights=record, seal=self._seal(record))
            self._make_room()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait until no other process is training this entry. The system frees the lock of one that is killed."""
        from filelock import FileLock

        lock = self.path.with_suffix(".lock")
        with ExitStack() as stack:
            with suppress(OSError, NotImplementedError):
                lock.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(lock, thread_local=False))
            yield
            # Safe once the entry is saved: whoever comes next finds it, whichever file they lock.
            with suppress(OSError):
                lock.unlink()

    def _seal(self, record: Array) -> str:
        """A checksum of names and shapes as well as values, which the archive's own does not always reach."""
        return hashlib.sha256(f"{self.path.name} {record.dtype.descr}".encode() + record.tobytes()).hexdigest()

    def _make_room(self) -> None:
        """Beyond MAX_BYTES, drop what has gone longest unused. Sweep up the locks and drafts of killed trainers."""
        total = 0
        for path in sorted(self.path.parent.iterdir(), key=os.path.getmtime, reverse=True):
            status = path.stat()
            total += status.st_size
            abandoned = path.suffix != ".npz" and status.st_mtime < time.time() - ABANDONED_AFTER_SECONDS
            if abandoned or (total > MAX_BYTES and path != self.path):
                path.unlink()


@cache
def code_digest(module: str) -> str:
    """Changes with the package's version, and with the source of this module or of any that it leads to."""
    digest = hashlib.sha256(__version__.encode())
    for _, source in sorted(sources_behind(module).items()):
        digest.update(source)
    return digest.hexdigest()


def sources_behind(module: str) -> dict[str, bytes]:
    """The source of this module, of the package's modules that it imports, of those that they import, and so on.

    Imports are found in the text, so that one inside a function counts too, and nothing is imported to find out.
    """
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        if (module := waiting.pop()) in sources:
            continue
        path = _PACKAGE_FOLDER.joinpath(*module.split(".")[1:])
        with suppress(OSError):
            sources[module] = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
            waiting += [imported.decode() for imported in _IMPORT.findall(sources[module])]
    return sources
