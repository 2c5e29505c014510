"""A heat map over shifts, for each model."""

from dataclasses import replace
from functools import partial

import numpy as np

from tui_vision.core import RAMP, Array
from tui_vision.explorer.contents.results import answer, scores, scores_one_picture
from tui_vision.explorer.contents.scoreboards import NEAR, shift_axes
from tui_vision.robustness.poses import shift_poses
from tui_vision.robustness.scoring import Survey
from tui_vision.text import percent, whole_percent
from tui_vision.ui.drawing.canvas import SPACE, Canvas, shortened
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import fit, in_blocks, picture
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, TEXT, fixed, heat_colour
from tui_vision.ui.panels.status import model_title, not_ready
from tui_vision.ui.scene import Scene, models_that_fit
from tui_vision.ui.views.robustness.heading import below_the_tabs, measure, shares

_TILE = 26, 9  # and a row of labels below, where there is room
_HEAT_STEPS = 0, 26, 40, 53, 63, 74, 83, 92  # the percentages at which the colours begin


def paint(canvas: Canvas, scene: Scene) -> None:
    state, alteration = scene.state, scene.state.alteration
    canvas = below_the_tabs(canvas, state)
    downs, rights = shift_axes(state, near=True)
    if state.focus.panel is not None or round(alteration.down) not in downs or round(alteration.right) not in rights:
        downs, rights = shift_axes(state, near=False)
    room = max(1, canvas.width // _TILE[0]) * max(1, canvas.height // _TILE[1])
    names = models_that_fit(canvas, state, room)
    parts = tiles(canvas, min(room, len(names) + 1), *_TILE)
    base = replace(alteration, down=0, right=0)
    for tile, name in zip(parts, names, strict=False):
        outcome = scores(state, scene.lab, name, (base, downs, rights), partial(shift_poses, base, downs, rights))
        tile.part(height=1).spot(f"model {name}")
        if outcome.value is None:
            tile.write(0, 0, model_title(state, name, tile.width))
            not_ready(tile.part(2, 2, tile.width - 3), outcome, name)
        else:
            _map(tile, scene, name, outcome.value, downs, rights)
    if len(parts) > len(names):
        _legend(parts[-1].part(2, 1), scene, max(len(downs), len(rights)) <= NEAR)
    canvas.remarks.append(f"Each cell is one shift, and shows the {measure(state)}")


def _map(canvas: Canvas, scene: Scene, name: str, survey: Survey, downs: range, rights: range) -> None:
    state, alteration = scene.state, scene.state.alteration
    figures = shares(state, survey).reshape(len(downs), len(rights))
    tints = survey.accuracies.reshape(figures.shape)
    if scores_one_picture(state):  # Orange for another answer, and a deeper blue for a surer one.
        tints = tints * (0.7 + 0.3 * figures)
    if max(len(downs), len(rights)) <= NEAR:
        placed = _numbered(canvas.part(y=1), scene, figures, tints, downs, rights)
    else:
        width, height = fit(figures.shape, canvas.width - 3, canvas.height - 3, in_blocks(scene.appearance))
        inside = canvas.part(1, 1, max(width, 14) + 2, height + 2).box(caption=f"{rights[0]}..{rights[-1]}")
        placed = picture(inside, scene.appearance, figures, 1.0)._replace(rows=downs, columns=rights)
        placed.outline([round(alteration.down)], [round(alteration.right)])
    placed.spot("shifts")

    figure = ""
    if alteration.down in downs and alteration.right in rights:
        figure = percent(figures[downs.index(int(alteration.down)), rights.index(int(alteration.right))])
    count = "" if scores_one_picture(state) else f" of {survey.covered:,}"
    heading = canvas.part(width=max(_TILE[0], placed.area.left - canvas.left + placed.area.width))
    heading.write(0, 0, model_title(state, name, heading.width - len(figure + count) - 2))
    heading.part(width=min(heading.width, canvas.width - 1)).write_right(0, (figure, BOLD), (count, MUTED))


def _heat(share: float, colours: int) -> int:
    if colours >= 256:
        return fixed(16, heat_colour(share))
    return POSITIVE | BOLD if share >= 0.9 else NEGATIVE | REVERSE if whole_percent(share) < 50 else TEXT


def _numbered(canvas: Canvas, scene: Scene, figures: Array, tints: Array, downs: range, rights: range) -> Placed:
    alteration = scene.state.alteration
    across = max(3, min((canvas.width - 3) // len(rights), 12))
    tall = max(1, min((canvas.height - 1) // len(downs), across // 2))
    area, indent = canvas.part(2, 0, across * len(rights), tall * len(downs)), (across - 3) // 2
    heats = np.array([[_heat(share, scene.appearance.colours) for share in row] for row in tints.tolist()])
    for row, down in enumerate(downs):
        if canvas.left < _TILE[0] or canvas.width > area.width + 3:  # or it would run into the map beside it
            canvas.write(0, row * tall + tall // 2, (f"{down:2}", ACCENT | BOLD if down == alteration.down else MUTED))
        percents = (f"{whole_percent(share):3}".ljust(across) for share in figures[row].tolist())
        area.write(indent, row * tall + tall // 2, "".join(percents))
    area.styles[:] = heats.repeat(tall, axis=0).repeat(across, axis=1)[: area.height, : area.width]
    for column, right in enumerate(rights):
        ink = ACCENT | BOLD if right == alteration.right else MUTED
        canvas.write(2 + indent + column * across, area.height, (f"{right:3}", ink))
    if alteration.down in downs and alteration.right in rights:
        row, column = downs.index(int(alteration.down)), rights.index(int(alteration.right))
        _cursor(canvas.part(2 + indent + column * across, row * tall + tall // 2, 4, 1))
    return Placed(area, downs, rights)


def _cursor(canvas: Canvas) -> None:
    """Brackets round a figure, which leave it its colour. There is no room for them round 100, so that is reversed."""
    canvas.part(width=3).styles[:] |= BOLD
    if not (canvas.characters[:, :1] == SPACE).all():
        canvas.part(width=3).styles[:] ^= REVERSE
        return
    canvas.characters[:, :1] = ord("[")
    closing = canvas.part(3)
    closing.styles[closing.characters == SPACE] |= BOLD
    closing.characters[closing.characters == SPACE] = ord("]")


def _legend(canvas: Canvas, scene: Scene, numbered: bool) -> None:
    state, colours = scene.state, scene.appearance.colours
    y = canvas.paragraph(0, shortened(state.alteration.describe(), 2 * canvas.width - 8), ACCENT | BOLD)
    if scores_one_picture(state) and (said := answer(state, scene.lab, state.lineup.chosen).value):
        y = canvas.paragraph(y, f"It says {said.name}, {said.probability:.0%}.", BOLD)
    y = canvas.paragraph(y + 1, "Columns: pixels right.", MUTED)
    y = canvas.paragraph(y, "Rows: pixels down.", MUTED)
    if numbered and scores_one_picture(state):
        canvas.write(0, y, (" same answer ", _heat(0.85, colours)), (" another ", _heat(0, colours)))
        y = canvas.paragraph(y + 1, "Paler blue is less sure." if colours >= 256 else "", MUTED) - 1
    elif numbered and colours < 256:
        steps = {"0-49": 0.0, "50-89": 0.5, "90-100%": 0.9} if colours else {"0-49%": 0.0, "50-100%": 0.5}
        canvas.write(0, y, *((f" {words} ", _heat(share, colours)) for words, share in steps.items()))
    elif numbered:
        y = canvas.paragraph(y, "Colours start at:", MUTED)
        canvas.write(0, y, *((f"{step:2} ", _heat(step / 100, colours)) for step in _HEAT_STEPS))
        canvas.write(3 * len(_HEAT_STEPS) - 1, y, "%")
    else:
        canvas.write(0, y, ("black 0%, white 100%" if in_blocks(scene.appearance) else f"0% {RAMP} 100%", MUTED))
    if shift_axes(state, near=True) != shift_axes(state, near=False):
        canvas.write(0, y + 1, ("z", ACCENT), (" shows larger shifts" if numbered else " shows small shifts", MUTED))
