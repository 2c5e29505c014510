"""The one widget: a frame, shown through Textual's line API."""

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.drawing.styles import rich_style
from tui_vision.ui.terminal import internals
from tui_vision.ui.terminal.escapes import escape_codes


class Display(Widget):
    DEFAULT_CSS = "Display { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, colours: int) -> None:
        super().__init__()
        self.frame = Frame(Canvas.blank(0, 0), ascii=False)
        self._theme = ""
        self._colours = colours

    def show(self, frame: Frame, theme: str, afresh: bool = False) -> None:
        """Send only the cells that differ, unless the terminal may have lost the others."""
        old, self.frame = self.frame, frame
        if afresh or theme != self._theme or frame.characters.shape != old.characters.shape:
            self._theme = theme
            self.refresh()
        elif len(cells := frame.changes_from(old)):
            internals.send_now(self.app, escape_codes(frame, cells, theme, self._colours))

    def render_line(self, y: int) -> Strip:
        stretches = self.frame.row(y) if y < len(self.frame.characters) else []
        return Strip([Segment(text, rich_style(style, self._theme, self._colours)) for text, style in stretches])

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final: there are no borders, tints or colour filters for Textual to add.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]
