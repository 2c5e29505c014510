"""A convnet learning its kernels, live; and how the maxout networks learned."""

import math
from collections.abc import Sequence

from tui_vision.core import Array, convolve, relu
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.learning import in_training, learning
from tui_vision.explorer.contents.subject import for_models
from tui_vision.models.learning import Snapshot, likeness
from tui_vision.models.recipes.training_set import at_size
from tui_vision.text import percent
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import Curve, curve_key, plot
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import in_blocks, kernel_key, kernel_picture, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE
from tui_vision.ui.panels.status import not_ready, short_name
from tui_vision.ui.scene import Scene, page_tabs

_MAXOUTS = ("pixels-maxout", "pooled-maxout")
_LABEL_WIDTH = 9
_LEAST_MAP_ROWS, _MOST_MAP_ROWS = 6, 14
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
    room = max(9, body.height - max(_CURVES_HEIGHT, body.height // 3))
    used = paint_kernels(body.part(height=room), scene, history[0], now)
    paint_progress(body.part(y=used), scene, now)
    canvas.remarks.append(f"Each square is a 3×3 kernel: {kernel_key(scene.appearance, now.kernels[0])}")


def paint_progress(canvas: Canvas, scene: Scene, now: Snapshot) -> None:
    curves, name = (now.train_accuracy, now.validation_accuracy), short_name(scene.state.dataset.name, 20)
    title = f"accuracy on {name}" + (f", after {now.images_seen:,} images" if canvas.width >= 100 else "")
    _curves(canvas, scene, title, curves, now.step / now.steps, ["0", f"{now.steps} steps"])


def paint_kernels(canvas: Canvas, scene: Scene, start: Snapshot, now: Snapshot) -> int:
    """The kernels as they began and as they are, and with room, what they find. Returns the rows used."""
    state, appearance = in_training(scene.state), scene.appearance
    image = at_size(for_models(state).altered[None], now.shape)[0]
    kernel_rows = 3 if canvas.height < 28 else 6
    maps_top = 2 * (kernel_rows + 1)
    map_rows = min(canvas.height - maps_top - 1, (max(now.shape) + 1) // 2, _MOST_MAP_ROWS)
    has_maps = map_rows >= _LEAST_MAP_ROWS
    step = max(2 * kernel_rows, 2 * map_rows if has_maps else 0) + 2
    rows = {"start": start.kernels, "now": now.kernels}
    found = {label: [likeness(kernel) for kernel in kernels] for label, kernels in rows.items()}
    order = list(range(len(now.kernels)))
    if now.step == now.steps:  # Any sooner, they would jump about.
        gains = [after.cosine - before.cosine for before, after in zip(*found.values(), strict=True)]
        order.sort(key=lambda kernel: (not found["now"][kernel].pattern, -gains[kernel]))
    room = max(1, (canvas.width - _LABEL_WIDTH) // step)
    first = state.focus.training.page % math.ceil(len(order) / room) * room
    shown = order[first : first + room]
    before, after = (sum(bool(each.pattern) for each in found[label]) for label in rows)
    finders = "edge or colour finders" if now.kernels.ndim == 4 else "edge finders"
    which = "most changed " if now.step == now.steps and not first else ""
    part = f" {which}{first + 1}-{first + len(shown)} of {len(order)} "
    inside = canvas.rule(f"{finders}: {before} at the start, {after} now", (part, MUTED))
    for (label, kernels), y in zip(rows.items(), (0, kernel_rows + 1), strict=True):
        inside.write(1, y + kernel_rows // 2, (label, BOLD))
        for place, kernel in enumerate(shown):
            tile = inside.part(_LABEL_WIDTH + place * step, y, step - 2)
            kernel_picture(tile.part(height=kernel_rows), appearance, kernels[kernel])
            tile.write_centred(kernel_rows, (found[label][kernel].pattern, ACCENT | BOLD))
    if not has_maps:
        return maps_top + 1
    inside.write(1, maps_top, ("finds", BOLD))
    inside.write(1, maps_top + 1, ("in:", BOLD))
    picture(inside.part(0, maps_top + 2, _LABEL_WIDTH - 1, 4), appearance, image, state.dataset.scale)
    for place, kernel in enumerate(shown):
        map = _found_by(now.kernels[kernel], image)
        picture(inside.part(_LABEL_WIDTH + place * step, maps_top, step - 2, map_rows), appearance, map, map.max() or 1)
        if not in_blocks(appearance):
            inside.part(_LABEL_WIDTH + place * step - 1, maps_top, 1, map_rows).divide()
    return maps_top + 1 + map_rows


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
    looks = ("training", "T", NEGATIVE), ("validation", "V", ACCENT | BOLD)
    legend, lines = [], []
    for (name, letter, ink), shares in zip(looks, curves, strict=True):
        legend.append((f" {curve_key(scene.appearance, letter)} {name} {percent(shares[-1])} ", ink))
        lines.append(Curve(shares, letter, ink, reach))
    plot(canvas.rule(title, *legend), scene.appearance, lines, ticks, floor)


def paint_maxouts(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    canvas = page_tabs(canvas, state, (f"accuracy on {short_name(state.dataset.name, 20)}", MUTED))
    outcomes = {name: scene.lab.models.learned(name, state.dataset, state.setup.dials) for name in _MAXOUTS}
    curves = {name: outcome.value.weights["curves"] for name, outcome in outcomes.items() if outcome.value}
    floor = 0.8 if all(pair[:, -1].min() > 0.85 for pair in curves.values()) else 0  # one scale, to compare them
    for tile, name in zip(tiles(canvas, len(_MAXOUTS), 80, 10), _MAXOUTS, strict=True):
        if name in curves:
            _curves(tile, scene, name, curves[name].tolist(), 1.0, ["start", "end"], floor)
        else:
            not_ready(tile.rule(name).part(1, 1), outcomes[name], name)
    canvas.remarks.append("One small maxout network, learning twice: from pixels, and from pooled edges")
