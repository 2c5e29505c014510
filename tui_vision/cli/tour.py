"""`vision-tui tour`: the explorer, opened on a lesson."""

from argparse import Namespace
from typing import NoReturn

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.explore import add_no_mouse, launch
from tui_vision.cli.output import progress
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.settings import option_of, started
from tui_vision.explorer.tour.flow import at_step
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.ui.controls import CONTROLS


def add_arguments(parser: CommandParser) -> None:
    parser.add("lesson", nargs="?", metavar="LESSON", help="a number, a name, or a .toml file")
    parser.add_options(["theme"], ["theme"], {"theme": option_of("theme")})
    add_no_mouse(parser)


def run(arguments: Namespace) -> NoReturn:
    with progress(arguments.ascii) as bar:
        lab = Lab(bar)
        state = started(CONTROLS, arguments.given, lab).going_to("tour")
        if arguments.lesson is not None:
            state = at_step(state, lab, find_lesson(arguments.lesson, CONTROLS), 0)
    launch(state, lab, arguments)
