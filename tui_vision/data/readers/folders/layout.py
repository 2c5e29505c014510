"""Which folders are the parts of a split, and which are classes.

The structure decides. A folder that holds only one folder is a wrapper, and is looked through. A folder that holds
pictures is a class. Folders that each hold the same folders are parts, and what they hold are the classes.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from tui_vision.data.labels import class_key, yet_to_be_labelled
from tui_vision.data.readers.folders.listing import Folder
from tui_vision.data.readers.parts import is_held_out, role_of
from tui_vision.data.reading import data_options
from tui_vision.errors import InputError
from tui_vision.text import first_few

# A folder with one of these names says that it holds pictures, and not what they show.
_CONTAINERS = {
    *("image", "images", "img", "imgs", "picture", "pictures", "photos", "jpg", "jpeg", "png", "jpegimages"),
    *("data", "dataset", "files", "all", "raw", "unknown", "unlabeled", "unlabelled"),
}


@dataclass
class FolderLayout:
    source: str
    notes: list[str]

    def parts(self, top: Folder) -> dict[str, Folder]:
        """By name. Where there is no split, the whole is the one part, and its name is empty."""
        folder = _unwrapped(top)
        children = folder.children
        if len(children) < 2:
            return {"": top}
        named = [child for child in children if role_of(child.name)]
        nests = [child for child in children if _subfolders(child)]

        if not named and len(nests) == len(children) and all(map(_holds_only_parts, nests)):
            return _parts_within_classes(folder)
        echoes = _echoes(children)
        if echoes:
            classes = replace(folder, children=[child for child in children if child not in echoes])
            extra = {echo.name: echo for echo in echoes}
            if len(echoes) == 1 and is_held_out(echoes[0].name):
                return {"train": classes, **extra}
            if not any(role_of(name) == "train" for name in extra):
                self.notes.append(f"{self.source}: left out {first_few(list(extra))}, beside the class folders")
                return {"": classes}

        roles = {role_of(child.name) for child in named}
        enough_named = len(named) == len(children) or ("train" in roles and 2 * len(named) > len(children))
        if (enough_named and len(roles) > 1) or _share_subfolders(nests) or any(role_of(nest.name) for nest in nests):
            return {child.name: child for child in children}
        return {"": top}

    def classes(self, part: Folder, known: Collection[str] = ()) -> dict[str, Folder]:
        """By name; none, if its pictures have no labels. `known` holds the keys of the classes met elsewhere."""
        folder = _unwrapped(part)
        if not folder.children:
            return _only_class(part, known)
        echoes = _echoes(folder.children)
        children = [child for child in folder.children if child not in echoes]
        nests = [child for child in children if _subfolders(child)]
        containers = [child for child in children if class_key(child.name) in ("images", "jpegimages")]
        sizes = {nest: len(nest.routes()) for nest in nests}
        largest = max(children, key=lambda child: sizes.get(child, 0))
        # Folders of folders that outweigh what lies beside them are more likely the data, with strays around it.
        outweighs = sizes.get(largest, 0) > (0.7 if nests == children else 0.5) * len(folder.routes())
        outnumber = 0 < len(children) - len(nests) <= len(nests)
        if containers or outweighs or outnumber or _share_subfolders(nests):
            likeliest = containers[0] if containers else largest
            routes = first_few([child.route for child in children])
            raise InputError(
                f"{self.source}: cannot tell whether {routes} are classes; "
                f"give the folder that holds the classes, as in {self.options(likeliest)}, "
                "or list each picture's class in --labels FILE"
            )
        if nests:
            self.notes.append(f"{self.source}: a class includes its subfolders, such as those of {nests[0].route}")
        unlabelled = yet_to_be_labelled([child.name for child in children])
        return {child.name: child for child in children if child.name not in unlabelled}

    def options(self, train: Folder, held_out: Folder | None = None) -> str:
        """What to type to read these folders."""
        paths = [f"{self.source.rstrip('/')}/{folder.route}".rstrip("/") for folder in (train, held_out) if folder]
        return data_options(*paths)


def _unwrapped(folder: Folder) -> Folder:
    """Pictures beside a lone subfolder are strays, such as a cover, unless they outnumber those below it."""
    while len(folder.children) == 1 and (
        not folder.pictures or len(folder.pictures) < len(folder.children[0].routes())
    ):
        folder = folder.children[0]
    return folder if len(folder.children) != 1 else replace(folder, children=[])


def _subfolders(folder: Folder) -> list[Folder]:
    """The folders into which it sorts its pictures; none, if it mainly holds pictures itself."""
    inner = _unwrapped(folder)
    is_sorted = not inner.pictures or len(inner.pictures) < len(inner.routes()) / 2
    return inner.children if is_sorted else []


def _mostly_among(folder: Folder, keys: Collection[str]) -> bool:
    subfolders = _subfolders(folder)
    return 2 * sum(class_key(child.name) in keys for child in subfolders) > len(subfolders)


def _echoes(folders: list[Folder]) -> list[Folder]:
    """Of folders that are mostly classes, those that hold the same classes over again, as samples/ might."""
    nests = [folder for folder in folders if _subfolders(folder)]
    class_keys = {class_key(folder.name) for folder in set(folders).difference(nests)}
    return [nest for nest in nests if _mostly_among(nest, class_keys)]


def _share_subfolders(folders: list[Folder]) -> bool:
    counts = Counter(key for folder in folders for key in {class_key(child.name) for child in _subfolders(folder)})
    shared = {key for key, count in counts.items() if count > 1}
    return any(_mostly_among(folder, shared) for folder in folders)


def _holds_only_parts(folder: Folder) -> bool:
    return all(role_of(child.name) for child in _subfolders(folder))


def _parts_within_classes(folder: Folder) -> dict[str, Folder]:
    """cat/train, cat/test, dog/train and so on, as if they were train/cat, test/cat and train/dog."""
    parts: dict[str, Folder] = {}
    for of_class in folder.children:
        for share in _subfolders(of_class):
            name = share.name.lower()
            parts.setdefault(name, Folder(name, folder.route)).children.append(replace(share, name=of_class.name))
    return parts


def _only_class(part: Folder, known: Collection[str]) -> dict[str, Folder]:
    """A part with one line of folders below it has one class, if one of them is named for a class."""
    line, folder = [], part
    while len(folder.children) == 1 and not folder.pictures:
        folder = folder.children[0]
        line.append(folder)
    names = [folder for folder in line if class_key(folder.name) in known]
    if not known:
        unfit = _CONTAINERS | {class_key(part.name)}
        names = [folder for folder in line if class_key(folder.name) not in unfit and not role_of(folder.name)]
    return {names[-1].name: names[-1]} if names else {}
