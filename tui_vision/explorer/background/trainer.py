"""Training in a child process, which cannot make keys lag and can be stopped in the middle of anything."""

import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from tui_vision.core import Dials
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.explorer.background.outcome import Outcome, failed, ready
from tui_vision.models import Weights, finish, train

if TYPE_CHECKING:
    from subprocess import Popen

HEARTBEAT = 0.5  # seconds between reports of progress
# Starting a child takes over a second, so an idle one is kept a moment and a short job is left to finish.
GRACE = 3.0


class Order(NamedTuple):
    name: str
    dataset: Dataset
    dials: Dials


class ChildTrainer:
    """Trains what is wanted, one model at a time. A thread talks to the child and calls `report` with its news."""

    def __init__(self, report: Callable[[Order, Outcome[Weights]], None]) -> None:
        self._report = report
        self._wanted: list[Order] = []
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="trainer", daemon=True)
        self._child: Popen[bytes] | None = None
        self._closed = False

    def want(self, orders: Sequence[Order]) -> None:
        """Replace the list of what to train, most urgent first."""
        with self._changed:
            self._wanted = list(orders)
            if orders:
                self._changed.notify()
                if self._thread.ident is None:
                    self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            if self._child is not None:
                self._child.kill()

    def _serve(self) -> None:
        while order := self._next_order():
            try:
                outcome = self._train(order)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._stop_child()
                outcome = failed("training was cut short; the machine may be out of memory")
            self._report(order, outcome)
            with self._changed:
                self._wanted = [other for other in self._wanted if other != order]
        self._stop_child()

    def _next_order(self) -> Order | None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._wanted or self._closed, GRACE if self._child else None):
                self._stop_child()
            if self._closed:
                return None
            return self._wanted[0]

    def _train(self, order: Order) -> Outcome[Weights]:
        """Unfinished if the order was given up for a newer one."""
        started = time.monotonic()
        self._child = self._child or _start_child()
        assert self._child.stdin and self._child.stdout
        _send(order, self._child.stdin)
        while isinstance(news := pickle.load(self._child.stdout), float):
            seconds = time.monotonic() - started
            if self._closed or (seconds > GRACE and self._wanted and order not in self._wanted):
                self._stop_child()
                return Outcome(doing="waiting")
            self._report(order, Outcome(doing="training", share=news, seconds=seconds))
        return failed(news) if isinstance(news, InputError) else ready(news)

    def _stop_child(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(OSError), child:  # Leaving the block closes the pipes and waits.
                child.kill()


def _start_child() -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    # -P: a student's own numpy.py in the working folder must not be imported.
    command = [sys.executable, "-P", "-m", __name__]
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[3])]))
    environment = os.environ | {"PYTHONPATH": path}
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _work() -> None:
    """The child: one thread listens, one trains, and this one reports."""
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    outcomes: queue.SimpleQueue[Weights | InputError] = queue.SimpleQueue()
    share = 0.0

    def listen() -> None:
        try:
            while True:
                orders.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The pipe closes however the parent ends, even by SIGKILL.

    def note(latest: float) -> None:
        nonlocal share
        share = float(latest)

    def fulfil(order: Order) -> None:
        try:
            outcomes.put(finish(train(*order), note))
        except Exception as error:
            outcomes.put(InputError(str(error) or type(error).__name__))

    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        share = 0.0
        training = threading.Thread(target=fulfil, args=[orders.get()], daemon=True)
        training.start()
        while training.is_alive():
            _send(share, sys.stdout.buffer)
            training.join(HEARTBEAT)
        _send(outcomes.get(), sys.stdout.buffer)


if __name__ == "__main__":
    _work()
