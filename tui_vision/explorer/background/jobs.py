"""Jobs, and the threads that run them. Only what the latest frame asked for runs, so the newest request wins."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from tui_vision.errors import InputError
from tui_vision.explorer.background.outcome import Outcome, failed
from tui_vision.progress import OnProgress, Work

Value = TypeVar("Value")
Start = Callable[[OnProgress], Work[Value]]  # A step that takes long reports from within, and can be stopped there.
Wake = Callable[[bool], None]  # There is more to show. True means soon, and False that it is only progress.

KEPT_JOBS = 200  # in each lane; a result that is asked for again is then ready, and an unfinished job resumes


class Abandoned(BaseException):
    """Ends a long step that nobody waits for any more. No `except Exception` on its way can swallow it."""


class Job(Generic[Value]):
    def __init__(self, doing: str, start: Start[Value]) -> None:
        self.outcome: Outcome[Value] = Outcome(doing=doing)
        self.crash: Exception | None = None  # a fault of ours, and not of the user's input
        self.urgent = False
        self.enough: Callable[[Value], bool] | None = None  # pauses the job while it holds
        self._start = start
        self._steps: Work[Value] | None = None

    @property
    def runnable(self) -> bool:
        outcome = self.outcome
        return not outcome.done and not (self.enough and outcome.value is not None and self.enough(outcome.value))

    def step(self, on_progress: OnProgress) -> None:
        def note(doing: str, share: float) -> None:
            self.outcome = replace(self.outcome, doing=doing, share=share)
            on_progress(doing, share)

        started = time.perf_counter()
        try:
            self._steps = self._steps or self._start(note)
            share, value = next(self._steps)
            seconds = self.outcome.seconds + time.perf_counter() - started
            self.outcome = replace(self.outcome, value=value, share=share, seconds=seconds)
        except StopIteration:
            self.outcome = replace(self.outcome, done=True)
        except Abandoned:
            self._steps, self.outcome = None, Outcome(doing=self.outcome.doing)
        except InputError as error:
            self.outcome = failed(error)
        except MemoryError:
            self.outcome = failed("not enough memory for that")
        except Exception as error:
            self.crash, self.outcome = error, failed(error)


class Lane:
    """One thread's jobs. It takes a step of whichever has had least time, so quick results never wait for slow ones."""

    def __init__(self, wake: Wake, screen_idle: threading.Event) -> None:
        self._wake = wake
        self._screen_idle = screen_idle
        self.jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self.asked: list[Job[Any]] = []
        self._wanted: list[Job[Any]] = []
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="lane", daemon=True)

    def ask(self, key: Hashable, doing: str, start: Start[Value]) -> Job[Value]:
        if (job := self.jobs.pop(key, None)) is None:
            job = Job(doing, start)
        self.jobs[key] = job
        if len(self.jobs) > KEPT_JOBS:
            self.jobs.popitem(last=False)
        if not job.outcome.done:
            self.asked.append(job)
        return job

    def commit(self) -> None:
        """Run what has been asked for, and nothing else."""
        with self._changed:
            self._wanted = list(self.asked)
            if self._wanted:
                self._changed.notify()
                if self._thread.ident is None:
                    self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while job := self._next_job():
            self._take_step(job)

    def _next_job(self) -> Job[Any] | None:
        self._screen_idle.wait()
        with self._changed:
            self._changed.wait_for(lambda: self._closed or any(job.runnable for job in self._wanted))
            if self._closed:
                return None
            return min(self._wanted, key=lambda job: (not job.runnable, not job.urgent, job.outcome.seconds))

    def _take_step(self, job: Job[Any]) -> None:
        def on_progress(doing: str, share: float) -> None:
            if self._closed or job not in self._wanted:
                raise Abandoned
            self._wake(False)

        had_nothing = job.outcome.value is None
        job.step(on_progress)
        self._wake((had_nothing and job.outcome.value is not None) or not job.runnable)
