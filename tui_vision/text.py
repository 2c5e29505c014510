"""Text for people: safe in any terminal, with numbers and lists written in one way."""

import csv
import io
import locale
import os
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, line and direction overrides, and the stand-ins for a file name's undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_STAND_INS = {
    "╭╮╰╯┤┴└┬": "+", "─−–—╌": "-", "│": "|", "━": "=", "←‹": "<", "→›▸": ">", "↑": "^", "↓": "v", "↗↙": "/",
    "↖↘": "\\", "×✗": "x", "✓": "+", "·…": ".", "°": " ", "Δ": "d", "±": "~", "⌊": "[", "⌋": "]",
    "▁": "_", "▂▃": ".", "▄▅": ":", "▆": "=", "▇█▀": "#", "╸": "-", "“”": '"', "’": "'",
}  # fmt: skip
# Replaced whole, by text of the same length. With > for → and + for ✓, they would read as sums: 96% > 46%, 7 + 99%.
_PHRASES = {" →  ": " -> ", " → ": " ->", " ✓ ": " ok"}
_TO_ASCII = {ord(glyph): stand_in for glyphs, stand_in in _STAND_INS.items() for glyph in glyphs}


def writes_unicode() -> bool:
    # Python turns on its UTF-8 mode by itself under LANG=C, where the terminal promises only ASCII.
    in_the_c_locale = sys.flags.utf8_mode and sys.version_info < (3, 15) and not os.environ.get("PYTHONUTF8")
    encodings = [sys.stdout.encoding or ""] + ([locale.getencoding()] if os.name == "posix" else [])
    return not in_the_c_locale and all(name.lower().replace("-", "") == "utf8" for name in encodings)


def harmless(text: str) -> str:
    r"""Text that cannot move the cursor or start an escape sequence.

    >>> harmless("a\x1b[2J.png")
    'a?[2J.png'
    """
    return _UNSAFE.sub("?", unicodedata.normalize("NFC", text))


def ascii_only(text: str) -> str:
    """The same length, so that columns stay in line.

    >>> ascii_only("8×8 →  é")
    '8x8 -> ?'
    """
    for phrase, stand_in in _PHRASES.items():
        text = text.replace(phrase, stand_in)
    return text.translate(_TO_ASCII).encode("ascii", "replace").decode()


def byte_size(count: float) -> str:
    """
    >>> byte_size(31_457_280_000)
    '31.5 GB'
    """
    unit, size = ("GB", 1e9) if count >= 25e7 else ("MB", 1e6) if count >= 25e4 else ("kB", 1e3)
    return f"{count / size:,.1f} {unit}"


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "image"), counted(2000, "pose")
    ('1 image', '2,000 poses')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def percent_digits(share: float, decimals: int = 1) -> str:
    """Rounded, except that 100 means all.

    >>> percent_digits(0.4567), percent_digits(0.99996)
    ('45.7', '99.9')
    """
    highest = 100 if share >= 1 else 100 - 10**-decimals
    return f"{min(100 * share, highest):.{decimals}f}"


def percent(share: float, decimals: int = 1) -> str:
    return f"{percent_digits(share, decimals)}%"


def whole_percent(share: float) -> int:
    """
    >>> whole_percent(0.459), whole_percent(0.998), whole_percent(1)
    (46, 99, 100)
    """
    return int(percent_digits(min(share, 1), decimals=0))


def one_line(message: object) -> str:
    """Another library's message, fit to quote."""
    return textwrap.shorten(str(message), 240, placeholder="…")


def first_few(names: Sequence[str], most: int = 10) -> str:
    """The start of a list that may be long, for a message."""
    return ", ".join([*names[:most], "…"] if len(names) > most else names)


def csv_line(cells: Iterable[object]) -> str:
    """
    >>> csv_line(["cat", "candle, taper"])
    'cat,"candle, taper"'
    """
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()
