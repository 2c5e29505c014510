"""What this terminal can show."""

import locale
import os
import sys
from typing import NamedTuple

from tui_vision.errors import InputError

_TEXT_COMMANDS = "or use the text commands: show, score, audit, predict"


class Terminal(NamedTuple):
    colours: int = 256  # or 16, or 0
    ascii: bool = False


def writes_unicode() -> bool:
    # Python turns on its UTF-8 mode by itself under LANG=C, where the terminal promises only ASCII.
    in_the_c_locale = sys.flags.utf8_mode and sys.version_info < (3, 15) and not os.environ.get("PYTHONUTF8")
    encodings = [sys.stdout.encoding or ""] + ([locale.getencoding()] if os.name == "posix" else [])
    return not in_the_c_locale and all(name.lower().replace("-", "") == "utf8" for name in encodings)


def this_terminal(ascii: bool) -> Terminal:
    """Raises if there is no terminal fit to draw on."""
    if not all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise InputError(f"the explorer needs a terminal; connect with ssh -t, {_TEXT_COMMANDS}")
    kind = os.environ.get("TERM", "").lower()
    if kind in ("dumb", "unknown"):
        raise InputError(f"a terminal with TERM={kind} cannot draw the explorer; set TERM=xterm, {_TEXT_COMMANDS}")
    if os.environ.get("NO_COLOR") or kind.startswith("vt"):
        colours = 0
    elif os.environ.get("COLORTERM") in ("truecolor", "24bit") or kind.endswith(("256color", "kitty")):
        colours = 256
    else:
        colours = 16
    # The Linux console speaks UTF-8, but its font lacks most of the bars and corners.
    return Terminal(colours, ascii or kind.startswith(("vt", "linux")) or not writes_unicode())
