"""`vision-tui predict`: each model's answer for each picture, printed as they come."""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import emit, emit_json_list
from tui_vision.cli.workspace import Workspace, feeding_lines, workspace
from tui_vision.core import Array
from tui_vision.core.workers import in_parallel
from tui_vision.data import SAMPLE_PHOTOS, Dataset, pictures_as_data, prepare, read_picture
from tui_vision.data.readers.folders.listing import list_folder, not_pictures_note
from tui_vision.data.reading import reading, user_path
from tui_vision.errors import InputError
from tui_vision.models import Model
from tui_vision.models.user import feeding_json
from tui_vision.options.table import DATA_OPTIONS, MODEL_OPTIONS
from tui_vision.options.unused import refuse
from tui_vision.robustness.batches import batches
from tui_vision.robustness.pictures import figures_as_data, needs_preparing, takes_tiny_images
from tui_vision.tables import table, width_of

_FILES_AT_ONCE = 64
_USUAL_TOP = 5
_MANY_CLASSES = 20  # With more, the runners-up are often as good an answer as the winner.

_JsonRow = dict[str, Any]


class _Figure(NamedTuple):
    """A picture that has been made to look like the data's images."""

    image: Array
    blank: bool
    readers: frozenset[str]  # the models that take it in this form


def add_arguments(parser: CommandParser) -> None:
    parser.add("files", nargs="+", metavar="FILE", help="pictures, folders of them, or china or flower")
    parser.add_options([*DATA_OPTIONS, *MODEL_OPTIONS, "alter", "border", "skip"], everyday=("data", "model", "alter"))
    top_help = f"list the N likeliest classes (default: 1, or {_USUAL_TOP} with many classes or no data set)"
    parser.add("--top", type=int, metavar="N", help=top_help, everyday=True)
    parser.add_json()
    parser.add_examples(
        "vision-tui predict seven.png --model robust",
        "vision-tui predict flower --model resnet50 --top 3 --alter right=2",
    )


def run(arguments: Namespace) -> int:
    if arguments.top is not None and arguments.top < 1:
        raise InputError(f"--top must be at least 1; got {arguments.top}")
    with workspace(arguments, for_pictures=True) as work:
        work.alteration("wrap")  # A mistake in it is named before any model is trained.
        files = [file for source in arguments.files for file in _pictures_at(source, work)]
        models = work.each_model(lambda _, model: model)
        if models and not any(_reads_figures(work, name, model) for name, model in models.items()):
            refuse(work.given, ["skip"], "is for models that read prepared figures, such as digits; give one")
        for name, model in models.items():
            if work.data_for(name) is None and takes_tiny_images(model):
                work.warn(
                    f"{name} gets the pictures as they are; to prepare handwriting, give its training data as --data"
                )
        parts = _rows_in_parts(work, models, files, arguments.top)
        if arguments.json:
            emit_json_list(parts)
        elif _emit_table(parts, files, arguments.ascii):
            feedings = {name: model.feeding for name, model in models.items()}
            emit(feeding_lines(feedings, arguments.ascii), arguments.ascii)
    return work.exit_code


def _pictures_at(source: str, work: Workspace) -> list[str]:
    """The picture itself, or all those below a folder, which may be too many for a shell to list."""
    path = user_path(source)
    with reading(source):
        if not source or source in SAMPLE_PHOTOS or not path.is_dir():
            return [source]
        listing = list_folder(path)
    if not (routes := listing.top.routes()):
        raise InputError(f"{source}: holds no pictures")
    if listing.others:
        work.warn(not_pictures_note(source, listing.others))
    return [str(path / route) for route in routes]


def _rows_in_parts(
    work: Workspace, models: dict[str, Model], files: list[str], top: int | None
) -> Iterator[list[_JsonRow]]:
    """A model that fails is taken out of `models`, and the others go on."""
    for first in range(0, len(files), _FILES_AT_ONCE):
        work.bar("predicting", first / len(files))
        part = files[first : first + _FILES_AT_ONCE]
        figures, rows = _figures(work, models, part), {}
        for name, model in list(models.items()):
            count = top or (_USUAL_TOP if len(model.classes) > _MANY_CLASSES or work.data_for(name) is None else 1)
            try:
                for file, probabilities in _answers(work, name, model, figures):
                    rows[file, name] = _row(file, name, model, probabilities, count)
            except InputError as error:
                work.fail(error)
                del models[name]
        work.bar.clear()
        yield [rows[file, name] for file in part for name in work.model_names if (file, name) in rows]


