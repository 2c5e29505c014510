"""One map in its frame: as a picture, as numbers, or pixel by pixel under the inspector."""

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import dimensions
from tui_vision.data.values import as_grey
from tui_vision.explorer.contents.maps import Inspection, Map, brightest, filling_of
from tui_vision.explorer.contents.subject import is_figure, shown_data
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import SPACE, Canvas, length
from tui_vision.ui.drawing.numbers import label, number, numbers
from tui_vision.ui.drawing.pictures import in_blocks, picture
from tui_vision.ui.drawing.placed import Placed
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, POSITIVE, SELECTED, TEXT

FEW_CELLS = 6  # a side
SMALL_FIGURE = 12  # pixels a side; a larger one is inspected in blocks, which show four times as much of it
_PADDING_WORDS = {"constant": "zeros", "wrap": "wrapped", "edge": "repeated"}


def framed(canvas: Canvas, map: Map, sides: bool = True, active: bool = False, caption: str = "") -> Canvas:
    """The caption says as much as there is room for. Returns the inside."""
    room = canvas.width - 4
    high = number(map.limit + map.offset)
    values = f"-{high}..{high}" if map.signed else f"{number(map.offset)}..{high}"
    size = dimensions(map.values.shape[:2])
    wordings = caption, f"{map.detail}, {size}, {values}".removeprefix(", "), f"{size}, {values}"
    caption = next((text for text in wordings if 0 < length(text) <= room), size)
    return canvas.box((map.title, BOLD), caption, ACCENT if active else MUTED, sides)


