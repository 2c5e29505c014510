"""The explorer's data sets, models and results. Every question is answered at once, if only with "not yet"."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from tui_vision.core import Dials
from tui_vision.data import Dataset
from tui_vision.data.load import SEARCHING, searched_for_colour
from tui_vision.data.source import Source, load_source
from tui_vision.errors import InputError
from tui_vision.explorer.background.outcome import Outcome, failed, ready
from tui_vision.explorer.background.scheduler import Scheduler, in_one_step
from tui_vision.explorer.background.trainer import Order
from tui_vision.models import RECIPES, Model, Weights, build, cached
from tui_vision.models.catalogue import load_model, open_model
from tui_vision.models.model import FeedingOptions
from tui_vision.progress import OnProgress, Work, silently

Value = TypeVar("Value")

KEPT_DATASETS = 8
KEPT_MODELS = 48
KEPT_LARGE_RESULTS = 3


class Datasets:
    def __init__(self, scheduler: Scheduler, in_a_hurry: bool) -> None:
        self._scheduler, self._in_a_hurry = scheduler, in_a_hurry
        self._loaded: dict[Source, Dataset] = {}

    def get(self, source: Source) -> Outcome[Dataset]:
        if source in self._loaded:
            return ready(self._loaded[source])
        start = in_one_step(lambda on_progress: load_source(source, on_progress, self._in_a_hurry))
        outcome = self._scheduler.ask_once(source.name, source, f"loading {source.name}", start)
        if outcome.done and outcome.value is not None:
            self._loaded[source] = outcome.value
            if len(self._loaded) > KEPT_DATASETS:
                del self._loaded[next(iter(self._loaded))]
        return outcome

    def searched(self, dataset: Dataset) -> Outcome[Dataset]:
        """Data that seemed grey, in colour if it has some after all. A large folder is shown before that is known."""
        if not dataset.may_hide_colour:
            return ready(dataset)
        outcome = self._scheduler.ask("colour", dataset, SEARCHING, lambda _: searched_for_colour(dataset))
        # Where nothing was found, the same object keeps the results that were worked out in the meantime.
        return outcome.then(lambda found: ready(found if found.colour else dataset))

    @property
    def sources(self) -> list[Source]:
        return list(self._loaded)

    def forget(self, source: Source) -> None:
        self._loaded.pop(source, None)


class Learned(NamedTuple):
    model: Model
    weights: Weights


class Models:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._learned: OrderedDict[Order, Outcome[Learned]] = OrderedDict()
        self._opened: OrderedDict[Hashable, Outcome[Model]] = OrderedDict()

    def learned(self, name: str, dataset: Dataset, dials: Dials) -> Outcome[Learned]:
        """A recipe, from the cache if it is there."""
        order = Order(name, dataset, dials if RECIPES[name].uses_dials else Dials())
        outcome = self._learned.pop(order, None) or _from_the_cache(order)
        if not outcome.done:
            outcome = self._scheduler.train(order).then(lambda weights: _built(order, weights))
        self._learned[order] = outcome
        if len(self._learned) > KEPT_MODELS:
            self._learned.popitem(last=False)
        return outcome

    def opened(self, name: str, dataset: Dataset | None, feeding: FeedingOptions) -> Outcome[Model]:
        """A model that was trained elsewhere."""
        key = name, dataset, feeding
        outcome = self._opened.pop(key, Outcome())
        if not outcome.done:
            start = in_one_step(lambda on_progress: load_model(name, dataset, Dials(), feeding, on_progress))
            outcome = self._scheduler.ask_once(lane_of(name), key, "loading", start)
        self._opened[key] = outcome
        if len(self._opened) > KEPT_MODELS:
            self._opened.popitem(last=False)
        return outcome

    def fetch(self, name: str) -> Outcome[object]:
        """Download a pretrained network, unless it is here already."""
        start = in_one_step(lambda on_progress: open_model(name, on_progress))
        return self._scheduler.ask_once(lane_of(name), "fetch", f"fetching {name}", start)

    def forget_failures(self) -> None:
        self._learned = OrderedDict((key, outcome) for key, outcome in self._learned.items() if not outcome.error)
        self._opened = OrderedDict((key, outcome) for key, outcome in self._opened.items() if not outcome.error)


def _from_the_cache(order: Order) -> Outcome[Learned]:
    try:
        weights = cached(*order)
    except InputError as error:
        return failed(error)
    return Outcome() if weights is None else _built(order, weights)


def _built(order: Order, weights: Weights) -> Outcome[Learned]:
    return ready(Learned(build(order.name, weights, order.dataset, order.dials), weights))


class Results:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._large: OrderedDict[tuple[str, Model, Hashable], None] = OrderedDict()
        self._last_large: dict[Model, Any] = {}  # at most one

    def get(
        self, name: str, model: Model, key: Hashable, doing: str, work: Callable[[], Work[Value]], urgent: bool = False
    ) -> Outcome[Value]:
        """Something that the model is asked. `key` holds all else that the answer depends on."""
        return self._scheduler.ask(lane_of(name), (model, key), doing, lambda _: work(), urgent)

    def get_large(
        self, name: str, model: Model, key: Hashable, doing: str, work: Callable[[], Work[Value]]
    ) -> Outcome[Value]:
        """Like `get`, for a result of many megabytes. Until it is ready, the model's last one stands in for it."""
        outcome = self.get(name, model, key, doing, work, urgent=True)
        self._large[lane_of(name), model, key] = None
        self._large.move_to_end((lane_of(name), model, key))
        for lane, asked, question in self._large:
            if (value := self._scheduler.peek(lane, (asked, question)).value) is not None:
                self._last_large = {asked: value}
        if len(self._large) > KEPT_LARGE_RESULTS:
            (lane, asked, question), _ = self._large.popitem(last=False)
            self._scheduler.forget(lane, (asked, question))
        return outcome if outcome.done else replace(outcome, value=self._last_large.get(model))


def lane_of(model: str) -> str:
    """The recipes share a thread. Any other model has its own: it may be slow, and need not be safe to share."""
    return "recipes" if model in RECIPES else f"model {model}"


class Lab:
    """Until the scheduler is told to work behind the screen, everything is done on the spot."""

    def __init__(self, on_progress: OnProgress = silently, in_a_hurry: bool = False) -> None:
        """`in_a_hurry` is for a session, which shows a folder at once and goes on searching it for colour."""
        self.scheduler = Scheduler(on_progress)
        self.datasets = Datasets(self.scheduler, in_a_hurry)
        self.models = Models(self.scheduler)
        self.results = Results(self.scheduler)
