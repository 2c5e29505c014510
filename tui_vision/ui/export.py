"""The screen as a file."""

import io

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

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


def screenshot(scene: Scene, suffix: str) -> bytes:
    """The screen as `.txt` or `.svg`."""
    state = scene.state
    if suffix == ".txt":  # Half blocks keep their greys in colours, which text does not have.
        return (render(scene._replace(terminal=scene.terminal._replace(colours=0))).text + "\n").encode()
    frame = render(scene._replace(terminal=scene.terminal._replace(colours=256)))
    theme, paper = ("light", (255, 255, 255)) if state.theme == "light" else ("dark", (18, 18, 18))
    console = Console(width=state.size[0], file=io.StringIO(), record=True, color_system="256", no_color=False)
    for y in range(state.size[1]):
        segments = [Segment(run.text, rich_style(run.style, theme, 256)) for run in frame.row(y)]
        console.print(Segments([*segments, Segment.line()]))
    window = TerminalTheme(paper, (128, 128, 128), [paper] * 8)
    return console.export_svg(title="vision-tui", theme=window, code_format=_SVG).encode()
