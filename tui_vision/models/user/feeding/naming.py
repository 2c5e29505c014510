"""Settling what a model's outputs are called: by `--classes`, by the model itself, or by their order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Choice
from tui_vision.models.user.feeding.answers import Outputs
from tui_vision.models.user.feeding.classes import (
    SORTINGS,
    Matching,
    Order,
    are_numbers_below,
    match,
    numbers,
    option_words,
    order_option,
    sorted_order,
    usual_orders,
)
from tui_vision.text import first_few

_GIVE = (
    "give --classes with the data's name for each output, in order; a file that names all the model's outputs, one a "
    "line, will do even if the data has fewer classes"
)


@dataclass(frozen=True)
class Naming:
    outputs: Outputs
    dataset: Dataset | None
    option: str | None  # the text of --classes
    listed: Order  # the names in that option, unless it names a sorting
    declared: Order

    @property
    def _data_classes(self) -> tuple[str, ...]:
        return self.dataset.classes if self.dataset else ()

    @cached_property
    def _names(self) -> Order:
        """What the user or the model calls the outputs, if either does."""
        count, own = self.outputs.count, self.outputs.names
        if self.option in SORTINGS:
            if order := sorted_order(self.option, count, self._data_classes):
                return order
            raise InputError(self._miscount)
        if self.listed and len(self.listed) != count:
            listed = f"{len(self.listed):,} ({first_few(self.listed)})"
            raise InputError(f"has {count:,} outputs, but --classes names {listed}; name each output once, in order")
        if self.listed and set(self.listed) == set(own) and self.listed != own and own != numbers(count):
            raise InputError(f"has its outputs in the order {first_few(own)}; list them so, or leave out --classes")
        return self.listed or self.declared or own

    @property
    def _miscount(self) -> str:
        assert self.dataset is not None
        data = f"{self.dataset.name} has {len(self._data_classes):,} classes"
        return f"gives {self.outputs.count:,} scores per image, but {data}; check --data, or {_GIVE}"

    @cached_property
    def _by_name(self) -> Matching:
        return match(self._names or numbers(self.outputs.count), self._data_classes)

    @cached_property
    def _has_words(self) -> bool:
        """Labels such as 0, 1 and 2 may just be places in a list of classes."""
        return not are_numbers_below(max(len(self._data_classes), self.outputs.count), self._names)

    @cached_property
    def _orders(self) -> list[Order]:
        """The orders that the outputs may be in. Empty if their names settle it."""
        classes = self._data_classes
        if not classes or self.option is not None or (self._names and self._by_name.knows_data):
            return []
        if self._names and not self._has_words and are_numbers_below(len(classes), self._names):
            return [tuple(order[int(name)] for name in self._names) for order in usual_orders(len(classes), classes)]
        if self.outputs.names:
            return []
        orders = usual_orders(self.outputs.count, classes)
        if not orders and not self._names:
            raise InputError(self._miscount)
        return orders

    @property
    def needs_proof(self) -> bool:
        """Whether its names are not the data's, so that only right answers can show that it knows the same classes."""
        return bool(self._orders) and self._has_words

    @cached_property
    def matchings(self) -> list[Matching]:
        """Those to choose from, the likeliest first."""
        shown = self._names if self._has_words else ()
        matchings = [match(order, self._data_classes, shown) for order in self._orders] or [self._by_name]
        return [_with_other(matching) for matching in matchings] if self.outputs.has_other else matchings

    def settled(self, order: int, proven: bool) -> tuple[Matching, Choice]:
        matching = self._by_name if self.needs_proof and not proven else self.matchings[order]
        if self._orders and matching.knows_data:
            names, pin = self._orders[order], order_option(self._orders[order], self._data_classes)
            is_guess = order > 0 or (self.needs_proof and not are_numbers_below(len(names), self._data_classes))
            usual = "in the data's order" if len(names) == len(self._data_classes) else "by number"
            words = f"in the order {first_few(names, most=5)}" if order else f"{len(names):,}, {usual}"
            pin = pin if is_guess or len(self._orders) > 1 else ()
            return matching, Choice("classes", words, "trial" if is_guess else "default", pin)
        words = f"{self.outputs.count:,}, {'by name' if self._names else 'by number'}"
        if matching.unmatched:
            assert self.dataset is not None
            words = f"{self.outputs.count:,} ({first_few(matching.classes[: self.outputs.count], most=5)})"
            missing = f"none for {first_few(matching.unmatched, most=5)} of {self.dataset.name}"
            if matching.knows_data:
                words = f"{self.outputs.count:,}, with {missing}"
            else:
                words = f"{words}, with {missing}; use other --data, or {_GIVE}"
        if self.option is not None:
            return matching, Choice("classes", words, "option", option_words("--classes", self.option))
        return matching, Choice("classes", words, "model" if self._names else "default")


def _with_other(matching: Matching) -> Matching:
    places = np.append(matching.places, len(matching.classes))
    return replace(matching, classes=(*matching.classes, "other"), places=places)
