"""A lesson as one Markdown page, for printing: its text, its figures and its pictures."""

from tui_vision.explorer.actions.inspector import slide
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.lesson import Lesson
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.checking import played
from tui_vision.explorer.tour.figures import filled
from tui_vision.markdown import code_block, markdown_text
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.tour.stage import paint_stage

_PICTURE = 80, 20  # columns and rows


def handout(lesson: Lesson, state: State, lab: Lab) -> str:
    state = state.appearing(colours=0, style="ramp")  # Paper has only the characters.
    parts = [f"# {markdown_text(lesson.title)}", markdown_text(lesson.summary)]
    for number, (step, asked, shown) in enumerate(played(lesson, state, lab), 1):
        before = _picture(asked, lab)
        parts += [f"## Step {number}", before, markdown_text(filled(step.say, asked, lab))]
        parts.append("\n".join(f"{place}. {markdown_text(guess)}" for place, guess in enumerate(step.guesses, 1)))
        if shown is not None:
            after, words = _picture(shown, lab), markdown_text(filled(step.then, shown, lab))
            parts += [
                "" if after == before else after,
                f"**Answer: {step.answer}.** {words}" if step.guesses else words,
            ]
    if lesson.recap:
        parts += ["## Recap", "\n".join(f"- {markdown_text(point)}" for point in lesson.recap)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _picture(state: State, lab: Lab) -> str:
    while state.focus.playing:  # Paper cannot move, so it shows how the play ends.
        state = slide(state)
    canvas = Canvas.blank(*_PICTURE)
    assert state.overlay.tour is not None
    paint_stage(canvas, Scene(state, lab), state.overlay.tour)
    return code_block(Frame(canvas, state.appearance.ascii).text.strip("\n"))
