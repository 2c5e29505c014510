"""The one widget: a frame, shown through Textual's line API."""

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.frame import Frame, Run
from tui_vision.ui.drawing.styles import escape_code, rich_style
from tui_vision.ui.terminal import internals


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
        elif runs := frame.changes_from(old):
            internals.send_now(self.app, self.escape_codes(runs))

    def escape_codes(self, runs: list[Run]) -> str:
        pieces, current = [], None
        for row, column, text, style, follows_on in runs:
            if not follows_on:
                pieces.append(f"\x1b[{row + 1};{column + 1}H")
            if style != current:
                pieces.append(escape_code(current := style, self._theme, self._colours))
            pieces.append(text)
        return "".join(pieces) + "\x1b[0m"

    def render_line(self, y: int) -> Strip:
        runs = self.frame.row(y) if y < len(self.frame.characters) else []
        return Strip([Segment(run.text, rich_style(run.style, self._theme, self._colours)) for run in runs])

    def render_lines(self, crop: Region) -> list[Strip]:
        # The strips are final: there are no borders, tints or colour filters for Textual to add.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]
