"""Making any text safe to show, in any terminal."""

import locale
import os
import re
import sys
import unicodedata

# Control characters, line and direction overrides, and the stand-ins for a file name's undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_STAND_INS = {
    "╭╮╰╯┤┴└┬": "+", "─−–—╌": "-", "│": "|", "━": "=", "←‹": "<", "→›▸": ">", "↑": "^", "↓": "v", "↗↙": "/",
    "↖↘": "\\", "×✗": "x", "✓": "+", "·…": ".", "°": " ", "Δ": "d", "±": "~", "⌊": "[", "⌋": "]",
    "▁": "_", "▂▃": ".", "▄▅": ":", "▆▇": "|", "█▀": "#", "╸": "-", "“”": '"', "’": "'",
}  # fmt: skip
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
    """One ASCII character for each character.

    >>> ascii_only("8×8 → é")
    '8x8 > ?'
    """
    return text.translate(_TO_ASCII).encode("ascii", "replace").decode()


def byte_size(count: float) -> str:
    """
    >>> byte_size(31_457_280_000)
    '31.5 GB'
    """
    unit, size = ("GB", 1e9) if count >= 25e7 else ("MB", 1e6) if count >= 25e4 else ("kB", 1e3)
    return f"{count / size:,.1f} {unit}"


def whole_percent(share: float) -> int:
    """Rounded, except that 100 means all.

    >>> whole_percent(0.459), whole_percent(0.998), whole_percent(1)
    (46, 99, 100)
    """
    return 100 if share >= 1 else min(99, round(share * 100))


def markdown_text(text: str) -> str:
    r"""Text that Markdown shows as it is.

    >>> print(markdown_text("a *b* <i> [c](d)"))
    a \*b\* \<i> \[c](d)
    """
    return re.sub(r"([\\`*_<\[&~]|^[#>+-])", r"\\\1", harmless(text))


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "image"), counted(2000, "pose")
    ('1 image', '2,000 poses')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
