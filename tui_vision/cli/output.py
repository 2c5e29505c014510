"""Results go to stdout; progress and errors go to stderr."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO

from tui_vision.errors import InputError
from tui_vision.text import ascii_only, harmless, writes_unicode

_LOG_INTERVAL = 5.0  # seconds between lines of progress, where there is no terminal to redraw one in

# Where results go while `stdout_for_results_only` has sent everything else to stderr.
_results: ContextVar[TextIO] = ContextVar("results")


def _printable(line: str, ascii: bool = False) -> str:
    return harmless(line) if writes_unicode() and not ascii else ascii_only(harmless(line))


def write(text: str) -> None:
    """Send results on their way at once, so that a full disk is found out before the exit code is chosen."""
    stream = _results.get(sys.stdout)
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        _abandon(stream)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write the results: {error.strerror or error}") from error


def _say(text: str) -> None:
    """Write to stderr. If that fails there is nowhere left to say so, and the work may as well go on."""
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Discard a broken stream's text. Otherwise Python would try it again at exit, and fail with a traceback."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())
        stream.flush()


def emit(lines: Iterable[str], ascii: bool) -> None:
    write("".join(f"{_printable(line, ascii).rstrip()}\n" for line in lines))


def emit_json(value: Any) -> None:
    write(json.dumps(value, indent=2) + "\n")


def emit_json_list(parts: Iterable[Sequence[Any]]) -> None:
    """The same text as `emit_json` of all the parts' items, with only one part in memory at a time."""
    started = False
    for items in filter(None, parts):
        write(("," if started else "[") + json.dumps(items, indent=2).removeprefix("[").removesuffix("\n]"))
        started = True
    write("\n]\n" if started else "[]\n")


def complain(problem: object) -> None:
    _say(_printable(f"vision-tui: {problem}") + "\n")


@contextmanager
def stdout_for_results_only() -> Iterator[None]:
    """Whatever else is printed goes to stderr, even by a model's native code, which knows nothing of `sys.stdout`."""
    write("")
    with ExitStack() as undo:
        results = _results.get(sys.stdout)
        if results is sys.__stdout__:
            results = undo.enter_context(os.fdopen(os.dup(1), "w", encoding=results.encoding, errors=results.errors))
            undo.callback(os.dup2, results.fileno(), 1)
            undo.callback(_flush_what_was_printed, sys.stdout)
            os.dup2(2, 1)
        undo.callback(_results.reset, _results.set(results))
        undo.enter_context(redirect_stdout(sys.stderr))
        yield


def _flush_what_was_printed(stdout: TextIO) -> None:
    """Python and the C library each hold text back, and would send it later, when stdout is stdout again."""
    import ctypes

    with suppress(OSError):
        stdout.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)


class ProgressBar:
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
            _say(f"\r{line}\x1b[K")
            self._showing = True
        else:
            _say(_printable(f"{label} {share:.0%}", self._ascii) + "\n")

    def clear(self) -> None:
        if self._showing:
            _say("\r\x1b[K")
            self._showing = False


@contextmanager
def progress(ascii: bool) -> Iterator[ProgressBar]:
    bar = ProgressBar(ascii)
    try:
        yield bar
    finally:
        bar.clear()


def destination(name: str, suffixes: tuple[str, ...], force: bool) -> Path:
    """Checked before the work, so that none is wasted."""
    from tui_vision.data.reading import user_path  # Here, or --version would wait for numpy.

    path = user_path(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name should end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if os.path.lexists(path) and not force:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise InputError(f"{path} already exists; give --force to replace it, or another name")
        _say(_printable(f"{path} already exists. Replace it? [y/N] "))
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError(f"{path} is left as it was")
    return path
