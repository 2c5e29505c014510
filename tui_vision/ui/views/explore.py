"""The main screen: an image, what was done to it, what a kernel finds in it, and what the models say."""

from tui_vision.core.arrays import dimensions
from tui_vision.data.values import as_grey
from tui_vision.explorer.dialogs import KernelEditor
from tui_vision.explorer.maps import Inspection, Map, change_of, explore_maps, inspect
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import Subject, for_kernels
from tui_vision.text import byte_size
from tui_vision.ui.drawing.canvas import Canvas, Piece, shortened, wrapped
from tui_vision.ui.drawing.numbers import label, number, numbers, weights
from tui_vision.ui.drawing.pictures import fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, REVERSE, SELECTED, TEXT
from tui_vision.ui.panels import standings
from tui_vision.ui.scene import Scene
from tui_vision.ui.views import arithmetic

_SUMMARY_WIDTH = 36


def paint(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    subject = for_kernels(state)
    maps = explore_maps(state, subject)
    inspection = inspect(state, maps) if state.focus.cursor else None
    names = _visible_panels(state, canvas)
    frames, details = _layout(canvas, state, len(names), subject.original.shape)
    for frame, name in zip(frames, names, strict=True):
        _panel(frame, scene, name, maps[name], inspection)

    if isinstance(state.overlay.dialog, KernelEditor):
        used = arithmetic.editor(details, state, state.overlay.dialog)
    elif inspection:
        used = arithmetic.inspector(details, state, inspection)
    else:
        used = _summary(details, scene, subject)
    left, count = details.height - used, len(state.lineup.models)
    if state.setup.shows_photo:
        canvas.remarks.append("P shows it as it is prepared for the models, with their answers")
    elif left >= 2:
        gap = left > count + 1 and left != 6 * count  # unless it would cost every model a row
        standings.paint(details.part(y=used + gap), scene, subject)


def _visible_panels(state: State, canvas: Canvas) -> tuple[str, ...]:
    """Numbers and photographs need more room each, so they show the pair that matters."""
    if state.focus.panel in state.view.panels:
        return (state.focus.panel,)
    if not state.setup.shows_photo and (
        not state.appearance.numbers or canvas.width >= 4 * (4 * state.dataset.shape[1] + 2)
    ):
        return state.view.panels
    if state.focus.cursor and state.focus.cursor.panel == "pooled":
        return "convolved", "pooled"
    return ("altered", "convolved") if state.focus.cursor or state.setup.shows_photo else ("original", "altered")


def _layout(canvas: Canvas, state: State, count: int, shape: tuple[int, ...]) -> tuple[list[Canvas], Canvas]:
    """Panels in a row above the details, or in a block beside them: whichever gives larger pictures."""
    tall_details = (state.focus.cursor or isinstance(state.overlay.dialog, KernelEditor)) and len(
        state.setup.kernel.weights
    ) + 2
    details_height = max(tall_details or 0, 3 if state.setup.shows_photo else 4 + min(len(state.lineup.models), 6))
    across = canvas.width // count
    in_a_row = fit(shape, across - 2, max(canvas.height - details_height - 2, min(8, canvas.height // 2)))
    side = 2 if count == 4 else 1
    in_a_block = fit(
        shape, (canvas.width - (48 if count > 1 else 38)) // side - 2, canvas.height // (count // side) - 2
    )
    if in_a_block[0] > 1.1 * in_a_row[0] and not state.setup.shows_photo:
        width, height = max(in_a_block[0], 18) + 2, canvas.height // (count // side)
        width += 8 * (count == 1 and state.appearance.numbers and canvas.width - width >= 44)
        frames = [canvas.part(place % side * width, place // side * height, width, height) for place in range(count)]
        return frames, canvas.part(side * width + 1, width=canvas.width - side * width - 1)
    height = max(in_a_row[1], min(8, canvas.height // 2)) + 2
    frames = [canvas.part(place * across, 0, across, height) for place in range(count)]
    return frames, canvas.part(0, height, across * count)


def _panel(canvas: Canvas, scene: Scene, name: str, map: Map, inspection: Inspection | None) -> None:
    cursor = scene.state.focus.cursor
    has_cursor = cursor is not None and cursor.panel == name
    low = -map.scale if map.signed else map.offset
    values = f"{'±' if map.signed else f'{number(low)}..'}{number(map.scale + map.offset)}"
    caption = f"{dimensions(map.values.shape[:2])}, {values}"
    inside = canvas.box((map.title, BOLD), caption, ACCENT if has_cursor else MUTED)
    if scene.state.appearance.numbers:
        height, width = map.values.shape[:2]
        focus = height // 2, width // 2
        if cursor and inspection:
            window = (
                int(inspection.rows[len(inspection.rows) // 2]),
                int(inspection.columns[len(inspection.columns) // 2]),
            )
            focus = (cursor.row, cursor.column) if has_cursor else window
        placed = numbers(inside, as_grey(map.values) + map.offset, focus)
        if (len(placed.rows), len(placed.columns)) != (height, width):
            rows, columns = (f"{shown[0]}-{shown[-1]}" for shown in (placed.rows, placed.columns))
            canvas.box((map.title, BOLD), f"rows {rows}, columns {columns}; i moves", ACCENT if has_cursor else MUTED)
    else:
        placed = picture(
            inside, scene.appearance, map.values, map.scale, map.signed, prefer_ramp=not scene.state.setup.shows_photo
        )
        label(placed, map.values + map.offset)
    placed.spot(name)
    if inspection and inspection.source == name:
        placed.light(inspection.rows.tolist(), inspection.columns.tolist(), SELECTED)
    if cursor and has_cursor:
        placed.light([cursor.row], [cursor.column], TEXT | REVERSE)


def _summary(canvas: Canvas, scene: Scene, subject: Subject) -> int:
    """What the alteration did, and which kernel this is. Returns the rows used."""
    state = scene.state
    side_by_side = canvas.width >= 70
    left = canvas.part(1, width=canvas.width // 2 + 1) if side_by_side else canvas.part(1)
    right = (
        canvas.part(canvas.width // 2 + 3, width=_SUMMARY_WIDTH) if side_by_side else canvas.part(1, 4, _SUMMARY_WIDTH)
    )
    description = state.alteration.describe()
    if not state.setup.shows_photo and canvas.height < 4 + min(len(state.lineup.models), 5):
        left.write(0, 0, (shortened(description, left.width), ACCENT))
        right.write(0, 0, (state.setup.kernel.name, ACCENT), (f" {state.setup.kernel.note}", MUTED))
        return 1

    change = change_of(state, subject)
    relative: list[Piece] = [("change:" if left.width >= 41 else "Δ", MUTED)]
    for name, share in change.relative.items():
        relative += [(f" {name} ", MUTED), f"{share:.0%}"]
    lines: list[list[Piece]] = [
        [f"{change.changed:,} of {change.pixels:,} pixels changed", (f", mean {number(change.mean)}", MUTED)],
        relative,
    ]
    if state.setup.own is not None and state.setup.shows_photo:
        values = state.setup.own.width * state.setup.own.height * state.setup.own.channels
        lines = [
            [
                f"{state.setup.own.width}×{state.setup.own.height}×{state.setup.own.channels}",
                (f" is {byte_size(4 * values)} as float32", MUTED),
            ],
            [("10,000 like it take ", MUTED), byte_size(40_000 * values)],
        ]
    # A long list of alterations takes a second row from the figures, rather than hide one of its items.
    heading = wrapped(description, left.width)[:3]
    headings: list[list[Piece]] = [[(line, ACCENT | BOLD)] for line in heading]
    spare = canvas.height > 5 + len(state.lineup.models) and side_by_side
    shown = (headings + lines)[: 3 + (spare or not side_by_side)]
    for y, pieces in enumerate(shown):
        left.write(0, y, *pieces)

    right.write(0, 0, (shortened(state.setup.kernel.name, 24), ACCENT | BOLD))
    right.write(0, 1, (state.setup.kernel.note, MUTED))
    right.write(0, 2, (f"padding {state.setup.dials.padding}", MUTED))
    weights(right.part(right.width - 12, 0, 12, 3), scene.appearance, state.setup.kernel.array)
    return max(3, len(shown)) if side_by_side else 7
