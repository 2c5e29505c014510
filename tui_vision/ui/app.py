"""The Textual app: events go to the session, and frames go to the display."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import ComposeResult

from tui_vision.explorer.actions import inspector
from tui_vision.explorer.actions.pointing import Motion, Pointer
from tui_vision.explorer.session import HOLD, Session
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render
from tui_vision.ui.terminal import internals
from tui_vision.ui.terminal.display import Display

if TYPE_CHECKING:
    from tui_vision.ui.terminal.driver import RemoteDriver

SOON = 0.008  # seconds; results that land together share a frame
PROGRESS_INTERVAL = 0.2
_GESTURES: dict[type, Motion] = {events.MouseDown: "press", events.MouseUp: "release", events.MouseMove: "hover"}
_WHEEL = {events.MouseScrollUp: "up", events.MouseScrollDown: "down"}


class Explorer(internals.PlainCrashApp, inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # It has its own, which draws in ASCII too.

    def __init__(self, session: Session) -> None:
        super().__init__(driver_class=internals.driver_class(), ansi_color=True)
        self.session = session
        self.surface = Display(session.state.appearance.colours)
        self._next_frame: asyncio.TimerHandle | None = None
        self._next_beat: asyncio.TimerHandle | None = None
        self._whole_screen = self._has_displayed = False

    def compose(self) -> ComposeResult:
        yield self.surface

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def wake(urgent: bool) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._frame_in, SOON if urgent else PROGRESS_INTERVAL)

        self.session.lab.scheduler.work_behind(wake)
        self.session.resize(*self.size)
        self._paint()

    def on_unmount(self) -> None:
        self.session.lab.scheduler.close()

    @property
    def _remote(self) -> "RemoteDriver | None":
        driver = internals.driver_of(self)
        return cast("RemoteDriver", driver) if hasattr(driver, "link") else None

    async def on_event(self, event: events.Event) -> None:
        """Input is taken here, in the order it came, and never handed down to widgets."""
        session, before = self.session, (self.session.state, self.session.waiting)
        match event:
            case events.Key():
                key = event.character if event.is_printable and event.character != " " else event.key
                if self._remote:
                    self._remote.link.pressed(str(key), time.monotonic())
                session.press(str(key))
            case events.MouseEvent() if type(event) in _WHEEL:
                if session.state.overlay.dialog:
                    session.press(_WHEEL[type(event)])
            case events.MouseEvent():
                if gesture := _GESTURES.get(type(event)):
                    target = self.surface.frame.under(event.screen_x, event.screen_y)
                    dragging = gesture == "hover" and event.button
                    session.point(Pointer("drag" if dragging else gesture, *target, erasing=event.button == 3))
            case events.Paste():
                session.paste(event.text)
            case events.CursorPosition():
                if self._next_frame:
                    self._frame_in(0)
            case events.Resize():
                await super().on_event(event)
                session.resize(*event.size)
                self._whole_screen = self._has_displayed  # even at the same size, since the terminal may have reflowed
            case events.AppBlur() | events.AppFocus():
                pass
            case _:
                await super().on_event(event)
        self._obey()
        if (session.state, session.waiting) != before or self._whole_screen or session.holds_input:
            self._frame_in(0)

    def _obey(self) -> None:
        if (request := self.session.state.overlay.request) is None:
            return
        self.session.state = self.session.state.overlaying(request=None)
        if request == "quit":
            self._remote.leave() if self._remote else self.exit()
            return
        if request == "suspend" and self._remote:
            self._remote.suspend()
        self._whole_screen = True

    def _frame_in(self, delay: float) -> None:
        """Have a frame by then at the latest. Input that is already queued gets in first, and shares it."""
        loop = asyncio.get_running_loop()
        if self._next_frame is not None:
            if self._next_frame.when() <= loop.time() + delay:
                return
            self._next_frame.cancel()
        self._next_frame = loop.call_later(delay, self.call_later, self._frame)

    def _frame(self) -> None:
        self._next_frame = None
        if self._remote and (delay := self._remote.delay()):
            self._frame_in(delay)
            return
        self._paint()
        self._obey()  # A quit may have been waiting its turn.
        if self.session.holds_input:
            self._frame_in(HOLD / 4)
        if self.session.state.focus.playing and self._next_beat is None:
            pace = inspector.beat_seconds(self.session.state)
            self._next_beat = asyncio.get_running_loop().call_later(pace, self.call_later, self._beat)

    def post_display_hook(self) -> None:
        self._has_displayed = True
        if self._remote:
            self._remote.end_frame()

    def _beat(self) -> None:
        self._next_beat = None
        self.session.beat()
        self._frame_in(0)

    def _paint(self) -> None:
        session = self.session
        with session.frame():
            frame = render(Scene(session.state, session.lab), session.waiting)
            self.surface.show(frame, session.state.appearance.theme, afresh=self._whole_screen)
        self._whole_screen = False
