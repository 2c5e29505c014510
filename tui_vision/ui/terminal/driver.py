"""Textual's Unix driver, made safe for a connection that may drop, lag or send anything."""

import os
import select
import signal
import termios
import time
from contextlib import suppress

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.events import CursorPosition, Key, Resize
from textual.geometry import Size

from tui_vision.ui.terminal.input_filter import ESCAPE_KEY, InputFilter
from tui_vision.ui.terminal.link import Link

_ENDINGS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP)
_PATIENCE = 1.0  # seconds that leaving waits for answers that the terminal still owes
_ESCAPE_WAIT = 0.04  # seconds for the rest of a sequence, before Esc counts as a key


class RemoteDriver(LinuxDriver):
    link: Link
    _written = 0

    def start_application_mode(self) -> None:
        self.link = Link()
        # Textual's handlers run in the middle of whatever holds its locks. The app's run between events.
        signal.signal(signal.SIGCONT, signal.SIG_DFL)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        for ending in _ENDINGS:
            signal.signal(ending, lambda *_: self.leave())
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._loop.add_signal_handler(signal.SIGWINCH, self._report_size)

    def _report_size(self) -> None:
        """Textual's handler can be interrupted by the next resize, and then reports the older size last."""
        size = Size(*self._get_terminal_size())
        self._app.post_message(Resize(size, size))

    def leave(self) -> None:
        """Exit cleanly or, if the terminal has stopped reading and the event loop is stuck behind it, by force."""
        signal.signal(signal.SIGALRM, lambda *_: self._abandon())
        signal.setitimer(signal.ITIMER_REAL, _PATIENCE + 0.5)
        with suppress(RuntimeError):  # The loop has closed already.
            self._loop.call_soon_threadsafe(self._app.exit)

    def _abandon(self) -> None:
        with suppress(termios.error):
            if self.attrs_before is not None:
                termios.tcsetattr(self.fileno, termios.TCSANOW, self.attrs_before)
        os._exit(1)

    def suspend(self) -> None:
        self.suspend_application_mode()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        for ending in _ENDINGS:  # The terminal is as it was, so `kill %1` may simply end the process.
            signal.signal(ending, signal.SIG_DFL)
        # Unlike SIGSTOP, this is ignored where there is no shell to say fg, as under `ssh -t host vision-tui`.
        os.killpg(0, signal.SIGTSTP)
        with suppress(OSError):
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

    def _run_input_thread(self) -> None:
        try:
            self.run_input_thread()
        except Exception as error:
            self._loop.call_soon_threadsafe(self._app._handle_exception, error)

    def run_input_thread(self) -> None:
        parser, input_filter, last_input = XTermParser(self._debug), InputFilter(ANSI_SEQUENCES_KEYS), time.monotonic()
        deadline = None
        while True:
            if self.exit_event.is_set():
                deadline = deadline or time.monotonic() + _PATIENCE
                if not self.link.owed or time.monotonic() > deadline:
                    return
            if select.select([self.fileno], [], [], _ESCAPE_WAIT if input_filter.is_waiting else 0.1)[0]:
                text, last_input = input_filter.feed(self._read()), time.monotonic()
            else:
                text = input_filter.after_silence(time.monotonic() - last_input, answer_due=bool(self.link.owed))
            for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                if isinstance(message, CursorPosition):
                    self.link.answered()
                elif isinstance(message, Key) and message.character == ESCAPE_KEY:
                    message = Key("escape", "\x1b")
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
