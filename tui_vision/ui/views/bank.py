"""The edge-feature pipeline: every oriented kernel, stage by stage, under the five dials."""

import math

from tui_vision.core import Array
from tui_vision.core.arrays import dimensions
from tui_vision.core.kernels import ARROWS
from tui_vision.explorer.maps import Map, bank_maps, histograms
from tui_vision.explorer.results import standing
from tui_vision.explorer.subject import Subject, for_kernels
from tui_vision.options.dials import positions
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import bar, columns
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.numbers import number, weights
from tui_vision.ui.drawing.pictures import fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, SELECTED, TEXT
from tui_vision.ui.panels.standings import accuracy
from tui_vision.ui.panels.status import not_ready
from tui_vision.ui.scene import Scene

_DIALS_HEIGHT = 3
_COLUMN_WIDTH = 9  # the least


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    subject = for_kernels(state)
    maps, histogram = bank_maps(state, subject), histograms(state, subject)
    above = canvas.part(height=canvas.height - _DIALS_HEIGHT)
    # All the stages at once would shrink a large image past recognition, so then one stage leads.
    legible = canvas.width // 9 >= min(subject.altered.shape[1] / 2, 14) and above.height >= 17
    stage = state.focus.panel or ("all" if legible else "relu")
    if stage in maps:
        _one_stage(above, scene, subject, maps[stage], histogram)
        key = f"{maps[stage].title}; {state.focus.norm.upper()} before→now "
        canvas.write_right(canvas.height - 1, (key if canvas.width >= 80 else maps[stage].title, MUTED))
    else:
        _all_stages(above, scene, subject, maps, histogram)
    _dials(canvas.part(1, above.height), scene, subject)


def _direction(kernel: int, count: int) -> str:
    return f"{ARROWS[round(8 * kernel / count) % 8]} {360 * kernel / count:.0f}°"