def _reads_figures(work: Workspace, name: str, model: Model) -> bool:
    return model.reads_figures and work.data_for(name) is not None


def _figures(work: Workspace, models: dict[str, Model], files: Sequence[str]) -> dict[str, _Figure | None]:
    """Each file's figure, or None if no model wants one. Files that turn out to be unreadable are left out."""
    candidates = {name: model for name, model in models.items() if _reads_figures(work, name, model)}
    if not candidates:
        return dict.fromkeys(files)

    def figure_of(file: str) -> _Figure | InputError | None:
        try:
            picture = read_picture(file, work.source.options.grey)
            readers = frozenset(name for name, model in candidates.items() if needs_preparing(picture, model))
            if not readers:
                return None
            figure = prepare(picture.pixels, work.dataset, work.skip)
            return _Figure(figure.image, figure.blank, readers)
        except InputError as error:
            return error

    figures = {}
    for file, outcome in zip(files, in_parallel(figure_of, files), strict=True):
        if isinstance(outcome, InputError):
            work.fail(outcome)
        else:
            figures[file] = outcome
    return figures


def _answers(
    work: Workspace, name: str, model: Model, figures: dict[str, _Figure | None]
) -> Iterator[tuple[str, Array | None]]:
    """Each file's probabilities, or None if it is blank."""
    prepared = {file: figure for file, figure in figures.items() if figure and name in figure.readers}
    yield from ((file, None) for file, figure in prepared.items() if figure.blank)
    if inked := {file: figure.image for file, figure in prepared.items() if not figure.blank}:
        data = figures_as_data(np.stack(list(inked.values())), list(inked), work.dataset)
        yield from _probabilities(work, model, data, data.usual_border)
    if scenes := [file for file in figures if file not in prepared]:
        data = pictures_as_data(scenes, work.source.options.grey)
        yield from _probabilities(work, model, data, "scene")


def _probabilities(work: Workspace, model: Model, data: Dataset, usual_border: str) -> Iterator[tuple[str, Array]]:
    try:
        for batch in batches(model, data, data.held_out, [work.alteration(usual_border)]):
            yield from zip((data.files[index] for index in batch.images), batch.probabilities[0], strict=True)
    except InputError:
        if len(data.unreadable) < len(data.files):  # If none is readable, the files are at fault, not the model.
            raise
    for _, cause in sorted(data.unreadable.items()):
        work.fail(cause)


def _row(file: str, name: str, model: Model, probabilities: Array | None, count: int) -> _JsonRow:
    top = []
    if probabilities is not None:
        likeliest = np.argsort(-probabilities, kind="stable")[:count]
        top = [{"label": model.classes[column], "probability": float(probabilities[column])} for column in likeliest]
    best = top[0] if top else {"label": "blank", "probability": None}
    return {"file": file, "model": name, **best, "blank": not top, "top": top, "input": feeding_json(model.feeding)}


def _emit_table(parts: Iterable[list[_JsonRow]], files: Sequence[str], ascii: bool) -> bool:
    """Columns widen when a later answer needs it. Returns whether there was any row."""
    heading = ["file", "model", "says", "probability"]
    widths, started = [max(map(width_of, files)), 0, 0, 0], False
    for rows in filter(None, parts):
        cells = [line for row in rows for line in _cells(row)]
        if not started:
            cells, started = [heading, *cells], True
        widths = [max(width, *map(width_of, column)) for width, *column in zip(widths, *cells, strict=True)]
        emit(table(cells, left=3, widths=widths), ascii)
    return started


def _cells(row: _JsonRow) -> list[list[str]]:
    """The runners-up go on lines of their own, under the answer."""
    answers = [[answer["label"], f"{answer['probability']:.0%}"] for answer in row["top"]] or [["blank", ""]]
    return [[row["file"], row["model"], *answers[0]], *(["", "", *answer] for answer in answers[1:])]
