"""Opening, saving and sharing."""

import os
from pathlib import Path

from tui_vision.data import BUILT_IN, SAMPLE_PHOTOS, png_bytes, read_picture
from tui_vision.data.readers.reading import user_path
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.dialogs import Item, Picker, Prompt, Question, Sheet
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.settings import command_line
from tui_vision.explorer.state import Source, State, with_data
from tui_vision.explorer.subject import opened
from tui_vision.files import save


def _unquoted(text: str) -> str:
    """Terminals put quotes round a file that is dropped on them."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def pick_data(state: State, lab: Lab, _: str) -> State:
    def switch(state: State, lab: Lab, name: str) -> State:
        source = Source(_unquoted(name))
        if source.data not in BUILT_IN:
            lab.forget_dataset(source)  # The file may have changed.
        return with_data(state, source, lab.dataset(source))

    # What was opened before is offered again, with the options that it was read by.
    loaded = {source.data: source for source in lab.sources if source.data not in BUILT_IN}

    def choose(state: State, lab: Lab, name: str) -> State:
        if name in loaded:
            return with_data(state, loaded[name], lab.dataset(loaded[name]))
        if name:
            return switch(state, lab, name)
        return state.but(dialog=Prompt("Open a data set", "a .csv, .npz or .npy file, or a folder", switch))

    notes = BUILT_IN | dict.fromkeys(loaded, "your own")
    items = (*(Item(name, name, note) for name, note in notes.items()), Item("", "another", "a file or folder"))
    return state.but(dialog=Picker("Data set", items, choose))


def open_picture(state: State, lab: Lab, _: str) -> State:
    def read(state: State, lab: Lab, typed: str) -> State:
        path = _unquoted(typed)
        picture = lab.wait_for(f"reading {path}", ("picture", path), lambda: iter([read_picture(path)]), "loading")
        return opened(state.but(pictures=(*state.pictures, picture)), picture)

    hint = f"a picture file, or {' or '.join(SAMPLE_PHOTOS)}"
    return state.but(dialog=Prompt("Open a picture", hint, read, default=SAMPLE_PHOTOS[0]))


def share(state: State, lab: Lab, _: str) -> State:
    if state.own is not None and state.own not in state.pictures:
        raise InputError("a drawing does not fit on a command line; press W in Draw to save it, and O to open that")
    return state.but(dialog=Sheet("This command reopens the screen", command=command_line(state)))


def save_screen(state: State, lab: Lab, _: str) -> State:
    def submit(state: State, lab: Lab, name: str) -> State:
        assert lab.screenshot is not None
        path = _destination(name, (".svg", ".txt"))
        return _saved(state, path, lab.screenshot(state, path.suffix.lower()))

    return state.but(dialog=Prompt("Save the screen", "a name ending in .svg or .txt", submit, default="screen.svg"))


def save_drawing(state: State, lab: Lab, _: str) -> State:
    if (drawing := state.drawing) is None:
        raise InputError("nothing is drawn yet")

    def submit(state: State, lab: Lab, name: str) -> State:
        return _saved(state, _destination(name, (".png",)), png_bytes(drawing.pixels))

    return state.but(dialog=Prompt("Save the drawing", "a name ending in .png", submit, default="drawing.png"))


def _destination(name: str, suffixes: tuple[str, ...]) -> Path:
    path = user_path(_unquoted(name))
    if not path.suffix:
        return Path(f"{path}{suffixes[0]}")
    if path.suffix.lower() not in suffixes:
        raise unknown("kind of file", path.suffix, suffixes)
    return path


def _saved(state: State, path: Path, content: bytes) -> State:
    def write(state: State) -> State:
        with save(path) as file:
            file.write(content)
        return state.saying(f"Saved {path}")

    if os.path.lexists(path):
        return state.but(dialog=Question("Replace it?", f"{path} already exists.", write))
    return write(state)
