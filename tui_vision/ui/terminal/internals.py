"""This file and driver.py are all that reach inside Textual, and are why its version is pinned."""

import sys
from typing import Any

from rich.console import RenderableType
from textual.app import App
from textual.driver import Driver


def driver_class() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from tui_vision.ui.terminal.driver import RemoteDriver

    return RemoteDriver


def driver_of(app: App[Any]) -> Driver | None:
    return app._driver


def send_now(app: App[Any], escape_codes: str) -> None:
    """Update the screen at once. `refresh` would wait for a 60 Hz timer, and then send each row from its start."""
    if app._driver is not None and app._running:
        app._begin_update()
        app._driver.write(escape_codes)
        app._end_update()
        app._driver.flush()
        app.post_display_hook()


class PlainCrashApp(App[None]):
    """After a crash, gives the terminal back first and keeps the error for the caller to raise."""

    crash: Exception | None = None

    def on_load(self) -> None:
        # Or every launch would mount and style the widgets for these.
        self._disable_tooltips = self._disable_notifications = True

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        self._exception = error
        self.exit()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual's other way to crash, which by itself would end in exit code 0."""
        self.crash = self.crash or RuntimeError("Textual stopped the app")
        super().panic(*renderables)

    def _set_pointer_shape(self, shape: str) -> None:
        """Old terminals print this sequence, and the pointer never changes here."""
