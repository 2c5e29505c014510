"""Where a picture is kept: in a file, in a zip file, or in memory."""

from __future__ import annotations

import hashlib
import io
import os
import stat
from functools import lru_cache
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias

from tui_vision.core.arrays import Array
from tui_vision.data.reading import MAX_PACKED_PICTURE
from tui_vision.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo


class Packed(NamedTuple):
    """A member of a zip file. It is unpacked into memory, and never onto the disk."""

    archive: str
    member: ZipInfo

    def __str__(self) -> str:
        return f"{self.archive}/{self.member.filename}"


class InMemory(NamedTuple):
    pixels: Array  # (h, w) or (h, w, 3)
    white: float

    def __str__(self) -> str:
        return "a picture"


PictureFile: TypeAlias = str | Packed  # a string is a path: making 50,000 Path objects would delay the first frame
Place: TypeAlias = PictureFile | InMemory


def open_file(file: PictureFile) -> BinaryIO:
    if isinstance(file, str):
        if not stat.S_ISREG(os.stat(file).st_mode):  # noqa: PTH116
            raise InputError(f"{file}: not a file")  # Opening a pipe would wait for ever.
        return open(file, "rb")  # noqa: PTH123
    if file.member.file_size > MAX_PACKED_PICTURE:
        raise InputError(f"{file}: unpacks to more than the limit of {MAX_PACKED_PICTURE / 1e6:g} MB for a picture")
    with _open_zip(file.archive, os.stat(file.archive).st_mtime_ns, os.getpid()).open(file.member) as member:  # noqa: PTH116
        return io.BytesIO(member.read(file.member.file_size))


def version_of(place: Place) -> tuple[int, object]:
    """Its size in bytes, and something that changes when its content does. Nothing is decoded."""
    if isinstance(place, InMemory):
        return place.pixels.nbytes, hashlib.sha256(place.pixels.tobytes()).digest()
    if isinstance(place, Packed):
        return place.member.file_size, place.member.CRC
    try:
        status = os.stat(place)  # noqa: PTH116
    except OSError:
        return 0, None
    return status.st_size, (status.st_ino, status.st_mtime_ns)


def digest_of(place: Place) -> object:
    """Equal for two places only if they hold the same bytes."""
    if isinstance(place, InMemory):
        return version_of(place)
    try:
        with open_file(place) as file:
            return hashlib.sha256(file.read(MAX_PACKED_PICTURE)).digest()
    except Exception:  # Whatever is wrong with the file is reported when it is decoded.
        return object()


@lru_cache(maxsize=4)
def _open_zip(path: str, modified: int, process: int) -> ZipFile:
    """Opened again if the file has changed, and in a forked process, which must not share its parent's position."""
    from zipfile import ZipFile

    return ZipFile(path)
