"""The cache folder, and writing a file so that it is never left half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from tui_vision.errors import InputError


def cache_folder() -> Path:
    """The folder for downloads and trained models. It may not exist yet."""
    return user_cache_path("vision-tui", appauthor=False)


@contextmanager
def write_whole(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only if the block completes."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)  # A private file stays private.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def save(path: Path) -> Iterator[BinaryIO]:
    """`write_whole`, for a file that the user named: a failure becomes an InputError that names it."""
    try:
        with write_whole(Path(os.path.realpath(path))) as file:
            yield file
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from error
