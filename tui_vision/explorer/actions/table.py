"""The one table of actions. The keys, the footer, the help page, the palette and the documented table all read it."""

from functools import lru_cache
from typing import NamedTuple

from tui_vision.data import PREPARATION
from tui_vision.explorer.actions import drawing, files, images, inspector, kernels, models, screen
from tui_vision.explorer.dialogs import Act, Item, Picker, Sheet
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.state import VIEWS, State
from tui_vision.explorer.tour import flow

_KEY_LABELS = {
    **{"left": "←", "right": "→", "up": "↑", "down": "↓"},
    **{"escape": "Esc", "backspace": "Bksp", "pageup": "PgUp", "pagedown": "PgDn"},
}


class Action(NamedTuple):
    title: str  # {} stands for the word
    act: Act
    keys: dict[str, str]  # keys that do the same thing, with spaces between -> the word that `act` is given
    footer: str = ""

    @property
    def summary(self) -> str:
        words = list(self.keys.values())
        many = len(words) > 4 and words[0].isdecimal()
        return _sentence(self.title, f"{words[0]} to {words[-1]}" if many else " / ".join(words))

    @property
    def main_keys(self) -> list[str]:
        labels = [key_label(keys.split()[0]) for keys in self.keys]
        return [f"{labels[0]}-{labels[-1]}"] if len(labels) > 4 else labels

    @property
    def all_keys(self) -> list[str]:
        return self.main_keys + [key_label(key) for keys in self.keys for key in keys.split()[1:]]


def key_label(key: str) -> str:
    return _KEY_LABELS.get(key, key if len(key) == 1 else key.title())


def _sentence(title: str, word: str) -> str:
    text = title.format(word)
    return text[0].upper() + text[1:]


def show_help(state: State, lab: Lab, _: str) -> State:
    rows: list[tuple[str, str]] = []
    for place in dict.fromkeys([*places(state), *ACTIONS]):
        rows += [("", place), *((" ".join(action.all_keys), action.summary) for action in ACTIONS[place]), ("", "")]
    return state.but(dialog=Sheet("Keys", tuple(rows[:-1])))


def show_palette(state: State, lab: Lab, _: str) -> State:
    bound = bindings(places(state))
    commands: dict[str, tuple[Act, str, str]] = {
        f"Go to {view.title()}": (screen.show_view, view, "") for view in VIEWS
    }
    for place in places(state):
        for action in ACTIONS[place]:
            for keys, word in action.keys.items():
                working = [key_label(key) for key in keys.split() if bound[key][0] is action]
                commands.setdefault(_sentence(action.title, word), (action.act, word, " ".join(working)))

    def choose(state: State, lab: Lab, title: str) -> State:
        act, word, _ = commands[title]
        return act(state, lab, word)

    items = tuple(Item(title, title, keys) for title, (_, _, keys) in commands.items())
    return state.but(dialog=Picker("Commands", items, choose))


_ARROWS = {"left h": "left", "up k": "up", "down j": "down", "right l": "right"}
_UP_DOWN = {"up k": "previous", "down j": "next"}
_TURN_PAGE = Action("{} page", screen.step_page, {"[": "previous", "]": "next"}, "page")

