"""A folder or a zip file of pictures, labelled by its folders or by a file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.data.dataset import Dataset
from tui_vision.data.labels import check_class_count, class_key, matched_classes
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.pictures.stacking import is_quick_to_read, lazy_stack, read_all
from tui_vision.data.readers.assemble import labelled_and_split, range_notes
from tui_vision.data.readers.folders.layout import FolderLayout
from tui_vision.data.readers.folders.listing import Folder, Listing, not_pictures_note
from tui_vision.data.readers.options import Request
from tui_vision.data.readers.parts import SPLIT_ADVICE, choose_parts, role_of
from tui_vision.data.readers.tables.labels import labels_of_pictures
from tui_vision.data.reading import TABLE_SUFFIXES, skipped_notes, user_path
from tui_vision.errors import InputError
from tui_vision.shell import shell_word
from tui_vision.text import counted, first_few

_Labels = dict[str, str]  # by the route to each picture; empty for a part that has no labels


def read_pictures(source: str, path: Path, listing: Listing, request: Request) -> Dataset:
    notes: list[str] = []
    routes, labels, held_out = _labelled_routes(source, path, listing, request, notes)
    check_class_count(source, len(set(labels or ())))
    notes += _unused_files(source, listing, request, labelled=labels is not None)

    shape = request.options.shape
    request.obeyed.add("image_shape")
    grey = request.options.grey or (shape is not None and shape[2:] == (1,))
    files = [listing.file_at(route) for route in routes]
    stack = lazy_stack(files, (shape[0], shape[1]) if shape else None, grey, range_progress=request.on_progress)
    images: Array | LazyImages = stack
    if is_quick_to_read(stack):
        images, stack, resized = read_all(stack, request.on_progress)
        kept = [index for index in range(len(routes)) if index not in stack.unreadable]
        if not kept:
            raise InputError(f"{source}: none of its pictures can be read; {stack.unreadable[0]}")
        routes, labels, held_out = [routes[i] for i in kept], labels and [labels[i] for i in kept], held_out[kept]
        notes += skipped_notes(list(stack.unreadable.values()))
        if resized and not shape:
            size = "{}×{}".format(*images.shape[1:3])
            notes.append(f"{source}: resized {counted(resized, 'picture')} to {size}; --image-shape sets the size")

    value_range = stack.deep_range or (0.0, 255.0)
    notes += range_notes(source, *value_range)
    return replace(labelled_and_split(source, images, labels, held_out, value_range, notes), files=tuple(routes))


def _labelled_routes(
    source: str, path: Path, listing: Listing, request: Request, notes: list[str]
) -> tuple[list[str], list[str] | None, Array]:
    """The pictures to read, training ones first, with their labels and whether each is held out."""
    layout = FolderLayout(source, notes)
    parts = layout.parts(listing.top)
    if request.options.labels is not None and not any(map(role_of, parts)):
        parts = {"": listing.top}  # The file gives the classes, so the folders need not mean anything.
    labels, unclear, part_of = _labels_by_part(layout, parts, path, listing, request)
    if part_of:
        parts, labels, unclear = _regrouped(parts, labels, unclear, part_of)

    def advice(train: str, held_out: str | None) -> str:
        if part_of:
            return SPLIT_ADVICE
        if held_out is None:
            return f"choose one, as in {layout.options(parts[train])}"
        return (
            f"say which, as in {layout.options(parts[train], parts[held_out])}; if they are classes, give --labels FILE"
        )

    # People put unlabelled test pictures into one made-up class, such as test/0/, because their loader needs one.
    counts = {name: len(set(labels[name].values())) for name in parts}
    fewest = 2 if any(role_of(name) == "val" and count > 1 for name, count in counts.items()) else 1
    labelled = {name: name in unclear or counts[name] >= (fewest if role_of(name) == "test" else 1) for name in parts}
    chosen = choose_parts(source, labelled, notes, advice)
    if errors := [unclear[name] for name in chosen if name in unclear]:
        raise errors[0]
    if len(chosen) == 2:
        train, test = chosen
        names = matched_classes(f"{source}/{test}", set(labels[test].values()), train, set(labels[train].values()))
        labels[test] = {route: names[label] for route, label in labels[test].items()}
    routes = [list(labels[name] or parts[name].routes()) for name in chosen]

    left_out = [part for name, part in parts.items() if name not in chosen]
    accounted = {route for some in (*routes, *map(Folder.routes, left_out)) for route in some}
    if strays := [route for route in listing.top.routes() if route not in accounted]:
        notes.append(f"{source}: skipped {counted(len(strays), 'picture')} with no class, such as {strays[0]}")
    return (
        [route for some in routes for route in some],
        [label for name in chosen for label in labels[name].values()] or None,
        np.repeat(list(chosen.values()), list(map(len, routes))),
    )


def _labels_by_part(
    layout: FolderLayout, parts: dict[str, Folder], path: Path, listing: Listing, request: Request
) -> tuple[dict[str, _Labels], dict[str, InputError], dict[str, str]]:
    """From --labels for a part whose pictures it lists, and otherwise from the part's folders.

    A part whose folders are unclear gets an error in place of labels, which matters only if that part is read.
    Last comes each picture's part, if --labels has a column for that.
    """
    labels: dict[str, _Labels] = {name: {} for name in parts}
    unclear: dict[str, InputError] = {}
    part_of: dict[str, str] = {}
    known = set(map(class_key, request.known_classes))
    for name in sorted(parts, key=lambda name: role_of(name) != "train"):
        try:
            classes = layout.classes(parts[name], known)
        except InputError as error:
            unclear[name] = error
            continue
        # Beside other parts, a lone subfolder of a nameless one, such as plots/loss/, is no sign of labels.
        if len(classes) > 1 or known or len(parts) == 1 or role_of(name):
            labels[name] = {route: label for label, folder in classes.items() for route in folder.routes()}
        if role_of(name) == "train":
            known |= set(map(class_key, classes))

    # With two sources, the file is for the one that needs it.
    has_classes = all(len(set(some.values())) > 1 for some in labels.values())
    if request.options.labels is not None and not (request.two_sources and has_classes):
        routes = {name: part.routes() for name, part in parts.items()}
        given = user_path(request.options.labels)
        namesakes = _namesakes(given, path, parts, listing)
        others = {name: routes[name] for name in parts if name not in namesakes}
        listed, part_of = labels_of_pictures(given, path, others, request, layout.notes)
        for name, file in namesakes.items():
            try:
                more, their_parts = labels_of_pictures(file, path, {name: routes[name]}, request, layout.notes)
                listed, part_of = listed | more, part_of | their_parts
            except InputError as error:  # A test part's file often has no labels.
                layout.notes.append(str(error))
        for name in parts:
            if found := {route: listed[route] for route in routes[name] if route in listed}:
                labels[name] = found
                unclear.pop(name, None)
    return labels, unclear, part_of


def _regrouped(
    parts: dict[str, Folder], labels: dict[str, _Labels], unclear: dict[str, InputError], part_of: dict[str, str]
) -> tuple[dict[str, Folder], dict[str, _Labels], dict[str, InputError]]:
    """Move the listed pictures to the parts that their rows name. Other parts stay, with a slash after their names."""
    unlisted = [name for name in parts if part_of.keys().isdisjoint(labels[name])]
    new_parts = {f"{name}/": parts[name] for name in unlisted}
    new_labels = {f"{name}/": labels[name] for name in unlisted}
    for route, label in (pair for some in labels.values() for pair in some.items()):
        if name := part_of.get(route):
            new_parts.setdefault(name, Folder(name, "")).pictures.append(route)
            new_labels.setdefault(name, {})[route] = label
    return new_parts, new_labels, {f"{name}/": error for name, error in unclear.items()}


def _namesakes(given: Path, path: Path, parts: dict[str, Folder], listing: Listing) -> dict[str, Path]:
    """If --labels is in one part's folder, as train/metadata.csv is: each other part's file of the same name."""
    routes = {name: part.route + given.name for name, part in parts.items()}
    files = {name: path / route for name, route in routes.items() if route in listing.others}
    namesakes = {name: file for name, file in files.items() if file.parent.resolve() != given.parent.resolve()}
    return namesakes if len(namesakes) < len(files) else {}


def _unused_files(source: str, listing: Listing, request: Request, labelled: bool) -> list[str]:
    notes = []
    labels_name = Path(request.options.labels or "").name
    if others := [route for route in listing.others if route.rpartition("/")[2] != labels_name]:
        notes.append(not_pictures_note(source, others))
    if listing.empty:
        notes.append(f"{source}: skipped folders that are empty: {first_few(listing.empty)}")
    suffixes = (*TABLE_SUFFIXES, ".jsonl")
    tables = [route for route in others if route.lower().endswith(suffixes) and "readme" not in route.lower()]
    if tables and not labelled:
        likeliest = min(tables, key=lambda route: role_of(route) != "train")
        option = f"--labels {shell_word(str(Path(source, likeliest)))}"
        notes.append(f"{source}: its folders give no classes; if a file lists them, give it, as in {option}")
    return notes
