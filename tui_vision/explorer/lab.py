"""The explorer's slow resources: data sets, models and their results. A question is answered at once, or not yet."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tui_vision.core import Dials
from tui_vision.data import Dataset, load_dataset, with_class_order, with_test_data
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.errors import InputError
from tui_vision.explorer.jobs import Job, Lane
from tui_vision.explorer.state import Source, State
from tui_vision.models import RECIPES, Model, Weights, build, cached, finish, train
from tui_vision.models.user.loading import is_user_model, load_user_model
from tui_vision.models.worker import Order, Progress, Worker

if TYPE_CHECKING:
    from tui_vision.models.learning import Snapshot

Value = TypeVar("Value")
Report = Callable[[str, float], None]

KEPT_MODELS = 48
KEPT_DATASETS = 8


class Waiting(Exception):
    """An action needs a result that is not ready. It will be tried again; the message says what it waits for."""


class Untrained(InputError):
    """Training can take minutes, so a key that needs the model is refused, and does not hold up the others."""


class Slot(NamedTuple):
    """A model, or why there is none yet."""

    model: Model | None = None
    weights: Weights | None = None
    progress: Progress | None = None
    error: str | None = None


class Lab:
    """Until `work_behind` is called, everything is done on the spot, as the text commands need."""

    def __init__(self, report: Report = lambda label, share: None) -> None:
        self.screenshot: Callable[[State, str], bytes] | None = None  # the screen, as a file with this suffix
        self.learned: Snapshot | None = None  # the latest from the Learn view
        self._report = report
        self._wake: Callable[[bool], None] | None = None
        self._loading: dict[Source, str] = {}
        self._awaited: tuple[str, Hashable] = "", None
        self._screen_idle = threading.Event()
        self._lanes: dict[str, Lane] = {}
        self._datasets: dict[Source, Dataset] = {}
        self._slots: OrderedDict[Order, Slot] = OrderedDict()
        self._news: dict[Order, Progress | Weights | InputError | None] = {}
        self._ordered: dict[Order, None] = {}
        # Turning a dial gets its own trainer, so that it need not wait for a network that takes minutes.
        self._workers = Worker(self._hear), Worker(self._hear)

    def work_behind(self, wake: Callable[[bool], None]) -> None:
        """From now on, work on other threads, which call `wake(urgent)` when there is more to show."""
        self._wake = wake

    @contextmanager
    def frame(self, state: Callable[[], State]) -> Iterator[None]:
        """Whatever is asked for inside this block is what runs after it."""
        self._screen_idle.clear()
        try:
            yield
            latest = state()
            for name in latest.models:
                self.slot(latest, name)
            self._commit()
        finally:
            self._screen_idle.set()

    @property
    def works_behind(self) -> bool:
        return self._wake is not None

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        for lane in self._lanes.values():
            lane.close()

    def ask(
        self,
        key: Hashable,
        steps: Callable[[], Iterator[Value]],
        lane: str = "",
        urgent: bool = False,
        enough: Callable[[Value], bool] | None = None,
    ) -> Job[Value]:
        job = self._lane(lane).ask(key, steps)
        job.urgent, job.enough = urgent, enough
        while not self.works_behind and job.runnable:
            job.step()
        if job.error is not None and not isinstance(job.error, InputError):
            raise job.error
        return job

    def wait_for(self, doing: str, key: Hashable, steps: Callable[[], Iterator[Value]], lane: str = "") -> Value:
        """For actions: a job's last value, once. Raises `Waiting` until then."""
        job = self.ask(key, steps, lane, urgent=True)
        self._awaited = lane, key
        if not job.done:
            raise Waiting(doing)
        self.give_up()
        if job.error is not None:
            raise job.error
        assert job.value is not None
        return job.value

    def give_up(self) -> None:
        """Forget the job that was last waited for, since a file may be mended before it is asked for again."""
        lane, key = self._awaited
        self._lane(lane).forget(key)

    def forget_dataset(self, source: Source) -> None:
        self._datasets.pop(source, None)

    def forget_failures(self) -> None:
        self._slots = OrderedDict((order, slot) for order, slot in self._slots.items() if slot.error is None)

    @property
    def sources(self) -> list[Source]:
        """The data sets that are loaded."""
        return list(self._datasets)

    def warm_up(self, module: str) -> None:
        self.ask(module, lambda: iter([import_module(module)]), lane="loading")

    def dataset(self, source: Source) -> Dataset:
        if source not in self._datasets:
            doing = self._loading.get(source, f"loading {source.data}")
            self._datasets[source] = self.wait_for(doing, source, lambda: self._load(source), lane=source.data)
            if len(self._datasets) > KEPT_DATASETS:
                del self._datasets[next(iter(self._datasets))]
        return self._datasets[source]

    def slot(self, state: State, name: str) -> Slot:
        if is_user_model(name):
            arguments = name, state.dataset, state.input_scale
            job = self.ask(arguments, lambda: iter([load_user_model(*arguments)]), lane_of(name), urgent=True)
            return Slot(job.value, error=str(job.error) if job.error else None)
        order = Order(name, state.dataset, state.dials if RECIPES[name].uses_dials else Dials())
        slot = self._slots.pop(order, None) or self._look_up(order)
        if order in self._news:
            slot = _slot_for(order, self._news.pop(order))
        if slot.model is None and slot.error is None:
            self._ordered[order] = None
        self._slots[order] = slot
        if len(self._slots) > KEPT_MODELS:
            self._slots.popitem(last=False)
        return slot

    def model(self, state: State, name: str) -> Model:
        """For actions: a model that is ready, or the reason why not."""
        slot = self.slot(state, name)
        if slot.error is not None:
            raise InputError(slot.error)
        if slot.model is None:
            raise Untrained(f"{name} is not ready yet; wait for it, or press m for another model")
        return slot.model

    def _look_up(self, order: Order) -> Slot:
        try:
            weights = cached(*order)
            if weights is None and not self.works_behind:
                weights = finish(train(*order), partial(self._report, f"training {order.name}"))
        except InputError as error:
            return _slot_for(order, error)
        return _slot_for(order, weights)

    def _load(self, source: Source) -> Iterator[Dataset]:
        def report(label: str, share: float) -> None:
            self._loading[source] = f"{label} {share:.0%}"
            self._tell(False) if self.works_behind else self._report(label, share)

        dataset = load_dataset(source.data, source.options, report)
        if source.test_data is not None:
            dataset = with_test_data(dataset, load_dataset(source.test_data, source.options, report), report)
        if source.classes is not None:
            dataset = with_class_order(dataset, source.classes)
        yield EXPERIMENTS[source.experiment](dataset)

    def _lane(self, name: str) -> Lane:
        if name not in self._lanes:
            self._lanes[name] = Lane(self._tell, self._screen_idle)
        return self._lanes[name]

    def _commit(self) -> None:
        for lane in self._lanes.values():
            lane.commit()
        orders = [order for order in self._ordered if not isinstance(self._news.get(order), dict | InputError)]
        self._ordered = {}
        for worker, usual in zip(self._workers, (True, False), strict=True):
            worker.want([order for order in orders if (order.dials == Dials()) == usual])

    def _hear(self, order: Order, news: Progress | Weights | InputError | None) -> None:
        self._news[order] = news
        self._tell(not isinstance(news, Progress))

    def _tell(self, urgent: bool) -> None:
        if self._wake is not None:
            self._wake(urgent)


def lane_of(model: str) -> str:
    """A user's model has a thread to itself: it may be slow, and need not be safe to share."""
    return model if is_user_model(model) else ""


def _slot_for(order: Order, news: Progress | Weights | InputError | None) -> Slot:
    if isinstance(news, InputError):
        return Slot(error=str(news))
    if isinstance(news, dict):
        return Slot(build(order.name, news, order.dataset, order.dials), news)
    return Slot(progress=news)
