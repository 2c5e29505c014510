"""Which of the data's classes each of a model's outputs stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tui_vision.core import Array
from tui_vision.data.labels import natural_order
from tui_vision.models.user.feeding.names import OutputName, output_names
from tui_vision.text import csv_line

Order = tuple[str, ...]  # a name for each output

# Each may stand for a list in `--classes`. The first is how torchvision, Keras and scikit-learn sort names.
SORTINGS: dict[str, Callable[[str], Any]] = {
    "text-order": str,
    "numerical-order": natural_order,
    "caseless-order": str.casefold,
}
_LONGEST_LIST = 30  # that is written out in full in an option


@dataclass(frozen=True, eq=False)
class Matching:
    classes: tuple[str, ...]  # as they are shown. If `knows_data`, the data's come first and in the data's order
    places: Array  # for each output, its place in `classes`
    knows_data: bool
    unmatched: tuple[str, ...] = ()  # the data's classes that no output stands for

    @cached_property
    def _outputs_in_order(self) -> Array | None:
        is_one_each = len(self.places) == len(self.classes) == len(set(self.places.tolist()))
        return np.argsort(self.places) if is_one_each else None

    def arranged(self, probabilities: Array) -> Array:
        """(n, outputs) -> (n, classes). Outputs that stand for the same class are added up."""
        if self._outputs_in_order is not None:
            return probabilities[:, self._outputs_in_order]
        arranged = np.zeros((len(probabilities), len(self.classes)), probabilities.dtype)
        np.add.at(arranged.T, self.places, probabilities.T)
        return arranged


def match(order: Order, data_classes: Sequence[str], shown: Sequence[str] = ()) -> Matching:
    """Match by name. `shown` are other names to show for the outputs.

    >>> matching = match(("n03 dog", "n01 emu", "n02 cat"), ["Cat", "n03"])
    >>> matching.classes, matching.places.tolist()
    (('Cat', 'dog', 'emu'), [1, 2, 0])
    """
    names = output_names(order)
    words = [name.shown for name in (output_names(shown) if shown else names)]
    outputs_of = _outputs_of(data_classes, names)
    unmatched = tuple(name for name in data_classes if name not in outputs_of)
    # A model may know more classes than the data, or fewer. If each has some that the other lacks, a name is misspelt.
    knows_data = bool(outputs_of) and (not unmatched or len(outputs_of) == len(order))
    if not knows_data:
        return Matching(tuple(words), np.arange(len(order)), False, unmatched)
    classes, places = list(data_classes), np.full(len(order), -1)
    for place, name in enumerate(data_classes):
        outputs = outputs_of.get(name, [])
        places[outputs] = place
        if len(outputs) == 1 and _loosely(name) != _loosely(words[outputs[0]]):
            classes[place] = words[outputs[0]]
    others = np.flatnonzero(places < 0)
    places[others] = len(classes) + np.arange(len(others))
    return Matching((*classes, *(words[output] for output in others)), places, True, unmatched)


def _outputs_of(data_classes: Sequence[str], names: Sequence[OutputName]) -> dict[str, list[int]]:
    """Each class takes the free outputs that spell it most surely. ImageNet has two outputs called "crane"."""
    outputs_of: dict[str, list[int]] = {}
    taken: set[int] = set()
    for sureness in range(len(names[0].spellings)):
        for written in (str, _loosely):
            free = defaultdict(list)
            for output, name in enumerate(names):
                if output not in taken:
                    for spelling in {written(spelling) for spelling in name.spellings[sureness] if spelling}:
                        free[spelling].append(output)
            for data_class in data_classes:
                outputs = [output for output in free.get(written(data_class), []) if output not in taken]
                if outputs and data_class not in outputs_of:
                    outputs_of[data_class] = outputs
                    taken.update(outputs)
            if len(outputs_of) == len(data_classes):
                return outputs_of
    return outputs_of


def _loosely(name: str) -> str:
    return (name.lstrip("0") or "0") if name.isdecimal() else re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", name.casefold())


def are_numbers_below(count: int, names: Sequence[str]) -> bool:
    return all(name.isdecimal() and len(name) < 10 and int(name) < count for name in names)


def numbers(count: int) -> Order:
    return tuple(map(str, range(count)))


def sorted_order(sorting: str, count: int, data_classes: Sequence[str]) -> Order | None:
    """The data's classes if there is one for each output. Failing that, the outputs' numbers, if the data uses them."""
    if len(data_classes) == count:
        return tuple(sorted(data_classes, key=SORTINGS[sorting]))
    return tuple(sorted(numbers(count), key=SORTINGS[sorting])) if are_numbers_below(count, data_classes) else None


def usual_orders(count: int, data_classes: Sequence[str]) -> list[Order]:
    """The orders that `count` outputs without names are likely to be in, the likeliest first."""
    likeliest = (
        tuple(data_classes) if len(data_classes) == count else sorted_order("numerical-order", count, data_classes)
    )
    orders = [likeliest, *(sorted_order(sorting, count, data_classes) for sorting in SORTINGS)]
    return [order for order in dict.fromkeys(orders) if order]


def order_option(order: Order, data_classes: Sequence[str]) -> tuple[str, ...]:
    """The `--classes` that gives this order."""
    if len(order) > _LONGEST_LIST:
        for sorting in SORTINGS:
            if sorted_order(sorting, len(order), data_classes) == order:
                return "--classes", sorting
    return option_words("--classes", csv_line(order))


def option_words(option: str, value: str) -> tuple[str, ...]:
    """A value that starts with a dash would be taken for another option, unless = joins it to this one."""
    return (f"{option}={value}",) if value.startswith("-") else (option, value)
