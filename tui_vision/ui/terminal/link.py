"""Keeping a slow link from filling with stale frames.

SSH accepts megabytes before it pushes back, so a held key would queue seconds of frames that nobody wants.
Instead the terminal is asked for its cursor position after a frame. Its answer proves that the frame has arrived,
and no more are painted while too much is unanswered. Keys are never held back, only frames.
"""

from collections import deque

WINDOW = 4096  # bytes that may be on their way
LOST_AFTER = 3.0  # seconds without an answer

# A terminal that never answers is taken to be at the end of a slow link, but only while a key is held down.
ASSUMED_RATE = 26_000  # bytes a second
KEY_REPEAT = 0.06  # seconds; no hand is this fast


class Link:
    def __init__(self) -> None:
        self._unanswered: deque[tuple[int, float, int]] = deque(maxlen=256)  # (question, when, bytes before it)
        self._unasked = 0
        self._questions = self._answers = 0  # The input thread touches only these, so no lock is needed.
        self._drained_at = 0.0
        self._last_key, self._last_key_at = "", 0.0
        self._held_until = 0.0

    def sent(self, size: int, now: float) -> bool:
        """Note a frame, and say whether to ask the question after it."""
        self._drained_at = min(max(self._drained_at, now) + size / ASSUMED_RATE, now + 1)
        self._unasked += size
        if self._unasked < WINDOW // 4:
            return False
        self._questions += 1
        self._unanswered.append((self._questions, now, self._unasked))
        self._unasked = 0
        return True

    def answered(self) -> None:
        self._answers = min(self._answers + 1, self._questions)

    def pressed(self, key: str, now: float) -> None:
        if key == self._last_key and now - self._last_key_at < KEY_REPEAT:
            self._held_until = now + KEY_REPEAT
        self._last_key, self._last_key_at = key, now

    @property
    def owed(self) -> int:
        """The answers still to come, which must not be left for the shell to read."""
        return self._questions - self._answers if self._answers else 0

    def delay(self, now: float) -> float:
        """How long the next frame should wait, unless an answer comes first."""
        if not self._answers:
            return max(0.0, min(self._drained_at - 0.1, self._held_until) - now)
        while self._unanswered and self._unanswered[0][0] <= self._answers:
            self._unanswered.popleft()
        if self._unanswered and now - self._unanswered[0][1] > LOST_AFTER:
            self._unanswered.clear()
            self._answers = self._questions
        congested = sum(size for _, _, size in self._unanswered) > WINDOW
        return self._unanswered[0][1] + LOST_AFTER - now if congested else 0.0
