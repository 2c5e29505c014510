"""The state as named text. The command line, lesson files and the share key all go through this one table."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

from tui_vision.core import KERNELS, Alteration
from tui_vision.core.alterations import BORDERS
from tui_vision.core.features import NORMS
from tui_vision.data import SAMPLE_PHOTOS
from tui_vision.explorer.appearance import PictureStyle, Theme
from tui_vision.explorer.contents import layers
from tui_vision.explorer.contents.maps import map_shapes
from tui_vision.explorer.contents.scoreboards import curves_of
from tui_vision.explorer.kernel import RESPONSES, parse_kernel
from tui_vision.explorer.state import Act, Cursor, State
from tui_vision.options.dials import DIALS, write_dials
from tui_vision.options.table import (
    OPTIONS,
    Name,
    Option,
    is_yes,
    one_of,
    parse_subset,
    row_and_column,
    whole_number,
)

STYLES: tuple[PictureStyle, ...] = get_args(PictureStyle)
THEMES: tuple[Theme, ...] = get_args(Theme)


class Setting(NamedTuple):
    write: Callable[[State], object]  # a list when it is repeatable; None when it has nothing to say
    read: Callable[[State, str], State] | None = None  # None for those that `configured` reads together
    option: Option | None = None  # None for those that the text commands share, and describe
    repeatable: bool = False  # `read` is given each text in turn, and otherwise only the last
    ask: Act | None = None  # in place of `read`, where only the model knows what is valid


def _choice(
    kind: str,
    purpose: str,
    choices: Iterable[Name],
    write: Callable[[State], Name | None],
    choose: Callable[[State, Name], State],
) -> Setting:
    option = Option("NAME", f"{purpose}: {', '.join(choices)}")
    return Setting(write, lambda state, text: choose(state, one_of(kind, text, choices)), option)


def _joined(values: str | Sequence[object] | None) -> str | None:
    return values if values is None or isinstance(values, str) else ",".join(map(str, values))


def _yes_or_no(is_on: bool) -> str:
    return "yes" if is_on else "no"


def _read_subset(state: State, text: str) -> State:
    state = state.trying(subset=parse_subset(text, state.dataset))
    return state if state.setup.index in state.browsable else state.trying(index=int(state.browsable[0]))


def _write_index(state: State) -> int | None:
    is_where_it_opens = state.setup.index == state.browsable[0] and state.setup.subset == "held-out"
    return None if is_where_it_opens else state.setup.index


def _write_pictures(state: State) -> list[str]:
    own, pictures = state.setup.own, state.lineup.pictures
    if own not in pictures:
        return []
    place = pictures.index(own)
    return [picture.name for picture in pictures[place:] + pictures[:place]]


def _read_style(state: State, text: str) -> State:
    if one_of("style", text, (*STYLES, "numbers")) == "numbers":
        return state.appearing(numbers=True)
    return state.appearing(style=one_of("style", text, STYLES), numbers=False)


def _write_style(state: State) -> list[str]:
    styles: list[str] = [] if state.appearance.style == "auto" else [state.appearance.style]
    return [*styles, "numbers"] if state.appearance.numbers else styles


def _read_view(state: State, text: str) -> State:
    views = {view.name: view for view in state.controls.views}
    return state.looking(view=views[one_of("view", text, views)])


def _read_page(state: State, text: str) -> State:
    pages = [page for view in state.controls.views for page in view.page_names]
    return state.looking(page=one_of("page", text, pages))


def _read_panel(state: State, text: str) -> State:
    panels = dict.fromkeys(panel for view in state.controls.views for panel in view.panels)
    return state.looking(panel=one_of("panel", text, panels))


def _read_cursor(state: State, text: str) -> State:
    if text == "none":
        return state.looking(cursor=None)
    name, _, cell = text.partition(",")
    shapes = map_shapes(state)
    panel = one_of("map", name, shapes)
    return state.looking(cursor=Cursor(panel, *row_and_column("the cursor", cell, shapes[panel])))


# They are applied in this order, whatever order they were given in.
SETTINGS = {
    "data": Setting(lambda state: state.setup.source.data),
    "test-data": Setting(lambda state: state.setup.source.test_data),
    "label-column": Setting(lambda state: state.setup.source.options.label_column),
    "image-shape": Setting(lambda state: state.setup.source.options.image_shape),
    "labels": Setting(lambda state: state.setup.source.options.labels),
    "grey": Setting(lambda state: state.setup.source.options.grey),
    "experiment": Setting(lambda state: state.setup.source.experiment),
    "model": Setting(lambda state: list(state.lineup.models)),
    "input-scale": Setting(lambda state: state.lineup.feeding.input_scale),
    "resize": Setting(lambda state: state.lineup.feeding.resize),
    "crop": Setting(lambda state: state.lineup.feeding.crop),
    "classes": Setting(lambda state: state.lineup.feeding.classes),
    "dials": Setting(lambda state: write_dials(state.setup.dials)),
    "padding": Setting(lambda state: state.setup.dials.padding),
    "conv-stride": Setting(lambda state: state.setup.dials.conv_stride),
    "dilation": Setting(lambda state: state.setup.dials.dilation),
    "picture": Setting(_write_pictures, option=Option("PICTURE", f"picture files, or {' or '.join(SAMPLE_PHOTOS)}")),
    "skip": Setting(lambda state: sorted(state.setup.skip)),
    "border": Setting(
        lambda state: state.setup.border, lambda state, text: state.trying(border=one_of("border", text, BORDERS))
    ),
    "alter": Setting(
        lambda state: str(state.alteration), lambda state, text: state.trying(alteration=Alteration.parse(text))
    ),
    "subset": Setting(lambda state: _joined(state.setup.subset), _read_subset),
    "index": Setting(
        _write_index,
        lambda state, text: state.trying(index=whole_number("the index", text, len(state.dataset.images))),
        Option("N", "the image to start on"),
    ),
    "photo": Setting(
        lambda state: _yes_or_no(state.setup.as_photo) if state.setup.own else None,
        lambda state, text: state.trying(as_photo=is_yes("photo", text)),
        Option("yes|no", "whether kernels see the whole picture, unprepared"),
    ),
    "kernel": Setting(
        lambda state: str(state.setup.kernel),
        lambda state, text: state.trying(kernel=parse_kernel(text)),
        Option("KERNEL", f"{', '.join(KERNELS)}, or weights such as 0,1,0/1,-4,1/0,1,0"),
    ),
    "response": _choice(
        "response",
        "what the convolved map shows",
        RESPONSES,
        lambda state: state.setup.response,
        lambda state, response: state.trying(response=response),
    ),
    "style": Setting(
        _write_style, _read_style, Option("NAME", f"of pictures: {', '.join(STYLES)}, numbers"), repeatable=True
    ),
    "view": Setting(
        lambda state: state.view.name if state.setup.own or not state.is_at("explore") else None,
        _read_view,
        Option("NAME", "the view to start in"),
    ),
    "page": Setting(
        lambda state: state.focus.page if state.focus.page in state.view.page_names else None,
        _read_page,
        Option("NAME", "a page of the view"),
    ),
    "panel": Setting(
        lambda state: state.focus.panel if state.focus.panel in state.view.panels else None,
        _read_panel,
        Option("NAME", "a panel of the view, to zoom to"),
    ),
    "chosen": Setting(
        lambda state: state.lineup.chosen if state.lineup.chosen != state.lineup.models[0] else None,
        lambda state, text: state.lining_up(chosen=one_of("model", text, state.lineup.models)),
        Option("MODEL", "the model that searches, layers and the confusion matrix are about"),
    ),
    "inspect": Setting(
        lambda state: _joined(state.focus.cursor),
        _read_cursor,
        Option("MAP,ROW,COLUMN", "explain a convolved or pooled cell"),
    ),
    "compare": Setting(
        lambda state: _yes_or_no(state.focus.comparing),
        lambda state, text: state.looking(comparing=is_yes("compare", text)),
        Option("yes|no", "whether the original's maps are moved with the image, and compared"),
    ),
    "norm": _choice(
        "norm",
        "of the edge histogram",
        NORMS,
        lambda state: state.focus.norm,
        lambda state, norm: state.looking(norm=norm),
    ),
    "dial": _choice(
        "dial", "the selected dial", DIALS, lambda state: state.focus.dial, lambda state, dial: state.looking(dial=dial)
    ),
    "curve": Setting(
        lambda state: state.focus.curve,
        lambda state, text: state.looking(curve=one_of("curve", text, curves_of(state))),
        Option("NAME", "the alteration whose curve is selected"),
    ),
    "cell": Setting(
        lambda state: _joined(state.focus.cell),
        lambda state, text: state.looking(
            cell=row_and_column("the cell", text, (max(1, len(state.dataset.classes)), 10**6))
        ),
        Option("ROW,COLUMN", "of the confusion matrix"),
    ),
    "unfold": Setting(
        lambda state: sorted(layers.shown(state).unfolded),
        option=Option("STAGE", "repeatable: a stage whose layers the Layers view lists"),
        repeatable=True,
        ask=layers.unfold,
    ),
    "layer": Setting(
        lambda state: layers.shown(state).layer,
        option=Option("NAME", "the selected layer or stage, or lost for whichever loses the shift"),
        ask=layers.show_layer,
    ),
    "channel": Setting(
        lambda state: layers.shown(state).channel,
        option=Option("N", "of the selected layer, or strongest"),
        ask=layers.show_channel,
    ),
    "layer-cell": Setting(
        lambda state: _joined(layers.shown(state).cell),
        option=Option("ROW,COLUMN", "mark the pixels that reach this cell of the selected layer, or none"),
        ask=layers.show_cell,
    ),
    "augment": Setting(
        lambda state: _yes_or_no(state.focus.training.augment),
        lambda state, text: state.looking(training=state.focus.training._replace(augment=is_yes("augment", text))),
        Option("yes|no", "whether the Learn view trains on altered copies"),
    ),
    "pause-at": Setting(
        lambda state: state.focus.training.pause_at,
        lambda state, text: state.looking(
            training=state.focus.training._replace(pause_at=whole_number("the step", text, 100_000))
        ),
        Option("STEP", "where the Learn view pauses"),
    ),
    "theme": _choice(
        "theme",
        "colours",
        THEMES,
        lambda state: state.appearance.theme,
        lambda state, theme: state.appearing(theme=theme),
    ),
}


def option_of(name: str) -> Option:
    return SETTINGS[name].option or OPTIONS[name]
