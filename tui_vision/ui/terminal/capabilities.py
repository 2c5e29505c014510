"""What this terminal can show."""

import os
import re
import sys

from tui_vision.errors import InputError
from tui_vision.explorer.appearance import TRUE_COLOUR, Appearance
from tui_vision.text import writes_unicode

_TEXT_COMMANDS = "or use the text commands: show, score, audit, predict"
# SSH forwards TERM and seldom COLORTERM, so these are known by name.
_TRUE_COLOUR_TERMINALS = ("kitty", "ghostty", "alacritty", "foot", "wezterm", "contour", "rio", "iterm2", "direct")


def this_terminal(ascii: bool) -> Appearance:
    """Raises if there is no terminal fit to draw on."""
    if not all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise InputError(f"the explorer needs a terminal; connect with ssh -t, {_TEXT_COMMANDS}")
    kind = os.environ.get("TERM", "").lower()
    if kind in ("dumb", "unknown"):
        raise InputError(f"a terminal with TERM={kind} cannot draw the explorer; set TERM=xterm, {_TEXT_COMMANDS}")
    # The Linux console speaks UTF-8, but its font lacks most of the bars and corners.
    only_ascii = ascii or _is_a_dec_terminal(kind) or kind.startswith("linux") or not writes_unicode()
    return Appearance(colours=_colours(kind), ascii=only_ascii)


def _is_a_dec_terminal(kind: str) -> bool:
    """Such as the VT100, which had no colour. `vte` is GNOME's, and has."""
    return re.match(r"vt\d", kind) is not None


def _colours(kind: str) -> int:
    if os.environ.get("NO_COLOR") or _is_a_dec_terminal(kind):
        return 0
    # GNU screen passes on COLORTERM from the terminal outside it, but before version 5 not true colour itself.
    inside_screen = kind.startswith("screen") and "TMUX" not in os.environ
    promised = os.environ.get("COLORTERM", "").lower() in ("truecolor", "24bit") and not inside_screen
    in_windows_terminal = not kind and "WT_SESSION" in os.environ
    if promised or in_windows_terminal or set(kind.split("-")) & set(_TRUE_COLOUR_TERMINALS):
        return TRUE_COLOUR
    return 256 if "256color" in kind or kind.startswith("vte") or "COLORTERM" in os.environ else 16


def prepare_textual(appearance: Appearance) -> None:
    """Call this before Textual is imported, which is when it reads its settings."""
    # Plain keys survive SSH and tmux. But on Windows Textual always asks for kitty's, so there it must read them.
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "0" if sys.platform == "win32" else "1"
    # Or Textual asks for resizes as escape sequences and for the mouse in pixels, and divides by a size of zero.
    os.environ["TEXTUAL_SMOOTH_SCROLL"] = "0"
    os.environ["TEXTUAL_COLOR_SYSTEM"] = {TRUE_COLOUR: "truecolor", 256: "256"}.get(appearance.colours, "standard")
    for size in ("COLUMNS", "LINES"):  # They would outlive the first resize.
        os.environ.pop(size, None)
