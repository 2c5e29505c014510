"""Where Explore's panels, its words and the models' answers go."""

import math
from typing import NamedTuple

from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import fit

_NARROWEST = 18  # inside a frame that can hold its title and caption
_DETAILS_WIDTH = 46
_SIDE_WIDTH = 29  # beside a large picture


class Layout(NamedTuple):
    frames: list[Canvas]  # perhaps fewer than were asked for
    words: Canvas
    answers: Canvas | None = None  # None is whatever the words leave
    sides: bool = True  # of the frames

    def picture_size(self, shape: tuple[int, ...], blocks: bool) -> tuple[int, int]:
        first = self.frames[0]
        return fit(shape, first.width - 2 if self.sides else first.width, first.height - 2, blocks)


def equal_panels(canvas: Canvas, count: int, shape: tuple[int, ...], blocks: bool, details_height: int) -> Layout:
    """In a row above the details, or in a block beside them: whichever gives larger pictures."""
    tallest = max(canvas.height - details_height - 2, min(8, canvas.height // 2))
    row, open_row = (_row(canvas, count, shape, blocks, tallest, sides) for sides in (True, False))
    best = row
    for other in open_row, _block(canvas, count, shape, blocks):
        if other.picture_size(shape, blocks)[0] > 1.2 * best.picture_size(shape, blocks)[0]:
            best = other
    return best


def _row(canvas: Canvas, count: int, shape: tuple[int, ...], blocks: bool, tallest: int, sides: bool) -> Layout:
    """Frames without sides are a column apart, and so leave a column more for each picture."""
    across = canvas.width // count
    rows = fit(shape, across - (2 if sides else 1), tallest, blocks)[1]
    height = max(rows, min(8, canvas.height // 2)) + 2
    frames = [canvas.part(place * across, 0, across if sides else across - 1, height) for place in range(count)]
    return Layout(frames, canvas.part(y=height), sides=sides)


def _block(canvas: Canvas, count: int, shape: tuple[int, ...], blocks: bool) -> Layout:
    across = 2 if count > 2 else 1
    height = canvas.height // math.ceil(count / across)
    room = (canvas.width - (_DETAILS_WIDTH if count > 1 else 38)) // across - 2
    columns, rows = fit(shape, room, height - 2, blocks)
    width, height = min(max(columns, _NARROWEST), room) + 2, height if count == 1 else rows + 2
    frames = [canvas.part(place % across * width, place // across * height, width, height) for place in range(count)]
    return Layout(frames, canvas.part(across * width + 1))


def one_large_panel(canvas: Canvas, count: int, shape: tuple[int, ...], blocks: bool, answers_height: int) -> Layout:
    """The first panel as large as it can be, with words under it. Beside it, any others that fit, and the answers."""
    words_height = 1 if count == 1 or canvas.height < 30 else 3
    columns, rows = fit(shape, canvas.width - _SIDE_WIDTH - 2, canvas.height - words_height - 2, blocks)
    large = canvas.part(0, 0, max(columns, _NARROWEST + 14) + 2, max(rows, 4) + 2)
    side = canvas.part(large.width)
    maps = side.part(height=min(side.height - answers_height, side.height * (3 if count == 2 else 4) // 5))
    frames = [large]
    for shown in range(count - 1, 0, -1):
        parts = tiles(maps, shown, shape[1], shape[0] / 2)
        columns, rows = fit(shape, parts[0].width - 2, parts[0].height - 2, blocks)
        if columns >= (_NARROWEST if shown > 1 else 10):
            across = sum(part.top == parts[0].top for part in parts)
            width, height = side.width // across, rows + 2
            frames += [side.part(n % across * width, n // across * height, width, height) for n in range(shown)]
            side = side.part(y=math.ceil(shown / across) * height)
            break
    return Layout(frames, canvas.part(0, large.height, large.width), side)
