"""The record that describes one kind of alteration, and the three sorts of value that a kind can take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tui_vision.core.alterations.effects import FLIP_AXES, Scene
from tui_vision.errors import InputError, unknown


@dataclass(frozen=True, eq=False)
class Control:
    """Some keys of the app that belong together."""

    title: str  # {} is replaced by the way
    keys: Mapping[str, str]  # from a key, or several with spaces between, to its *way*, such as "left" or "more"
    footer: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind(ABC):
    neutral: Any  # the value that changes nothing
    # Takes a scene and, by name, the value of each kind that shares this function.
    effect: Callable[..., Scene]
    order: int  # in which effects are applied
    controls: tuple[Control, ...] = ()
    opposite: str = ""  # a name for its negative, as left is for right
    sweep: tuple[float, ...] = ()  # the values along its curve, for figures such as digits
    photograph_sweep: tuple[float, ...] = ()  # and for photographs
    in_pixels: bool = False  # whether the value is a length, so that larger images need larger ones

    def has_way(self, way: str) -> bool:
        return True

    def written(self, name: str, value: Any) -> str:
        return f"{name}={value}"

    @abstractmethod
    def read(self, name: str, text: str) -> Any:
        """The value that a user typed after `name=`."""

    @abstractmethod
    def check(self, name: str, value: Any) -> None:
        """Raise an InputError if the value is impossible."""

    @abstractmethod
    def in_words(self, name: str, value: Any) -> str: ...

    @abstractmethod
    def pressed(self, value: Any, way: str) -> Any:
        """The value after one key press."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Amount(Kind):
    """A number within a range."""

    low: float
    high: float
    steps: Mapping[str, float]  # what a key press adds, for each way
    words: str = "{name} {value:g}"
    whole: bool = False

    def has_way(self, way: str) -> bool:
        return way in self.steps

    def written(self, name: str, value: float) -> str:
        return f"{name}={value:.12g}"

    def read(self, name: str, text: str) -> float:
        try:
            value = _plain(float(text))
        except ValueError:
            raise InputError(f"{name} needs a number, as in {name}=1; got {text!r}") from None
        return -value if name == self.opposite else value

    def check(self, name: str, value: float) -> None:
        if not self.low <= value <= self.high:
            raise InputError(f"{name} must be from {self.low:g} to {self.high:g}; got {value}")
        if self.whole and value % 1:
            raise InputError(f"{name} must be a whole number; got {value}")

    def in_words(self, name: str, value: float) -> str:
        if value < 0 and self.opposite:
            name, value = self.opposite, -value
        return self.words.format(name=name, value=value)

    def pressed(self, value: float, way: str) -> float:
        return _plain(min(max(round(value + self.steps[way], 6), self.low), self.high))


def _plain(number: float) -> float:
    """A whole number as an int, so that it can count pixels."""
    return int(number) if float(number).is_integer() and abs(number) < 1e9 else number


@dataclass(frozen=True, kw_only=True, eq=False)
class Direction(Kind):
    """Horizontal, vertical, both or none."""

    ways: Mapping[str, str]  # the direction that each way switches on or off

    def read(self, name: str, text: str) -> str:
        if not text:
            raise InputError(f"{name} needs a direction: {name}=horizontal, {name}=vertical or {name}=both")
        return text

    def check(self, name: str, value: str) -> None:
        if value not in FLIP_AXES:
            raise unknown(name, value, FLIP_AXES)

    def in_words(self, name: str, value: str) -> str:
        return f"{name} {value}"

    def pressed(self, value: str, way: str) -> str:
        axes = set(FLIP_AXES[value]) ^ set(FLIP_AXES[self.ways[way]])
        return next(direction for direction in FLIP_AXES if set(FLIP_AXES[direction]) == axes)


@dataclass(frozen=True, kw_only=True, eq=False)
class Switch(Kind):
    """On or off."""

    words: str

    def written(self, name: str, value: bool) -> str:
        return name

    def read(self, name: str, text: str) -> bool:
        if text.lower() not in ("", "1", "true", "yes", "0", "false", "no"):
            raise InputError(f"{name} takes no value, or yes or no; got {text!r}")
        return text.lower() not in ("0", "false", "no")

    def check(self, name: str, value: bool) -> None:
        if value not in (True, False):
            raise InputError(f"{name} is True or False; got {value!r}")

    def in_words(self, name: str, value: bool) -> str:
        return self.words

    def pressed(self, value: bool, way: str) -> bool:
        return not value
