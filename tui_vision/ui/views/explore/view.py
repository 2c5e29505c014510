"""Which panels Explore shows, and what goes with them."""

from tui_vision.explorer.contents.maps import Inspection, Map, explore_maps, filling_of, inspect
from tui_vision.explorer.contents.results import needs_training_data
from tui_vision.explorer.contents.subject import Subject, for_kernels, in_full, is_figure, is_photograph, shown_data
from tui_vision.explorer.dialogs import KernelEditor
from tui_vision.explorer.state import State
from tui_vision.models import RECIPES
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.pictures import in_blocks
from tui_vision.ui.drawing.styles import MUTED
from tui_vision.ui.panels import standings
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.explore import arithmetic, panels
from tui_vision.ui.views.explore.comparison import paint_comparison
from tui_vision.ui.views.explore.layout import Layout, equal_panels, one_large_panel
from tui_vision.ui.views.explore.summary import summary

_MAPS = {"convolved", "pooled"}
_ROOM_FOR_A_THIRD = 90  # columns; in fewer, a photograph's third picture shows little and slows every key
_COUNTABLE = 16  # pixels a side


def paint_explore(canvas: Canvas, scene: Scene) -> None:
    state = scene.state
    is_editing = isinstance(state.overlay.dialog, KernelEditor)
    if state.focus.comparing and not state.focus.cursor and not is_editing:
        paint_comparison(canvas, state, (state.focus.panel,) if state.focus.panel else ())
        canvas.remarks.append("The old map slides by whole cells only. 100% is a difference of its own size")
        return

    names = _panel_names(state, canvas)
    sentence, sentence_row = _sentence(scene, names), None
    if canvas.height >= 21 and not state.overlay.tour and not state.focus.cursor and not is_editing:
        sentence_row, canvas = canvas.part(y=canvas.height - 1), canvas.part(height=canvas.height - 1)
    subject = for_kernels(state)
    maps = explore_maps(state, subject)
    inspection = inspect(state, maps) if state.focus.cursor else None
    if inspection is None and not state.appearance.numbers:
        full = in_full(state)
        detail = "dark is ink" if state.appearance.dark_is_ink and full.original.ndim == 3 else ""
        maps["original"] = maps["original"]._replace(values=full.original, detail=detail)
        maps["altered"] = maps["altered"]._replace(values=full.altered, detail=detail)
    layout = _layout(canvas, state, names, maps, inspection)
    if state.alteration.changes_nothing and not (is_figure(state) and "original" in names[: len(layout.frames)]):
        maps["altered"] = maps["altered"]._replace(title="image")
    _panels(layout, state, {name: maps[name] for name in names}, maps["altered"], inspection)
    _details(layout, scene, subject, inspection)
    if sentence_row is None:
        canvas.remarks.insert(0, sentence)
    else:
        sentence_row.write(1, 0, (sentence, MUTED))


def _panel_names(state: State, canvas: Canvas) -> tuple[str, ...]:
    """The inspector, numbers and scenes need more room each, so they show those that matter most."""
    focus, every = state.focus, state.view.panels
    if focus.panel in every:
        return (focus.panel,)
    inspected: tuple[str, ...] = ()
    if focus.cursor:
        inspected = ("convolved", "pooled") if focus.cursor.panel == "pooled" else ("altered", "convolved")
    width = max(shown_data(state).shape[1], 8)
    if state.appearance.numbers and (is_photograph(state) or canvas.width < 4 * (4 * width + 2)):
        return inspected or ("original", "altered")
    if inspected:
        fits_three = is_figure(state) and canvas.width // 3 >= 2 * (width + 4) + 2
        return every[1:] if fits_three else inspected
    if is_figure(state) or state.appearance.numbers:
        return every
    if is_photograph(state) and canvas.width < _ROOM_FOR_A_THIRD:
        return "altered", "convolved"
    return "altered", "convolved", "pooled", "original"


