"""The screen as a file."""

import io

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

from tui_vision.explorer.appearance import TRUE_COLOUR
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.styles import rich_style
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render

# Rich's own template fetches a web font; this one opens the same with no network.
_SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: {char_height}px; }}
.{unique_id}-title {{ font-size: 18px; font-weight: bold; font-family: sans-serif; }}
{styles}
</style>
<defs>
<clipPath id="{unique_id}-clip-terminal"><rect width="{terminal_width}" height="{terminal_height}"/></clipPath>
{lines}
</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" clip-path="url(#{unique_id}-clip-terminal)">
{backgrounds}
<g class="{unique_id}-matrix">
{matrix}
</g>
</g>
</svg>
"""


def screenshot(state: State, lab: Lab, suffix: str, title: str = "vision-tui") -> bytes:
    """The screen as `.txt` or `.svg`."""
    if suffix == ".txt":  # Half blocks keep their greys in colours, which text does not have.
        return (render(Scene(state.appearing(colours=0, style="ramp"), lab)).text + "\n").encode()
    frame = render(Scene(state.appearing(colours=TRUE_COLOUR), lab))
    theme, paper = ("light", (255, 255, 255)) if state.appearance.theme == "light" else ("dark", (18, 18, 18))
    console = Console(
        width=state.appearance.size[0], file=io.StringIO(), record=True, color_system="truecolor", no_color=False
    )
    for y in range(state.appearance.size[1]):
        segments = [Segment(text, rich_style(style, theme, TRUE_COLOUR)) for text, style in frame.row(y)]
        console.print(Segments([*segments, Segment.line()]))
    window = TerminalTheme(paper, (128, 128, 128), [paper] * 8)
    return console.export_svg(title=title, theme=window, code_format=_SVG).encode()
