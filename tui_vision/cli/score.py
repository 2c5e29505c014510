"""`vision-tui score`: held-out accuracy and consistency under each alteration."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from tui_vision.cli.bench import bench
from tui_vision.cli.output import emit, emit_json, table
from tui_vision.core import Alteration
from tui_vision.explorer.settings import Settings
from tui_vision.robustness.poses import MEANING_NOTE
from tui_vision.robustness.scoring import Survey


def run(options: Namespace, settings: Settings) -> int:
    with bench(options, settings) as work:
        border, texts = work.state.alteration.border, options.alterations or ["none"]
        asked = [(text, Alteration.parse(text, border)) for text in texts]
        poses = list(dict.fromkeys([Alteration(border=border), *(pose for _, pose in asked)]))
        work.advise_on_subset()
        surveys = work.each_model(lambda name, model: work.score(name, model, poses))
    rows = [row for name, survey in surveys.items() for row in score_rows(name, survey, asked)]
    if options.json:
        emit_json(rows)
    elif rows:
        emit([f"{work.scored_images()}, border {border}", "", *score_table(rows)], options.ascii)
    return work.exit_code


def score_rows(name: str, survey: Survey, asked: Sequence[tuple[str, Alteration]]) -> list[dict[str, Any]]:
    """The survey's first pose must be the unaltered one."""
    accuracies, consistencies = survey.accuracies, survey.consistencies
    return [
        {
            "model": name,
            "alteration": text,
            "accuracy": float(accuracies[survey.poses.index(pose)]),
            "consistency": float(consistencies[survey.poses.index(pose)]),
            "border": pose.border,
            "images": survey.covered,
            "changes_meaning": pose.changes_meaning,
        }
        for text, pose in asked
    ]


def score_table(rows: Sequence[dict[str, Any]]) -> list[str]:
    cells = [
        [
            row["model"],
            row["alteration"] + " *" * row["changes_meaning"],
            f"{row['accuracy']:.2%}",
            f"{row['consistency']:.2%}",
        ]
        for row in rows
    ]
    note = [f"* {MEANING_NOTE}"] if any(row["changes_meaning"] for row in rows) else []
    return table([["model", "alteration", "accuracy", "consistency"], *cells], left=2) + note
