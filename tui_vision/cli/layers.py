"""`vision-tui layers`: how far each layer of a network changes under an alteration."""

from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import emit, emit_json
from tui_vision.cli.workspace import Workspace, feeding_lines, workspace
from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset, read_picture
from tui_vision.errors import InputError
from tui_vision.models.model import Choice, Model
from tui_vision.models.user import feeding_json
from tui_vision.options.table import DATA_OPTIONS, FEEDING_OPTIONS
from tui_vision.options.unused import refuse
from tui_vision.progress import completed
from tui_vision.robustness.layer_changes import NO_LAYERS, LayerChanges, Row, layer_changes
from tui_vision.robustness.pictures import needs_preparing, picture_data, prepared
from tui_vision.robustness.presenting import feeding_of, presented
from tui_vision.tables import table

_USUAL_MODEL, _USUAL_ALTERATION = "strided", "right=1"
_USUAL_PHOTOGRAPHS, _USUAL_IMAGES = 20, 200


class _Finding(NamedTuple):
    subject: str  # which images, in words
    changes: LayerChanges
    answers: str  # before and after, where there is one image
    feeding: tuple[Choice, ...]


def add_arguments(parser: CommandParser) -> None:
    parser.add("picture", nargs="?", metavar="PICTURE", help="a file, china or flower; or else a sample of the data")
    names = [*DATA_OPTIONS, "model", *FEEDING_OPTIONS, "alter", "border", "subset", "skip"]
    parser.add_options(names, everyday=("data", "model", "alter", "border"))
    limit_help = f"average over N images (default: {_USUAL_IMAGES}, or {_USUAL_PHOTOGRAPHS} photographs)"
    parser.add("--limit", type=int, metavar="N", help=limit_help, everyday=True)
    parser.add("--unfold", action="store_true", help="list the layers inside each stage too", everyday=True)
    parser.add_json()
    parser.add_examples(
        f"vision-tui layers   # the same as --model {_USUAL_MODEL} --alter {_USUAL_ALTERATION}",
        "vision-tui layers flower --model resnet18 --alter right=4",
    )


def run(arguments: Namespace) -> int:
    if arguments.limit is not None and (arguments.picture or arguments.limit < 1):
        raise InputError("--limit is for a sample of the data, without a picture, and must be at least 1")
    if arguments.picture:
        refuse(arguments.given, ["subset"], "chooses among the data's images; leave out the picture")
    else:
        refuse(arguments.given, ["skip"], "is for preparing a picture; give one")
    arguments.given = {**arguments.given, "model": arguments.given.get("model") or [_USUAL_MODEL]}

    with workspace(arguments, for_pictures=bool(arguments.picture)) as work:
        work.alteration("wrap")  # A mistake in it is named before any model is trained.
        findings = work.each_model(lambda name, model: _finding(work, name, model, arguments))

    if arguments.json:
        emit_json([row for name, finding in findings.items() for row in _json_rows(name, finding)])
    elif findings:
        lines = [line for name, finding in findings.items() for line in ["", *_text(name, finding, arguments.unfold)]]
        feedings = {name: finding.feeding for name, finding in findings.items()}
        emit([*lines[1:], *feeding_lines(feedings, arguments.ascii)], arguments.ascii)
    return work.exit_code


def _finding(work: Workspace, name: str, model: Model, arguments: Namespace) -> _Finding:
    if arguments.picture:
        dataset, indices = _picture_as_data(work, name, model, arguments.picture), np.array([0])
    else:
        dataset, indices = work.dataset, _sample(work, arguments.limit)
    is_scene = arguments.picture and dataset.lazy  # as for predict and the explorer, whatever the picture's ground
    alteration = work.alteration("scene" if is_scene else dataset.usual_border, _USUAL_ALTERATION)
    try:
        changes = completed(layer_changes(model, dataset, indices, alteration), f"looking into {name}", work.bar)
    except InputError as error:
        raise InputError(f"{name} {error}") if str(error) == NO_LAYERS else error from None
    subject = f"the mean of {changes.images:,} images of {dataset.name}"
    answers = ""
    if len(indices) == 1:
        subject = arguments.picture or f"image {indices[0]} of {dataset.name}"
        answers = " → ".join(_answer(model, dataset, indices[0], pose) for pose in (Alteration(), alteration))
    return _Finding(subject, changes, answers, feeding_of(model, dataset))


def _picture_as_data(work: Workspace, name: str, model: Model, file: str) -> Dataset:
    picture, dataset = read_picture(file, work.source.options.grey), work.data_for(name)
    if dataset is None or not needs_preparing(picture, model):
        refuse(work.given, ["skip"], f"is for models that read prepared figures, and {name} gets this one as it is")
    elif prepared(picture, dataset, work.skip).blank:
        raise InputError(f"{file} is blank")
    return picture_data(picture, dataset, model, work.skip)


def _sample(work: Workspace, limit: int | None) -> Array:
    """Spread evenly, since data is often in the order of its classes. A list of indices is taken whole."""
    images = work.images
    usual = _USUAL_PHOTOGRAPHS if work.dataset.lazy else _USUAL_IMAGES
    count = min(len(images), limit or (len(images) if isinstance(work.subset, tuple) else usual))
    sample: Array = images[(2 * np.arange(count) + 1) * len(images) // (2 * count)]
    return sample


def _answer(model: Model, dataset: Dataset, index: int, alteration: Alteration) -> str:
    (probabilities,) = model.probabilities(presented(model, dataset, int(index), alteration)[None])
    return f"{model.classes[probabilities.argmax()]} ({probabilities.max():.0%})"


def _json_rows(name: str, finding: _Finding) -> list[dict[str, Any]]:
    changes = finding.changes
    return [
        {
            "model": name,
            "layer": layer.name,
            "block": layer.block or None,
            "shape": layer.shape,
            "stride": layer.stride,
            "reach": layer.reach,
            "change": layer.change,
            "aligned_change": layer.aligned_change,
            "loses_shift": position == changes.lost_at,
            "alteration": str(changes.alteration),
            "border": changes.alteration.border,
            "images": changes.images,
            "input": feeding_json(finding.feeding),
        }
        for position, layer in enumerate(changes.layers)
    ]


def _text(name: str, finding: _Finding, unfold: bool) -> list[str]:
    changes = finding.changes
    unfolded = changes.blocks if unfold else []
    rows = changes.rows(unfolded)
    heading, *lines = table([["layer", "shape", "stride", "change", "once lined up"], *map(_cells, rows)], left=2)
    return [
        f"{name} on {finding.subject}: {changes.alteration.describe()}",
        "",
        heading,
        *(f"{line}  {changes.remark(row)}" for line, row in zip(lines, rows, strict=True)),
        "",
        *([f"answer: {finding.answers}"] if finding.answers else []),
        changes.sentence(unfolded),
    ]


def _cells(row: Row) -> list[str]:
    layer = row.layer
    return [row.name, layer.size, str(layer.stride or ""), f"{layer.change:.0%}", f"{layer.aligned_change:.0%}"]
