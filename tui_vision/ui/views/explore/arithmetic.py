"""The inspector's sum, written out, and the kernel editor. They take the place of Explore's summary."""

import numpy as np

from tui_vision.core import Array
from tui_vision.core.arrays import dimensions
from tui_vision.explorer.contents.maps import Inspection, response_of
from tui_vision.explorer.dialogs import KernelEditor
from tui_vision.explorer.state import State
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.numbers import number, numbers
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED
from tui_vision.ui.panels.sizes import size_sum

_ENDINGS = {"absolute": ", and its absolute value is ", "relu": ", and after ReLU it is "}


def inspector(canvas: Canvas, state: State, inspection: Inspection) -> int:
    """The cell's sum, and then the map's size. Returns the rows used."""
    canvas = canvas.part(1)
    used = write_sum(canvas, state, inspection)
    window, (rows, columns) = inspection.window, inspection.source_shape
    source, reader = ("map", "window") if inspection.weights is None else ("image", "kernel")
    shape = window.output_shape((rows, columns))
    text = f"{dimensions(shape)}: {shape[0]} rows = {size_sum(window, rows, source, reader)}"
    return canvas.paragraph(used, f"size {text}", MUTED)


def write_sum(canvas: Canvas, state: State, inspection: Inspection) -> int:
    assert state.focus.cursor is not None
    (_, row, column), how = state.focus.cursor, state.setup.dials.how
    inputs, weights, value = inspection.inputs, inspection.weights, number(inspection.value, 4)
    recipe = f"the window's {how}" if weights is None else f"pixel × weight, {state.setup.kernel.name}"
    canvas.write(0, 0, (f"row {row}, column {column}", ACCENT | BOLD), (f"  {recipe}", MUTED))
    if weights is None:
        area = canvas.part(0, 1, 8 * len(inputs), min(len(inputs), canvas.height - 2))
        largest = np.unravel_index(inputs.argmax(), inputs.shape)
        placed = numbers(area, inputs, (int(largest[0]), int(largest[1])), digits=4, roomy=False)
        if state.setup.dials.how == "max":
            placed.light([int(largest[0])], [int(largest[1])], SELECTED)
        canvas.write(0, 1 + area.height, (f"{state.setup.dials.how} = ", MUTED), (value, BOLD))
        return 2 + area.height

    products = inputs * weights
    terms = [
        [f"{number(pixel, 4)}×{number(weight)}" for pixel, weight in zip(*pair, strict=True)]
        for pair in zip(inputs.tolist(), weights.tolist(), strict=True)
    ]
    end_x, y = _terms(canvas.part(y=1), terms, products)
    written = [[number(product, 4) for product in row] for row in products.tolist()]
    if (
        y == len(terms)
        and end_x + 4 + len(terms) * (3 + max(len(text) for row in written for text in row)) <= canvas.width
    ):
        canvas.write(end_x + 2, 1 + len(terms) // 2, ("=", MUTED))
        _terms(canvas.part(end_x + 4, 1), written, products)
    finish = _ENDINGS.get(response_of(state), "")
    canvas.write(
        0, y + 1, ("= ", MUTED), (number(products.sum(), 4), BOLD), (finish, MUTED), (value if finish else "", BOLD)
    )
    return y + 2


def _terms(canvas: Canvas, terms: list[list[str]], values: Array) -> tuple[int, int]:
    """A sum in the kernel's own rows, or wrapped if they are too wide. Returns the columns and rows used."""
    width = max(len(term) for row in terms for term in row)
    step = width + (3 if len(terms) * (width + 3) <= canvas.width else 2)
    across = max(1, min(len(terms), canvas.width // step))
    for place, (term, value) in enumerate(zip((term for row in terms for term in row), values.ravel(), strict=True)):
        ink = MUTED if value == 0 else POSITIVE if value > 0 else NEGATIVE
        plus = ("+" if place else "").center(step - width) if step - width == 3 else " +" if place else "  "
        canvas.write(place % across * step, place // across, (plus, MUTED), (term.rjust(width), ink))
    return across * step, -(-values.size // across)


def editor(canvas: Canvas, state: State, dialog: KernelEditor) -> int:
    """Returns the rows used."""
    weights = state.setup.kernel.array
    size = len(weights)
    frame = canvas.part(height=size + 2)
    inside = frame.box(
        (f"Edit the {size}×{size} kernel", BOLD), f"the weights add up to {number(weights.sum())}", ACCENT
    )
    step = min(8, inside.width // size)
    grid = inside.centred(step * size, size)
    grid.spot("weights", range(size), range(size))
    for (row, column), weight in np.ndenumerate(weights):
        selected = (row, column) == (dialog.row, dialog.column)
        text = dialog.typed[-step + 1 :] if selected and dialog.typed else number(weight)[: step - 1]
        ink = SELECTED if selected else MUTED if weight == 0 else POSITIVE if weight > 0 else NEGATIVE
        grid.write(column * step, row, (text.rjust(step - 1) + " ", ink))
    return frame.height
