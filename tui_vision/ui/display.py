"""The one widget: a canvas, shown through Textual's line API."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_vision.ui.canvas import Canvas
from tui_vision.ui.export import segments

_JOINED_GAP = 12  # cells; skipping fewer costs more bytes than sending them again


class Display(Widget):
    DEFAULT_CSS = "Display { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, colours: int) -> None:
        super().__init__()
        self.canvas = Canvas.blank(0, 0)
        self._theme = ""
        self._colours = colours
        self._strips: dict[int, Strip] = {}

    def show(self, canvas: Canvas, theme: str) -> list[Region] | None:
        """Take the next frame, and return what differs from the last, or None if everything does."""
        old, self.canvas = self.canvas, canvas
        if theme != self._theme or canvas.characters.shape != old.characters.shape:
            self._theme, self._strips = theme, {}
            return None
        changes = canvas.changes_from(old, _JOINED_GAP)
        for y, _, _ in changes:
            self._strips.pop(y, None)
        return [Region(start, y, end - start, 1) for y, start, end in changes]

    def render_line(self, y: int) -> Strip:
        if y >= self.canvas.height:
            return Strip([])
        if y not in self._strips:
            self._strips[y] = Strip(segments(self.canvas, y, self._theme, self._colours), self.canvas.width)
        return self._strips[y]

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final: there are no borders, tints or colour filters for Textual to add.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]
