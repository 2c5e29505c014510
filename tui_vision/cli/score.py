"""`vision-tui score`: held-out accuracy and consistency under each alteration."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import emit, emit_json
from tui_vision.cli.workspace import feeding_lines, workspace
from tui_vision.core import Alteration
from tui_vision.data import Dataset
from tui_vision.models.model import Model
from tui_vision.models.user import feeding_json
from tui_vision.options.table import DATA_OPTIONS, MODEL_OPTIONS, OPTIONS
from tui_vision.robustness.poses import MEANING_NOTE, changes_meaning
from tui_vision.robustness.presenting import feeding_of
from tui_vision.robustness.scoring import Survey, check_labelled
from tui_vision.tables import table
from tui_vision.text import percent


def add_arguments(parser: CommandParser) -> None:
    parser.add_options([*DATA_OPTIONS, *MODEL_OPTIONS, "border", "subset"], everyday=("data", "model", "subset"))
    alter_help = f"repeatable: {OPTIONS['alter'].help}"
    parser.add("--alter", dest="alterations", action="append", metavar="LIST", help=alter_help, everyday=True)
    parser.add_json()
    parser.add_examples(
        "vision-tui score --model pixels --model convnet --alter none --alter right=1",
        "vision-tui score --data photos/ --subset all --model net.onnx --alter jpeg=30",
    )


def run(arguments: Namespace) -> int:
    texts = arguments.alterations or ["none"]
    alterations = [Alteration.parse(text) for text in texts]
    with workspace(arguments) as work:
        dataset, border = work.dataset, work.border
        check_labelled(dataset)
        asked = [(text, alteration.but(border=border)) for text, alteration in zip(texts, alterations, strict=True)]
        poses = list(dict.fromkeys([Alteration(border=border), *(pose for _, pose in asked)]))
        work.advise_on_subset()
        feedings = {}

        def score(name: str, model: Model) -> Survey:
            scored = work.score(name, model, poses)
            feedings[name] = feeding_of(model, dataset)
            return scored

        surveys = work.each_model(score)

    facts = work.data_facts()
    rows = [
        {"model": name, **row, "input": feeding_json(feedings[name]), **facts}
        for name, survey in surveys.items()
        for row in _rows(survey, asked, dataset)
    ]
    if arguments.json:
        emit_json(rows)
    elif rows:
        heading = f"{work.scored_images()}, border {border}"
        emit([heading, "", *_table(rows), *feeding_lines(feedings, arguments.ascii)], arguments.ascii)
    return work.exit_code


def _rows(survey: Survey, asked: Sequence[tuple[str, Alteration]], dataset: Dataset) -> list[dict[str, Any]]:
    """The survey's first pose must be the unaltered one."""
    accuracies, consistencies = survey.accuracies, survey.consistencies
    return [
        {
            "alteration": text,
            "accuracy": float(accuracies[survey.poses.index(pose)]),
            "consistency": float(consistencies[survey.poses.index(pose)]),
            "border": pose.border,
            "images": survey.covered,
            "changes_meaning": changes_meaning(pose, dataset),
        }
        for text, pose in asked
    ]


def _table(rows: Sequence[dict[str, Any]]) -> list[str]:
    cells = [
        [
            row["model"],
            f"{row['alteration']} *" if row["changes_meaning"] else row["alteration"],
            percent(row["accuracy"], 2),
            percent(row["consistency"], 2),
        ]
        for row in rows
    ]
    note = [f"* {MEANING_NOTE}"] if any(row["changes_meaning"] for row in rows) else []
    return table([["model", "alteration", "accuracy", "consistency"], *cells], left=2) + note
