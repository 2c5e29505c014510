"""The table of commands, and reading their arguments.

A command is a module with `add_arguments(parser)` and `run(arguments) -> exit code`. It is imported only when used.
"""

import argparse
import gc
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, NoReturn, Protocol

from tui_vision.cli.output import emit
from tui_vision.errors import InputError
from tui_vision.options.table import OPTIONS


class Command(NamedTuple):
    summary: str
    module: str
    operands: str = ""  # what comes before the options


COMMANDS = {
    "": Command("See how image classifiers work, and where they break.", "explore", "[COMMAND | PICTURE...]"),
    "tour": Command("open the explorer on the tour", "tour", "[LESSON]"),
    "show": Command("print the main screen's pictures and predictions", "show"),
    "score": Command("held-out accuracy of each model under each --alter", "score"),
    "audit": Command("each model over a grid of shifts and rotations", "audit"),
    "predict": Command("each model's answer for each picture", "predict", "FILE..."),
    "layers": Command("how far each layer of a network changes under --alter", "layers", "[PICTURE]"),
    "features": Command("write pooled features to an .npy file", "features"),
}

# Whoever gives one of these twice means both, so obeying only the last would mislead.
_NOT_TWICE = {
    "data": "; to score on other images, give --test-data",
    "test-data": "",
    "alter": ", with commas between its parts",
    "dials": ", with commas between its parts",
}


class DescribedOption(Protocol):
    @property
    def metavar(self) -> str:
        """Empty for a switch."""
        ...

    @property
    def help(self) -> str: ...


class CommandParser(argparse.ArgumentParser):
    """`--help` shows a command's everyday options and its examples, and `--help-all` shows every option."""

    def __init__(self, name: str, lists_everything: bool = False) -> None:
        command = COMMANDS[name]
        listing = "".join(f"\n  {other:10}{about.summary}" for other, about in COMMANDS.items() if other)
        super().__init__(
            prog=f"vision-tui {name}".strip(),
            usage=" ".join(f"%(prog)s {command.operands} [options]".split()),
            description=command.summary + ("" if name else f"\n\ncommands, each with its own --help:{listing}"),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self._lists_everything = lists_everything
        self.option_names: list[str] = []
        self.add_argument("--help-all", action="help", help="show every option, the rare ones too")

    def add(self, *flags: str, help: str, everyday: bool = False, **how: Any) -> None:
        """An argument of this command alone, as for `add_argument`."""
        listed = everyday or self._lists_everything or not flags[0].startswith("-")
        self.add_argument(*flags, help=help if listed else argparse.SUPPRESS, **how)

    def add_options(
        self, names: Iterable[str], everyday: Collection[str] = (), table: Mapping[str, DescribedOption] = OPTIONS
    ) -> None:
        """Options from a table. Their texts are gathered in `arguments.given`, where a switch's text is "yes"."""
        for name in names:
            metavar = table[name].metavar
            how = {"action": "append", "metavar": metavar} if metavar else {"action": "append_const", "const": "yes"}
            self.add(f"--{name}", help=table[name].help.replace("%", "%%"), everyday=name in everyday, dest=name, **how)
            self.option_names.append(name)

    def add_json(self) -> None:
        self.add("--json", action="store_true", help="print JSON", everyday=True)

    def add_examples(self, *commands: str) -> None:
        self.epilog = "examples:" + "".join(f"\n  {command}" for command in commands).replace("%(", "%%(")

    def print_help(self, file: object = None) -> None:
        emit(self.format_help().splitlines(), ascii=False)

    def error(self, message: str) -> NoReturn:
        if message.endswith("expected one argument"):
            message += "; join a value that starts with - to its option by ="
        raise InputError(f"{message}; see {self.prog} --help")


def parser_for(name: str, lists_everything: bool = False) -> CommandParser:
    parser = CommandParser(name, lists_everything)
    _module_of(name).add_arguments(parser)
    parser.add("--ascii", action="store_true", help="send only ASCII (the default where the locale is not UTF-8)")
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    """Besides each argument, the result has `command`, `given`, and the `words` that were typed."""
    name = words[0] if words and words[0] in COMMANDS else ""
    parser = parser_for(name, lists_everything="--help-all" in words)
    arguments = parser.parse_intermixed_args(words[1:] if name else words)
    arguments.command, arguments.words = name, words
    arguments.given = {option: texts for option in parser.option_names if (texts := getattr(arguments, option))}
    for option, advice in _NOT_TWICE.items():
        if len(set(arguments.given.get(option, ()))) > 1:
            raise InputError(f"--{option} is given twice; give it once{advice}")
    return arguments


def run(words: list[str]) -> int:
    arguments = parse(words)
    gc.freeze()  # What has been imported is here to stay, and need never be searched.
    gc.enable()
    code: int = _module_of(arguments.command).run(arguments)
    return code


def _module_of(name: str) -> Any:
    return import_module(f"tui_vision.cli.{COMMANDS[name].module}")
