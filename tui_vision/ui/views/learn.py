"""A convnet learning its kernels, live; and how the maxout networks learned."""

from collections.abc import Sequence

from tui_vision.core import Array, convolve, relu
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.learning import learning
from tui_vision.explorer.contents.subject import for_models
from tui_vision.models.learning import Snapshot
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import Curve, curve_key, plot
from tui_vision.ui.drawing.layout import tiles, window
from tui_vision.ui.drawing.pictures import in_blocks, kernel_picture, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene, page_tabs

_MAXOUTS = ("pixels-maxout", "pooled-maxout")
_LABEL_WIDTH = 7
_CURVES_HEIGHT = 11  # the least in which a curve can be followed


def paint_convnet(canvas: Canvas, scene: Scene) -> None:
    state, training = scene.state, scene.state.focus.training
    outcome = learning(state, scene.lab)
    if (history := outcome.value) is None:
        not_ready(page_tabs(canvas, state).part(1, 1), outcome, "convnet")
        return
    now = history[-1]
    status = "finished" if now.step == now.steps else "learning" if training.pause_at is None else "paused"
    counter = f" step {now.step} of {now.steps}, augmentation "
    body = page_tabs(
        canvas, state, (status, ACCENT | BOLD), (counter, MUTED), ("on" if training.augment else "off", ACCENT)
    )
    room = max(8, body.height - max(_CURVES_HEIGHT, body.height // 3))
    used = paint_kernels(body.part(height=room), scene, history[0].kernels, now.kernels)
    paint_progress(body.part(y=used), scene, now)
    if now.kernels.ndim == 4:
        canvas.remarks.append("Each square is a 3×3 kernel, drawn in the colours that it looks for")
    elif in_blocks(scene.appearance) and scene.appearance.colours:
        canvas.remarks.append("Each square is a 3×3 kernel: blue weights look for ink, orange for no ink")
    else:
        canvas.remarks.append("Each square is a 3×3 kernel: + weights look for ink, and - for no ink")


def paint_progress(canvas: Canvas, scene: Scene, now: Snapshot) -> None:
    curves, title = (now.train_accuracy, now.validation_accuracy), f"accuracy, after {now.images_seen:,} images"
    _curves(canvas, scene, title, curves, now.step / now.steps, ["0", f"{now.steps} steps"])


def paint_kernels(canvas: Canvas, scene: Scene, at_the_start: Array, now: Array) -> int:
    """The kernels as they began and as they are, and with room, what they find. Returns the rows used."""
    image = for_models(scene.state).altered
    kernel_rows = 3 if canvas.height < 28 else 6
    map_rows = min(canvas.height - 2 * kernel_rows - 3, max(8, (max(image.shape[:2]) + 1) // 2), 16)
    has_maps = map_rows >= min(max(image.shape[:2]) / 2, 7)
    step = max(2 * kernel_rows, 2 * map_rows if has_maps else 0) + 2
    shown = window(len(now), scene.state.focus.training.kernel, (canvas.width - _LABEL_WIDTH) // step)
    count = f" {shown[0] + 1}-{shown[-1] + 1} of {len(now)} ↑↓ "
    inside = canvas.rule("the first layer's kernels", (count, MUTED))
    for label, y in ("start", 0), ("now", kernel_rows + 1):
        inside.write(1, y + kernel_rows // 2, (label, BOLD))
    for place, kernel in enumerate(shown):
        column = inside.part(_LABEL_WIDTH + place * step, width=step - 2)
        kernel_picture(column.part(height=kernel_rows), scene.appearance, at_the_start[kernel])
        kernel_picture(column.part(y=kernel_rows + 1, height=kernel_rows), scene.appearance, now[kernel])
        if has_maps:
            found = _found_by(now[kernel], image)
            picture(
                column.part(y=2 * kernel_rows + 2, height=map_rows), scene.appearance, found, float(found.max()) or 1
            )
    if has_maps:
        inside.write(1, 2 * kernel_rows + 2 + map_rows // 2, ("finds", BOLD))
        return 2 * kernel_rows + 3 + map_rows
    return 2 * kernel_rows + 2


def _found_by(kernel: Array, image: Array) -> Array:
    if kernel.ndim == 2:
        return relu(convolve(as_grey(image), kernel, "wrap"))
    centred = image - image.mean()
    return relu(sum(convolve(centred[..., channel], kernel[..., channel], "wrap") for channel in range(3)))


def _curves(
    canvas: Canvas,
    scene: Scene,
    title: str,
    curves: Sequence[Sequence[float]],
    reach: float,
    ticks: list[str],
    floor: float = 0.0,
) -> None:
    looks = ("training", "·", NEGATIVE), ("validation", "o", ACCENT | BOLD)
    legend, lines = [], []
    for (name, marker, ink), shares in zip(looks, curves, strict=True):
        legend.append((f" {curve_key(scene.appearance, marker)} {name} {shares[-1]:.1%} ", ink))
        lines.append(Curve(shares, marker, ink, reach))
    plot(canvas.rule(title, *legend), scene.appearance, lines, ticks, floor)


def paint_maxouts(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    canvas = page_tabs(canvas, state, ("one hidden layer of ten maxout units", MUTED))
    outcomes = {name: scene.lab.models.learned(name, state.dataset, state.setup.dials) for name in _MAXOUTS}
    curves = {name: outcome.value.weights["curves"] for name, outcome in outcomes.items() if outcome.value}
    floor = 0.8 if all(pair[:, -1].min() > 0.85 for pair in curves.values()) else 0  # one scale, to compare them
    for tile, name in zip(tiles(canvas, len(_MAXOUTS), 80, 10), _MAXOUTS, strict=True):
        if name in curves:
            _curves(tile, scene, name, curves[name].tolist(), 1.0, ["start", "end"], floor)
        else:
            not_ready(tile.rule(name).part(1, 1), outcomes[name], name)
    canvas.remarks.append("The same small network learning twice: from pixels, and from pooled edges")
