"""Where slow work runs: on the spot, as a command needs, or on threads and in child processes behind the screen."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from tui_vision.core import Dials
from tui_vision.errors import InputError
from tui_vision.explorer.background.jobs import Lane, Start, Wake
from tui_vision.explorer.background.outcome import Outcome, failed, ready
from tui_vision.explorer.background.trainer import ChildTrainer, Order
from tui_vision.models import Weights, finish, train
from tui_vision.progress import OnProgress, SoFar, Work

Value = TypeVar("Value")


def in_one_step(function: Callable[[OnProgress], Value]) -> Start[Value]:
    def start(on_progress: OnProgress) -> Work[Value]:
        yield SoFar(1.0, function(on_progress))

    return start


class Scheduler:
    def __init__(self, on_progress: OnProgress) -> None:
        self._on_progress = on_progress  # of work that is done on the spot
        self._wake: Wake | None = None
        self._screen_idle = threading.Event()
        self._lanes: dict[str, Lane] = {}
        self._ordered: dict[Order, None] = {}
        self._news: dict[Order, Outcome[Weights]] = {}
        # Turning a dial gets its own trainer, so that it need not wait for a network that takes minutes.
        self._usual_trainer, self._dial_trainer = ChildTrainer(self._hear), ChildTrainer(self._hear)

    @property
    def works_behind(self) -> bool:
        return self._wake is not None

    def work_behind(self, wake: Wake) -> None:
        """From now on, work on other threads."""
        self._wake = wake

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Whatever is asked for inside this block is what runs after it."""
        self._screen_idle.clear()
        self._ordered = {}
        for lane in self._lanes.values():
            lane.asked = []
        try:
            yield
            self._commit()
        finally:
            self._screen_idle.set()

    def close(self) -> None:
        self._usual_trainer.close()
        self._dial_trainer.close()
        for lane in self._lanes.values():
            lane.close()

    def ask(
        self,
        lane: str,
        key: Hashable,
        doing: str,
        start: Start[Value],
        urgent: bool = False,
        enough: Callable[[Value], bool] | None = None,
    ) -> Outcome[Value]:
        """`key` holds all that the result depends on, so a stale one is never given."""
        if lane not in self._lanes:
            self._lanes[lane] = Lane(self._tell, self._screen_idle)
        job = self._lanes[lane].ask(key, doing, start)
        job.urgent, job.enough = urgent, enough
        while not self.works_behind and job.runnable:
            job.step(self._on_progress)
        if job.crash is not None:
            raise job.crash
        return job.outcome

    def ask_once(self, lane: str, key: Hashable, doing: str, start: Start[Value]) -> Outcome[Value]:
        """The finished job is forgotten, since a file may be mended before it is asked for again."""
        outcome = self.ask(lane, key, doing, start, urgent=True)
        if outcome.done:
            del self._lanes[lane].jobs[key]
        return outcome

    def forget(self, lane: str, key: Hashable) -> None:
        self._lanes[lane].jobs.pop(key, None)

    def peek(self, lane: str, key: Hashable) -> Outcome[Any]:
        """How far a job got, without asking for more."""
        job = self._lanes[lane].jobs.get(key) if lane in self._lanes else None
        return job.outcome if job else Outcome()

    def train(self, order: Order) -> Outcome[Weights]:
        """Like `ask_once`, for a recipe's weights."""
        if not self.works_behind:
            try:
                return ready(finish(train(*order), lambda share: self._on_progress(f"training {order.name}", share)))
            except InputError as error:
                return failed(error)
        outcome = self._news.get(order, Outcome(doing="waiting"))
        if outcome.done:
            del self._news[order]
            self._ordered.pop(order, None)
        else:
            self._ordered[order] = None
        return outcome

    def _commit(self) -> None:
        for lane in self._lanes.values():
            lane.commit()
        orders = [order for order in self._ordered if not self._news.get(order, Outcome()).done]
        self._usual_trainer.want([order for order in orders if order.dials == Dials()])
        self._dial_trainer.want([order for order in orders if order.dials != Dials()])

    def _hear(self, order: Order, news: Outcome[Weights]) -> None:
        self._news[order] = news
        self._tell(news.done)

    def _tell(self, urgent: bool) -> None:
        if self._wake is not None:
            self._wake(urgent)
