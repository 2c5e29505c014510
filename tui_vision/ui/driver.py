"""Textual's Unix driver, made safe for a connection that may drop, lag or send anything."""

import codecs
import os
import re
import select
import signal
import threading
import time

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.events import CursorPosition

from tui_vision.ui.link import Link

_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b\[M.{0,2}\Z|\x1b\[(2|20|200)?\Z", re.DOTALL)
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_PASTE_KEPT = 4096  # bytes; Textual's parser would take seconds over a megabyte
_POLL = 0.05


class InputFilter:
    """Bytes from the terminal -> text that Textual's parser is safe with."""

    def __init__(self) -> None:
        self._held = b""
        self._paste: bytes | None = None
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode

    def feed(self, data: bytes) -> str:
        data, self._held, ready = self._held + data, b"", b""
        while data:
            if self._paste is None:
                keys, pasting, data = data.partition(_PASTE_START)
                if pasting:
                    self._paste = b""
                elif unfinished := _UNFINISHED.search(keys):
                    keys, self._held = keys[: unfinished.start()], unfinished[0]
                ready += _OLD_MOUSE_REPORT.sub(_as_new_report, keys)
            else:
                pasted, ended, data = data.partition(_PASTE_END)
                if not ended:  # The end marker may be split between two reads.
                    pasted, self._held = pasted[: -len(_PASTE_END)], pasted[-len(_PASTE_END) :]
                self._paste = (self._paste + pasted)[:_PASTE_KEPT]
                if ended:
                    ready += _PASTE_START + self._paste.replace(b"\x1b", b"") + _PASTE_END
                    self._paste = None
        return self._decode(ready)

    def give_up(self) -> None:
        """After a silence, an unfinished sequence or paste is not going to finish, and must not swallow keys."""
        self._held, self._paste = b"", None


def _as_new_report(report: re.Match[bytes]) -> bytes:
    """Old mouse reports hold raw bytes, which past column 95 are not UTF-8."""
    buttons, column, row = (max(0, byte[0] - 32) for byte in report.groups())
    released = buttons & 0b1100011 == 3
    return b"\x1b[<%d;%d;%d%s" % (buttons & ~3 if released else buttons, column, row, b"m" if released else b"M")


class RemoteDriver(LinuxDriver):
    link: Link
    _written = 0

    def start_application_mode(self) -> None:
        self.link = Link()
        # Textual's handlers run in the middle of whatever holds its locks. The app's run between events.
        signal.signal(signal.SIGCONT, signal.SIG_DFL)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
            self._loop.add_signal_handler(ending, self.leave)
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def leave(self) -> None:
        """Exit cleanly or, if the terminal has stopped reading, by force."""
        watchdog = threading.Timer(1.5, os._exit, [1])
        watchdog.daemon = True
        watchdog.start()
        self._app.exit()

    def suspend(self) -> None:
        self.suspend_application_mode()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        # Unlike SIGSTOP, this is ignored where there is no shell to say fg, as under `ssh -t host vision-tui`.
        os.killpg(0, signal.SIGTSTP)
        while os.tcgetpgrp(self.fileno) != os.getpgrp():  # bg
            os.kill(os.getpid(), signal.SIGSTOP)
        self.resume_application_mode()

    def write(self, data: str) -> None:
        self._written += len(data.encode())
        super().write(data)

    def end_frame(self) -> None:
        size, self._written = self._written, 0
        if self.link.sent(size, time.monotonic()):
            super().write("\x1b[6n")

    def delay(self) -> float:
        """How long the next frame should wait."""
        assert self._writer_thread is not None
        return self.link.delay(time.monotonic()) or (0.01 if self._writer_thread._queue.qsize() > 2 else 0.0)

    def run_input_thread(self) -> None:
        parser, input_filter, last_input = XTermParser(self._debug), InputFilter(), time.monotonic()
        deadline = None
        while True:
            if self.exit_event.is_set():
                deadline = deadline or time.monotonic() + 0.3
                if not self.link.owed or time.monotonic() > deadline:
                    return
            text = ""
            if select.select([self.fileno], [], [], _POLL)[0]:
                text, last_input = input_filter.feed(self._read()), time.monotonic()
            elif time.monotonic() - last_input > 1:
                input_filter.give_up()
            for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                if isinstance(message, CursorPosition):
                    self.link.answered()
                if deadline is None:
                    self.process_message(message)

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 4096)
        except OSError:
            data = b""
        if not data:
            os._exit(1)  # The terminal is gone, so there is nothing to give back. Children end when their pipes close.
        return data
