"""Each kernel, over what it finds."""

import math

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import dimensions
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.maps import Map, bank_maps, brightest, histograms
from tui_vision.explorer.contents.subject import Subject, for_kernels, in_full, is_figure, is_photograph
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.numbers import number, weights
from tui_vision.ui.drawing.pictures import fit, in_blocks, in_colour, kernel_picture, least_room, picture
from tui_vision.ui.drawing.styles import BOLD, MUTED, NEGATIVE, POSITIVE
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.bank import dials
from tui_vision.ui.views.bank.histogram import brief_direction, direction, flat_bars, paint_histogram
from tui_vision.ui.views.bank.layout import BARS_WIDTH, DIALS_HEIGHT, DIALS_WIDTH, FOOT_HEIGHT, Needs, Plan, best_plan

_CONTENTS = {"convolved": "its signed map", "relu": "the edges that it finds", "pooled": "its pooled edges"}
_DIALS_ROWS = 14
_THUMBNAIL_STEPS = 3  # of brightness. With a new colour in every cell, 24 small maps would hold up a slow link.
_INKED, _BACKDROP_INK = 0.35, 0.7


def paint_bank(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    subject = for_kernels(state)
    maps, histogram = bank_maps(state, subject), histograms(state, subject)
    dials.formula(canvas.part(1, canvas.height - 1), state, subject.altered.shape[:2])
    canvas = canvas.part(height=canvas.height - 1)

    stage = state.focus.panel if state.focus.panel in maps else "relu"
    plan = best_plan(canvas.width, canvas.height, _needs(state, maps[stage], len(maps)))
    if plan.dials_beside:
        side_width = max(DIALS_WIDTH, min(canvas.width - plan.across * (plan.map_width + 1), 18))
        _side(canvas.part(canvas.width - side_width), scene)
        canvas = canvas.part(width=canvas.width - side_width - 1)
    else:
        dials.dials_under(canvas.part(1, canvas.height - DIALS_HEIGHT), scene)
        canvas = canvas.part(height=canvas.height - DIALS_HEIGHT)

    count = state.setup.dials.n_kernels
    first = state.focus.bank_page % math.ceil(count / plan.shown) * plan.shown
    shown = range(first, min(first + plan.shown, count))
    has_foot = plan.spare_rows >= FOOT_HEIGHT
    stages = [maps[stage]] if plan.stages == 1 else list(maps.values())
    used = _tiles(canvas, state, subject, plan, shown, stages, None if has_foot else histogram)
    if has_foot:
        paint_histogram(canvas.part(y=used), state.appearance, histogram, state.focus.norm)

    contents = _CONTENTS[stage] if plan.stages == 1 else "its map at each stage"
    if _lies_over_the_image(state, subject, stages):
        contents = "its edges in blue"
    has_bars = has_foot or plan.map_width >= BARS_WIDTH
    opening = f"Under each kernel, {contents}"
    ending = "Bars: total edge, before and now" if has_bars else "z shows one stage, with bars"
    what = "Edges in blue" if contents == "its edges in blue" else "Edge maps"
    if len(shown) < count:
        opening = f"{what}, for {len(shown)} of {count} (Space: more)"
    if state.focus.panel == "all" and plan.stages == 1:
        opening = f"{what}; all stages need more room"
    canvas.remarks.append(f"{opening}. {ending}")


def _needs(state: State, map: Map, all_stages: int) -> Needs:
    appearance, dials, panel = state.appearance, state.setup.dials, state.focus.panel
    shape = map.values.shape[1:]
    least_width = least_room(shape, appearance)[0] if max(shape) <= 16 else shape[1]
    has_colour = in_colour(appearance)
    return Needs(
        kernels=dials.n_kernels,
        kernel_rows=math.ceil(dials.kernel_size / 2) if has_colour else dials.kernel_size,
        shape=shape,
        stage_counts=(1,) if panel in _CONTENTS else (1, all_stages),
        wants_every_stage=panel == "all",
        least_width=0 if is_photograph(state) else least_width,
    )


def _side(canvas: Canvas, scene: Scene) -> None:
    """The image, if there is room for it over the dials."""
    subject = in_full(scene.state)
    rows = fit(subject.altered.shape, canvas.width - 1, canvas.height - _DIALS_ROWS - 1, blocks=True)[1]
    if rows >= 4:
        picture(canvas.part(0, 0, canvas.width - 1, rows), scene.appearance, subject.altered, subject.scale)
        canvas.part(width=canvas.width - 1).write_centred(rows, ("the image", MUTED))
        canvas = canvas.part(y=rows + 1)
    dials.dials_beside(canvas, scene)


def _tiles(
    canvas: Canvas, state: State, subject: Subject, plan: Plan, shown: range, stages: list[Map], bars: Array | None
) -> int:
    """With `bars`, each kernel has its own beside it. Returns the rows used."""
    bank, step = state.setup.dials.bank, (canvas.width + 1) // plan.across
    maps_height = plan.map_height if len(stages) == 1 else len(stages) * (plan.map_height + 1)
    head = plan.band_height - maps_height
    if plan.spare_rows >= 8 + 2 * plan.bands or FOOT_HEIGHT > plan.spare_rows >= plan.bands:
        head += 2 if plan.spare_rows > FOOT_HEIGHT else 1
    backdrop = _backdrop(state, subject) if _lies_over_the_image(state, subject, stages) else None
    scales = [brightest(state, map) for map in stages]
    for place, kernel in enumerate(shown):
        tile = canvas.part(place % plan.across * step, place // plan.across * (head + maps_height), step - 1)
        if not in_blocks(state.appearance) and place % plan.across < plan.across - 1:
            canvas.part(tile.left - canvas.left, tile.top - canvas.top, step, head + maps_height).divide()
        tile = tile.centred(min(step - 1, max(plan.map_width, BARS_WIDTH)), tile.height)
        _head(tile.part(height=head), state, bank, kernel, bars)
        for row, (map, scale) in enumerate(zip(stages, scales, strict=True)):
            y = head if len(stages) == 1 else head + row * (plan.map_height + 1) + 1
            area = tile.part(y=y, height=plan.map_height).centred(plan.map_width, plan.map_height)
            if backdrop is None:
                values = map.values[kernel]
                if len(stages) > 1 and plan.map_width < BARS_WIDTH:
                    values = np.round(values * _THUMBNAIL_STEPS / scale) * scale / _THUMBNAIL_STEPS
                picture(area, state.appearance, values, scale, map.signed, outlines=not is_figure(state))
            else:
                picture(area, state.appearance, backdrop, 1.0, signed=True, heat=map.values[kernel] / scale)
    for row, map in enumerate(stages if len(stages) > 1 else ()):
        values = f"{number(-map.limit) if map.signed else 0}..{number(map.limit)}"
        heading = canvas.part(y=head + row * (plan.map_height + 1))
        x = heading.write(1, 0, (map.title, BOLD), (f"  {dimensions(map.values.shape)}, {values}", MUTED))
        if map.signed and state.appearance.colours:
            heading.write(x, 0, ("  negative", NEGATIVE), ("  positive", POSITIVE))
    return plan.bands * (head + maps_height)


def _head(canvas: Canvas, state: State, bank: Array, kernel: int, bars: Array | None) -> None:
    """The kernel, and beside it its direction or its bars."""
    appearance, values = state.appearance, bank[kernel]
    if in_colour(appearance):
        rows = canvas.height if canvas.height < 4 else canvas.height - 1
        width = fit(values.shape, canvas.width // 2, rows, blocks=True)[0]
        kernel_picture(canvas.part(0, canvas.height - rows, width), appearance, values)
    else:
        width = min(2 * len(values), canvas.width - 2)
        weights(canvas.part(width=width), appearance, values)
    if not in_colour(appearance) and canvas.width - width > 6 and canvas.height > 2:
        canvas.write(width + 1, 0, ("kernel", MUTED))
    words = canvas.part(width, max(0, canvas.height - 2))
    if bars is not None and words.width >= 9:
        flat_bars(words, appearance, bars, kernel)
    else:
        name = direction(kernel, len(bank), appearance)
        words.write(1, 0, (name if words.width > 6 else brief_direction(kernel, len(bank), appearance), BOLD))


def _lies_over_the_image(state: State, subject: Subject, stages: list[Map]) -> bool:
    """Edges alone are hard to recognise, so a stage that is shown by itself has the image faintly behind it."""
    is_in_place = len(stages) == 1 and not stages[0].signed and stages[0].values.shape[1:] == subject.altered.shape[:2]
    return is_in_place and in_blocks(state.appearance) and state.appearance.colours >= 256


def _backdrop(state: State, subject: Subject) -> Array:
    """As ink, from 0 to 1. On light paper, a scene's ink is its dark parts."""
    greys = as_grey(subject.altered) / subject.scale
    if is_figure(state):  # Its outline is all that is needed, and fewer greys are fewer bytes.
        return np.where(greys >= _INKED, _BACKDROP_INK, 0.0)
    return 1 - greys if state.appearance.theme == "light" else greys
