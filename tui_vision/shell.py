"""Commands that can be shown on any terminal, and pasted into a shell."""

import os
import shlex
from collections.abc import Iterable

from tui_vision.text import harmless


def shell_word(word: str, ascii: bool = False) -> str:
    r"""One argument, quoted. Whatever could not be shown as it is, is spelt out byte by byte inside $'...'.

    >>> print(shell_word("--data=my photos"), shell_word("a\nb.png"), shell_word("é.png", ascii=True))
    --data='my photos' $'a\012b.png' $'\303\251.png'
    """
    option, equals, value = word.partition("=")
    if equals and option.startswith("--") and option[2:].replace("-", "").isalnum() and option.isascii():
        return f"{option}={_quoted(value, ascii)}"
    return _quoted(word, ascii)


def shell_command(words: Iterable[str], ascii: bool = False) -> str:
    return " ".join(shell_word(word, ascii) for word in words)


def _quoted(text: str, ascii: bool) -> str:
    if harmless(text) == text and (text.isascii() or not ascii):
        return shlex.quote(text)
    return "$'" + "".join(map(_spelt, os.fsencode(text))) + "'"


def _spelt(byte: int) -> str:
    is_plain = ord(" ") <= byte <= ord("~") and chr(byte) not in "'\\!"
    return chr(byte) if is_plain else f"\\{byte:03o}"
