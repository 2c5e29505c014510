"""The row of tabs that every page of the Robustness view begins with, and the words that they share."""

from tui_vision.core import Array
from tui_vision.explorer.contents.results import is_scored_by_labels, scores_one_picture
from tui_vision.explorer.state import State
from tui_vision.robustness.scoring import Survey
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.styles import ACCENT, MUTED
from tui_vision.ui.scene import page_tabs


def below_the_tabs(canvas: Canvas, state: State) -> Canvas:
    return page_tabs(canvas, state, ("border ", MUTED), (state.alteration.border, ACCENT))


def measure(state: State) -> str:
    """What `shares` are, in words."""
    if scores_one_picture(state):
        return "probability of the unaltered answer"
    return "held-out accuracy" if is_scored_by_labels(state) else "share of answers that do not change"


def shares(state: State, survey: Survey) -> Array:
    """One for each pose. A single picture is only ever right or wrong, so its probability says more."""
    return survey.sureness[:, 0].astype(float) if scores_one_picture(state) else survey.accuracies
