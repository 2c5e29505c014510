"""Asking a model about many images in pieces, so that a slow one can report its progress."""

import time
from collections.abc import Callable, Sequence

from tui_vision.core import Array
from tui_vision.models.user.feeding.answers import Answer, joined
from tui_vision.models.user.feeding.intake import Feeder, Intake, ask

Stacks = Sequence[tuple[Feeder, Array]]

_FIRST_PIECE = 4  # images
_PIECE_SECONDS = 1.0


class Asker:
    """Learns the model's speed from its first two calls. The answers do not depend on how the images are cut up."""

    def __init__(self, intake: Intake, on_share: Callable[[float], None]) -> None:
        self._intake, self._on_share = intake, on_share
        self._piece = _FIRST_PIECE
        self._seconds: list[float] = []

    def ask(self, stacks: Stacks) -> Answer:
        done, total, answers = 0, sum(len(images) for _, images in stacks), []
        while done < total:
            count, started = min(self._piece, total - done), time.perf_counter()
            answers.append(ask(self._intake, _rows(stacks, done, done + count)))
            self._learn(count, time.perf_counter() - started)
            done += count
            self._on_share(done / total)
        return joined(answers)

    def _learn(self, count: int, seconds: float) -> None:
        self._seconds.append(seconds)
        on_pace = int(count * _PIECE_SECONDS / max(seconds, 1e-6))
        if len(self._seconds) == 1:
            self._piece = max(2 * count, on_pace)
        elif len(self._seconds) == 2 and seconds < 1.3 * self._seconds[0]:
            self._piece = 10**9  # More images took no longer, so it is calls that cost, and they should be few.


def _rows(stacks: Stacks, start: int, stop: int) -> Stacks:
    """As if the stacks were one."""
    pieces = []
    for feeder, images in stacks:
        if stop > 0 and start < len(images):
            pieces.append((feeder, images[max(start, 0) : stop]))
        start, stop = start - len(images), stop - len(images)
    return pieces
