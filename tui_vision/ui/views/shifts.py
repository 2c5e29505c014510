"""A heat map of held-out accuracy over shifts, for each model."""

from functools import partial

from tui_vision.core import RAMP, Array
from tui_vision.explorer.results import scores
from tui_vision.robustness.poses import every_shift, shift_poses
from tui_vision.text import whole_percent
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.pictures import Placed, fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, REVERSE, TEXT, fixed, heat_colour
from tui_vision.ui.scene import Scene, models_that_fit, tiles
from tui_vision.ui.standings import model_title, not_ready

_NEAR = 8  # shifts a side that are shown as numbers; on 8×8 images, that is all of them
_FURTHEST = 64
_TILE = 26, 9  # and a row of labels below, where there is room


def paint(canvas: Canvas, scene: Scene) -> None:
    state, alteration = scene.state, scene.state.alteration
    downs, rights = (every_shift(min(side, _NEAR)) for side in state.dataset.shape)
    near = state.panel is None and alteration.down in downs and alteration.right in rights
    if not near:
        downs, rights = (every_shift(min(side, _FURTHEST)) for side in state.dataset.shape)
    room = max(1, canvas.width // _TILE[0]) * max(1, canvas.height // _TILE[1])
    names = models_that_fit(canvas, state, room)
    parts = tiles(canvas, min(room, len(names) + 1), *_TILE)
    base = alteration.but(down=0, right=0)
    for tile, name in zip(parts, names, strict=False):
        result = scores(state, scene.lab, name, (base, downs, rights), partial(shift_poses, base, downs, rights))
        tile.part(height=1).spot(f"model {name}")
        if result.value is None:
            tile.write(0, 0, model_title(state, name, tile.width))
            not_ready(tile.part(2, 2, tile.width - 3), result, name)
            continue
        accuracies = result.value.accuracies.reshape(len(downs), len(rights))
        if len(downs) <= _NEAR and len(rights) <= _NEAR:
            placed = _numbered(tile.part(y=1), scene, accuracies, downs, rights)
            cursor = fixed(231, 16) if scene.terminal.colours == 256 else REVERSE
        else:
            cursor = ACCENT | REVERSE
            width, height = fit(accuracies.shape, tile.width - 3, tile.height - 3)
            inside = tile.part(1, 1, max(width, 14) + 2, height + 2).box(caption=f"{rights[0]}..{rights[-1]}")
            placed = Placed(picture(inside, scene, accuracies, 1.0).area, downs, rights)
        placed.spot("shifts")
        placed.light([alteration.down], [alteration.right], cursor | BOLD)
        here = alteration.down in downs and alteration.right in rights
        figure = f"{accuracies[downs.index(alteration.down), rights.index(alteration.right)]:.1%}" if here else ""
        count = f" of {result.value.covered:,}"
        heading = tile.part(width=max(_TILE[0], placed.area.left - tile.left + placed.area.width))
        heading.write(0, 0, model_title(state, name, heading.width - len(figure + count) - 1))
        heading.write_right(0, (figure, BOLD), (count, MUTED))
    if len(parts) > len(names):
        _legend(parts[-1].part(3, 1), scene, near or max(len(downs), len(rights)) <= _NEAR)


def _heat(share: float, colours: int) -> int:
    if colours == 256:
        return fixed(16, heat_colour(share))
    return POSITIVE | BOLD if share >= 0.9 else NEGATIVE if share < 0.5 else TEXT


def _numbered(canvas: Canvas, scene: Scene, accuracies: Array, downs: range, rights: range) -> Placed:
    across = max(3, min((canvas.width - 3) // len(rights), 7))
    tall = max(1, min((canvas.height - 1) // len(downs), across // 2))
    area = canvas.part(2, 0, across * len(rights), tall * len(downs))
    for row, down in enumerate(downs):
        if canvas.left < _TILE[0] or canvas.width > area.width + 3:  # or it would run into the map beside it
            canvas.write(0, row * tall + tall // 2, (f"{down:2}", MUTED))
        for place, share in enumerate(accuracies[row].tolist()):
            cell = area.part(place * across, row * tall, across, tall)
            cell.write((across - 3) // 2, tall // 2, f"{whole_percent(share):3}")
            cell.styles[:] = _heat(share, scene.terminal.colours)
    canvas.write(2 + (across - 3) // 2, area.height, ("".join(f"{right:3}".ljust(across) for right in rights), MUTED))
    return Placed(area, downs, rights)


def _legend(canvas: Canvas, scene: Scene, numbered: bool) -> None:
    state = scene.state
    y = canvas.paragraph(0, shortened(state.alteration.describe(), 2 * canvas.width - 8), ACCENT | BOLD)
    y = canvas.paragraph(y + 1, "Held-out accuracy at each shift: right across, down the side.", MUTED)
    if numbered:
        canvas.write(
            0, y, *((f"{percent:3} ", _heat(percent / 100, scene.terminal.colours)) for percent in (0, 40, 60, 80, 100))
        )
    else:
        canvas.write(0, y, ("0% ", MUTED), RAMP, (" 100%", MUTED))
    if max(state.dataset.shape) > _NEAR:
        canvas.write(0, y + 1, ("z", ACCENT), (" shows all shifts" if numbered else " shows small shifts", MUTED))