def _layout(
    canvas: Canvas, state: State, names: tuple[str, ...], maps: dict[str, Map], inspection: Inspection | None
) -> Layout:
    shape, models = maps["altered"].values.shape[:2], len(state.lineup.models)
    blocks, kernel_rows = in_blocks(state.appearance, is_figure(state)), len(state.setup.kernel.weights)
    if inspection is not None:
        shape = inspection.padded.shape if inspection.source == "altered" else shape
        sum_rows = len(inspection.inputs) + 3
        layout = equal_panels(canvas, len(names), shape, blocks, sum_rows + 1 + min(models, 5))
        loses_pixels = layout.picture_size(shape, blocks)[1] < (shape[0] / 2 if blocks else shape[0])
        return equal_panels(canvas, len(names), shape, blocks, sum_rows) if loses_pixels else layout
    if isinstance(state.overlay.dialog, KernelEditor):
        return equal_panels(canvas, len(names), shape, blocks, max(kernel_rows + 2, min(models + 6, 10)))
    if is_figure(state) or state.appearance.numbers:
        return equal_panels(canvas, len(names), shape, blocks, 4 + min(models, 6))
    return one_large_panel(canvas, len(names), shape, blocks, max(min(models, 6) + 1, 7))


def _panels(layout: Layout, state: State, shown: dict[str, Map], image: Map, inspection: Inspection | None) -> None:
    dials, cursor, shape = state.setup.dials, state.focus.cursor, image.values.shape[:2]
    widths: dict[str, int] = {}
    if (
        max(shape) <= _COUNTABLE and len(shown) > 1
    ):  # A cell of a map is drawn as wide as the pixels that it steps over.
        outer = inspection.padded.shape if inspection and inspection.source == "altered" else shape
        pixel = layout.picture_size(outer, in_blocks(state.appearance, is_figure(state)))[0] // outer[1]
        widths = {"convolved": pixel * dials.conv_stride, "pooled": pixel * dials.conv_stride * dials.stride}
    for frame, (name, map) in zip(layout.frames, shown.items(), strict=False):
        if inspection and name == inspection.source:
            panels.source_panel(frame, state, map, inspection, layout.sides).spot(name)
        elif cursor and name == cursor.panel:
            panels.cursor_panel(frame, state, map, layout.sides, widths.get(name)).spot(name)
        else:
            placed = panels.plain_panel(frame, state, name, map, widths.get(name), layout.sides)
            feeds_the_pooled = name == "convolved" and "pooled" in shown and dials.how == "max"
            if feeds_the_pooled and widths and placed.dots is None:
                panels.light_the_largest(placed, map.values, state)


def _details(layout: Layout, scene: Scene, subject: Subject, inspection: Inspection | None) -> None:
    state, words, models = scene.state, layout.words, len(scene.state.lineup.models)
    if isinstance(state.overlay.dialog, KernelEditor):
        used = arithmetic.editor(words, state, state.overlay.dialog)
    elif inspection:
        used = arithmetic.inspector(words, state, inspection)
    else:
        rows = words.height if layout.answers else words.height - min(models, 5) - 1
        used = summary(words, state, rows)
    left = words.height - used
    if layout.answers:
        standings.paint(layout.answers, scene, subject)
    elif left >= 2:
        has_gap = left > models + 1 and left != 6 * models  # unless it would cost every model a row
        standings.paint(words.part(y=used + 1 if has_gap else used), scene, subject)


def _sentence(scene: Scene, names: tuple[str, ...]) -> str:
    state = scene.state
    chosen, dials, cursor = state.lineup.chosen, state.setup.dials, state.focus.cursor
    if cursor and cursor.panel == "pooled":
        return f"The marked cell is the {dials.how} of the lit window, which steps {dials.stride} at a time"
    if cursor:
        ring = " (blue)" if state.appearance.colours else ""
        return f"The lit pixels make the marked cell. p padding{ring}, E stride, G dilation"
    if needs_training_data(state, scene.lab, chosen):
        return "Not prepared: for handwriting, give the training data as --data"
    if not _MAPS & set(names):
        return "The image that the models are asked about, and what they say"
    if chosen not in RECIPES:
        words = "A fixed kernel's maps of a small grey copy" if is_photograph(state) else "A fixed kernel's maps"
        return f"{words}. The model's own are in Layers"
    if is_photograph(state):
        return "A photograph, and what the kernel finds in a small grey copy of it"
    if not is_figure(state) and dials.padding == "same" and filling_of(state) == "constant":
        return "What the kernel finds. Bright sides are the padding's; p changes it"
    kept = {"max": "largest", "sum": "sum", "mean": "mean"}[dials.how]
    lit = ", shown in colour" if state.appearance.colours else ""
    lit = lit if dials.how == "max" and max(shown_data(state).shape) <= _COUNTABLE else ""
    return f"A kernel makes a map. Pooling keeps the {kept} in each {dials.window}×{dials.window}{lit}"
