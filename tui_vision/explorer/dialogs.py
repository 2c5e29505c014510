"""The dialogs: each is a frozen value in the state, and turns a key into a new state."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tui_vision.errors import InputError
from tui_vision.explorer.kernel import SIZES, kernel_of, parse_weight
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.state import State

Act = Callable[[State, Lab, str], State]

MAX_TYPED = 4096
ARROWS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_SCROLL = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -10_000, "end": 10_000}


def _edited(text: str, key: str) -> str:
    if key == "backspace":
        return text[:-1]
    if key == "ctrl+u":
        return ""
    return (text + {"space": " "}.get(key, key if len(key) == 1 else ""))[:MAX_TYPED]


class Item(NamedTuple):
    value: str
    label: str
    note: str = ""


@dataclass(frozen=True)
class Picker:
    """A list that narrows as you type. With `ticked`, Space ticks and unticks, and Enter closes."""

    title: str
    items: tuple[Item, ...]
    choose: Act
    place: int = 0
    typed: str = ""
    ticked: Callable[[State], tuple[str, ...]] | None = None

    @property
    def matches(self) -> list[Item]:
        words = self.typed.lower().split()
        found = [item for item in self.items if all(word in f"{item.label} {item.note}".lower() for word in words)]
        if not words:
            return found
        return sorted(
            found, key=lambda item: (item.label.lower() != self.typed.lower(), words[0] not in item.label.lower())
        )

    def press(self, state: State, lab: Lab, key: str) -> State:
        matches = self.matches
        if key in _SCROLL:
            return state.but(dialog=replace(self, place=max(0, min(self.place + _SCROLL[key], len(matches) - 1))))
        if key == "enter" or (key == "space" and self.ticked):
            if not matches:
                raise InputError(f"nothing matches {self.typed!r}; Backspace widens the list")
            value = matches[self.place].value
            if key == "space":
                return self.choose(state, lab, value)
            if self.ticked and (not self.typed or value in self.ticked(state)):
                return state.but(dialog=None)
            return self.choose(state.but(dialog=None), lab, value)
        typed = _edited(self.typed, key)
        return state if typed == self.typed else state.but(dialog=replace(self, typed=typed, place=0))


@dataclass(frozen=True)
class Prompt:
    """One line of text. It stays open if the answer is refused."""

    title: str
    hint: str
    submit: Act
    typed: str = ""
    default: str = ""

    def press(self, state: State, lab: Lab, key: str) -> State:
        if key == "enter":
            return self.submit(state.but(dialog=None), lab, self.typed.strip() or self.default)
        return state.but(dialog=replace(self, typed=_edited(self.typed, key)))


@dataclass(frozen=True)
class Question:
    """Only y means yes, so an Enter too many does no harm."""

    title: str
    text: str
    agree: Callable[[State], State]

    def press(self, state: State, lab: Lab, key: str) -> State:
        if key in ("y", "Y"):
            return self.agree(state.but(dialog=None))
        return state.but(dialog=None) if key in ("n", "N", "enter") else state


@dataclass(frozen=True)
class Sheet:
    """A page to read: (keys, text) rows, or a command line to copy."""

    title: str
    rows: tuple[tuple[str, str], ...] = ()
    command: tuple[str, ...] = ()
    top: int = 0

    def press(self, state: State, lab: Lab, key: str) -> State:
        if step := (_SCROLL | {"j": 1, "k": -1, "space": 10}).get(key):
            hidden = len(self.rows) - (state.size[1] - 4)
            return state.but(dialog=replace(self, top=max(0, min(self.top + step, hidden))))
        if key == "q":
            return state.but(request="quit")
        return state.but(dialog=None) if key in ("enter", "?", "f1", "C") else state


@dataclass(frozen=True)
class KernelEditor:
    """The maps follow each keystroke: whenever what is typed reads as a number, it is the weight."""

    row: int = 0
    column: int = 0
    typed: str = ""

    def press(self, state: State, lab: Lab, key: str) -> State:
        size = len(state.kernel.weights)
        if key in ("enter", "tab", "space", *ARROWS):
            if self.typed:
                parse_weight(self.typed)  # What is left unfinished is refused, not dropped.
            if key == "enter":
                return state.but(dialog=None)
            down, right = ARROWS.get(key, (0, 1))
            place = (self.row + down) * size + self.column + right
            return state.but(dialog=KernelEditor(*divmod(place % size**2, size)))
        if key in ("[", "]"):
            return self._resized(state, SIZES[(SIZES.index(size) + (1 if key == "]" else -1)) % len(SIZES)])
        typed = _edited(self.typed, key)[:12]
        state = state.but(dialog=replace(self, typed=typed))
        if typed == self.typed and key != "backspace":
            return state
        try:
            weight = parse_weight(typed or "0")
        except InputError as error:
            return state if typed[-1] in "+-./" else state.failing(error)
        weights = state.kernel.array
        weights[self.row, self.column] = weight
        return state.but(kernel=kernel_of("edited", weights))

    def _resized(self, state: State, size: int) -> State:
        weights = state.kernel.array
        margin = (size - len(weights)) // 2
        resized = np.pad(weights, margin) if margin > 0 else weights[-margin:margin, -margin:margin]
        return state.but(kernel=kernel_of("edited", resized), dialog=KernelEditor(size // 2, size // 2))


def pasted(state: State, text: str) -> State:
    """Only a dialog that takes text takes a paste, so pasted letters are never commands."""
    dialog = state.dialog
    if not isinstance(dialog, Picker | Prompt):
        return state
    dialog = replace(dialog, typed=(dialog.typed + "".join(text.strip().splitlines()[:1]))[:MAX_TYPED])
    return state.but(dialog=replace(dialog, place=0) if isinstance(dialog, Picker) else dialog)


Dialog = Picker | Prompt | Question | Sheet | KernelEditor
