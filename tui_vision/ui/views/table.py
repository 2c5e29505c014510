"""The one table of views and keys. The tabs, the footer, the help page, the palette and the manual all read it."""

from collections.abc import Callable

from tui_vision.core.alterations import CONTROLS
from tui_vision.data import PREPARATION
from tui_vision.explorer.actions import (
    drawing,
    files,
    images,
    inspector,
    kernels,
    layers,
    learning,
    models,
    scoreboards,
    screen,
)
from tui_vision.explorer.contents.layers import EXAMPLE
from tui_vision.explorer.controls import Action, KeyGroup, Page, View
from tui_vision.explorer.state import State
from tui_vision.explorer.tour import flow
from tui_vision.ui.scene import paint_page
from tui_vision.ui.views import draw, learn
from tui_vision.ui.views.bank.view import paint_bank
from tui_vision.ui.views.explore.view import paint_explore
from tui_vision.ui.views.layers import view as layers_view
from tui_vision.ui.views.robustness import confusion, curves, occlusion, shifts, standard
from tui_vision.ui.views.tour import menu

_ARROWS = {"left h": "left", "up k": "up", "down j": "down", "right l": "right"}
_DIAGONALS = {"home": "up-left", "pageup": "up-right", "end": "down-left", "pagedown": "down-right"}
_UP_DOWN = {"up k": "previous", "down j": "next"}
_TURN_PAGE: Action[State] = Action("{} page", screen.step_page, {"[": "previous", "]": "next"}, "page")


def keys(name: str, *actions: Action[State], when: Callable[[State], bool] | None = None) -> KeyGroup[State]:
    return KeyGroup(name, list(actions), when)


IMAGES = keys(
    "Images",
    Action("{} image", images.step_image, {"left h": "previous", "right l": "next"}, "image"),
    Action("Next image of class {}", images.next_of_class, {digit: digit for digit in "0123456789"}),
    Action("Next image of a class, by name", images.pick_class, {"c": ""}),
    Action("Go to an index", images.ask_index, {"g": ""}),
    Action("Held-out, training or all images", images.next_subset, {"t": ""}),
)
KERNELS = keys(
    "Explore: kernels",
    Action("{} kernel", kernels.step_kernel, _UP_DOWN, "kernel"),
    Action("Pick a kernel", kernels.pick_kernel, {"K": ""}),
)
_ALTERATIONS: list[Action[State]] = [
    *(Action(each.title, images.altering(names), dict(each.keys), each.footer) for each, names in CONTROLS.items()),
    Action("Reset the alterations", images.reset, {"r": ""}, "reset"),
]
ALTERING = keys(
    "Alterations",
    *sorted(_ALTERATIONS, key=lambda action: action.footer not in ("shift", "light", "flip", "reset")),  # These fit.
    Action("Border: wrap, blank or scene", images.next_border, {"b": ""}),
    Action("Undo", screen.undo, {"u": ""}, "undo"),
)
MODELS = keys(
    "Models",
    Action("Choose the next model", models.next_model, {"m": ""}, "model"),
    Action("Pick which models are shown", models.pick_models, {"M": ""}),
    Action("The chosen model's mistakes, worst first", models.next_mistake, {"x": ""}, "mistake"),
    Action("Break it: the smallest change of its answer", models.break_it, {"B": ""}, "break it"),
    Action("What is it looking at? Occlusion maps", scoreboards.show_occlusion, {"o": ""}),
)
CONVOLUTION = keys(
    "Convolution",
    Action("Padding: valid, same or wrap", kernels.next_padding, {"p": ""}),
    Action("Stride: the kernel visits every 1st to 4th pixel", kernels.next_stride, {"E": ""}),
    Action("Dilation: gaps between the pixels that it reads", kernels.next_dilation, {"G": ""}),
)
EVERYDAY = IMAGES, ALTERING, MODELS

EXPLORE = View(
    "explore",
    paint_explore,
    panels=("original", "altered", "convolved", "pooled"),
    keys=(
        keys(
            "Inspector",
            Action("Move the cursor {}", inspector.move_cursor, _ARROWS, "move"),
            Action("Play or pause", inspector.play, {"space": ""}, "play/pause"),
            Action("Inspect the next map", inspector.next_inspection, {"i": ""}, "next map"),
            Action("Close the inspector", screen.back, {"escape": ""}, "close", for_lessons=False),
            when=lambda state: state.focus.cursor is not None,
        ),
        IMAGES,
        KERNELS,
        ALTERING,
        keys(
            "Explore",
            Action("Inspect the convolved, then the pooled map", inspector.next_inspection, {"i": ""}, "inspect"),
            Action("Play the window sliding across", inspector.play, {"space": ""}),
            Action("Edit the kernel's weights", kernels.edit_kernel, {"e": ""}, "edit"),
            Action("Absolute, ReLU or signed map", kernels.next_response, {"v": ""}),
            Action("Moved, or changed? Compare the maps", inspector.switch_comparison, {"V": ""}, "compare"),
            Action("Zoom each panel in turn", screen.zoom, {"z": ""}, "zoom"),
            Action("Show numbers", screen.switch_numbers, {"#": ""}, "numbers"),
        ),
        CONVOLUTION,
        MODELS,
    ),
)

