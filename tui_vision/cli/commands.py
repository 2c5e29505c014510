"""The table of commands, their arguments, and how each can end."""

import argparse
import gc
import os
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

from tui_vision import __version__
from tui_vision.cli.output import complain
from tui_vision.errors import InputError
from tui_vision.explorer.settings import SETTINGS, Settings

_DATA = ("data", "test-data", "label-column", "image-shape", "labels", "classes", "experiment")
_MODELS = (*_DATA, "model", "input-scale", "dials", "border")
_EVERYDAY = (*_MODELS, "alter", "index", "kernel", "theme")


class Command(NamedTuple):
    summary: str
    module: str  # has `run(options, settings) -> exit code`, and is imported only when it is used
    settings: tuple[str, ...]


COMMANDS = {
    "": Command("See how image classifiers work, and where they break.", "explore", tuple(SETTINGS)),
    "tour": Command("open the explorer on the tour", "explore", ("theme",)),
    "show": Command(
        "print the main screen's pictures and predictions",
        "show",
        (*_MODELS, "alter", "index", "kernel", "padding", "response"),
    ),
    "score": Command("held-out accuracy of each model under each --alter", "score", (*_MODELS, "subset")),
    "audit": Command("each model over a grid of shifts and rotations", "audit", (*_MODELS, "subset")),
    "predict": Command("each model's answer for each picture", "predict", (*_MODELS, "alter", "skip")),
    "features": Command("write pooled features to an .npy file", "features", (*_DATA, "dials", "subset")),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.endswith("expected one argument"):
            message += "; join a value that starts with - to its option by ="
        raise InputError(f"{message}; see {self.prog} --help")


def parser_for(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    listing = "".join(f"\n  {other:10}{about.summary}" for other, about in COMMANDS.items() if other)
    parser = _Parser(
        prog=f"vision-tui {name}".strip(),
        usage="%(prog)s "
        + {"": "[COMMAND | PICTURE...]", "tour": "[LESSON]", "predict": "FILE..."}.get(name, "")
        + " [options]",
        description=command.summary + ("" if name else f"\n\ncommands, each with its own --help:{listing}"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_own_arguments(parser, name)
    rare = parser.add_argument_group("the rest of the screen, as the C key writes it") if not name else parser
    for setting_name in command.settings:
        setting = SETTINGS[setting_name]
        if setting_name == "picture":
            parser.add_argument("picture", nargs="*", metavar=setting.metavar, help=setting.help)
        else:
            group = parser if setting_name in _EVERYDAY else rare
            group.add_argument(
                f"--{setting_name}", dest=setting_name, action="append", metavar=setting.metavar, help=setting.help
            )
    parser.add_argument(
        "--ascii", action="store_true", help="send only ASCII (the default where the locale is not UTF-8)"
    )
    return parser


def _add_own_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    if name in ("", "tour"):
        add("--no-mouse", action="store_true", help="leave the mouse to the terminal")
    elif name != "features":
        add("--json", action="store_true", help="print JSON")
    match name:
        case "":
            add("--version", action="version", version=f"vision-tui {__version__}")
        case "tour":
            add("lesson", nargs="?", metavar="LESSON", help="a number from 1 to 9, a name, or a .toml file")
        case "score":
            add(
                "--alter",
                dest="alterations",
                action="append",
                metavar="LIST",
                help=f"repeatable: {SETTINGS['alter'].help}",
            )
        case "audit":
            add("--shift", type=int, default=1, metavar="N", help="every whole shift up to N on both axes (default: 1)")
            add("--rotate", type=float, default=10, metavar="DEGREES", help="either way, in steps of 5 (default: 10)")
            add("--limit", type=int, metavar="IMAGES", help="use only this many held-out images")
            add("--fail-under", metavar="SHARE", help="exit 1 if a worst-case accuracy is below this: 0.9 or 90%%")
            add("--curves", action="store_true", help="add accuracy against rotation, lighting, zoom and noise")
            add("--heat-maps", metavar="FILE", help="save the heat maps as a .png or .svg picture")
        case "predict":
            add("files", nargs="+", metavar="FILE", help="pictures")
        case "features":
            add("--out", required=True, metavar="FILE.npy", help="one float32 row an image, in the data's order")
    if name in ("audit", "features"):
        add("--force", action="store_true", help="replace the output file if it exists")


def parse(arguments: list[str]) -> tuple[argparse.Namespace, Settings]:
    name = arguments[0] if arguments and arguments[0] in COMMANDS else ""
    options = parser_for(name).parse_intermixed_args(arguments[bool(name) :])
    options.command = name
    return options, {setting: values for setting in COMMANDS[name].settings if (values := getattr(options, setting))}


def run(arguments: list[str]) -> int:
    try:
        options, settings = parse(arguments)
        command = import_module(f"tui_vision.cli.{COMMANDS[options.command].module}")
        gc.freeze()  # What has been imported is here to stay, and need never be searched.
        gc.enable()
        code: int = command.run(options, settings)
        sys.stdout.flush()
        return code
    except InputError as error:
        complain(error)
        return 2
    except MemoryError:
        complain("not enough memory for that; use fewer or smaller images")
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it flushes at exit
        return 141  # as if by SIGPIPE
