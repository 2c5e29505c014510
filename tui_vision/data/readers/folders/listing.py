"""The files in a folder or a zip file, as one tree. Nothing is opened."""

from __future__ import annotations

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tui_vision.data.labels import in_natural_order, natural_order
from tui_vision.data.pictures.places import Packed, PictureFile
from tui_vision.data.reading import PICTURE_SUFFIXES, check_size
from tui_vision.errors import InputError
from tui_vision.text import counted

_SYSTEM_NAMES = {"__MACOSX", "__pycache__", "@eaDir", "Thumbs.db", "desktop.ini", "Icon\r"}
_DEEPEST = 100
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


@dataclass(eq=False)
class Folder:
    name: str
    route: str  # from the top, with a slash after each name
    pictures: list[str] = field(default_factory=list)  # their names
    children: list[Folder] = field(default_factory=list)  # only those with a picture somewhere below them

    def routes(self) -> list[str]:
        """The route to every picture in it or below it."""
        return [self.route + name for name in self.pictures] + [
            route for child in self.children for route in child.routes()
        ]


@dataclass
class Listing:
    top: Folder
    others: list[str]  # the routes of files that are not named as pictures
    empty: list[str]  # the routes of folders that hold nothing
    file_at: Callable[[str], PictureFile]


def not_pictures_note(source: str, routes: list[str]) -> str:
    return f"{source}: skipped {counted(len(routes), 'file')} not named as pictures, such as {routes[0]}"


def list_folder(path: Path) -> Listing:
    above = {(status.st_dev, status.st_ino) for status in map(os.stat, path.absolute().parents)}
    names, count = {}, 0
    for route, found in _walk(str(path), "", above):
        names[route] = found
        count += len(found) or 1
        check_size(path, count, 0)
    return _listing(path.resolve().name, names, f"{path}{os.sep}".__add__)


def list_zip(archive: Path, path: Path) -> Listing:
    try:
        with zipfile.ZipFile(archive) as opened:
            members = opened.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise OSError(error) from error
    check_size(archive, len(members), sum(member.file_size for member in members))
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise InputError(f"{archive}: needs a password; unpack it and give the folder")

    inside = list(path.relative_to(archive).parts)
    names: dict[str, list[str]] = defaultdict(list)
    files: dict[str, PictureFile] = {}
    for member in members:
        *folders, name = re.split(r"[/\\]", _true_name(member))
        folders = [folder for folder in folders if folder not in ("", ".", "..")]
        if folders[: len(inside)] == inside and not any(map(_is_hidden, [*folders, name])):
            route = "".join(f"{folder}/" for folder in folders[len(inside) :])
            beside = names[route]
            if name:
                if route + name not in files:  # Of two members with one name, the later one counts.
                    beside.append(name)
                files[route + name] = Packed(str(archive), member)
    if inside and not names:
        raise InputError(f"{archive}: holds no folder {'/'.join(inside)}")
    listing = _listing(path.name if inside else archive.stem, names, files.__getitem__)
    if not inside and len(listing.top.children) == 1 and not listing.top.pictures:
        listing.top = listing.top.children[0]  # This is the folder that was zipped, and no class.
    return listing


def _walk(path: str, route: str, above: set[tuple[int, int]]) -> Iterator[tuple[str, list[str]]]:
    """Each folder's route and its files' names. Links are followed, unless they lead back up."""
    status = os.stat(path)  # noqa: PTH116
    identity = status.st_dev, status.st_ino
    if route and identity in above:
        return
    with os.scandir(path) as found:
        entries = [entry for entry in found if not _is_hidden(entry.name)]
    yield route, [entry.name for entry in entries if not entry.is_dir()]
    for entry in entries:
        if entry.is_dir():
            _check_depth(path, route)
            try:
                yield from _walk(entry.path, f"{route}{entry.name}/", above | {identity})
            except PermissionError as error:
                raise InputError(f"{entry.path}: {error.strerror}") from error


def _listing(top_name: str, names: dict[str, list[str]], file_at: Callable[[str], PictureFile]) -> Listing:
    folders = {"": Folder(top_name, "")}

    def folder_at(route: str) -> Folder:
        if route not in folders:
            _check_depth(top_name, route)
            name = route[:-1].rpartition("/")[2]
            folders[route] = Folder(name, route)
            folder_at(route[: -len(name) - 1]).children.append(folders[route])
        return folders[route]

    others = []
    for route, found in names.items():
        pictures = [name for name in found if name.lower().endswith(PICTURE_SUFFIXES)]
        if pictures:
            folder_at(route).pictures = in_natural_order(pictures)
        if len(pictures) < len(found):
            others += [route + name for name in set(found).difference(pictures)]
    for folder in folders.values():
        folder.children.sort(key=lambda child: natural_order(child.name))
    parents = {route[: route.rfind("/", 0, -1) + 1] for route in names}
    empty = [route for route, found in names.items() if not found and route not in parents and route not in folders]
    return Listing(folders[""], sorted(others), sorted(empty), file_at)


def _check_depth(source: str, route: str) -> None:
    if route.count("/") > _DEEPEST:
        raise InputError(f"{source}: its folders are nested past the limit of {_DEEPEST} levels")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_NAMES


def _true_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so, and Python then takes them for the code page of DOS."""
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
