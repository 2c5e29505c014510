"""Input goes in, in order, and the state comes out. No key is lost, even behind one that has to wait."""

from collections import deque
from collections.abc import Callable

from tui_vision.errors import InputError
from tui_vision.explorer.actions import inspector, screen
from tui_vision.explorer.actions.pointing import Pointer, point
from tui_vision.explorer.actions.table import ALWAYS, bindings, places
from tui_vision.explorer.dialogs import KernelEditor, pasted
from tui_vision.explorer.lab import Lab, Waiting
from tui_vision.explorer.maps import fitted
from tui_vision.explorer.state import State
from tui_vision.explorer.tour import flow


class Session:
    def __init__(self, state: State, lab: Lab) -> None:
        self.state = fitted(state)
        self.lab = lab
        self.waiting: str | None = None  # what the oldest input waits for
        self._inputs: deque[tuple[Callable[[State], State], str | None]] = deque()
        self._last_gesture: str | None = None

    def press(self, key: str) -> None:
        # Further back in the queue, q may be a letter for a prompt that has yet to open.
        quitting = key == "q" and len(self._inputs) == 1 and self.state.dialog is None
        if self.waiting and key == "escape":
            self._inputs.popleft()
            self.lab.give_up()
            self.advance()
        elif key in bindings((ALWAYS,)) or quitting:
            action, word = bindings((ALWAYS, "Anywhere"))[key]
            self.state = action.act(self.state, self.lab, word)
        else:
            editing = isinstance(self.state.dialog, KernelEditor)
            self._submit(lambda state: pressed(state.but(message=None), self.lab, key), "editing" if editing else None)

    def point(self, pointer: Pointer) -> None:
        if pointer.gesture == "press":
            self._last_gesture = None
        # A click that waited might land on something else. A release must still lift the pen.
        if not self.waiting or pointer.gesture == "release":
            self._submit(lambda state: point(state, self.lab, pointer), "pointing")

    def paste(self, text: str) -> None:
        self._submit(lambda state: pasted(state, text), None)

    def resize(self, columns: int, rows: int) -> None:
        self.state = self.state.but(size=(columns, rows))
        try:
            self.state = fitted(self.state)
        except InputError as error:  # A photograph has shrunk below the pooling window.
            self.state = fitted(self.state.but(dials=State.dials)).failing(error)

    def beat(self) -> None:
        self.state = inspector.slide(self.state)

    def advance(self) -> None:
        """Apply the inputs, up to the first that has to wait."""
        self.waiting = None
        while self._inputs:
            change, gesture = self._inputs[0]
            before = self.state
            try:
                after = fitted(change(before))
            except Waiting as waiting:
                self.waiting = str(waiting)
                return
            except InputError as error:
                after = before.failing(error)
            self._inputs.popleft()
            remembered = screen.remembering(before, after)
            # A whole drag, or a whole visit to the kernel editor, is one step of undo.
            self.state = after if gesture is not None and gesture == self._last_gesture else remembered
            if remembered is not after or gesture is None:
                self._last_gesture = gesture

    def _submit(self, change: Callable[[State], State], gesture: str | None) -> None:
        self._inputs.append((change, gesture))
        if not self.waiting:
            self.advance()


def pressed(state: State, lab: Lab, key: str) -> State:
    """The state after one key."""
    if state.dialog is not None:
        return state.but(dialog=None) if key == "escape" else state.dialog.press(state, lab, key)
    bound = bindings(places(state))
    if key not in bound:
        return state
    if state.tour and state.tour.awaited_key and bound.get(state.tour.awaited_key) == bound[key]:
        return flow.reveal(state, lab)
    action, word = bound[key]
    return action.act(state, lab, word)
