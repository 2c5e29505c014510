"""Many channels at once, strongest first: their maps, or the first layer's kernels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.contents.layers import Inside, Selection
from tui_vision.text import whole_percent
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.layout import tiles
from tui_vision.ui.drawing.pictures import in_blocks, kernel_key, kernel_picture, least_room
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED
from tui_vision.ui.views.layers.maps import channel_of, draw_map, scale_of

_SMALLEST = 6  # pixels that a side is drawn at, however few cells it has


def paint_strongest(canvas: Canvas, appearance: Appearance, found: Inside, now: Selection) -> None:
    """Beside the selected channel. The first layer has its kernels there, and one without a map the answers."""
    if not now.row.layer.has_map:
        _likeliest(canvas.rule("likeliest").part(1, width=canvas.width - 2), found)
        return
    if now.position == 0 and _has_kernels(found):
        _kernels(canvas.rule("kernels"), appearance, found, now.channel)
        return
    room = _room(now.row.layer.shape[1:], appearance, canvas.part(y=2), largest=max(8, canvas.width // 3 - 1))
    title, channels, selected = "strongest channels", now.channels, now.channel
    if canvas.width < 2 * (room[0] + 1) and canvas.height < 2 * (room[1] + 1):  # The selected one is shown already.
        title, channels = "another channel", [now.channels[(now.rank + 1) % len(now.channels)]]
    for channel, area in _page(
        canvas.rule(title), appearance, "channel", channels, selected if selected in channels else None, room
    ):
        values = channel_of(found.before[now.position], channel)
        draw_map(area, appearance, values, scale_of(area, values), signed=bool(values.min() < 0))


def paint_pairs(canvas: Canvas, appearance: Appearance, found: Inside, now: Selection) -> None:
    heading, canvas = canvas, canvas.rule(f"{now.row.name}: original beside altered")
    shape = channel_of(found.before[now.position], now.channel).shape
    across, down = _room(shape, appearance, canvas.part(y=1, width=canvas.width // 2 - 2), max(16, canvas.width // 6))
    shown = list(_page(canvas, appearance, "channel", now.channels, now.channel, (2 * across + 3, down)))
    _count(heading, len(shown), len(now.channels))
    for channel, area in shown:
        maps = [channel_of(outputs[now.position], channel) for outputs in (found.before, found.after)]
        width = min((area.width - 2) // 2, math.ceil(2 * area.height * shape[1] / shape[0]) + 1)
        pair = area.centred(2 * width, area.height)
        for place, values in enumerate(maps):
            draw_map(
                pair.part(place * width, width=width), appearance, values, scale_of(pair, *maps), bool(np.min(maps) < 0)
            )
        pair.part(width=width).divide()
    canvas.remarks.append("Each number is a channel. Those that vary most across the image come first")


def paint_kernels(canvas: Canvas, appearance: Appearance, found: Inside, now: Selection) -> None:
    area = canvas.rule(f"kernels of {found.changes.layers[0].name}")
    if not _has_kernels(found):
        area.part(1).paragraph(1, "This network does not start with a convolution of the image.", MUTED)
        return
    assert found.kernels is not None
    _count(canvas, _kernels(area, appearance, found, now.channel if now.position == 0 else None), len(found.kernels))
    canvas.remarks.append(f"A kernel for each channel: {kernel_key(appearance, found.kernels[0])}")


def _likeliest(canvas: Canvas, found: Inside) -> None:
    before, after = (answer.probabilities for answer in found.answers)
    for y, column in enumerate(np.argsort(-np.maximum(before, after))[: min(5, canvas.height)].tolist()):
        figures = f" {whole_percent(before[column])} → {whole_percent(after[column])}%"
        canvas.write(0, y, shortened(found.answers[0].classes[column], canvas.width - len(figures)))
        canvas.write_right(y, (figures, MUTED))


def _has_kernels(found: Inside) -> bool:
    first = found.changes.layers[0]
    return found.kernels is not None and first.has_map and len(found.kernels) == first.shape[0]


def _kernels(canvas: Canvas, appearance: Appearance, found: Inside, selected: int | None) -> int:
    """Returns how many are shown."""
    assert found.kernels is not None
    room = _room(found.kernels.shape[1:3], appearance, canvas.part(y=1), largest=32)
    shown = list(_page(canvas, appearance, "kernel", found.strongest_first[0], selected, room))
    for channel, area in shown:
        kernel_picture(area.part(width=area.width - 1), appearance, found.kernels[channel])
    return len(shown)


def _count(heading: Canvas, shown: int, total: int) -> None:
    if shown < total:
        heading.write_right(0, (f" showing {shown} of {total:,}; [ ] for more ", MUTED))


def _room(shape: Sequence[int], appearance: Appearance, limit: Canvas, largest: int) -> tuple[int, int]:
    """The (columns, rows) for one map. Up to 16 cells a side it loses none; a larger one shrinks like a photograph."""
    side = max(shape)
    pixels = side * math.ceil(_SMALLEST / side) if side <= 16 else min(side, largest)
    across, down = least_room(tuple(max(1, round(each * pixels / side)) for each in shape), appearance)
    if side < _SMALLEST and across > pixels:  # Characters are large enough already.
        across, down = least_room(tuple(shape), appearance)
    return max(1, min(across, limit.width - 1)), max(1, min(down, limit.height))


def _page(
    canvas: Canvas, appearance: Appearance, kind: str, channels: list[int], selected: int | None, room: tuple[int, int]
) -> Iterator[tuple[int, Canvas]]:
    """The channels on the selected one's page, each with its place."""
    width, height = room[0] + 1, room[1] + 1
    numbered = canvas.height // height > 1 or (canvas.height + 1) // height < 2  # or numbers would cost half of them
    down = max(1, (canvas.height if numbered else canvas.height + 1) // height)
    count = min(len(channels), max(1, canvas.width // width) * down)
    first = 0 if selected is None else channels.index(selected) // count * count
    if numbered:
        places = tiles(canvas, count, width, height)
    else:
        across = math.ceil(count / down)
        step = canvas.width // across
        places = [canvas.part(at % across * step, at // across * height, step, room[1]) for at in range(count)]
    for channel, tile in zip(channels[first : first + count], places, strict=False):
        tile.spot(f"{kind} {channel}")
        if not in_blocks(appearance):
            tile.divide()
        if numbered:
            label = (f"▸ {channel}", ACCENT | BOLD) if channel == selected else (str(channel), MUTED)
            tile.part(width=tile.width - 1).write_centred(0, label)
            yield channel, tile.part(y=1, height=min(tile.height - 1, math.ceil((tile.width - 1) * room[1] / room[0])))
        else:
            tile.write(0, tile.height // 2, ("▸" if channel == selected else "", ACCENT | BOLD))
            yield channel, tile.part(1 if tile.width > width else 0)
