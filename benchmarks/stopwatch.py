"""Timing a program in a pseudo-terminal. The emulator is slow, so output is clocked first and drawn afterwards."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.terminal import Terminal

BETWEEN_FRAMES = 0.002  # seconds of silence
WHERE_IS_THE_CURSOR, CURSOR_IS_HOME = b"\x1b[6n", b"\x1b[1;1R"


def peak_megabytes(command, folder=None):
    """The most memory that a command held, from its launch to its exit."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1000


class Frame(NamedTuple):
    arrived: float  # its last byte
    data: bytes


class Keystroke(NamedTuple):
    seconds: float  # to the end of the next frame
    size: int  # in bytes, of every frame until the next key


class Stopwatch(Terminal):
    def __init__(self, *arguments, **options):
        self._launched = time.perf_counter()
        super().__init__(*arguments, **options)
        self.screen.write_process_input = lambda _: None  # `record` has answered already.

    def record(self, seconds, patience=0.0):
        """The frames that come in this time, which starts at the first of them if there is `patience` to wait."""
        frames, end = [], time.perf_counter() + (patience or seconds)
        while data := self.read(max(end - time.perf_counter(), BETWEEN_FRAMES)):
            now = time.perf_counter()
            if patience and not frames:
                end = now + seconds
            self.send(CURSOR_IS_HOME * data.count(WHERE_IS_THE_CURSOR))
            if frames and now - frames[-1].arrived < BETWEEN_FRAMES:
                data = frames.pop().data + data
            frames.append(Frame(now, data))
        return frames

    def rest(self, seconds):
        for frame in self.record(seconds):
            self.draw(frame.data)

    def rest_until_quiet(self, limit):
        end = time.perf_counter() + limit
        while (frames := self.record(0.3)) and time.perf_counter() < end:
            self.draw(b"".join(frame.data for frame in frames))
        self.draw(b"".join(frame.data for frame in frames))

    def until(self, *wanted, key=None, limit=20.0):
        """Seconds from the key, or else the launch, until the screen has held each text or passed each test."""
        started, times = time.perf_counter() if key else self._launched, [None] * len(wanted)
        if key:
            self.send(key)
        while None in times:
            is_in_time = time.perf_counter() < started + limit and self.process.poll() is None
            assert is_in_time, f"{wanted} never appeared on:\n{self.text}"
            for frame in self.record(0.12, patience=1):
                self.draw(frame.data)
                text = self.text
                for place, test in enumerate(wanted):
                    if times[place] is None and (test(text) if callable(test) else test in text):
                        times[place] = frame.arrived - started
        return times if len(times) > 1 else times[0]

    def type(self, keys, pause=0.07):
        """Press keys as a typist would, without drawing. A key that changes nothing is left out."""
        keystrokes = []
        for key in keys:
            started = time.perf_counter()
            self.send(key)
            if frames := self.record(pause, patience=0.5):
                keystrokes.append(Keystroke(frames[0].arrived - started, sum(len(frame.data) for frame in frames)))
        return keystrokes
