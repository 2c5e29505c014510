"""Exhibits that show the working: sums and code."""

import inspect
import math
from collections.abc import Callable, Sequence

from tui_vision.explorer.contents import maps
from tui_vision.explorer.contents.subject import for_kernels, shape_for_kernels
from tui_vision.explorer.lesson import Staging
from tui_vision.text import counted
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, TEXT
from tui_vision.ui.panels.sizes import size_sum
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.explore.arithmetic import write_sum


def cell_sum(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    state = scene.state
    if state.focus.cursor is not None:
        write_sum(canvas.part(1), state, maps.inspect(state, maps.explore_maps(state, for_kernels(state))))


def map_size(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    window, shape = maps.kernel_window(scene.state), shape_for_kernels(scene.state)
    rows = f"{window.output_shape(shape)[0]} rows", BOLD
    canvas.write_centred(0, rows, f" = {size_sum(window, shape[0], 'image', 'kernel')}")


def formula(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    dials, shape = scene.state.setup.dials, shape_for_kernels(scene.state)
    kernels, rows, columns = pooled = dials.maps_shape(shape)
    pooling = size_sum(dials.pooling, dials.convolution.output_shape(shape)[0], "map", "window")
    canvas.write_centred(0, f"{counted(rows, 'row')} = {pooling}")
    total = f"{math.prod(pooled):,} features", ACCENT | BOLD
    canvas.write_centred(
        1, " × ".join((counted(kernels, "kernel"), counted(rows, "row"), counted(columns, "column"))), " = ", total
    )


def code(functions: Sequence[Callable[..., object]], canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """The real source. A line that holds a highlighted text is lit."""
    lines = "\n".join(map(inspect.getsource, functions)).replace(": Array", "").replace(" -> Array", "").splitlines()
    inside = canvas.box(("Python", BOLD))
    page = inside.centred(max(map(len, lines)), len(lines))
    for y, line in enumerate(lines):
        is_lit = any(text in line for text in staging.highlight)
        page.write(0, y, (line, ACCENT | BOLD if is_lit else MUTED if staging.highlight else TEXT))
