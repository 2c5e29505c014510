"""From named settings to a state, and from a state back to the command that gives it."""

from collections.abc import Sequence
from functools import lru_cache

from tui_vision.data import Picture, read_picture
from tui_vision.data.pictures.picture import picture_path
from tui_vision.data.pictures.places import version_of
from tui_vision.data.source import Source
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.maps import fitted
from tui_vision.explorer.contents.subject import opened
from tui_vision.explorer.controls import Controls
from tui_vision.explorer.settings import SETTINGS
from tui_vision.explorer.state import State, opening, with_data
from tui_vision.models import RECIPES
from tui_vision.models.catalogue import kind_of
from tui_vision.models.model import FeedingOptions
from tui_vision.options.table import (
    Given,
    dials_from,
    feeding_from,
    models_from,
    one_of,
    skip_from,
    source_from,
)
from tui_vision.shell import shell_word


def started(controls: Controls[State], given: Given, lab: Lab) -> State:
    """The opening state, with these settings."""
    source = source_from(given, Source())
    return configured(opening(controls, source, lab.datasets.get(source).result()), given, lab)


def configured(state: State, given: Given, lab: Lab) -> State:
    for name in given:
        one_of("setting", name, SETTINGS)
    if (source := source_from(given, state.setup.source)) != state.setup.source:
        state = with_data(state, source, lab.datasets.get(source).result())
    state = _with_models(state, given).trying(dials=dials_from(given, state.setup.dials))
    if paths := given.get("picture"):
        state = _with_pictures(state, paths)
    state = state.trying(skip=skip_from(given, state.setup.skip))
    for name, setting in SETTINGS.items():
        texts = given.get(name, ())
        for text in texts if setting.repeatable else texts[-1:]:
            if setting.read is not None:
                state = setting.read(state, text)
            elif setting.ask is not None:
                state = setting.ask(state, lab, text)
    changes_maps = given.keys() & {"kernel", "dials", "padding", "conv-stride", "dilation", "inspect"}
    return fitted(state) if changes_maps else state


def _with_models(state: State, given: Given) -> State:
    state = state.lining_up(feeding=feeding_from(given, state.lineup.feeding))
    if not given.get("model"):
        return state
    models = models_from(given, state.lineup.models)
    own = tuple(name for name in models if kind_of(name) == "user")
    return state.lining_up(models=models, chosen=models[0], own_models=own)


def _with_pictures(state: State, paths: Sequence[str]) -> State:
    """One bad picture among many is named, and the rest are kept."""
    versions = tuple(version_of(picture_path(path)) for path in paths)
    pictures, faults = _read_pictures(tuple(paths), state.setup.source.options.grey, versions)
    if not pictures:
        raise InputError(faults)
    state = opened(state.lining_up(pictures=pictures), pictures[0])
    return state.failing(faults) if faults else state


@lru_cache(maxsize=2)
def _read_pictures(paths: tuple[str, ...], grey: bool, versions: object) -> tuple[tuple[Picture, ...], str]:
    """An action that waits for a result about a picture is tried again, and must then ask about the same object."""
    pictures, faults = [], []
    for path in paths:
        try:
            pictures.append(read_picture(path, grey))
        except InputError as error:
            faults.append(str(error))
    return tuple(pictures), "; ".join(faults)


def command_line(state: State) -> tuple[str, ...]:
    """The shell words that reopen this screen."""
    if all(name in RECIPES for name in state.lineup.models):
        state = state.lining_up(feeding=FeedingOptions())  # It would be refused, since none of these obeys it.
    usual = opening(state.controls, Source(), state.dataset)
    words = ["vision-tui"]
    for name, setting in SETTINGS.items():
        value = setting.write(state)
        if value is True:
            words.append(f"--{name}")
        elif value is not None and value != setting.write(usual):
            for item in value if isinstance(value, list) else [value]:
                word = _as_a_path(str(item)) if name == "picture" else f"--{name}={item}"
                words.append(shell_word(word, state.appearance.ascii))
    return tuple(words)


def _as_a_path(name: str) -> str:
    """So that it is not taken for an option."""
    return f"./{name}" if name.startswith("-") else name
