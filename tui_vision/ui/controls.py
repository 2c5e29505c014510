"""The views, with the keys that belong to none of them."""

from tui_vision.explorer.actions import drawing, files, screen
from tui_vision.explorer.controls import Action, Controls
from tui_vision.explorer.state import Act, State
from tui_vision.explorer.tour import flow
from tui_vision.ui import export
from tui_vision.ui.views.table import VIEWS, keys
from tui_vision.ui.views.tour.stage import EXHIBITS


def _by_hand(title: str, act: Act, key: str, footer: str = "") -> Action[State]:
    """An action that no lesson may take, since it opens or writes a file, or leaves the lesson's screen."""
    return Action(title, act, {key: ""}, footer, for_lessons=False)


CONTROLS = Controls(
    VIEWS,
    in_a_lesson=(
        keys(
            "In a lesson: guess",
            Action("Guess {}", flow.guess, {digit: digit for digit in "1234"}),
            _by_hand("See the answer without guessing", flow.go_on, "enter", "skip"),
            when=lambda state: state.overlay.tour is not None and state.overlay.tour.awaits_guess,
        ),
        keys(
            "In a lesson",
            _by_hand("Go on", flow.go_on, "enter", "go on"),
            _by_hand("Go back a step", flow.go_back, "backspace", "back"),
            _by_hand("Leave the lesson", flow.leave, "escape", "leave"),
            when=lambda state: state.overlay.tour is not None,
        ),
    ),
    anywhere=keys(
        "Anywhere",
        Action("{} view", screen.step_view, {"tab": "next", "shift+tab": "previous"}),
        _by_hand("Switch data set", files.pick_data, "D"),
        _by_hand("Open a picture", files.open_picture, "O"),
        _by_hand("Your picture: whole, or as prepared", drawing.switch_photo, "P"),
        Action("Pictures: blocks, the ramp, or the best for each", screen.next_style, {"H": ""}),
        _by_hand("Theme: terminal, dark or light", screen.next_theme, "T"),
        _by_hand("Show the command that reopens this screen", files.share, "C"),
        _by_hand("Save the screen as SVG or text", files.saving_screen(export.screenshot), "S"),
        _by_hand("Back, or stop what is under way", screen.back, "escape"),
        _by_hand("Command palette", screen.show_palette, "ctrl+p :"),
        _by_hand("Help", screen.show_help, "? f1", "help"),
        _by_hand("Quit", screen.requesting("quit"), "q", "quit"),
    ),
    exhibits=tuple(EXHIBITS),
    always=keys(
        "Always, even in a dialog",
        _by_hand("Quit", screen.requesting("quit"), "ctrl+c ctrl+q"),
        _by_hand("Suspend", screen.requesting("suspend"), "ctrl+z"),
        _by_hand("Redraw", screen.requesting("redraw"), "ctrl+l"),
    ),
)
