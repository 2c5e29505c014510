"""Slow work behind the screen. Only what the latest frame asked for runs, so the newest request wins."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Generic, TypeVar

from tui_vision.errors import InputError

Value = TypeVar("Value")

KEPT_JOBS = 200  # a lane; a result that is asked for again is then ready, and an unfinished job resumes


class Job(Generic[Value]):
    """A generator of better and better values, and the latest of them."""

    def __init__(self, steps: Callable[[], Iterator[Value]]) -> None:
        self.value: Value | None = None
        self.error: Exception | None = None
        self.done = False
        self.urgent = False
        self.enough: Callable[[Value], bool] | None = None  # pauses the job while it holds
        self.seconds = 0.0
        self._start = steps
        self._steps: Iterator[Value] | None = None

    @property
    def runnable(self) -> bool:
        return not self.done and not (self.enough and self.value is not None and self.enough(self.value))

    def step(self) -> None:
        started = time.perf_counter()
        try:
            self._steps = self._steps or self._start()
            self.value = next(self._steps)
        except StopIteration:
            self.done = True
        except Exception as error:
            self.error = InputError("not enough memory for that") if isinstance(error, MemoryError) else error
            self.done = True
        self.seconds += time.perf_counter() - started


class Lane:
    """One thread's jobs. It takes a step of whichever has had least time, so quick results never wait for slow ones."""

    def __init__(self, wake: Callable[[bool], None], screen_idle: threading.Event) -> None:
        self._wake = wake
        self._screen_idle = screen_idle
        self._jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self._asked: list[Job[Any]] = []
        self._wanted: list[Job[Any]] = []
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="lane", daemon=True)

    def ask(self, key: Hashable, steps: Callable[[], Iterator[Value]]) -> Job[Value]:
        job = self._jobs.setdefault(key, Job(steps))
        self._jobs.move_to_end(key)
        if len(self._jobs) > KEPT_JOBS:
            self._jobs.popitem(last=False)
        if not job.done:
            self._asked.append(job)
        return job

    def forget(self, key: Hashable) -> None:
        self._jobs.pop(key, None)

    def commit(self) -> None:
        """Run what has been asked for since the last commit, and nothing else."""
        with self._changed:
            self._wanted, self._asked = self._asked, []
            if self._wanted:
                self._changed.notify()
                if self._thread.ident is None:
                    self._thread.start()

    @property
    def busy(self) -> bool:
        return any(job.runnable for job in self._wanted)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            self._screen_idle.wait()
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self.busy)
                if self._closed:
                    return
                job = min(self._wanted, key=lambda job: (not job.runnable, not job.urgent, job.seconds))
            first = job.value is None
            job.step()
            self._wake(first or not job.runnable)
