"""`vision-tui` and `vision-tui tour`."""

import gc
import os
import sys
from argparse import Namespace
from difflib import get_close_matches
from typing import NoReturn

from tui_vision.cli.commands import COMMANDS
from tui_vision.cli.output import progress
from tui_vision.data import SAMPLE_PHOTOS
from tui_vision.errors import InputError, unknown
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.session import Session
from tui_vision.explorer.settings import Settings, configured
from tui_vision.explorer.tour.flow import at_step
from tui_vision.models.user.loading import is_user_model
from tui_vision.ui.terminal.capabilities import this_terminal


def run(options: Namespace, settings: Settings) -> NoReturn:
    session = _session(options, settings)  # First, so that a bad option is named with or without a terminal.
    terminal = this_terminal(options.ascii)

    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")  # Plain keys survive SSH and tmux.
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "256" if terminal.colours == 256 else "standard"
    for size in ("COLUMNS", "LINES"):  # They would outlive the first resize.
        os.environ.pop(size, None)
    gc.disable()
    from tui_vision.ui.app import Explorer

    gc.freeze()  # A full collection over all the modules would stall a key for longer than its frame.
    gc.enable()
    sys.setswitchinterval(0.001)  # How long a key may wait for a thread that is scoring.
    app = Explorer(session, terminal)
    app.run(mouse=not options.no_mouse)
    if app.crash is not None:
        raise app.crash
    sys.stdout.flush()
    os._exit(0)  # Without waiting for a user's model that is in the middle of something.


def _session(options: Namespace, settings: Settings) -> Session:
    for word in settings.get("picture", ())[:1]:
        if word in COMMANDS and not os.path.lexists(word):
            raise InputError(f"the command goes before its options: vision-tui {word} --option ...")
        if word.isalpha() and word not in SAMPLE_PHOTOS and not os.path.lexists(word):
            raise unknown("command or picture", word, get_close_matches(word, COMMANDS) or filter(None, COMMANDS))
    with progress(options.ascii) as bar:
        lab = Lab(bar)
        state = configured(settings, lab)
        for name in filter(is_user_model, state.models):
            if error := lab.slot(state, name).error:
                raise InputError(error)
        if not state.dataset.classes and "model" not in settings:
            state = state.but(models=state.models[:1])
        if options.command == "tour":
            state = state.but(view="tour")
            if options.lesson is not None:
                from tui_vision.explorer.tour.reader import find_lesson

                state = at_step(state, lab, find_lesson(options.lesson), 0)
    return Session(state, lab)
