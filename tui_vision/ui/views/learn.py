"""A convnet learning its kernels, live; and how the maxout networks learned."""

from collections.abc import Sequence

import numpy as np

from tui_vision.core import Array, convolve, relu
from tui_vision.explorer.results import Result, learning
from tui_vision.explorer.subject import for_models
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import Curve, plot
from tui_vision.ui.drawing.pictures import fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, TEXT
from tui_vision.ui.scene import Scene, page_tabs, tiles
from tui_vision.ui.standings import not_ready

_MAXOUTS = ("pixels-maxout", "pooled-maxout")


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    if state.current_page == "maxout":
        _maxouts(page_tabs(canvas, state, ("one hidden layer of ten maxout units", MUTED)), scene)
        return
    result = learning(state, scene.lab)
    if (snapshot := result.value) is None:
        page_tabs(canvas, state).part(1).paragraph(1, result.error or "…", NEGATIVE if result.error else MUTED)
        return
    status = "finished" if snapshot.step == snapshot.steps else "learning" if state.run.pause_at is None else "paused"
    counter = f" step {snapshot.step} of {snapshot.steps}, augmentation "
    body = page_tabs(
        canvas, state, (status, ACCENT | BOLD), (counter, MUTED), ("on" if state.run.augment else "off", ACCENT)
    )
    used = _first_layer(body.part(height=body.height - max(8, body.height // 3)), scene, snapshot.kernels)
    canvas.remarks.append(
        f"{snapshot.images_seen:,} images seen, loss {snapshot.loss:.2f}. Letters are negative weights"
    )
    curves = snapshot.train_accuracy, snapshot.validation_accuracy
    _curves(
        body.part(y=used), "accuracy, step by step", curves, snapshot.step / snapshot.steps, ["0", str(snapshot.steps)]
    )


def _first_layer(canvas: Canvas, scene: Scene, kernels: Array) -> int:
    """Each kernel above its map of the current image, for as many as fit. Returns the rows used."""
    image = for_models(scene.state).altered
    kernel_rows = min(len(kernels[0]), 3 if canvas.height < 20 else 5)
    width, rows = fit(image.shape, max(16, canvas.width // 7), canvas.height - kernel_rows - 1)
    step = max(width, 2 * kernel_rows) + 2
    band = kernel_rows + rows + 1
    across, down = max(1, (canvas.width - 1) // step), max(1, canvas.height // band)
    first = min(scene.state.run.kernel, max(0, len(kernels) - across * down))
    shown = kernels[first : first + across * down]
    frame = canvas.part(height=-(-len(shown) // across) * band)
    inside = frame.rule(
        "first-layer kernels, and their maps of this image",
        (f" {first + 1}-{first + len(shown)} of {len(kernels)} ↑↓ ", MUTED),
    )
    inside = inside.centred(min(across, len(shown)) * step - 1, inside.height)
    for place, (kernel, map) in enumerate(zip(shown, relu(convolve(image, shown, "wrap")), strict=True)):
        cell = inside.part(place % across * step, place // across * band, step - 1, band)
        picture(cell.part(height=kernel_rows), scene, kernel, float(np.abs(kernel).max()) or 1.0, signed=True)
        picture(cell.part(y=kernel_rows, height=rows), scene, map, float(map.max()) or 1.0)
    return frame.height


def _curves(
    canvas: Canvas, title: str, curves: Sequence[Sequence[float]], reach: float, ticks: list[str], floor: float = 0.0
) -> None:
    looks = (("training", "·", TEXT), ("validation", "o", ACCENT | BOLD))
    drawn = [(look, shares) for look, shares in zip(looks, curves, strict=True) if len(shares)]
    legend = [(f" {marker} {name} {shares[-1]:.1%} ", ink) for (name, marker, ink), shares in drawn]
    plot(
        canvas.rule(title, *legend),
        [Curve(shares, marker, ink, reach) for (_, marker, ink), shares in drawn],
        ticks,
        floor,
    )


def _maxouts(canvas: Canvas, scene: Scene) -> None:
    for tile, name in zip(tiles(canvas, len(_MAXOUTS), 80, 10), _MAXOUTS, strict=True):
        slot = scene.lab.slot(scene.state, name)
        if slot.weights is None:
            not_ready(tile.rule(name).part(1, 1), Result(None, slot.progress, slot.error, trained=False), name)
        else:
            curves = slot.weights["curves"]
            _curves(tile, name, curves.tolist(), 1.0, ["start", "end"], floor=0.8 if curves[:, -1].min() > 0.85 else 0)