BANK = View(
    "bank",
    paint_bank,
    panels=("convolved", "relu", "pooled", "all"),
    keys=(
        keys(
            "Bank",
            Action("{} dial", kernels.step_dial, _UP_DOWN, "dial"),
            Action("Turn the dial {}", kernels.turn_dial, {"[": "down", "]": "up"}, "turn"),
            Action("Zoom each stage in turn", screen.zoom, {"z": ""}, "stage"),
            Action("Reset the dials", kernels.reset_dials, {"R": ""}, "reset"),
            Action("L1 or L2 histogram", kernels.next_norm, {"v": ""}, "L1/L2"),
            Action("The next kernels, where not all fit", kernels.more_kernels, {"space": ""}),
        ),
        CONVOLUTION,
        *EVERYDAY,
    ),
)

ROBUSTNESS = View(
    "robustness",
    paint_page,
    panels=("all",),
    keys=(keys("Robustness", _TURN_PAGE), *EVERYDAY),
    pages=(
        Page(
            "shifts",
            shifts.paint,
            keys(
                "Robustness: shifts",
                Action("Move over the map: {}", scoreboards.move_on_shifts, _ARROWS, "shift"),
                Action("Small shifts, or all of them", screen.zoom, {"z": ""}),
                Action("Border: wrap, blank or scene", images.next_border, {"b": ""}, "border"),
            ),
        ),
        Page(
            "curves",
            curves.paint,
            keys(
                "Robustness: curves",
                Action("Move along or between curves: {}", scoreboards.move_on_curves, _ARROWS, "move"),
            ),
        ),
        Page("table", standard.paint),
        Page(
            "confusion",
            confusion.paint,
            keys(
                "Robustness: confusion",
                Action("Move over the matrix: {}", scoreboards.move_on_confusion, _ARROWS, "cell"),
                Action("Open this cell's images", scoreboards.open_cell, {"enter": ""}, "open", for_lessons=False),
                Action("Choose the next model", models.next_model, {"m": ""}, "model"),
            ),
        ),
        Page("occlusion", occlusion.paint),
    ),
)

LAYERS = View(
    "layers",
    layers_view.paint,
    panels=("maps", "channels", "kernels"),
    keys=(
        keys(
            "Layers: cursor",
            Action("Move the cursor {}", layers.move_cursor, _ARROWS, "move"),
            Action("{} layer", layers.step_layer, {"pageup": "previous", "pagedown": "next"}, "layer"),
            Action("Close the cursor", layers.switch_cursor, {"escape": ""}, "close", for_lessons=False),
            when=layers.has_cursor,
        ),
        keys(
            "Layers",
            Action("{} layer", layers.step_layer, {"up k pageup": "previous", "down j pagedown": "next"}, "layer"),
            Action("{} channel", layers.step_channel, {"[": "previous", "]": "next"}, "channel"),
            Action("Which pixels reach a cell? A cursor", layers.switch_cursor, {"i": ""}, "cell"),
            Action("Unfold or fold a stage", layers.fold_or_unfold, {"space": ""}, "unfold"),
            Action("Zoom to the maps, all channels, then the kernels", screen.zoom, {"z": ""}, "zoom"),
            Action(f"Show {EXAMPLE}, which has layers", layers.show_example, {"L": ""}),
        ),
        ALTERING,
        IMAGES,
        MODELS,
    ),
)

LEARN = View(
    "learn",
    paint_page,
    keys=(keys("Learn", _TURN_PAGE), *EVERYDAY),
    pages=(
        Page(
            "convnet",
            learn.paint_convnet,
            keys(
                "Learn: convnet",
                Action("Pause, go on, or start again at the end", learning.pause, {"space": ""}, "run/pause"),
                Action("Train one step", learning.train_one_step, {"e": ""}, "step"),
                Action("Restart from random weights", learning.restart, {"R": ""}, "restart"),
                Action("Augmentation on or off", learning.switch_augmentation, {"A": ""}, "augment"),
                Action("Show the {} kernels", learning.step_kernels, _UP_DOWN, "more"),
            ),
        ),
        Page("maxout", learn.paint_maxouts),
    ),
)

DRAW = View(
    "draw",
    draw.paint,
    keys=(
        keys(
            "Draw: pad",
            Action("Move the pen {}", drawing.move_pen, _ARROWS, "move"),
            Action("Move the pen {}", drawing.move_pen, _DIAGONALS),
            Action("Lower or lift the pen", drawing.lift_or_lower, {"space": ""}, "pen"),
            Action("Eraser or ink", drawing.switch_eraser, {"e": ""}, "erase"),
            when=drawing.is_drawing,
        ),
        keys(
            "Draw",
            Action("Clear the pad", drawing.clear, {"c": ""}, "clear"),
            Action("Start from the current image", drawing.copy_image, {"i": ""}, "copy"),
            Action("Save the drawing as PNG", files.save_drawing, {"W": ""}, "save", for_lessons=False),
            Action("Switch {}", drawing.switch_step, {str(n): step for n, step in enumerate(PREPARATION, 1)}),
        ),
        *EVERYDAY,
    ),
)

TOUR = View(
    "tour",
    menu.paint,
    keys=(
        keys(
            "Tour",
            Action("{} lesson", flow.step_menu, _UP_DOWN, "lesson"),
            Action("Start this lesson", flow.start_selected, {"enter": ""}, "start", for_lessons=False),
            Action("Start lesson {}", flow.start_numbered, {digit: digit for digit in "123456789"}, "start"),
        ),
    ),
)

VIEWS = EXPLORE, BANK, ROBUSTNESS, LAYERS, LEARN, DRAW, TOUR
