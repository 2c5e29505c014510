"""Exhibits of the features that describe an image."""

import math

import numpy as np

from tui_vision.core import EDGE_BANK, KERNELS, Array, convolve, edge_histogram, pool, quadrant_edges
from tui_vision.core.kernels import ARROWS
from tui_vision.data import draw_shape
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.maps import bank_maps, brightest, change_of, histograms
from tui_vision.explorer.contents.subject import for_kernels
from tui_vision.explorer.lesson import Staging
from tui_vision.ui.drawing.canvas import Canvas, Piece
from tui_vision.ui.drawing.charts import columns
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, SELECTED, TEXT
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.bank.histogram import arrow

_SHAPES = ("circle", "square", "star")
_STROKES = "│\\─/"  # the edge that each of the first four kernels finds


def quadrants(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """Both edge maps, cut into quarters, with each quarter's mean."""
    subject = for_kernels(scene.state)
    image = as_grey(subject.altered)
    if min(image.shape) < 4:
        return
    earlier, means = quadrant_edges(np.stack([as_grey(subject.original), image])).reshape(2, 2, 2, 2)
    is_altered = not scene.state.alteration.changes_nothing
    for side, (kernel, words) in enumerate({"vertical": "upright edges", "horizontal": "level edges"}.items()):
        edges = np.abs(convolve(image, KERNELS[kernel]))
        inside = canvas.part(side * canvas.width // 2, width=canvas.width // 2).box((words, BOLD))
        quarters = [np.split(half, [half.shape[1] // 2], axis=1) for half in np.split(edges, [len(edges) // 2])]
        width, height = fit(quarters[0][0].shape, inside.width // 2 - 1, inside.height // 2 - 1, blocks=True)
        width = max(width, min(11, inside.width // 2 - 1))  # for two numbers and an arrow
        grid = inside.centred(2 * width + 2, 2 * height + 2)
        for row, column in np.ndindex(2, 2):
            cell = grid.part(column * (width + 2), row * (height + 1), width, height + 1)
            picture(cell.part(height=height), scene.appearance, quarters[row][column], 4 * subject.scale)
            was = f"{earlier[row, column, side]:.1f} → " if is_altered else ""
            cell.write_centred(height, (was, MUTED), (f"{means[row, column, side]:.1f}", ACCENT | BOLD))


def changes(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    relative = change_of(scene.state, for_kernels(scene.state)).relative
    canvas = canvas.rule("how far each description has changed")
    for y, (name, words) in enumerate({"pixels": "the pixels", "edges": "the 8 features"}.items()):
        share = relative.get(name, 0.0)
        ink = ACCENT | BOLD if name in staging.highlight else TEXT
        canvas.write(1, y, (f"{words:15}{share:5.0%} ", ink), ("█" * round(min(share, 1) * (canvas.width - 24)), ink))


def bank(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """What each kernel finds, at the stage that `panel` names, under its arrow."""
    state = scene.state
    stages = bank_maps(state, for_kernels(state))
    stage = stages.get(state.focus.panel or "relu", stages["relu"])
    maps = stage.values[:8]
    for place, (tile, map) in enumerate(zip(tiles(canvas, len(maps), 20, 8), maps, strict=True)):
        area = tile.part(1, 1, tile.width - 1, tile.height - 1)
        placed = picture(area, scene.appearance, map, brightest(state, stage), stage.signed)
        name = arrow(place, len(stage.values))
        label = f" {name} ", SELECTED if name in staging.highlight else BOLD
        tile.part(1).write_centred(placed.area.top - tile.top - 1, label)


def _bars(canvas: Canvas, shares: Array, ink: int) -> None:
    """Each direction has the same scale everywhere, so that two histograms can be compared."""
    step = max(2, min(canvas.width // 8, 8))
    chart = canvas.centred(8 * step, canvas.height)
    has_numbers = step >= 4
    columns(chart.part(height=chart.height - (2 if has_numbers else 1)), np.minimum(shares / 0.5, 1), [ink] * 8, step)
    for place, share in enumerate(shares.tolist()):
        column = chart.part(place * step, width=step - 1)
        column.write_centred(chart.height - 1, (ARROWS[place], BOLD))
        if has_numbers:
            column.write_centred(chart.height - 2, (f"{share:.2f}".removeprefix("0"), MUTED))


def histogram(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    inside = canvas.box(("edge in each direction", BOLD))
    _bars(inside, histograms(scene.state, for_kernels(scene.state))[1][:8], ACCENT)


def _shape_frames(canvas: Canvas, staging: Staging) -> dict[str, Canvas]:
    frames = {}
    for place, name in enumerate(_SHAPES):
        title: Piece = (name, ACCENT | BOLD) if name in staging.highlight else (name, BOLD)
        frame = canvas.part(place * (canvas.width // 3), width=canvas.width // 3)
        frames[name] = frame.box(title, style=ACCENT if name in staging.highlight else MUTED)
    return frames


def shapes(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    for name, inside in _shape_frames(canvas, staging).items():
        picture(inside, scene.appearance, draw_shape(name)[2:-2, 2:-2], 255)


def shape_histograms(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    for name, inside in _shape_frames(canvas, staging).items():
        top = inside.height // 3
        picture(inside.part(height=top), scene.appearance, draw_shape(name)[4:-4, 4:-4], 255)
        _bars(inside.part(y=top), edge_histogram(draw_shape(name)), ACCENT if name in staging.highlight else MUTED)


def directions(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """The way that the strongest edge runs in each small cell, which is the heart of HOG."""
    inside = canvas.box(("the strongest edge in each cell", BOLD))
    image = as_grey(for_kernels(scene.state).altered)
    side = min(math.ceil(max(len(image) / inside.height, 2 * image.shape[1] / inside.width)), *image.shape)
    strengths = pool(np.abs(convolve(image, EDGE_BANK[:4], "same")), side, side, "sum")
    strokes = np.array(list(_STROKES))[strengths.argmax(axis=0)]
    strokes[strengths.max(axis=0) <= 0.25 * strengths.max()] = " "
    area = inside.centred(2 * strokes.shape[1], len(strokes))
    for y, row in enumerate(strokes.tolist()):
        area.write(0, y, (" ".join(row), ACCENT | BOLD))
