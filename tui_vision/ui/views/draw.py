"""The pad or a picture, each step that prepares it, and what the models then say."""

from tui_vision.core.arrays import dimensions
from tui_vision.data import PREPARATION
from tui_vision.explorer.actions.drawing import is_drawing, on_pad
from tui_vision.explorer.actions.pointing import PAD_STEPS
from tui_vision.explorer.subject import Subject, for_models, prepared
from tui_vision.ui import standings
from tui_vision.ui.drawing.canvas import Canvas, shortened
from tui_vision.ui.drawing.pictures import fit, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, SELECTED
from tui_vision.ui.scene import Scene, tiles


def paint(canvas: Canvas, scene: Scene) -> None:
    state = on_pad(scene.state)
    scene, subject = scene._replace(state=state), for_models(state)
    assert state.own is not None
    scene.lab.warm_up("scipy.ndimage")  # or the first stroke would wait for it
    width, height = fit(state.own.pixels.shape, min(canvas.width - 48, canvas.width * 2 // 5), canvas.height - 5)
    frame = canvas.part(0, 0, max(width, 22) + 2, max(height, 8) + 2)
    below = canvas.part(1, frame.height, frame.width - 1)
    if is_drawing(state):
        tool = "eraser" if state.pen.erasing else "pen"
        inside = frame.box(("draw here", BOLD), (f"{tool} {'down' if state.pen.down else 'up'}", ACCENT), ACCENT)
        pad = picture(inside, scene, state.own.pixels, 1.0).area
        pad.spot("pad", range(PAD_STEPS), range(PAD_STEPS))
        tip = "[]" if state.pen.erasing else "##" if state.pen.down else "()"
        pad.write(round(state.pen.column * pad.width) - 1, int(state.pen.row * pad.height), (tip, SELECTED))
        y = below.paragraph(0, "Drag the mouse, or press Space and the arrows.", MUTED)
    else:
        inside = frame.box(("the picture", BOLD), f"{state.own.width}×{state.own.height}")
        picture(inside, scene, state.own.pixels, 1.0)
        y = below.paragraph(0, "This picture is blank." * subject.blank, MUTED)
    if not state.alteration.changes_nothing:
        below.paragraph(y, shortened(state.alteration.describe(), below.width), ACCENT)

    canvas.remarks.append("Each step makes it more like the training images; its number switches it off")
    side = canvas.part(frame.width + 1)
    steps = side.part(height=max(side.height * 4 // 9, min(14, side.height - min(len(state.models), 6) - 1)))
    _steps(steps, scene, subject)
    standings.paint(side.part(y=steps.height), scene, subject)


def _steps(canvas: Canvas, scene: Scene, subject: Subject) -> None:
    state = scene.state
    stages = prepared(state.own, state.dataset, state.skip).stages
    *parts, last = tiles(canvas, len(stages) + 1, 11, 7)
    for tile, (step, pixels) in zip(parts, stages, strict=True):
        key = list(PREPARATION).index(step) + 1
        skipped = step in state.skip
        tile.write(0, 0, (f"{key} ", ACCENT), (f"✗{step}", NEGATIVE | BOLD) if skipped else (step, MUTED))
        tile.spot(f"step {step}")
        picture(tile.part(0, 1, tile.width - 1, tile.height - 2), scene, pixels, 1.0)
    last.write(0, 0, (f"→ {dimensions(subject.altered.shape)}", BOLD))
    picture(last.part(0, 1, last.width - 1, last.height - 2), scene, subject.altered, subject.scale, ink=ACCENT)
