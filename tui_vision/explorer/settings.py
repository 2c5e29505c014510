"""The state as named text. The command line, lesson files and the share key all go through this one table."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from tui_vision.core import KERNELS, Alteration
from tui_vision.core.alterations import BORDERS
from tui_vision.core.alterations import SETTINGS as ALTERATIONS
from tui_vision.core.convolution import PADDINGS
from tui_vision.core.features import NORMS
from tui_vision.data import BUILT_IN, PREPARATION, SAMPLE_PHOTOS, ReadOptions, read_picture
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.errors import InputError, unknown
from tui_vision.explorer import state as states
from tui_vision.explorer.kernel import parse_kernel
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.maps import fitted, map_shapes
from tui_vision.explorer.state import Cursor, Source, State, opening, with_data
from tui_vision.explorer.subject import opened
from tui_vision.models import RECIPES
from tui_vision.models.user.loading import is_user_model
from tui_vision.options.dials import DIALS, parse_dials, write_dials
from tui_vision.robustness.poses import CURVES

Settings = Mapping[str, Sequence[str]]


class Setting(NamedTuple):
    metavar: str
    help: str
    write: Callable[[State], object]  # a list when it is repeatable; None when it has nothing to say
    read: Callable[..., State] | None = None  # None for those that make up the `Source`
    repeatable: bool = False


def _one_of(kind: str, text: str, choices: Iterable[str]) -> str:
    if text not in choices:
        raise unknown(kind, text, choices)
    return text


def _choice(field: str, purpose: str, choices: Iterable[str]) -> Setting:
    names = tuple(dict.fromkeys(choices))
    return Setting(
        "NAME",
        f"{purpose}: {', '.join(names)}",
        lambda state: getattr(state, field),
        lambda state, text: state.but(**{field: _one_of(field, text, names)}),
    )


def whole_number(kind: str, text: str, limit: int) -> int:
    if not (text.isdecimal() and len(text) < 19 and int(text) < limit):
        raise InputError(f"{kind} must be a whole number from 0 to {limit - 1}; got {text!r}")
    return int(text)


def _pair(kind: str, text: str, limits: tuple[int, int]) -> tuple[int, int]:
    row, _, column = text.partition(",")
    return whole_number(f"{kind}'s row", row, limits[0]), whole_number(f"{kind}'s column", column, limits[1])


def _read_models(state: State, *names: str) -> State:
    for name in names:
        if name not in RECIPES and not is_user_model(name):
            raise unknown("model", name, [*RECIPES, "FILE.onnx", "FILE.py:NAME"])
    return state.but(
        models=tuple(dict.fromkeys(names)), chosen=names[0], own_models=tuple(filter(is_user_model, names))
    )


def _read_subset(state: State, text: str) -> State:
    subset: Any = text
    if text[:1].isdecimal():
        subset = tuple(sorted({whole_number("an index", item, len(state.dataset.images)) for item in text.split(",")}))
    state = state.but(subset=subset if isinstance(subset, tuple) else _one_of("subset", text, states.SUBSETS))
    if not len(state.browsable):
        raise InputError(f"{state.dataset.name} has no {text} images")
    return state if state.index in state.browsable else state.but(index=int(state.browsable[0]))


def _read_pictures(state: State, *paths: str) -> State:
    """One bad picture among many is named, and the rest are kept."""
    pictures, faults = [], []
    for path in paths:
        try:
            pictures.append(read_picture(path))
        except InputError as error:
            faults.append(str(error))
    if not pictures:
        raise InputError("; ".join(faults))
    state = opened(state.but(pictures=tuple(pictures)), pictures[0])
    return state.failing("; ".join(faults)) if faults else state


def _write_pictures(state: State) -> list[str]:
    if state.own not in state.pictures:
        return []
    place = state.pictures.index(state.own)
    return [picture.name for picture in state.pictures[place:] + state.pictures[:place]]


def _read_cursor(state: State, text: str) -> State:
    if text == "none":
        return state.but(cursor=None)
    panel, _, cell = text.partition(",")
    shapes = map_shapes(state)
    return state.but(cursor=Cursor(panel, *_pair("the cursor", cell, shapes[_one_of("map", panel, shapes)])))


def _joined(values: Any) -> str | None:
    return values if values is None or isinstance(values, str) else ",".join(map(str, values))


def _yes(kind: str, text: str) -> bool:
    return _one_of(kind, text, ("yes", "no")) == "yes"


# They are applied in this order, whatever order they were given in.
SETTINGS = {
    "data": Setting("DATA", f"{', '.join(BUILT_IN)}, or a file or folder", lambda state: state.source.data),
    "test-data": Setting("DATA", "score on this instead, prepared to match", lambda state: state.source.test_data),
    "label-column": Setting(
        "NAME", "a CSV file's labels: first, last, none or a header", lambda state: state.source.options.label_column
    ),
    "image-shape": Setting("HxW", "of images stored as flat rows", lambda state: state.source.options.image_shape),
    "labels": Setting("FILE", "the labels of an .npy file", lambda state: state.source.options.labels),
    "classes": Setting("A,B,...", "the order of your model's outputs", lambda state: state.source.classes),
    "experiment": Setting(
        "NAME", f"spoil the data on purpose: {', '.join(EXPERIMENTS)}", lambda state: state.source.experiment
    ),
    "model": Setting(
        "MODEL",
        f"repeatable: {', '.join(RECIPES)}, FILE.onnx or FILE.py:NAME",
        lambda state: list(state.models),
        _read_models,
        repeatable=True,
    ),
    "input-scale": Setting(
        "SCALE",
        "the values that your model expects, such as 0..1 (default: the data's own)",
        lambda state: state.input_scale,
        lambda state, text: state.but(input_scale=text),
    ),
    "dials": Setting(
        "DIALS",
        f"of pooled features (default: {write_dials(State.dials)})",
        lambda state: write_dials(state.dials),
        lambda state, text: state.but(dials=parse_dials(text)),
    ),
    "border": Setting(
        "NAME",
        "what a shift brings in: wrap (default) or blank",
        lambda state: state.alteration.border,
        lambda state, text: state.but(alteration=state.alteration.but(border=_one_of("border", text, BORDERS))),
    ),
    "alter": Setting(
        "LIST",
        f"none, or a list such as right=1,brightness=0.7,flip=horizontal, from {', '.join(ALTERATIONS)}, flip, invert",
        lambda state: str(state.alteration),
        lambda state, text: state.but(alteration=Alteration.parse(text, state.alteration.border)),
    ),
    "subset": Setting(
        "NAME",
        f"which images: {', '.join(states.SUBSETS)}, or a list of indices",
        lambda state: _joined(state.subset),
        _read_subset,
    ),
    "index": Setting(
        "N",
        "the image to start on",
        lambda state: None if state.index == state.browsable[0] and state.subset == "held-out" else state.index,
        lambda state, text: state.but(index=whole_number("the index", text, len(state.dataset.images))),
    ),
    "picture": Setting(
        "PICTURE", f"picture files, or {' or '.join(SAMPLE_PHOTOS)}", _write_pictures, _read_pictures, repeatable=True
    ),
    "photo": Setting(
        "yes|no",
        "whether kernels see the whole picture, unprepared",
        lambda state: ("yes" if state.as_photo else "no") if state.own else None,
        lambda state, text: state.but(as_photo=_yes("photo", text)),
    ),
    "skip": Setting(
        "STEP",
        f"repeatable; leave out a step of preparation: {', '.join(PREPARATION)}",
        lambda state: sorted(state.skip),
        lambda state, *steps: state.but(skip=frozenset(_one_of("step", step, PREPARATION) for step in steps)),
        repeatable=True,
    ),
    "kernel": Setting(
        "KERNEL",
        f"{', '.join(KERNELS)}, or weights such as 0,1,0/1,-4,1/0,1,0",
        lambda state: str(state.kernel),
        lambda state, text: state.but(kernel=parse_kernel(text)),
    ),
    "padding": _choice("padding", "round the image, for convolution", PADDINGS),
    "response": _choice("response", "what the convolved map shows", states.RESPONSES),
    "style": _choice("style", "how pictures are drawn", states.STYLES),
    "view": _choice("view", "the view", states.VIEWS)._replace(
        write=lambda state: state.view if state.own or state.view != "explore" else None
    ),
    "page": _choice("page", "its page", (page for pages in states.PAGES.values() for page in pages)),
    "panel": _choice("panel", "zoom to", (panel for panels in states.PANELS.values() for panel in panels)),
    "chosen": Setting(
        "MODEL",
        "the model that searches and the confusion matrix are about",
        lambda state: state.chosen if state.chosen != state.models[0] else None,
        lambda state, text: state.but(chosen=_one_of("model", text, state.models)),
    ),
    "inspect": Setting(
        "MAP,ROW,COLUMN", "explain a convolved or pooled cell", lambda state: _joined(state.cursor), _read_cursor
    ),
    "norm": _choice("norm", "of the edge histogram", NORMS),
    "dial": _choice("dial", "the selected dial", DIALS),
    "curve": _choice("curve", "the selected curve", CURVES),
    "cell": Setting(
        "ROW,COLUMN",
        "of the confusion matrix",
        lambda state: _joined(state.cell),
        lambda state, text: state.but(cell=_pair("the cell", text, (max(1, len(state.dataset.classes)),) * 2)),
    ),
    "augment": Setting(
        "yes|no",
        "whether the Learn view trains on altered copies",
        lambda state: "yes" if state.run.augment else "no",
        lambda state, text: state.but(run=state.run._replace(augment=_yes("augment", text))),
    ),
    "pause-at": Setting(
        "STEP",
        "where the Learn view pauses",
        lambda state: state.run.pause_at,
        lambda state, text: state.but(run=state.run._replace(pause_at=whole_number("the step", text, 100_000))),
    ),
    "theme": _choice("theme", "colours", states.THEMES),
}


def configured(settings: Settings, lab: Lab, state: State | None = None) -> State:
    """`state`, or else the opening state, with these settings."""
    for name in settings:
        _one_of("setting", name, SETTINGS)
    source = _source(settings, state.source if state else Source())
    if state is None:
        state = opening(source, lab.dataset(source))
    elif source != state.source:
        state = with_data(state, source, lab.dataset(source))
    for name, setting in SETTINGS.items():
        if setting.read is not None and (texts := settings.get(name)):
            state = setting.read(state, *(texts if setting.repeatable else texts[-1:]))
    return fitted(state) if settings.keys() & {"kernel", "dials", "padding", "inspect"} else state


def _source(settings: Settings, before: Source) -> Source:
    given = {name.replace("-", "_"): texts[-1] for name, texts in settings.items() if texts}
    if "data" in given:
        before = Source()
    options: dict[str, Any] = {
        field.name: given.get(field.name, getattr(before.options, field.name)) for field in fields(ReadOptions)
    }
    experiment = _one_of("experiment", given.get("experiment", before.experiment), EXPERIMENTS)
    data, test_data = given.get("data", before.data), given.get("test_data", before.test_data)
    return Source(data, ReadOptions(**options), test_data, given.get("classes", before.classes), experiment)


def command_line(state: State) -> tuple[str, ...]:
    """The shell words that reopen this screen."""
    usual = opening(Source(), state.dataset)
    words = ["vision-tui"]
    for name, setting in SETTINGS.items():
        value = setting.write(state)
        if value is not None and value != setting.write(usual):
            prefix = "" if name == "picture" else f"--{name}="
            words += [prefix + shlex.quote(str(item)) for item in (value if isinstance(value, list) else [value])]
    return tuple(words)
