"""Where files go, and how they get there whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path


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
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
