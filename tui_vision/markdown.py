"""Any text, written so that Markdown shows it as it is."""

import re

from tui_vision.text import harmless


def markdown_text(text: str) -> str:
    r"""Text that Markdown shows as it is.

    >>> print(markdown_text("a *b* <i> [c](d)"))
    a \*b\* \<i> \[c](d)
    """
    return re.sub(r"([\\`*_<\[&~]|^[#>+-])", r"\\\1", harmless(text))


def code_span(text: str) -> str:
    """
    >>> code_span("a`b")
    '``a`b``'
    """
    ticks = _more_ticks_than(text, least=1)
    needs_room = text.strip() and (text[0] in "` " or text[-1] in "` ")
    return f"{ticks} {text} {ticks}" if needs_room else f"{ticks}{text}{ticks}"


def code_block(text: str, language: str = "text") -> str:
    fence = _more_ticks_than(text, least=3)
    return f"{fence}{language}\n{text}\n{fence}"


def _more_ticks_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
