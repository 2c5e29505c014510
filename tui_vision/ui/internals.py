"""This file and driver.py are all that reach inside Textual, and are why its version is pinned."""

import sys
from collections.abc import Sequence
from typing import Any

from textual.app import App
from textual.driver import Driver
from textual.geometry import Region
from textual.widget import Widget


def driver_class() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from tui_vision.ui.driver import RemoteDriver

    return RemoteDriver


def driver_of(app: App[Any]) -> Driver | None:
    return app._driver


def paint_now(widget: Widget, regions: Sequence[Region]) -> None:
    """Send these one-row regions of a full-screen widget, at once.

    `refresh` would wait for the next tick of a 60 Hz timer, and then send each row from its first column.
    """
    app = widget.app
    if app._driver is None or not app._running:
        return
    pieces = (
        f"\x1b[{region.y + 1};{region.x + 1}H{widget.render_lines(region)[0].render(app.console)}" for region in regions
    )
    app._begin_update()
    app._driver.write("".join(pieces))
    app._end_update()
    app._driver.flush()
    app.post_display_hook()


class PlainCrashApp(App[None]):
    """After a crash, gives the terminal back first and keeps the error for the caller to raise."""

    crash: Exception | None = None

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        self._exception = error
        self.exit()

    def _set_pointer_shape(self, shape: str) -> None:
        """Old terminals print this sequence, and the pointer never changes here."""
