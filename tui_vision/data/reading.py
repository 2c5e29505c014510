"""What all readers share: their limits, and how they open a file or refuse it."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from tui_vision.errors import InputError
from tui_vision.shell import shell_word
from tui_vision.text import one_line

MAX_IMAGES = 2_000_000
MAX_CLASSES = 10_000
MAX_BYTES = 4_000_000_000  # of one data set, unpacked
MAX_PACKED_PICTURE = 250_000_000  # bytes of one picture in a zip file, unpacked
MAX_LINE = 10_000_000  # characters in a line of text
MAX_PICTURE_PIXELS = 250_000_000  # the largest phone cameras take 200 million
VIEWING_SIDE = 1024  # a picture is reduced to this for viewing and preparing
PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".jpe", ".png", ".bmp", ".gif", ".pgm", ".pbm", ".ppm", ".pnm"),
    *(".tif", ".tiff", ".webp", ".avif", ".heic", ".heif"),
)
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".tra", ".tes")  # the last three are UCI's


def check_size(source: object, images: int, unpacked_bytes: int) -> None:
    """Refuse a data set that is past a limit. Call this before spending the memory."""
    if images > MAX_IMAGES:
        raise InputError(f"{source}: holds more than the limit of {MAX_IMAGES:,} images; use a part of it")
    if unpacked_bytes > MAX_BYTES:
        raise InputError(f"{source}: unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB; use a part of it")


def user_path(text: str) -> Path:
    """A path as typed, where no shell may have expanded its ~."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on a name such as ~draft.csv)


def zip_holding(path: Path) -> Path | None:
    """The zip file that a path names, or leads into, as photos.zip/train does."""
    return next((above for above in (path, *path.parents) if above.suffix.lower() == ".zip" and above.is_file()), None)


def read_text(path: Path) -> str:
    """A file's text, which may be in a zip file, as photos.zip/train.csv is."""
    with reading(path):
        if not (archive := zip_holding(path.parent)):
            check_size(path, 0, path.stat().st_size)
            return path.read_text("utf-8-sig", "backslashreplace")
        name = path.relative_to(archive).as_posix()
        try:
            with zipfile.ZipFile(archive) as opened:
                check_size(path, 0, opened.getinfo(name).file_size)
                return zipfile.Path(opened, name).read_text(encoding="utf-8-sig", errors="backslashreplace")
        except KeyError:
            raise InputError(f"{archive}: holds no file {name}") from None
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise OSError(error) from error


def sklearn_file(name: str) -> Path:
    """A file of `sklearn.datasets`, found without the second that importing it takes."""
    spec = find_spec("sklearn")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("scikit-learn is not installed")
    return Path(spec.origin).parent / "datasets" / name


def data_options(train: str, held_out: str | None = None) -> str:
    """What to type to read these sources."""
    return f"--data {shell_word(train)}" + (f" --test-data {shell_word(held_out)}" if held_out else "")


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Turn the ways in which reading any file can fail into a line that names this one."""
    try:
        if isinstance(path, Path) and path.is_file() and path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        yield
    except (OSError, EOFError, zlib.error) as error:
        fault = getattr(error, "strerror", None) or f"damaged or cut short ({one_line(error)})"
        raise InputError(f"{path}: {fault}") from error
    except MemoryError as error:
        raise InputError(f"{path}: too large for this machine's memory; use a part of it") from error


def unpacked(file: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    """The file, through gzip if it is packed. Its first bytes decide: browsers unpack, and keep the name."""
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


def skipped_notes(causes: Sequence[str]) -> list[str]:
    """A line for each of the first few pictures that could not be read, and a count of the rest."""
    notes = [f"skipped {cause}" for cause in causes[:10]]
    return [*notes, f"skipped {len(causes) - 10:,} more pictures that cannot be read"] if len(causes) > 10 else notes
