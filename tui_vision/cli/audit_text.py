"""An audit's reports, for people."""

from typing import Any

from tui_vision.cli.output import table
from tui_vision.cli.score import score_table
from tui_vision.core import Alteration
from tui_vision.robustness.poses import MEANING_NOTE


def as_text(images: str, reports: list[dict[str, Any]]) -> list[str]:
    first = reports[0]
    shifts, rotations = first["shifts"], first["rotations"]
    figures = ("accuracy", "mean_accuracy", "worst_case_accuracy", "consistency")
    lines = [
        images,
        f"images audited: {first['images']:,}; poses of each: {first['poses']:,}",
        f"shifts up to {shifts[-1]}, rotations up to {rotations[-1]}°, border {first['border']}",
        *[MEANING_NOTE] * Alteration(rotate=rotations[-1]).changes_meaning,
        "",
        *table(
            [["model", "accuracy", "mean", "worst case", "consistency"]]
            + [[report["model"], *(f"{report[figure]:.2%}" for figure in figures)] for report in reports]
        ),
    ]
    for report in reports:
        rows = [[str(down), *_percents(row)] for down, row in zip(shifts, report["shift_accuracy"], strict=True)]
        worst, confusions = report["worst_pose"], report["confusions"]
        lines += ["", f"{report['model']}: accuracy at each shift, unrotated"]
        lines += table([["down \\ right", *map(str, shifts)], *rows], left=0)
        lines += [f"worst pose: {worst['alteration']} ({worst['accuracy']:.1%})"]
        lines += ["commonest mistakes, counted over all poses:"] * bool(confusions)
        lines += [f"{pair['count']:9,}  {pair['truth']} taken for {pair['answer']}" for pair in confusions]
    curves = {"rotate": [{"values": rotations, "accuracy": report["rotation_accuracy"]} for report in reports]}
    curves |= {setting: [report["curves"][setting] for report in reports] for setting in first.get("curves", ())}
    for setting, by_model in curves.items():
        if len(values := by_model[0]["values"]) > 1:
            columns = [[setting, *(f"{value:g}" for value in values)]]
            columns += [
                [report["model"], *_percents(curve["accuracy"])]
                for report, curve in zip(reports, by_model, strict=True)
            ]
            lines += ["", *table(list(zip(*columns, strict=True)), left=0)]
    return [*lines, "", *score_table([row for report in reports for row in report["standard"]])]


def _percents(shares: list[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]