# Where two places that both apply bind one key, the first in `places` has it.
ACTIONS: dict[str, list[Action]] = {
    "Images": [
        Action("{} image", images.step_image, {"left h": "previous", "right l": "next"}, "image"),
        Action("{} kernel", kernels.step_kernel, _UP_DOWN, "kernel"),
        Action("Next image of class {}", images.next_of_class, {digit: digit for digit in "0123456789"}),
        Action("Next image of a class, by name", images.pick_class, {"c": ""}),
        Action("Go to an index", images.ask_index, {"g": ""}),
        Action("Held-out, training or all images", images.next_subset, {"t": ""}),
        Action("Pick a kernel", kernels.pick_kernel, {"K": ""}),
    ],
    "Alterations": [
        Action("Shift {}", images.shift, {"w": "up", "a": "left", "s": "down", "d": "right"}, "shift"),
        Action("{} brightness", images.adjusting("brightness"), {"+ =": "more", "-": "less"}, "light"),
        Action("Flip {}", images.flip, {"f": "horizontally", "F": "vertically"}, "flip"),
        Action("Reset the alterations", images.reset, {"r": ""}, "reset"),
        Action("Rotate {}", images.adjusting("rotate"), {",": "anticlockwise", ".": "clockwise"}, "rotate"),
        Action("Zoom the image {}", images.adjusting("zoom"), {"(": "out", ")": "in"}),
        Action("{} contrast", images.adjusting("contrast"), {"{": "less", "}": "more"}),
        Action("{} noise", images.adjusting("noise"), {"n": "more", "N": "less"}),
        Action("Invert", images.invert, {"I": ""}),
        Action("Wrapped or blank border", images.next_border, {"b": ""}),
        Action("Undo", screen.undo, {"u": ""}, "undo"),
    ],
    "Models": [
        Action("Choose the next model", models.next_model, {"m": ""}, "model"),
        Action("Pick which models are shown", models.pick_models, {"M": ""}),
        Action("Next image that the chosen model gets wrong", images.next_wrong, {"x": ""}, "mistake"),
        Action("Break it: the smallest change of its answer", images.break_it, {"B": ""}, "break it"),
        Action("What is it looking at? Occlusion maps", models.show_occlusion, {"o": ""}),
    ],
    "Explore": [
        Action("Inspect the convolved, then the pooled map", inspector.next_inspection, {"i": ""}, "inspect"),
        Action("Play the window sliding across", inspector.play, {"space": ""}),
        Action("Edit the kernel's weights", kernels.edit_kernel, {"e": ""}, "edit"),
        Action("Absolute, ReLU or signed map", kernels.next_response, {"v": ""}),
        Action("Padding: valid, same or wrap", kernels.next_padding, {"p": ""}),
        Action("Zoom each panel in turn", screen.zoom, {"z": ""}, "zoom"),
        Action("Show numbers", screen.styling("numbers"), {"#": ""}, "numbers"),
    ],
    "Inspector": [
        Action("Move the cursor {}", inspector.move_cursor, _ARROWS, "move"),
        Action("Play or pause", inspector.play, {"space": ""}, "play"),
        Action("Inspect the next map", inspector.next_inspection, {"i": ""}, "next map"),
        Action("Close the inspector", screen.back, {"escape": ""}, "close"),
    ],
    "Bank": [
        Action("{} dial", kernels.step_dial, _UP_DOWN, "dial"),
        Action("Turn the dial {}", kernels.turn_dial, {"[": "down", "]": "up"}, "turn"),
        Action("Zoom each stage in turn", screen.zoom, {"z": ""}, "stage"),
        Action("Reset the dials", kernels.reset_dials, {"R": ""}, "reset"),
        Action("L1 or L2 histogram", kernels.next_norm, {"v": ""}, "L1/L2"),
    ],
    "Robustness": [_TURN_PAGE],
    "Robustness: shifts": [
        Action("Move over the map: {}", models.move_on_shifts, _ARROWS, "shift"),
        Action("Small shifts, or all of them", screen.zoom, {"z": ""}),
        Action("Wrapped or blank border", images.next_border, {"b": ""}, "border"),
    ],
    "Robustness: curves": [Action("Move along or between curves: {}", models.move_on_curves, _ARROWS, "move")],
    "Robustness: confusion": [
        Action("Move over the matrix: {}", models.move_on_confusion, _ARROWS, "cell"),
        Action("Open this cell's images", models.open_cell, {"enter": ""}, "open"),
        Action("Choose the next model", models.next_model, {"m": ""}, "model"),
    ],
    "Learn": [_TURN_PAGE],
    "Learn: convnet": [
        Action("Pause, go on, or start again at the end", models.pause, {"space": ""}, "run/pause"),
        Action("Train one step", models.train_one_step, {"e": ""}, "step"),
        Action("Restart from random weights", models.restart, {"R": ""}, "restart"),
        Action("Augmentation on or off", models.switch_augmentation, {"A": ""}, "augment"),
        Action("Show the {} kernel", models.step_learned_kernels, _UP_DOWN, "kernel"),
    ],
    "Draw: pad": [
        Action("Move the pen {}", drawing.move_pen, _ARROWS, "move"),
        Action(
            "Move the pen {}",
            drawing.move_pen,
            {"home": "up-left", "pageup": "up-right", "end": "down-left", "pagedown": "down-right"},
        ),
        Action("Lower or lift the pen", drawing.lift_or_lower, {"space": ""}, "pen"),
        Action("Eraser or ink", drawing.switch_eraser, {"e": ""}, "erase"),
    ],
    "Draw": [
        Action("Clear the pad", drawing.clear, {"c": ""}, "clear"),
        Action("Start from the current image", drawing.copy_image, {"i": ""}, "copy"),
        Action("Save the drawing as PNG", files.save_drawing, {"W": ""}, "save"),
        Action("Switch {}", drawing.switch_step, {str(n): step for n, step in enumerate(PREPARATION, 1)}, "steps"),
    ],
    "Tour": [
        Action("{} lesson", flow.step_menu, _UP_DOWN, "lesson"),
        Action("Start this lesson", flow.start_selected, {"enter": ""}, "start"),
        Action("Start lesson {}", flow.start_numbered, {digit: digit for digit in "123456789"}, "start"),
    ],
    "In a lesson": [
        Action("Go on", flow.go_on, {"enter": ""}, "go on"),
        Action("Go back a step", flow.go_back, {"backspace": ""}, "back"),
        Action("Leave the lesson", flow.leave, {"escape": ""}, "leave"),
    ],
    "In a lesson: guess": [Action("Guess {}", flow.guess, {digit: digit for digit in "1234"})],
    "Anywhere": [
        Action("{} view", screen.step_view, {"tab": "next", "shift+tab": "previous"}),
        Action("Switch data set", files.pick_data, {"D": ""}),
        Action("Open a picture", files.open_picture, {"O": ""}),
        Action("Your picture: whole, or as prepared", drawing.switch_photo, {"P": ""}),
        Action("Half blocks or the ramp", screen.styling("blocks"), {"H": ""}),
        Action("Theme: terminal, dark or light", screen.next_theme, {"T": ""}),
        Action("Show the command that reopens this screen", files.share, {"C": ""}),
        Action("Save the screen as SVG or text", files.save_screen, {"S": ""}),
        Action("Back", screen.back, {"escape": ""}),
        Action("Command palette", show_palette, {"ctrl+p :": ""}),
        Action("Help", show_help, {"? f1": ""}, "help"),
        Action("Quit", screen.requesting("quit"), {"q": ""}, "quit"),
    ],
    "Always, even in a dialog": [
        Action("Quit", screen.requesting("quit"), {"ctrl+c ctrl+q": ""}),
        Action("Suspend", screen.requesting("suspend"), {"ctrl+z": ""}),
        Action("Redraw", screen.requesting("redraw"), {"ctrl+l": ""}),
    ],
}
ALWAYS = "Always, even in a dialog"


