"""Results go to stdout; progress and errors go to stderr."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tui_vision.errors import InputError
from tui_vision.text import ascii_only, harmless
from tui_vision.ui.terminal.capabilities import writes_unicode

_LOG_INTERVAL = 5.0  # seconds between lines of progress, where there is no terminal to redraw one in


def _printable(line: str, ascii: bool = False) -> str:
    return harmless(line) if writes_unicode() and not ascii else ascii_only(harmless(line))


def emit(lines: Iterable[str], ascii: bool) -> None:
    for line in lines:
        print(_printable(line, ascii).rstrip())


def emit_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def complain(problem: object) -> None:
    print(_printable(f"vision-tui: {problem}"), file=sys.stderr)


def table(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Aligned columns. The first `left` are text, and the rest figures."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - cell_len(cell))
        return cell + padding if place < left else padding + cell

    return ["  ".join(padded(place, cell) for place, cell in enumerate(row)) for row in rows]


class Progress:
    """A bar on a terminal, and now and then a line in a log. Quick work shows neither."""

    def __init__(self, ascii: bool) -> None:
        self._ascii = ascii
        self._on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._due = time.monotonic() + (0.2 if self._on_terminal else 1.0)
        self._showing = False

    def __call__(self, label: str, share: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.1 if self._on_terminal else _LOG_INTERVAL)
        if self._on_terminal:
            done = round(share * 24)
            line = _printable(f"{label[-44:]} {'━' * done}{'─' * (24 - done)} {share:4.0%}", self._ascii)
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
            self._showing = True
        else:
            print(_printable(f"{label} {share:.0%}", self._ascii), file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._showing:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._showing = False


@contextmanager
def progress(ascii: bool) -> Iterator[Progress]:
    bar = Progress(ascii)
    try:
        yield bar
    finally:
        bar.clear()


def destination(name: str, suffixes: tuple[str, ...], force: bool) -> Path:
    """Checked before the work, so that none is wasted."""
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name should end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if os.path.lexists(path) and not force:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise InputError(f"{path} already exists; give --force to replace it, or another name")
        print(_printable(f"{path} already exists. Replace it? [y/N] "), end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError(f"{path} is left as it was")
    return path
