"""The state as named text. The command line, lesson files and the share key all go through this one table."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

from tui_vision.core import KERNELS, Alteration
from tui_vision.core.alterations import BORDERS
from tui_vision.core.features import NORMS
from tui_vision.data import SAMPLE_PHOTOS, read_picture
from tui_vision.data.source import Source
from tui_vision.errors import InputError
from tui_vision.explorer.appearance import PictureStyle, Theme
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents import layers
from tui_vision.explorer.contents.maps import fitted, map_shapes
from tui_vision.explorer.contents.scoreboards import curves_of
from tui_vision.explorer.contents.subject import opened
from tui_vision.explorer.controls import Controls
from tui_vision.explorer.kernel import RESPONSES, parse_kernel
from tui_vision.explorer.state import Act, Cursor, State, opening, with_data
from tui_vision.models import RECIPES
from tui_vision.models.catalogue import kind_of
from tui_vision.models.model import FeedingOptions
from tui_vision.options.dials import DIALS, write_dials
from tui_vision.options.table import (
    OPTIONS,
    Given,
    Name,
    Option,
    dials_from,
    feeding_from,
    is_yes,
    models_from,
    one_of,
    parse_subset,
    skip_from,
    source_from,
    whole_number,
)
from tui_vision.shell import shell_word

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


def _pair(kind: str, text: str, limits: tuple[int, int]) -> tuple[int, int]:
    row, _, column = text.partition(",")
    return whole_number(f"{kind}'s row", row, limits[0]), whole_number(f"{kind}'s column", column, limits[1])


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


def _read_pictures(state: State, paths: Sequence[str]) -> State:
    """One bad picture among many is named, and the rest are kept."""
    pictures, faults = [], []
    for path in paths:
        try:
            pictures.append(read_picture(path, state.setup.source.options.grey))
        except InputError as error:
            faults.append(str(error))
    if not pictures:
        raise InputError("; ".join(faults))
    state = opened(state.lining_up(pictures=tuple(pictures)), pictures[0])
    return state.failing("; ".join(faults)) if faults else state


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
    return state.looking(cursor=Cursor(panel, *_pair("the cursor", cell, shapes[panel])))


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
        lambda state, text: state.looking(cell=_pair("the cell", text, (max(1, len(state.dataset.classes)), 10**6))),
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


def started(controls: Controls[State], given: Given, lab: Lab) -> State:
    """The opening state, with these settings."""
    source = source_from(given, Source())
    return configured(opening(controls, source, lab.datasets.get(source).result()), given, lab)


def configured(state: State, given: Given, lab: Lab) -> State:
    for name in given:
        one_of("setting", name, SETTINGS)
    if (source := source_from(given, state.setup.source)) != state.setup.source:
        state = with_data(state, source, lab.datasets.get(source).result())
    state = _with_models(state, given).trying(dials=dials_from(given, state.setup.dials))
    if paths := given.get("picture"):
        state = _read_pictures(state, paths)
    state = state.trying(skip=skip_from(given, state.setup.skip))
    for name, setting in SETTINGS.items():
        texts = given.get(name, ())
        for text in texts if setting.repeatable else texts[-1:]:
            if setting.read is not None:
                state = setting.read(state, text)
            elif setting.ask is not None:
                state = setting.ask(state, lab, text)
    changes_maps = given.keys() & {"kernel", "dials", "padding", "conv-stride", "dilation", "inspect"}
    return fitted(state) if changes_maps else state


def _with_models(state: State, given: Given) -> State:
    state = state.lining_up(feeding=feeding_from(given, state.lineup.feeding))
    if not given.get("model"):
        return state
    models = models_from(given, state.lineup.models)
    own = tuple(name for name in models if kind_of(name) == "user")
    return state.lining_up(models=models, chosen=models[0], own_models=own)


def command_line(state: State) -> tuple[str, ...]:
    """The shell words that reopen this screen."""
    if all(name in RECIPES for name in state.lineup.models):
        state = state.lining_up(feeding=FeedingOptions())  # It would be refused, since none of these obeys it.
    usual = opening(state.controls, Source(), state.dataset)
    words = ["vision-tui"]
    for name, setting in SETTINGS.items():
        value = setting.write(state)
        if value is True:
            words.append(f"--{name}")
        elif value is not None and value != setting.write(usual):
            for item in value if isinstance(value, list) else [value]:
                word = _as_a_path(str(item)) if name == "picture" else f"--{name}={item}"
                words.append(shell_word(word, state.appearance.ascii))
    return tuple(words)


def _as_a_path(name: str) -> str:
    """So that it is not taken for an option."""
    return f"./{name}" if name.startswith("-") else name
