"""Each shared option: how it is described, and what its text means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from tui_vision.core import Array, Dials
from tui_vision.core.alterations import ALTERATIONS, BORDERS
from tui_vision.core.window import PADDINGS
from tui_vision.data import BUILT_IN, PREPARATION, Dataset, ReadOptions
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.data.source import Source
from tui_vision.errors import InputError, unknown
from tui_vision.models.catalogue import kind_of, model_names
from tui_vision.models.model import FeedingOptions
from tui_vision.options.dials import parse_dials, write_dials

Name = TypeVar("Name", bound=str)

# The texts that were given for each option, by its name without the dashes. A switch's text is "yes" or "no".
Given = Mapping[str, Sequence[str]]
NamedSubset = Literal["held-out", "training", "all"]
Subset = NamedSubset | tuple[int, ...]
SUBSETS: tuple[NamedSubset, ...] = get_args(NamedSubset)
MAX_STEP = 4  # of the convolution's stride and dilation


class Option(NamedTuple):
    metavar: str  # empty for a switch
    help: str


OPTIONS = {
    "data": Option("DATA", f"{', '.join(BUILT_IN)}, or a file or folder"),
    "test-data": Option("DATA", "score on these images instead"),
    "label-column": Option("NAME", "a CSV file's labels: first, last, none or a header"),
    "image-shape": Option("HxW", "of flat rows, or the size for a folder's pictures"),
    "labels": Option("FILE", "the labels of an array, or of pictures by name"),
    "grey": Option("", "read colour data as grey"),
    "experiment": Option("NAME", f"spoil the data on purpose: {', '.join(EXPERIMENTS)}"),
    "model": Option("MODEL", f"repeatable: {', '.join(model_names())}"),
    "input-scale": Option("SCALE", "the values that your model expects: 0..1, imagenet, cifar, caffe or mean=M,std=S"),
    "resize": Option("SIZE", "for your model: 256 sets the shorter side, and 224x224 both"),
    "crop": Option("SIZE", "for your model: keep this much of the centre, such as 224"),
    "classes": Option("LIST|FILE", "your model's outputs in order, as a list or a file with one on each line"),
    "dials": Option("DIALS", f"of pooled features (default: {write_dials(Dials())})"),
    "padding": Option("NAME", f"round the image, for convolution: {', '.join(PADDINGS)}"),
    "conv-stride": Option("N", "how many pixels the kernel moves at a time"),
    "dilation": Option("N", "how many pixels apart the kernel's weights lie"),
    "border": Option("NAME", f"what a shift brings in: {', '.join(BORDERS)} (default: scene for photographs)"),
    "alter": Option("LIST", f"none, or a list such as right=1,flip=horizontal, from {', '.join(ALTERATIONS)}"),
    "subset": Option("NAME", f"which images: {', '.join(SUBSETS)}, or a list of indices"),
    "skip": Option("STEP", f"repeatable; leave out a step of preparation: {', '.join(PREPARATION)}"),
}

DATA_OPTIONS = ("data", "test-data", "label-column", "image-shape", "labels", "grey", "experiment")
FEEDING_OPTIONS = ("input-scale", "resize", "crop", "classes")
DIAL_OPTIONS = ("dials", "padding", "conv-stride", "dilation")
MODEL_OPTIONS = ("model", *FEEDING_OPTIONS, *DIAL_OPTIONS)


def one_of(kind: str, text: str, choices: Iterable[Name]) -> Name:
    choices = list(choices)
    for choice in choices:
        if choice == text:
            return choice
    raise unknown(kind, text, choices)


def whole_number(kind: str, text: str, limit: int, least: int = 0) -> int:
    if not (text.isdecimal() and len(text) < 19 and least <= int(text) < limit):
        raise InputError(f"{kind} must be a whole number from {least} to {limit - 1}; got {text!r}")
    return int(text)


def row_and_column(kind: str, text: str, limits: Sequence[int]) -> tuple[int, int]:
    row, _, column = text.partition(",")
    return whole_number(f"{kind}'s row", row, limits[0]), whole_number(f"{kind}'s column", column, limits[1])


def is_yes(kind: str, text: str) -> bool:
    return one_of(kind, text, ("yes", "no")) == "yes"


def _last_texts(given: Given) -> dict[str, str]:
    return {name: texts[-1] for name, texts in given.items() if texts}


def source_from(given: Given, before: Source) -> Source:
    """Naming other data starts afresh, since the options of one data set seldom suit another."""
    texts = _last_texts(given)
    if "data" in texts:
        before = Source(texts["data"])
    options = ReadOptions(
        texts.get("label-column", before.options.label_column),
        texts.get("image-shape", before.options.image_shape),
        texts.get("labels", before.options.labels),
        is_yes("grey", texts["grey"]) if "grey" in texts else before.options.grey,
    )
    experiment = one_of("experiment", texts.get("experiment", before.experiment), EXPERIMENTS)
    return Source(before.data, options, texts.get("test-data", before.test_data), experiment)


def models_from(given: Given, before: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(given.get("model") or before))
    for name in names:
        kind_of(name)  # Raises if the name means nothing.
    return names


def feeding_from(given: Given, before: FeedingOptions) -> FeedingOptions:
    texts = _last_texts(given)
    return FeedingOptions(
        texts.get("input-scale", before.input_scale),
        texts.get("resize", before.resize),
        texts.get("crop", before.crop),
        texts.get("classes", before.classes),
    )


def dials_from(given: Given, before: Dials) -> Dials:
    texts = _last_texts(given)

    def step(name: str, otherwise: int) -> int:
        return whole_number(name, texts[name], MAX_STEP + 1, least=1) if name in texts else otherwise

    return replace(
        parse_dials(texts["dials"]) if "dials" in texts else before,
        padding=one_of("padding", texts.get("padding", before.padding), PADDINGS),
        conv_stride=step("conv-stride", before.conv_stride),
        dilation=step("dilation", before.dilation),
    )


def skip_from(given: Given, before: frozenset[str]) -> frozenset[str]:
    return frozenset(one_of("step", step, PREPARATION) for step in given.get("skip") or before)


def parse_subset(text: str, dataset: Dataset) -> Subset:
    if text[:1].isdecimal():
        return tuple(sorted({whole_number("an index", item, len(dataset.images)) for item in text.split(",")}))
    subset = one_of("subset", text, SUBSETS)
    if not len(indices_of(subset, dataset)):
        raise InputError(f"{dataset.name} has no {text} images")
    return subset


def indices_of(subset: Subset, dataset: Dataset) -> Array:
    """Ascending."""
    match subset:
        case "held-out":
            return dataset.held_out
        case "training":
            return np.sort(dataset.train)
        case "all":
            return np.arange(len(dataset.images))
    return np.array(subset, np.intp)
