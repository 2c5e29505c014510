"""Sharing out room."""

import math

from tui_vision.ui.drawing.canvas import Canvas


def tiles(canvas: Canvas, count: int, width: float, height: float) -> list[Canvas]:
    """Equal parts in reading order, arranged so that things of about this size come out as large as they can."""

    def roominess(columns: int) -> float:
        return min(canvas.width // columns / width, canvas.height // math.ceil(count / columns) / height)

    columns = max(range(count, 0, -1), key=roominess)
    columns = math.ceil(count / math.ceil(count / columns))  # Even rows: four and four, not five and three.
    across, down = canvas.width // columns, canvas.height // math.ceil(count / columns)
    margin = (canvas.width - across * columns) // 2
    return [
        canvas.part(margin + place % columns * across, place // columns * down, across, down) for place in range(count)
    ]


def window(count: int, focus: int, room: int) -> range:
    """As many of `count` things as there is room for, with the focus among them."""
    room = max(1, min(room, count))
    first = max(0, min(focus - room // 2, count - room))
    return range(first, first + room)
