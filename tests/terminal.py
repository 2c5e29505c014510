"""A program in a real pseudo-terminal, with an emulator's view of its screen."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import pyte

APP = [sys.executable, "-m", "tui_vision"]
KEYS = {
    **{name: f"\x1b[{letter}" for name, letter in zip(("up", "down", "right", "left"), "ABCD", strict=True)},
    **{"enter": "\r", "tab": "\t", "escape": "\x1b", "space": " ", "backspace": "\x7f"},
    **{f"ctrl+{letter}": chr(ord(letter) - 96) for letter in "bclpqz"},
}


class Reply(NamedTuple):
    seconds: float
    size: int


class Terminal:
    def __init__(self, command, columns=80, rows=24, env=None, controlling=True, cwd=None):
        self.screen = pyte.Screen(columns, rows)
        self.screen.write_process_input = self.send  # A real terminal answers questions.
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.fd, self.device = os.openpty()
        self._set_size(columns, rows)
        self.modes_before = termios.tcgetattr(self.device)
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLORTERM", "NO_COLOR", "TMUX")}
        self.process = subprocess.Popen(
            command,
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            env=inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | (env or {}),
            cwd=cwd,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY)) if controlling else None,
        )
        self.pid = self.process.pid
        self._started = time.perf_counter()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.hang_up()
        self.process.wait()

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    @property
    def cells(self):
        """The screen with its colours. A plain space's ink cannot be seen, so it is left out."""
        rows = ([self.screen.buffer[y][x] for x in range(self.screen.columns)] for y in range(self.screen.lines))
        return [[cell.bg if cell.data == " " and not cell.reverse else cell for cell in row] for row in rows]

    def send(self, key):
        data = key if isinstance(key, bytes) else KEYS.get(key, key).encode()
        while data and self.fd is not None:
            data = data[os.write(self.fd, data[:1024]) :]

    def read(self, wait):
        return os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], wait)[0] else b""

    def draw(self, data):
        self.output += data
        self._stream.feed(data)

    def settle(self, quiet=0.15, limit=10.0):
        """Read until nothing has come for `quiet` seconds."""
        started = last = time.perf_counter()
        size = 0
        while last - started < limit and (data := self.read(quiet)):
            last, size = time.perf_counter(), size + len(data)
            while more := self.read(0.001):  # The emulator is slow, so the clock stops first.
                data, last, size = data + more, time.perf_counter(), size + len(more)
            self.draw(data)
        return Reply(last - started, size)

    def press(self, *keys, quiet=0.15):
        for key in keys:
            self.send(key)
            reply = self.settle(max(quiet, 0.3 * (key == "escape")))
        return reply

    def wait_for(self, wanted, limit=60.0):
        """Seconds from the launch until the screen holds this text, or passes this test."""
        passes = wanted if callable(wanted) else lambda text: wanted in text
        arrived = time.perf_counter()
        deadline = arrived + limit
        while not passes(self.text):
            assert time.perf_counter() < deadline, f"{wanted!r} never appeared on:\n{self.text}"
            data = self.read(0.05)
            arrived = time.perf_counter()
            self.draw(data)
        return arrived - self._started

    def time_until(self, key, passes):
        started = time.perf_counter() - self._started
        self.send(key)
        self.draw(self.read(5))
        while data := self.read(0.001):
            self.draw(data)
        return max(self.wait_for(passes) - started, 0)

    def first_frame_after(self, key, pause=0.07, draw=True):
        """Time a key to the end of the next frame, then let `pause` pass as a typist would."""
        started, data = time.perf_counter(), b""
        self.send(key)
        last = started
        while more := self.read(0.001 if data else 0.5):
            data, last = data + more, time.perf_counter()
        reply = Reply(last - started, len(data))
        while True:
            self.draw(data) if draw else self.send(b"\x1b[1;1R" * data.count(b"\x1b[6n"))
            if not (data := self.read(max(0, last + pause - time.perf_counter()))):
                return reply

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def _set_size(self, columns, rows):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def signal(self, number=signal.SIGTERM):
        self.process.send_signal(number)

    def hang_up(self):
        if self.fd is not None:
            os.close(self.device)
            os.close(self.fd)
            self.fd = None

    def exit_code(self, limit=10.0):
        deadline = time.perf_counter() + limit
        while self.process.poll() is None and time.perf_counter() < deadline:
            self.draw(self.read(0.02)) if self.fd is not None else time.sleep(0.02)
        if self.fd is not None:
            self.settle(0.05)
        return self.process.poll()

    @property
    def restored(self):
        """Whether every mode that was switched on has been switched off again."""
        modes = (b"?1049", b"?1000", b"?1003", b"?1006", b"?1016", b"?2004", b"?2048")
        left_on = [mode for mode in modes if self.output.rfind(mode + b"h") > self.output.rfind(mode + b"l")]
        return not left_on and not self.screen.cursor.hidden and termios.tcgetattr(self.device) == self.modes_before


class SlowLink(Terminal):
    """256 kbit/s with a 100 ms round trip, behind a buffer that never pushes back, as SSH's seldom does."""

    RATE, DELAY = 32_000, 0.05

    def __init__(self, *arguments, **options):
        self._up, self._down, self._free_at = deque(), deque(), 0.0
        super().__init__(*arguments, **options)

    def send(self, key):
        self._up.append((time.perf_counter() + self.DELAY, key))

    def read(self, wait):
        deadline = time.perf_counter() + wait
        while True:
            now = time.perf_counter()
            while self._up and self._up[0][0] <= now:
                super().send(self._up.popleft()[1])
            with suppress(OSError):
                if data := super().read(0.001):
                    self._free_at = max(self._free_at, now) + len(data) / self.RATE
                    self._down.append((self._free_at + self.DELAY, data))
            if self._down and self._down[0][0] <= now:
                return self._down.popleft()[1]
            if now >= deadline:
                return b""

    def hold(self, key, seconds):
        """Hold a key at 30 a second, and return the time from its release to the last byte."""
        started = time.perf_counter()
        for press in range(round(30 * seconds)):
            while (wait := started + press / 30 - time.perf_counter()) > 0:
                self.draw(self.read(wait))
            self.send(key)
        return self.settle(1.0, limit=60).seconds
