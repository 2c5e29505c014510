"""How much the readers take on, and how they refuse."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tui_vision.errors import InputError

MAX_IMAGES = 2_000_000
MAX_CLASSES = 10_000
MAX_BYTES = 4_000_000_000  # of one data set, unpacked
MAX_PICTURE_PIXELS = 250_000_000  # the largest phone cameras take 200 million


def check_size(source: object, images: int, unpacked_bytes: int) -> None:
    """Refuse a data set that is past a limit. Call this before spending the memory."""
    if images > MAX_IMAGES:
        raise InputError(f"{source}: holds more than the limit of {MAX_IMAGES:,} images; use a part of it")
    if unpacked_bytes > MAX_BYTES:
        raise InputError(f"{source}: unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB; use a part of it")


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Turn the ways in which reading any file can fail into a line that names this one."""
    try:
        if isinstance(path, Path) and path.is_file() and path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        yield
    except (OSError, EOFError, zlib.error) as error:
        fault = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise InputError(f"{path}: {fault}") from error
    except MemoryError as error:
        raise InputError(f"{path}: too large for this machine's memory; use a part of it") from error