def _spread(canvas: Canvas, count: int, room: int) -> list[int]:
    """As many kernels as there is room for, evenly round the circle."""
    shown = max(1, min(count, room))
    if shown < count:
        canvas.remarks.append(f"There is room to show {shown} of the {count} kernels; the features use them all")
    return [place * count // shown for place in range(shown)]


def _share(value: float) -> str:
    return f"{value:.2f}".removeprefix("0")


def _all_stages(canvas: Canvas, scene: Scene, subject: Subject, maps: dict[str, Map], histogram: Array) -> None:
    bank, shape = scene.state.setup.dials.bank, subject.altered.shape[:2]
    shown = _spread(canvas, len(bank), (canvas.width + 1) // _COLUMN_WIDTH - 1)
    step = (canvas.width + 1) // (len(shown) + 1)
    rows = fit(shape, step - 1, max(1, (canvas.height - 6) // 3))[1]
    spare = canvas.height - 3 * rows - 6
    gap = int(spare >= 4)
    top = max(4, min(rows + 1, 4 + spare - 4 * gap - 4))
    histogram_y = top + 3 * rows + 4 * gap
    tall = canvas.height - histogram_y >= 5

    labels = canvas.part(width=step - 1)
    picture(labels.part(height=top), scene.appearance, subject.altered, subject.scale)
    for row, map in enumerate(maps.values()):
        y = top + gap + row * (rows + gap) + max(0, rows - 3) // 2
        labels.write(0, y, (f" {map.title}", BOLD))
        labels.write(0, y + 1, (f" {dimensions(map.values.shape)}", MUTED))
        labels.write(0, y + 2, (f" {'±' if map.signed else '0..'}{number(map.scale)}", MUTED))
    norm = scene.state.focus.norm.upper()
    legend = [(" histogram", BOLD), (f" {norm}", MUTED), (" original,", MUTED), (" then now", ACCENT)]
    for y, piece in enumerate(legend if tall else _histogram_labels(scene)):
        labels.write(0, histogram_y + y, piece)

    for place, kernel in enumerate(shown, 1):
        strip = canvas.part(place * step - 1, width=step)
        inside = strip.part(1)
        inside.write_centred(0, (_direction(kernel, len(bank)), BOLD))
        strip.part(width=1).characters[:], strip.part(width=1).styles[:] = ord("│"), MUTED
        weights(inside.part(y=1, height=top - 1), scene.appearance, bank[kernel])
        for row, (map, ink) in enumerate(zip(maps.values(), (TEXT, TEXT, ACCENT), strict=True)):
            area = inside.part(y=top + gap + row * (rows + gap), height=rows)
            picture(area, scene.appearance, map.values[kernel], map.scale, map.signed, ink)
        _histogram_pair(inside.part(y=histogram_y), histogram[:, kernel], float(histogram.max()) or 1, tall)


def _histogram_labels(scene: Scene) -> list[tuple[str, int]]:
    return [(f" {scene.state.focus.norm.upper()} orig", MUTED), (f" {scene.state.focus.norm.upper()} now", ACCENT)]


def _histogram_pair(canvas: Canvas, pair: Array, largest: float, tall: bool) -> None:
    inks = MUTED, ACCENT
    labels = [(f"{_share(value):4}", ink) for value, ink in zip(pair.tolist(), inks, strict=True)]
    if tall:
        area = canvas.centred(9, canvas.height).part(height=canvas.height - 1)
        columns(area.part(height=area.height - 1), pair / largest, inks, 5)
        area.write(0, area.height - 1, labels[0], " ", labels[1])
    else:
        for y, (label, value) in enumerate(zip(labels, pair, strict=True)):
            canvas.write(0, y, label, (bar(value / largest, min(8, canvas.width - 4)), inks[y]))


def _one_stage(canvas: Canvas, scene: Scene, subject: Subject, map: Map, histogram: Array) -> None:
    bank = scene.state.setup.dials.bank
    room = canvas.width // 18 * max(1, canvas.height // 8)
    shown = range(len(bank) if len(bank) <= room else max(1, room - 1))
    if len(shown) < len(bank):  # The histogram is about all the kernels, so it gets rows of its own.
        foot, canvas = canvas.part(y=canvas.height - 3), canvas.part(height=canvas.height - 3)
        listed = _spread(canvas, len(bank), (foot.width + 1) // _COLUMN_WIDTH - 1)
        for y, label in enumerate(_histogram_labels(scene), 1):
            foot.write(0, y, label)
        for place, kernel in enumerate(listed, 1):
            strip = foot.part(place * (step := (foot.width + 1) // (len(listed) + 1)), width=step - 1)
            strip.write(0, 0, (_direction(kernel, len(bank)), BOLD))
            _histogram_pair(strip.part(y=1), histogram[:, kernel], float(histogram.max()) or 1, tall=False)
        canvas.remarks.insert(0, f"There is room for the maps of {len(shown)} of the {len(bank)} kernels")
    parts = tiles(canvas, len(shown) + (len(shown) < room), 20, 9)
    if len(parts) > len(shown):
        picture(parts.pop(0).rule("the image").part(1), scene.appearance, subject.altered, subject.scale, ink=ACCENT)
    for tile, kernel in zip(parts, shown, strict=True):
        before, after = histogram[:, kernel].tolist()
        below = tile.rule(_direction(kernel, len(bank)), (f" {_share(before)}→", MUTED), (f"{_share(after)} ", ACCENT))
        picture(below.part(1, 0, tile.width - 2), scene.appearance, map.values[kernel], map.scale, map.signed)


def _dials(canvas: Canvas, scene: Scene, subject: Subject) -> None:
    state, x = scene.state, 0
    for name, position in positions(state.setup.dials).items():
        selected = name == state.focus.dial
        value = (f"[{position}]", SELECTED | BOLD) if selected else (f" {position} ", BOLD)
        end = canvas.write(x, 0, (f"{name} ", ACCENT if selected else MUTED), value)
        canvas.part(x, 0, end - x, 1).spot(f"dial {name}")
        x = end + 2

    dials, shape = state.setup.dials, subject.altered.shape[:2]
    pooled = dials.maps_shape(shape)
    factors = " × ".join(f"(⌊({side}−{dials.window})/{dials.stride}⌋+1)" for side in shape)
    total = (f"{math.prod(pooled):,} features", BOLD)
    canvas.write(0, 1, (f"{pooled[0]} × {factors} = {' × '.join(map(str, pooled))} = ", MUTED), total)

    name = state.lineup.chosen if state.lineup.chosen in ("histogram", "pooled-maxout") else "pooled"
    row = standing(state, scene.lab, name)
    x = canvas.write(0, 2, (f"{name} ", BOLD))
    if row.answer.value is None:
        not_ready(canvas.part(x, 2), row.answer, row.name)
    elif row.both:
        canvas.write(x, 2, *accuracy(state, row), (f" of {row.both.covered:,} held out", MUTED))
    else:
        canvas.write(x, 2, *accuracy(state, row))