def places(state: State) -> tuple[str, ...]:
    """The parts of the table that apply now, most particular first."""
    view = state.view.title()
    particular = [f"{view}: {state.current_page}", view]
    if state.view == "explore":
        # On the main screen the everyday keys lead, so that they are the ones that fit the footer.
        particular = ["Inspector", view] if state.cursor else ["Images", "Alterations", view]
    if state.view == "draw" and drawing.is_drawing(state):
        particular.insert(0, "Draw: pad")
    lesson = (["In a lesson: guess"] * state.tour.awaits_guess + ["In a lesson"]) if state.tour else []
    general = ["Anywhere", ALWAYS] if state.view == "tour" else ["Images", "Alterations", "Models", "Anywhere", ALWAYS]
    return tuple(place for place in dict.fromkeys([*lesson, *particular, *general]) if place in ACTIONS)


@lru_cache
def bindings(places: tuple[str, ...]) -> dict[str, tuple[Action, str]]:
    """What each key does."""
    return {
        key: (action, word)
        for place in reversed(places)
        for action in ACTIONS[place]
        for keys, word in action.keys.items()
        for key in keys.split()
    }


@lru_cache
def hints(places: tuple[str, ...]) -> list[tuple[str, str]]:
    """(keys, word) for the footer, most useful first."""
    bound, found = bindings(places), dict[str, str]()
    for action in (action for place in places for action in ACTIONS[place] if action.footer):
        if all(bound[keys.split()[0]][0] is action for keys in action.keys):
            found.setdefault(action.footer, "".join(action.main_keys))
    return [(keys, word) for word, keys in found.items()]
