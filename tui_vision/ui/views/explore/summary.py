"""In words: what the alteration did, and which kernel this is."""

from tui_vision.explorer.contents.maps import change_of
from tui_vision.explorer.contents.subject import in_full
from tui_vision.explorer.state import State
from tui_vision.text import byte_size
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened, wrapped
from tui_vision.ui.drawing.numbers import number, weights
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED

_KERNEL_WIDTH = 37
_WEIGHTS_WIDTH = 10
# From the longest. Each names the descriptions of the image whose change it has room for.
_WORDINGS = (
    ("size of change:", {"pixels": "pixels", "edges": " quadrant edge features", "pooled": " pooled features"}),
    ("size of change:", {"pixels": "pixels", "pooled": "pooled"}),
    ("change:", {"pixels": "pixels", "pooled": "pooled"}),
)


def summary(canvas: Canvas, state: State, rows: int) -> int:
    """In no more than these rows. Returns the rows used."""
    canvas = canvas.part(1)
    side_by_side = canvas.width >= 69
    if rows < 3:
        return _briefly(canvas, state, rows)
    if side_by_side:
        left = canvas.part(width=max(canvas.width // 2, canvas.width - _KERNEL_WIDTH - 30))
        _kernel(canvas.part(left.width + 2), state)
        return max(3, _alteration(left.part(width=left.width + 1), state, min(rows, 4)))
    used = _alteration(canvas, state, 4 if rows >= 9 else 3)
    if rows == used:
        return used
    if rows < used + 4:
        canvas.write(0, used, (state.setup.kernel.name, ACCENT | BOLD), (f" {state.setup.kernel.note}", MUTED))
        return used + 1
    _kernel(canvas.part(y=used + 1), state)
    return used + 4


def _briefly(canvas: Canvas, state: State, rows: int) -> int:
    kernel, description = state.setup.kernel, state.alteration.describe()
    named: list[Piece] = [(kernel.name, ACCENT), (f" {kernel.note}", MUTED)]
    if rows == 2:
        canvas.write(0, 0, (shortened(description, canvas.width), ACCENT))
        canvas.write(0, 1, *named)
        return 2
    if length(description, *named) + 3 > canvas.width:
        named = named[:1]
    canvas.write(0, 0, (shortened(description, canvas.width - length(*named) - 3), ACCENT))
    canvas.part(width=canvas.width - 1).write_right(0, *named)
    return 1


def _alteration(canvas: Canvas, state: State, rows: int) -> int:
    # A long list of alterations takes rows from the numbers, rather than hide one of its items.
    headings: list[list[Piece]] = [
        [(line, ACCENT | BOLD)] for line in wrapped(state.alteration.describe(), canvas.width)[:3]
    ]
    lines = (headings + _numbers(state, canvas.width))[:rows]
    for y, pieces in enumerate(lines):
        canvas.write(0, y, *pieces)
    return len(lines)


def _numbers(state: State, width: int) -> list[list[Piece]]:
    if state.setup.shows_photo and (own := state.setup.own) is not None:
        size = 4 * own.width * own.height * own.channels
        return [
            [f"{own.height}×{own.width}×{own.channels}", (f" is {byte_size(size)} as float32", MUTED)],
            [("10,000 like it take ", MUTED), byte_size(10_000 * size)],
        ]
    change = change_of(state, in_full(state))

    def sizes(heading: str, names: dict[str, str]) -> list[Piece]:
        shown = [(names[kind], share) for kind, share in change.relative.items() if kind in names]
        return [(heading, MUTED), *(piece for name, share in shown for piece in ((f" {name} ", MUTED), f"{share:.0%}"))]

    wordings = [sizes(*wording) for wording in _WORDINGS]
    return [
        [f"{change.changed:,} of {change.pixels:,} pixels changed", (f", mean {number(change.mean)}", MUTED)],
        next((pieces for pieces in wordings if length(*pieces) <= width), wordings[-1]),
    ]


def _kernel(canvas: Canvas, state: State) -> None:
    """Its weights stand beside its name and note, and its three settings are under them."""
    kernel, dials = state.setup.kernel, state.setup.dials
    settings = [f"padding {dials.padding}"]
    settings += [
        f"{name} {step}" for name, step in (("stride", dials.conv_stride), ("dilation", dials.dilation)) if step > 1
    ]
    words = canvas.part(width=min(canvas.width - _WEIGHTS_WIDTH - 1, _KERNEL_WIDTH))
    line = ", ".join(settings)
    if length(line) > words.width:
        line = line.removeprefix("padding ")
    for y, (text, style) in enumerate([(kernel.name, ACCENT | BOLD), (kernel.note, MUTED), (line, MUTED)]):
        words.write(0, y, (shortened(text, words.width), style))
    weights(canvas.part(words.width, 0, min(canvas.width - words.width - 1, 18), 3), state.appearance, kernel.array)
