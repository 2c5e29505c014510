"""The dials, how many features they give, and how well a model does with those."""

import math

from tui_vision.explorer.contents.results import standing
from tui_vision.explorer.state import State
from tui_vision.options.dials import positions
from tui_vision.text import counted
from tui_vision.ui.drawing.canvas import Canvas, Piece, length
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, SELECTED, TEXT
from tui_vision.ui.panels.sizes import size_sum
from tui_vision.ui.panels.standings import accuracy
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene

_FIRST_OF_POOLING = "window"


def dials_beside(canvas: Canvas, scene: Scene) -> None:
    """One to a row."""
    dials, convolution = _dials(scene.state), _convolution(scene.state, briefly=canvas.width < 14)
    lines: list[list[Piece]] = []
    for name, pieces in dials.items():
        if name == _FIRST_OF_POOLING:  # The convolution has a stride too, so the pooling's is under a heading.
            lines += [*convolution, [("then pooled:", TEXT)]]
        canvas.part(0, len(lines), height=1).spot(f"dial {name}")
        lines.append(pieces)
    for y, pieces in enumerate(lines):
        canvas.write(0, y, *pieces)
    _score(canvas.part(y=len(lines) + 1), scene, stacked=True)


def dials_under(canvas: Canvas, scene: Scene) -> None:
    """In two rows."""
    state, x = scene.state, 0
    for name, pieces in _dials(state).items():
        end = canvas.write(x, 0, *pieces)
        canvas.part(x, 0, end - x, 1).spot(f"dial {name}")
        x = end + 2
    x = canvas.write(0, 1, ("conv: ", MUTED))
    for pieces in _convolution(state, briefly=canvas.width < 76):
        x = canvas.write(x, 1, *pieces, "  ")
    _score(canvas.part(x, 1), scene, stacked=False)


def _dials(state: State) -> dict[str, list[Piece]]:
    return {
        name: [(name, ACCENT), (f"[{position}]", SELECTED | BOLD)]
        if name == state.focus.dial
        else [(name, MUTED), (f" {position} ", BOLD)]
        for name, position in positions(state.setup.dials).items()
    }


def _convolution(state: State, briefly: bool) -> list[list[Piece]]:
    """Each with its key."""
    dials = state.setup.dials
    settings = {
        "p": ("pad" if briefly else "padding", dials.padding),
        "E": ("stride", dials.conv_stride),
        "G": ("dilation", dials.dilation),
    }
    return [[(key, ACCENT), (f" {name} ", MUTED), (str(value), BOLD)] for key, (name, value) in settings.items()]


def _score(canvas: Canvas, scene: Scene, stacked: bool) -> None:
    state = scene.state
    if state.setup.shows_photo:  # There are no held-out images like it.
        return
    name = state.lineup.chosen if state.lineup.chosen in ("histogram", "pooled-maxout") else "pooled"
    row = standing(state, scene.lab, name)
    if stacked:
        canvas.write(0, 0, ("accuracy of", MUTED))
        canvas.write(0, 1, (name, BOLD), (" model" if len(name) + 6 <= canvas.width else "", MUTED))
        rest = canvas.part(y=2)
    else:
        rest = canvas.part(canvas.write(0, 0, (f"{name} ", BOLD), ("scores ", MUTED)))
    if row.answer.value is None:
        not_ready(rest, row.answer, row.name)
    elif row.is_scored:
        first, *others = accuracy(state, row)
        held_out: list[Piece] = [(f" of {row.both.covered:,}", MUTED)] if row.both else []
        if not stacked and length(first, *others, *held_out) > rest.width:
            held_out = []
        if stacked and length(first, *others, *held_out) > rest.width + 1:
            rest.write(0, 0, str(first).lstrip())
            rest.write(0, 1, *(others or held_out))
        else:
            rest.write(0, 0, str(first).lstrip(), *others, *held_out)


def formula(canvas: Canvas, state: State, image_shape: tuple[int, ...]) -> None:
    dials = state.setup.dials
    kernels, rows, columns = dials.maps_shape(image_shape)
    total = f"{math.prod((kernels, rows, columns)):,} features"
    pooling = size_sum(dials.pooling, dials.convolution.output_shape(image_shape)[0], "map", "window")
    in_full = f"{counted(kernels, 'kernel')} × {counted(rows, 'row')} × {counted(columns, 'column')} = "
    in_brief = f"{counted(kernels, 'kernel')} × {rows}×{columns} = "
    wordings = [
        (in_full, f"; {counted(rows, 'row')} = {pooling}"),
        (in_brief, f"; {counted(rows, 'row')} = {pooling}"),
        (in_brief, f"; {rows} = {pooling}"),
        (in_full, ""),
    ]
    before, after = next((pair for pair in wordings if length(*pair, total) <= canvas.width), wordings[-1])
    canvas.write(0, 0, (before, MUTED), (total, BOLD), (after, MUTED))
