"""The drawing pad, and the steps that prepare a drawing or a picture."""

from functools import lru_cache

import numpy as np

from tui_vision.core import Array
from tui_vision.data import PREPARATION, Dataset, Picture
from tui_vision.data.values import as_grey
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.subject import for_models, opened, shows_picture
from tui_vision.explorer.state import Pen, State
from tui_vision.explorer.stepping import ARROWS

PAD_SIDE = 32  # small images are drawn at a multiple of their size, up to this
PEN_STEPS = 16  # key presses across the pad
PEN_RADIUS = 1 / 22  # of the pad
_MOVES = ARROWS | {"up-left": (-1, -1), "up-right": (-1, 1), "down-left": (1, -1), "down-right": (1, 1)}


def _drawing(pixels: Array) -> Picture:
    return Picture("your drawing", pixels.astype(np.float32), pixels.shape[1], pixels.shape[0], 1)


def _enlarged(image: Array, dataset: Dataset) -> Picture:
    factor = max(1, PAD_SIDE // max(dataset.shape))
    return _drawing(np.kron(as_grey(image) / dataset.scale, np.ones((factor, factor))))


@lru_cache(maxsize=2)
def _blank(dataset: Dataset) -> Picture:
    return _enlarged(np.full(dataset.shape, dataset.background), dataset)


def on_pad(state: State) -> State:
    """The Draw view shows the pad, though the other views keep their image until something is drawn."""
    return state if state.setup.own else state.trying(own=state.setup.drawing or _blank(state.dataset))


def is_drawing(state: State) -> bool:
    return not shows_picture(state)


def _drawn(state: State, drawing: Picture) -> State:
    return state.trying(own=drawing, drawing=drawing, as_photo=False)


def stroke(state: State, pen: Pen) -> State:
    """Move the pen, with a line from where it was, if it was down. Fast strokes thus leave no gaps."""
    if not pen.down:
        return state.looking(pen=pen)
    pad = on_pad(state).setup.own
    assert pad is not None
    height, width = pad.grey.shape
    start, end = (
        complex(at.column * width, at.row * height) for at in (state.focus.pen if state.focus.pen.down else pen, pen)
    )
    centres = np.arange(width) + 0.5 + 1j * (np.arange(height)[:, None] + 0.5)
    along = ((centres - start) / (end - start)).real.clip(0, 1) if end != start else 0
    distance = np.abs(centres - start - along * (end - start))
    radius = max(height, width) * PEN_RADIUS * (2 if pen.erasing else 1)
    ground = state.dataset.background / state.dataset.scale
    ink = ground if pen.erasing else float(ground < 0.5)
    pixels = pad.grey + (ink - pad.grey) * (radius + 0.5 - distance).clip(0, 1)
    return _drawn(state, _drawing(pixels)).looking(pen=pen)


def move_pen(state: State, lab: Lab, way: str) -> State:
    row, column = (
        min(max(int(place * PEN_STEPS) + step, 0), PEN_STEPS - 1) + 0.5
        for place, step in zip(state.focus.pen[:2], _MOVES[way], strict=True)
    )
    return stroke(state, state.focus.pen._replace(row=row / PEN_STEPS, column=column / PEN_STEPS))


def lift_or_lower(state: State, lab: Lab, _: str) -> State:
    return stroke(state, state.focus.pen._replace(down=not state.focus.pen.down))


def switch_eraser(state: State, lab: Lab, _: str) -> State:
    return state.looking(pen=state.focus.pen._replace(erasing=not state.focus.pen.erasing, down=False))


def clear(state: State, lab: Lab, _: str) -> State:
    return state.trying(own=None, drawing=None).looking(pen=state.focus.pen._replace(down=False, erasing=False))


def copy_image(state: State, lab: Lab, _: str) -> State:
    image = state.dataset.images[state.setup.index] if is_drawing(state) else for_models(state).original
    return _drawn(state, _enlarged(image, state.dataset))


def switch_step(state: State, lab: Lab, step: str) -> State:
    skip = state.setup.skip ^ {step}
    return state.trying(skip=skip).saying(f"{step} is {'off' if step in skip else 'on'}: {PREPARATION[step]}")


def switch_photo(state: State, lab: Lab, _: str) -> State:
    if state.setup.own is None and state.lineup.pictures:
        return opened(state, state.lineup.pictures[0])
    if state.setup.own is None:
        raise InputError("that is for your own pictures; press O to open one")
    note = "what is prepared for the models" if state.setup.as_photo else "the whole picture"
    return state.trying(as_photo=not state.setup.as_photo).saying(f"The kernels now see {note}")
