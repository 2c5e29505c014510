"""Input goes in, in order, and the state comes out.

An action that needs slow work waits for it. Keys that follow are held for an instant, so that a quick search keeps its
place among them. After that they go ahead, and the action is applied whenever its work is done.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from tui_vision.core import Dials
from tui_vision.errors import InputError
from tui_vision.explorer.actions import images, inspector, screen
from tui_vision.explorer.actions.dialogs import pasted, pressed_in
from tui_vision.explorer.actions.pointing import Pointer, point
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.background.outcome import NotYet
from tui_vision.explorer.contents.maps import fitted
from tui_vision.explorer.contents.results import model_of
from tui_vision.explorer.dialogs import KernelEditor
from tui_vision.explorer.keys import bindings, groups_in_force
from tui_vision.explorer.state import Change, State
from tui_vision.explorer.tour import flow

HOLD = 0.03  # seconds

Gesture = Literal["pointing", "editing"]  # A whole drag, or a whole visit to the kernel editor, is one step of undo.


class _Input(NamedTuple):
    meaning: Callable[[State], Change]  # What a key means is settled when its turn comes, and holds while it waits.
    gesture: Gesture | None = None


class Session:
    def __init__(self, state: State, lab: Lab, hold: float = HOLD) -> None:
        self.state = fitted(state)
        self.lab = lab
        self.waiting: str | None = None  # what the oldest waiting action waits for
        self._hold, self._held_until = hold, 0.0
        self._inputs: deque[_Input] = deque()
        self._waiting: deque[Change] = deque()
        self._last_gesture: Gesture | None = None

    @property
    def holds_input(self) -> bool:
        return bool(self._inputs)

    def press(self, key: str) -> None:
        if always := bindings((self.state.controls.always,)).get(key):
            action, word = always
            self.state = action.act(self.state, self.lab, word)
        elif key == "escape" and self._waiting and (self._inputs or self.state.overlay.dialog is None):
            self._waiting.clear()
            self.state = self.state.saying("Stopped")
            self.advance()
        else:
            editing = isinstance(self.state.overlay.dialog, KernelEditor)
            self._submit(_Input(lambda state: self._meaning_of(key, state), "editing" if editing else None))

    def point(self, pointer: Pointer) -> None:
        if pointer.gesture == "press":
            self._last_gesture = None
        self._submit(_Input(lambda _: lambda state: point(state, self.lab, pointer), "pointing"))

    def paste(self, text: str) -> None:
        self._submit(_Input(lambda _: lambda state: pasted(state, text)))

    def resize(self, columns: int, rows: int) -> None:
        self.state = self.state.appearing(size=(columns, rows))
        try:
            self.state = fitted(self.state)
        except InputError as error:  # A photograph has shrunk below the pooling window.
            self.state = fitted(self.state.trying(dials=Dials())).failing(error)

    def beat(self) -> None:
        self.state = inspector.slide(self.state)

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Paint inside this block. What the painting asks for runs after it, and the models keep training."""
        with self.lab.scheduler.frame():
            self.advance()
            yield
            for name in self.state.lineup.models:
                model_of(self.state, self.lab, name)
            images.read_ahead(self.state, self.lab)

    def advance(self) -> None:
        """Finish the actions whose work is done, and apply the inputs whose turn has come."""
        self.waiting = None
        self._keep_all_colour()
        while self._waiting and self._attempt(self._waiting[0]):
            self._waiting.popleft()
        while self._inputs and not (self._waiting and time.monotonic() < self._held_until):
            meaning, gesture = self._inputs.popleft()
            change = meaning(self.state)
            if not self._attempt(change, gesture):
                self._waiting.append(change)
                self._held_until = time.monotonic() + self._hold
                self.state = self.state.overlaying(dialog=None, message=None)

    def _keep_all_colour(self) -> None:
        searched = self.lab.datasets.searched(self.state.dataset).value
        if searched is not None and searched is not self.state.dataset:
            self.state = self.state.trying(dataset=searched).saying("Some pictures have colour, so models now get it")

    def _submit(self, new: _Input) -> None:
        self._inputs.append(new)
        self.advance()

    def _meaning_of(self, key: str, now: State) -> Change:
        lab, dialog, bookmark = self.lab, now.overlay.dialog, now.overlay.tour
        if dialog is not None:
            return lambda state: pressed_in(dialog, state.overlaying(message=None), lab, key)
        bound = bindings(groups_in_force(now))
        if key not in bound:
            return lambda state: state.overlaying(message=None)
        if bookmark and bookmark.awaited_key and bound.get(bookmark.awaited_key) == bound[key]:
            return lambda state: flow.reveal(state, lab) if state.overlay.tour is bookmark else state
        action, word = bound[key]
        if any(action in group.actions for group in now.controls.in_a_lesson):  # The lesson may be over by then.
            return lambda state: action.act(state, lab, word) if state.overlay.tour is bookmark else state
        return lambda state: action.act(state.overlaying(message=None), lab, word)

    def _attempt(self, change: Change, gesture: Gesture | None = None) -> bool:
        """Whether it could be applied, or refused, without waiting."""
        before = self.state
        try:
            after = fitted(change(before))
        except NotYet as not_yet:
            self.waiting = self.waiting or not_yet.outcome.status
            return False
        except InputError as error:
            after = before.failing(error)
        remembered = screen.remembering(before, after)
        self.state = after if gesture is not None and gesture == self._last_gesture else remembered
        if remembered is not after or gesture is None:
            self._last_gesture = gesture
        return True
