"""The records that describe keys and views. The tables of them are in `ui/`, beside the painters that they name.

The state holds these records, so they cannot import it. `S` stands for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tui_vision.explorer.background.lab import Lab

S = TypeVar("S")
Painter = Callable[..., None]  # of a canvas and a scene, which only `ui/` knows

_KEY_LABELS = {
    **{"left": "←", "right": "→", "up": "↑", "down": "↓"},
    **{"escape": "Esc", "backspace": "Bksp", "pageup": "PgUp", "pagedown": "PgDn"},
}


def key_label(key: str) -> str:
    return _KEY_LABELS.get(key, key if len(key) == 1 else key.title())


@dataclass(frozen=True, eq=False)
class Action(Generic[S]):
    title: str  # {} stands for the word
    act: Callable[[S, Lab, str], S]
    keys: dict[str, str]  # keys that do the same thing, with spaces between -> the word that `act` is given
    footer: str = ""
    for_lessons: bool = True  # whether a lesson may press it

    def sentence(self, word: str) -> str:
        text = self.title.format(word)
        return text[0].upper() + text[1:]

    @property
    def summary(self) -> str:
        words = list(self.keys.values())
        many = len(words) > 4 and words[0].isdecimal()
        return self.sentence(f"{words[0]} to {words[-1]}" if many else " / ".join(words))

    @property
    def main_keys(self) -> list[str]:
        labels = [key_label(keys.split()[0]) for keys in self.keys]
        return [f"{labels[0]}-{labels[-1]}"] if len(labels) > 4 else labels

    @property
    def all_keys(self) -> list[str]:
        return self.main_keys + [key_label(key) for keys in self.keys for key in keys.split()[1:]]


@dataclass(frozen=True, eq=False)
class KeyGroup(Generic[S]):
    name: str
    actions: list[Action[S]]
    applies: Callable[[S], bool] | None = None  # None means always


@dataclass(frozen=True, eq=False)
class Page(Generic[S]):
    name: str
    paint: Painter
    keys: KeyGroup[S] | None = None  # They come before the view's.


@dataclass(frozen=True, eq=False)
class View(Generic[S]):
    name: str
    paint: Painter
    keys: tuple[KeyGroup[S], ...]  # The first to bind a key has it, and the first fill the footer.
    pages: tuple[Page[S], ...] = ()
    panels: tuple[str, ...] = ()  # what can be zoomed to

    @property
    def page_names(self) -> list[str]:
        return [page.name for page in self.pages]


@dataclass(frozen=True, eq=False)
class Controls(Generic[S]):
    views: tuple[View[S], ...]  # The first is where the app opens.
    in_a_lesson: tuple[KeyGroup[S], ...]  # before any view's keys
    anywhere: KeyGroup[S]  # after any view's keys
    always: KeyGroup[S]  # even in a dialog
    exhibits: tuple[str, ...]  # what a lesson may show in place of a view

    @property
    def groups(self) -> list[KeyGroup[S]]:
        """Every one, once."""
        of_views = [
            group for view in self.views for group in (*view.keys, *(page.keys for page in view.pages)) if group
        ]
        return list(dict.fromkeys([*of_views, *self.in_a_lesson, self.anywhere, self.always]))
