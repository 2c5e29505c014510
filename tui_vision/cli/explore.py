"""`vision-tui`: the explorer."""

import gc
import os
import sys
from argparse import Namespace
from difflib import get_close_matches
from typing import NoReturn

from tui_vision import __version__
from tui_vision.cli.commands import COMMANDS, CommandParser
from tui_vision.cli.output import progress
from tui_vision.data import SAMPLE_PHOTOS
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.configuring import started
from tui_vision.explorer.session import Session
from tui_vision.explorer.settings import SETTINGS, option_of
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES
from tui_vision.models.catalogue import open_model
from tui_vision.options.table import Given, one_of
from tui_vision.options.unused import refuse_unused
from tui_vision.progress import OnProgress, silently
from tui_vision.ui.controls import CONTROLS
from tui_vision.ui.terminal.capabilities import prepare_textual, this_terminal

_EVERYDAY = ("data", "model", "alter", "view", "theme")


def add_arguments(parser: CommandParser) -> None:
    table = {name: option_of(name) for name in SETTINGS}
    table["view"] = table["view"]._replace(help=f"to start in: {', '.join(view.name for view in CONTROLS.views)}")
    pictures = table.pop("picture")
    parser.add("pictures", nargs="*", metavar=pictures.metavar, help=pictures.help)
    parser.add_options(table, _EVERYDAY, table)
    add_no_mouse(parser)
    parser.add("--version", action="version", version=f"vision-tui {__version__}", help="show it", everyday=True)
    parser.add_examples(
        "vision-tui",
        "vision-tui flower --model resnet50",
        "vision-tui audit --data photos/ --model net.onnx --report report.html",
    )


def add_no_mouse(parser: CommandParser) -> None:
    parser.add("--no-mouse", action="store_true", help="leave the mouse to the terminal")


def run(arguments: Namespace) -> NoReturn:
    with progress(arguments.ascii) as bar:  # First, so that a bad option is named with or without a terminal.
        lab = Lab(bar, in_a_hurry=True)
        state = state_from(arguments, lab, bar)
    launch(state, lab, arguments)


def state_from(arguments: Namespace, lab: Lab, on_progress: OnProgress = silently) -> State:
    _check_first_word(arguments.pictures)
    state = started(CONTROLS, _with_its_view({**arguments.given, "picture": arguments.pictures}), lab)
    refuse_unused(arguments.given, state.lineup.models, shows_features=True)
    for name in state.lineup.models:
        if name not in RECIPES:
            open_model(name, on_progress)  # Finding how to feed it may take long, and goes on behind the screen.
    if not len(state.dataset.train) and "model" not in arguments.given:  # One row is enough to say that none can learn.
        return state.lining_up(models=state.lineup.models[:1])
    return state


def _check_first_word(words: list[str]) -> None:
    if not words or os.path.lexists(word := words[0]):
        return
    if word in COMMANDS:
        raise InputError(f"the command goes before its options: vision-tui {word} --option ...")
    if word.isalpha() and word not in SAMPLE_PHOTOS:
        raise unknown("command or picture", word, get_close_matches(word, COMMANDS) or filter(None, COMMANDS))


def _with_its_view(given: Given) -> Given:
    """A page or a panel opens the view that has it, and is refused beside one that does not."""
    views = {view.name: view for view in CONTROLS.views}
    if "view" in given:
        name = one_of("view", given["view"][-1], views)
        views = {name: views[name]}
    for kind in [kind for kind in ("page", "panel") if kind in given]:
        parts = {name: view.page_names if kind == "page" else view.panels for name, view in views.items()}
        if not (choices := dict.fromkeys(part for names in parts.values() for part in names)):
            raise InputError(f"the {' and '.join(views)} view has no {kind}s; leave out --{kind}")
        chosen = one_of(f"{next(iter(views))} {kind}" if len(views) == 1 else kind, given[kind][-1], choices)
        views = {name: view for name, view in views.items() if chosen in parts[name]}
        given = {**given, "view": [next(iter(views))]}
    return given


def launch(state: State, lab: Lab, arguments: Namespace) -> NoReturn:
    terminal = this_terminal(arguments.ascii)
    session = Session(state.appearing(colours=terminal.colours, ascii=terminal.ascii), lab)
    prepare_textual(terminal)
    gc.disable()
    from tui_vision.ui.app import Explorer

    gc.freeze()  # A full collection over all the modules would stall a key for longer than its frame.
    gc.enable()
    sys.setswitchinterval(0.001)  # How long a key may wait for a thread that is scoring.
    app = Explorer(session)
    app.run(mouse=not arguments.no_mouse)
    if app.crash is not None:
        raise app.crash
    sys.stdout.flush()
    os._exit(0)  # Without waiting for a user's model that is in the middle of something.
