"""Opening, saving and sharing."""

import os
from collections.abc import Callable
from pathlib import Path

from tui_vision.data import BUILT_IN, SAMPLE_PHOTOS, png_bytes, read_picture
from tui_vision.data.reading import user_path
from tui_vision.data.source import Source
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.scheduler import in_one_step
from tui_vision.explorer.configuring import command_line
from tui_vision.explorer.contents.subject import opened
from tui_vision.explorer.dialogs import Item, Picker, Prompt, Question, Sheet
from tui_vision.explorer.state import Act, State, with_data
from tui_vision.files import save


def _unquoted(text: str) -> str:
    """Terminals put quotes round a file that is dropped on them."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def pick_data(state: State, lab: Lab, _: str) -> State:
    def switch(state: State, lab: Lab, source: Source) -> State:
        return with_data(state, source, lab.datasets.get(source).result())

    def read_afresh(state: State, lab: Lab, typed: str) -> State:
        source = Source(_unquoted(typed))
        lab.datasets.forget(source)  # The file may have changed.
        return switch(state, lab, source)

    # What was opened before is offered again, with the options that it was read by.
    loaded = {source.name: source for source in lab.datasets.sources if source.name not in BUILT_IN}

    def choose(state: State, lab: Lab, name: str) -> State:
        if name:
            return switch(state, lab, loaded.get(name, Source(name)))
        return state.overlaying(
            dialog=Prompt("Open a data set", "a folder, or a .zip, .csv, .npz or .npy file", read_afresh)
        )

    notes = BUILT_IN | dict.fromkeys(loaded, "your own")
    items = (*(Item(name, name, note) for name, note in notes.items()), Item("", "another", "a file or folder"))
    return state.overlaying(dialog=Picker("Data set", items, choose))


def open_picture(state: State, lab: Lab, _: str) -> State:
    def read(state: State, lab: Lab, typed: str) -> State:
        path = _unquoted(typed)
        reading = in_one_step(lambda _: read_picture(path, state.setup.source.options.grey))
        picture = lab.scheduler.ask_once("pictures", path, f"reading {path}", reading).result()
        return opened(state.lining_up(pictures=(*state.lineup.pictures, picture)), picture)

    hint = f"a picture file, or {' or '.join(SAMPLE_PHOTOS)}"
    return state.overlaying(dialog=Prompt("Open a picture", hint, read, default=SAMPLE_PHOTOS[0]))


def share(state: State, lab: Lab, _: str) -> State:
    if state.setup.own is not None and state.setup.own not in state.lineup.pictures:
        raise InputError("a drawing does not fit on a command line; press W in Draw to save it, and O to open that")
    return state.overlaying(dialog=Sheet("This command reopens the screen", command=command_line(state)))


def saving_screen(screenshot: Callable[[State, Lab, str], bytes]) -> Act:
    """`screenshot` gives the screen as a file with some suffix."""

    def submit(state: State, lab: Lab, name: str) -> State:
        path = _destination(name, (".svg", ".txt"))
        return _saved(state, path, screenshot(state, lab, path.suffix.lower()))

    prompt = Prompt("Save the screen", "a name ending in .svg or .txt", submit, default="screen.svg")
    return lambda state, lab, _: state.overlaying(dialog=prompt)


def save_drawing(state: State, lab: Lab, _: str) -> State:
    if (drawing := state.setup.drawing) is None:
        raise InputError("nothing is drawn yet")

    def submit(state: State, lab: Lab, name: str) -> State:
        return _saved(state, _destination(name, (".png",)), png_bytes(drawing.pixels))

    return state.overlaying(dialog=Prompt("Save the drawing", "a name ending in .png", submit, default="drawing.png"))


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
        return state.overlaying(
            dialog=Question(
                "Replace it?", f"{path} already exists.", lambda state, _: write(state), "replaces it", "keeps it"
            )
        )
    return write(state)