def drawn(inside: Canvas, state: State, map: Map, pixel_width: int | None = None, ink: int = TEXT) -> Placed:
    """`pixel_width` keeps a map from growing past that many columns a pixel, so that a smaller map looks smaller."""
    height, width = map.values.shape[:2]
    if state.appearance.numbers:
        return numbers(inside, as_grey(map.values) + map.offset, (height // 2, width // 2))
    if max(height, width) <= FEW_CELLS:  # Whole rows to a cell leave room to write its value.
        largest = min(inside.width // width, 2 * inside.height // height, pixel_width or inside.width)
        pixel_width = largest if largest < 4 else largest // 2 * 2
    if pixel_width:
        inside = inside.centred(
            min(inside.width, width * pixel_width), min(inside.height, (height * pixel_width + 1) // 2)
        )
    return picture(inside, state.appearance, map.values, brightest(state, map), map.signed, ink, is_figure(state))


def write_values(placed: Placed, values: Array, shown: Array | None = None) -> None:
    """Where pixels are large enough, part each from its neighbours and write its value under it."""
    area = placed.area
    (down, spare), across = divmod(area.height, len(placed.rows)), area.width // len(placed.columns)
    if spare or down < 2 or across < 4 or max(values.shape) > FEW_CELLS:
        return
    for cells, blank in (area.characters, SPACE), (area.styles, TEXT):
        cells[down - 1 :: down] = cells[:, across - 1 :: across] = blank
    for (row, column), value in np.ndenumerate(values):
        if (shown is None or shown[row, column]) and length(text := number(float(value), 2)) < across:
            area.part(column * across, (row + 1) * down - 1, across - 1).write_centred(0, (text, ACCENT))


def light_the_largest(placed: Placed, values: Array, state: State) -> None:
    """The pixel of each window that max pooling keeps."""
    dials = state.setup.dials
    windows = np.lib.stride_tricks.sliding_window_view(values, (dials.window, dials.window))
    windows = windows[:: dials.stride, :: dials.stride]
    for (row, column), place in np.ndenumerate(windows.reshape(*windows.shape[:2], -1).argmax(axis=-1)):
        down, across = divmod(int(place), dials.window)
        placed.light([row * dials.stride + down], [column * dials.stride + across], ACCENT | BOLD)


def plain_panel(canvas: Canvas, state: State, name: str, map: Map, pixel_width: int | None, sides: bool) -> Placed:
    placed = drawn(framed(canvas, map, sides), state, map, pixel_width)
    placed.spot(name)
    if state.appearance.numbers:
        if (len(placed.rows), len(placed.columns)) != map.values.shape[:2]:
            framed(canvas, map, sides, caption=f"{_part_shown(placed)}; i moves")
    elif name == "pooled":
        write_values(placed, map.values)
    else:
        label(placed, map.values + map.offset)
    return placed


def source_panel(canvas: Canvas, state: State, map: Map, inspection: Inspection, sides: bool) -> Placed:
    """The map that the window reads, inside its ring of padding, with the pixels that it reads lit."""
    (top, _), (left, _) = inspection.window.margins
    height, width = map.values.shape[:2]
    padded = map._replace(values=inspection.padded, scale=brightest(state, map))
    if inspection.source == "altered" and state.appearance.dark_is_ink and not state.appearance.numbers:
        padded = padded._replace(values=padded.scale - padded.values)
    placed = _closely(framed(canvas, map, sides), state, padded, (top, left), inspection.rows, inspection.columns)
    ring_rows = [row for row in placed.rows if not 0 <= row < height]
    ring_columns = [column for column in placed.columns if not 0 <= column < width]
    for rows, columns in (ring_rows, placed.columns), (set(placed.rows) - set(ring_rows), ring_columns):
        placed.light(rows, columns, POSITIVE)
        if not state.appearance.numbers:
            placed.mark_the_blanks(rows, columns, "·" if state.appearance.colours else "o")
    placed.light(inspection.rows, inspection.columns, SELECTED)
    if (len(placed.rows), len(placed.columns)) != inspection.padded.shape:
        framed(canvas, map, sides, caption=_part_shown(placed))
    elif ring_rows:
        framed(canvas, map, sides, caption=f"{height}×{width}, {_PADDING_WORDS[filling_of(state)]} round it")
    return placed


def cursor_panel(canvas: Canvas, state: State, map: Map, sides: bool, pixel_width: int | None) -> Placed:
    assert state.focus.cursor is not None
    name, row, column = state.focus.cursor
    map = map._replace(scale=brightest(state, map))
    inside = framed(canvas, map, sides, active=True)
    placed = _closely(inside, state, map, (0, 0), range(row, row + 1), range(column, column + 1), pixel_width)
    placed.outline([row], [column], TEXT)
    if (len(placed.rows), len(placed.columns)) != map.values.shape:
        framed(canvas, map, sides, active=True, caption=_part_shown(placed))
    elif name == "pooled" and placed.dots is None and not state.appearance.numbers:
        write_values(placed, map.values)
    return placed


def _closely(
    inside: Canvas,
    state: State,
    map: Map,
    margin: tuple[int, int],
    rows: range,
    columns: range,
    pixel_width: int | None = None,
) -> Placed:
    """Every pixel the same size. If the map is too large for that, the part of it that holds these rows and columns."""
    appearance, (height, width), (top, left) = state.appearance, map.values.shape, margin
    if appearance.numbers:
        middle = top + rows[len(rows) // 2], left + columns[len(columns) // 2]
        placed = numbers(inside, map.values + map.offset, middle)
        down, across = placed.rows, placed.columns
    else:
        room = min(inside.width // width, 2 * inside.height // height)
        prefer_ramp = is_figure(state) and max(shown_data(state).shape) <= SMALL_FIGURE
        has_colour = appearance.colours > 0
        least = 1 if has_colour and in_blocks(appearance, prefer_ramp and not map.signed) else 2
        size = max(least, min(room, pixel_width or room) // least * least)
        down = _page(range(top + rows[0], top + rows[-1] + 1), height, 2 * inside.height // size, top)
        across = _page(range(left + columns[0], left + columns[-1] + 1), width, inside.width // size, left)
        area = inside.centred(len(across) * size, (len(down) * size + 1) // 2)
        values = map.values[down.start : down.stop, across.start : across.stop]
        placed = picture(area, appearance, values, map.scale, map.signed, prefer_ramp=prefer_ramp)
    return placed._replace(
        rows=range(down.start - top, down.stop - top), columns=range(across.start - left, across.stop - left)
    )


def _page(wanted: range, count: int, room: int, margin: int) -> range:
    """It turns half a page at a time. So most moves leave the picture still, and the cursor is never at its edge."""
    room = max(1, min(room, count))
    step, middle = max(1, room // 2), (wanted.start + wanted.stop - 1) // 2 - margin
    first = (middle - room // 4) // step * step + margin
    first = max(0, min(max(first, wanted.stop - room), wanted.start, count - room))
    return range(first, first + room)


def _part_shown(placed: Placed) -> str:
    return f"rows {placed.rows[0]}..{placed.rows[-1]}, columns {placed.columns[0]}..{placed.columns[-1]}"
