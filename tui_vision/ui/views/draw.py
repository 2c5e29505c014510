"""The pad or a picture, each step that prepares it, what the models get, and what they say."""

from importlib import import_module

import numpy as np

from tui_vision.core.arrays import dimensions
from tui_vision.data import PREPARATION, Picture
from tui_vision.explorer.actions.drawing import is_drawing, on_pad
from tui_vision.explorer.actions.pointing import PAD_STEPS
from tui_vision.explorer.background.scheduler import in_one_step
from tui_vision.explorer.contents.results import gets_it_prepared, image_in_hand, model_of
from tui_vision.explorer.contents.subject import for_models, in_full
from tui_vision.robustness.pictures import prepared
from tui_vision.robustness.presenting import posed_image
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.pictures import fit, in_blocks, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, SELECTED
from tui_vision.ui.panels import standings
from tui_vision.ui.panels.status import alteration_that_fits
from tui_vision.ui.scene import Scene


def paint(canvas: Canvas, scene: Scene) -> None:
    state = on_pad(scene.state)
    scene, own = scene._replace(state=state), state.setup.own
    assert own is not None
    # Without this, the first stroke would wait for the import.
    scene.lab.scheduler.ask("imports", "scipy", "", in_one_step(lambda _: import_module("scipy.ndimage")))
    model = model_of(state, scene.lab, state.lineup.chosen).value
    unprepared_for = model if model and not gets_it_prepared(state, model) else None
    subject = in_full(state) if unprepared_for else for_models(state)  # Preparing a photograph is slow.
    top = canvas if unprepared_for else canvas.part(height=canvas.height - max(5, canvas.height // 4))
    if unprepared_for:
        what = "drawing, which is grey, only resized" if is_drawing(state) else "picture only resized and cropped"
        canvas.remarks.append(f"This model gets the {what}. c clears it")
    else:
        _steps(canvas.part(1, top.height), scene, own)
        canvas.remarks.append(_about_the_steps(scene, own))
    width, _ = fit(own.pixels.shape, canvas.width * 2 // 5 - 2, top.height - 2, in_blocks(scene.appearance))
    frame = top.part(width=max(width, 22) + 2)
    _pad(frame, scene, own)

    side = top.part(frame.width + 1)
    table_height = min(len(state.lineup.models) + 1, side.height - 10) if len(state.lineup.models) > 1 else 0
    boxes = side.part(height=side.height - table_height if table_height > 1 else side.height)
    given = boxes.part(width=min(2 * boxes.height + 2, boxes.width // 2))
    description = "" if state.alteration.changes_nothing else alteration_that_fits(state.alteration, given.width - 4)
    title, image, scale = "what models get", subject.altered, subject.scale
    if unprepared_for:
        dataset, index = image_in_hand(state, unprepared_for)
        title, scale = "what it gets", dataset.scale
        image = posed_image(unprepared_for, dataset, index, state.alteration)
    inside = given.box((title, BOLD), (description, ACCENT) if description else dimensions(image.shape[:2]))
    picture(inside, scene.appearance, image, scale)
    standings.paint_large_answer(boxes.part(given.width + 1), scene, subject.blank)
    if table_height > 1:
        standings.paint(side.part(y=boxes.height), scene, subject)


def _about_the_steps(scene: Scene, own: Picture) -> str:
    _, stages, is_blank = prepared(own, scene.state.dataset, scene.state.setup.skip)
    if is_blank and is_drawing(scene.state):
        return "Drag the mouse, or press Space and the arrows. The numbered steps tidy it up"
    if len(stages) > 1 and all(np.array_equal(pixels, stages[0][1]) for _, pixels in stages):
        return "It is like the training images already, so the numbered steps leave it alone"
    return "The steps make it like the training images. A step's number turns it off"


def _pad(canvas: Canvas, scene: Scene, own: Picture) -> None:
    pen = scene.state.focus.pen
    if not is_drawing(scene.state):
        picture(canvas.box(("the picture", BOLD), f"{own.height}×{own.width}"), scene.appearance, own.pixels, 1.0)
        return
    status = f"{'eraser' if pen.erasing else 'pen'} {'down' if pen.down else 'up'}"
    pad = picture(canvas.box(("draw here", BOLD), (status, ACCENT), ACCENT), scene.appearance, own.pixels, 1.0).area
    pad.spot("pad", range(PAD_STEPS), range(PAD_STEPS))
    tip = "[]" if pen.erasing else "##" if pen.down else "()"
    pad.write(round(pen.column * pad.width) - 1, int(pen.row * pad.height), (tip, SELECTED))


def _steps(canvas: Canvas, scene: Scene, own: Picture) -> None:
    state, width = scene.state, canvas.width // len(PREPARATION)
    for step, pixels in prepared(own, state.dataset, state.setup.skip).stages:
        place = list(PREPARATION).index(step)
        tile = canvas.part(place * width, width=width - 1)
        name = (f"✗{step}", NEGATIVE | BOLD) if step in state.setup.skip else (f" {step}", MUTED)
        tile.write_centred(0, (str(place + 1), ACCENT), name)
        tile.spot(f"step {step}")
        picture(tile.part(y=1), scene.appearance, pixels, 1.0)
