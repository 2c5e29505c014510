"""The dialogs, each a frozen value in the state. `S` stands for the state, as in `controls.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from tui_vision.explorer.background.lab import Lab

S = TypeVar("S")

MAX_TYPED = 4096


class Typed(NamedTuple):
    """A line of text, in two parts with the cursor between them."""

    before: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.after

    def inserting(self, text: str) -> "Typed":
        return Typed(self.before + text[: MAX_TYPED - len(self.text)], self.after)

    def pressed(self, key: str) -> "Typed":
        """
        >>> Typed("ac").pressed("left").pressed("b")
        Typed(before='ab', after='c')
        """
        before, after = self
        match key:
            case "left":
                return Typed(before[:-1], before[-1:] + after)
            case "right":
                return Typed(before + after[:1], after[1:])
            case "home" | "ctrl+a":
                return Typed("", self.text)
            case "end" | "ctrl+e":
                return Typed(self.text)
            case "backspace":
                return Typed(before[:-1], after)
            case "delete":
                return Typed(before, after[1:])
            case "ctrl+u":
                return Typed()
            case "space":
                return self.inserting(" ")
        return self.inserting(key) if len(key) == 1 else self


class Item(NamedTuple):
    value: str
    label: str
    note: str = ""
    group: str = ""  # a heading, shared by neighbours


@dataclass(frozen=True)
class Picker(Generic[S]):
    """A list that narrows as you type. With `ticked`, Space ticks and unticks, and Enter closes."""

    title: str
    items: tuple[Item, ...]
    choose: Callable[[S, Lab, str], S]
    place: int = 0
    typed: Typed = Typed()
    ticked: Callable[[S], tuple[str, ...]] | None = None

    @property
    def matches(self) -> list[Item]:
        wanted = self.typed.text.lower()
        if not (words := wanted.split()):
            return list(self.items)
        found = [item for item in self.items if all(word in f"{item.label} {item.note}".lower() for word in words)]
        return sorted(found, key=lambda item: (item.label.lower() != wanted, words[0] not in item.label.lower()))


@dataclass(frozen=True)
class Prompt(Generic[S]):
    """One line of text. It stays open if the answer is refused."""

    title: str
    hint: str
    submit: Callable[[S, Lab, str], S]
    typed: Typed = Typed()
    default: str = ""


@dataclass(frozen=True)
class Question(Generic[S]):
    """Only y means yes, so an Enter too many does no harm."""

    title: str
    text: str
    agree: Callable[[S, Lab], S]
    yes: str  # what y does, such as "replaces it"
    no: str


@dataclass(frozen=True)
class Sheet:
    """A page to read: (keys, text) rows, or a command line to copy."""

    title: str
    rows: tuple[tuple[str, str], ...] = ()
    command: tuple[str, ...] = ()
    top: int = 0


@dataclass(frozen=True)
class KernelEditor:
    """The maps follow each keystroke: whenever what is typed reads as a number, it is the weight."""

    row: int = 0
    column: int = 0
    typed: str = ""


Dialog: TypeAlias = Picker[S] | Prompt[S] | Question[S] | Sheet | KernelEditor
