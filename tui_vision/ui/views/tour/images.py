"""Exhibits of images, maps and kernels."""

import numpy as np

from tui_vision.core import Alteration, Array, alter
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.maps import explore_maps, inspect
from tui_vision.explorer.contents.results import model_of
from tui_vision.explorer.contents.subject import data_image, for_kernels, for_models, in_full
from tui_vision.explorer.lesson import Staging
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.numbers import number
from tui_vision.ui.drawing.pictures import picture
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, SELECTED
from tui_vision.ui.panels.status import without_its_border
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.explore import panels
from tui_vision.ui.views.explore.comparison import paint_comparison

_EXAMPLES = 8
_GROUND = 0.15  # of white
# Each is within what training does, which also mixes them at random.
_COPIES = {
    "moved": Alteration(right=1, border="blank"),
    "turned": Alteration(rotate=15, border="blank"),
    "shrunk": Alteration(zoom=0.85, border="blank"),
    "dimmed": Alteration(brightness=0.6),
    "blurred": Alteration(blur=0.6),
    "noisy": Alteration(noise=0.1),
}


def in_brief(alteration: Alteration) -> str:
    return shortened(without_its_border(alteration), 24)


def panel(name: str, canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """One of Explore's four, under a plainer title."""
    state, cursor = scene.state, scene.state.focus.cursor
    maps = explore_maps(state, for_kernels(state))
    inspection = inspect(state, maps) if cursor else None
    altered = "image" if state.alteration.changes_nothing else in_brief(state.alteration)
    titles = {"original": "original", "altered": altered, "convolved": "map", "pooled": "pooled map"}
    map = maps[name]._replace(title=titles[name], detail="")
    if inspection and inspection.source == name:
        panels.source_panel(canvas, state, map, inspection, sides=True)
    elif cursor and cursor.panel == name:
        source_rows = len(inspection.padded) if inspection else 1  # A smaller map must look smaller than its source.
        pixel_width = 2 * max(1, (canvas.height - 2) // source_rows)
        placed = panels.cursor_panel(canvas, state, map, sides=True, pixel_width=pixel_width)
        if "so-far" in staging.highlight:
            placed.erase([cursor.row], [column for column in placed.columns if column > cursor.column])
            placed.erase([row for row in placed.rows if row > cursor.row], placed.columns)
    else:
        if name in ("original", "altered") and not state.appearance.numbers:
            map = map._replace(values=getattr(in_full(state), name))
        placed = panels.drawn(panels.framed(canvas, map), state, map)
        if name == "altered" and "changed" in staging.highlight and map.values.size <= 1024:
            for row, column in np.argwhere(as_grey(map.values) != as_grey(maps["original"].values)).tolist():
                placed.light([row], [column], SELECTED)
        if name == "altered" and "crop" in staging.highlight:
            _outline_the_crop(placed, scene)


def _outline_the_crop(placed: Placed, scene: Scene) -> None:
    """The part that the chosen model is given."""
    model = model_of(scene.state, scene.lab, scene.state.lineup.chosen).value
    if model and model.framing.crop:
        shape = len(placed.rows), len(placed.columns)
        sides = zip(shape, model.framing.crop, model.framing.resized_shape(shape), strict=True)
        margins = [round(side * (1 - crop / resized) / 2) for side, crop, resized in sides]
        rows, columns = (range(margin, side - margin) for margin, side in zip(margins, shape, strict=True))
        placed.outline(rows, columns)


def kernel(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """The weights, large, each on the colour of its sign."""
    name, weights = scene.state.setup.kernel.name, scene.state.setup.kernel.array
    inside = canvas.box(("kernel", BOLD), name)
    across = max(2, min(inside.width // len(weights), 10))
    down = max(1, min(inside.height // len(weights), (across + 1) // 2))
    grid = inside.centred(across * len(weights), down * len(weights))
    for (row, column), weight in np.ndenumerate(weights):
        cell = grid.part(column * across, row * down, across, down)
        cell.write_centred(down // 2, number(float(weight), 2))
        cell.styles[:] = MUTED if weight == 0 else (POSITIVE if weight > 0 else NEGATIVE) | REVERSE


def comparison(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    paint_comparison(canvas, scene.state, ("convolved",))


def copies(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    dataset, image = scene.state.dataset, as_grey(for_models(scene.state).original)
    places = tiles(canvas.rule("altered copies"), len(_COPIES), 2, 1)
    for tile, (word, alteration) in zip(places, _COPIES.items(), strict=True):
        copy = alter(image, alteration, dataset.scale, dataset.background)
        placed = picture(tile.part(1, 1, tile.width - 2), scene.appearance, copy, dataset.scale)
        tile.write_centred(placed.area.top - tile.top - 1, (word, ACCENT))


def brightened(image: Array, scale: float, staging: Staging) -> Array:
    """Faint ink is lifted where a step asks for that. What was brighter stays brighter."""
    lifted: Array = scale * (image.clip(min=0) / scale) ** 0.35
    return lifted if "faint" in staging.highlight else image


def examples(canvas: Canvas, scene: Scene, staging: Staging) -> None:
    """Some images under their labels: training ones, or those that `--subset held-out` steps through."""
    state, dataset = scene.state, scene.state.dataset
    is_training = state.setup.subset == "training"
    pool = dataset.train if is_training else state.browsable
    unspoiled = scene.lab.datasets.get(state.setup.source._replace(experiment="none")).value or dataset
    shown = pool[:: max(1, len(pool) // _EXAMPLES)][:_EXAMPLES].tolist()
    title = "training images" if is_training else "held-out images"
    inside = canvas.rule(f"{title}, brightened" if "faint" in staging.highlight else title)
    for tile, index in zip(tiles(inside, len(shown), 9, 5), shown, strict=True):
        label = dataset.classes[dataset.labels[index]] if dataset.classes else ""
        is_wrong = dataset.labels[index] != unspoiled.labels[index]
        words = (f"“{label}” ✗", NEGATIVE | BOLD) if is_wrong else (f"“{shortened(label, tile.width - 3)}”", ACCENT)
        image = brightened(data_image(dataset, index, Alteration()), dataset.scale, staging)
        if "faint" in staging.highlight:  # A stamp's place can be seen only against the image's outline.
            image = np.maximum(image, _GROUND * dataset.scale)
        placed = picture(tile.part(1, 1, tile.width - 2), scene.appearance, image, dataset.scale)
        tile.write_centred(placed.area.top - tile.top - 1, words)
