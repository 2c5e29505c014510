"""`vision-tui audit`: the Robustness view's analysis, for a report or a CI gate."""

import math
from argparse import Namespace
from collections import Counter
from typing import Any

from tui_vision.cli.bench import Bench, bench
from tui_vision.cli.output import complain, destination, emit, emit_json, table
from tui_vision.cli.score import score_rows, score_table
from tui_vision.core import Alteration
from tui_vision.errors import InputError
from tui_vision.explorer.settings import Settings
from tui_vision.files import save
from tui_vision.models import Model
from tui_vision.models.poses import CURVES, MEANING_NOTE, audit_axes, curve_poses, shift_poses, standard_poses

_CONFUSIONS_LISTED = 5


def run(options: Namespace, settings: Settings) -> int:
    threshold = None if options.fail_under is None else _share(options.fail_under)
    if options.limit is not None and options.limit < 1:
        raise InputError(f"--limit must be at least 1; got {options.limit}")
    picture = options.heat_maps and destination(options.heat_maps, (".png", ".svg"), options.force)
    with bench(options, settings) as work:
        rotations, shifts = audit_axes(options.shift, options.rotate, work.state.dataset.shape)
        reports = list(
            work.each_model(lambda name, model: _audit(work, name, model, rotations, shifts, options)).values()
        )

    if options.json:
        emit_json(reports)
    elif reports:
        emit(_as_text(work.state.dataset.name, reports), options.ascii)
    if picture and reports:
        from tui_vision.cli.heat_maps import heat_maps

        with save(picture) as file:
            file.write(heat_maps(work.state.dataset.name, reports, picture.suffix.lower()))
    missed = [report for report in reports if threshold is not None and report["worst_case_accuracy"] < threshold]
    for report in missed:
        complain(f"{report['model']}: worst-case accuracy {report['worst_case_accuracy']:.2%} is under {threshold:.2%}")
    return work.exit_code or int(bool(missed))


def _share(text: str) -> float:
    """
    >>> [_share(text) for text in ("0.9", "90", "90%", "1")]
    [0.9, 0.9, 0.9, 1.0]
    """
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 100:
        raise InputError(f"--fail-under is a share such as 0.9, or a percentage such as 90%; got {text!r}")
    return value / 100 if value > 1 or text.endswith("%") else value


def _audit(work: Bench, name: str, model: Model, rotations: range, shifts: range, options: Namespace) -> dict[str, Any]:
    unchanged, classes = work.state.alteration, work.state.dataset.classes
    grid = [pose for degrees in rotations for pose in shift_poses(unchanged.but(rotate=degrees), shifts, shifts)]
    standard = standard_poses(unchanged.border)
    curves = {setting: curve_poses(setting) for setting in CURVES if options.curves}
    # One pass over the images scores every pose once, however many parts of the report use it.
    poses = list(dict.fromkeys([unchanged, *grid, *standard, *(pose for curve in curves.values() for pose in curve)]))
    everything = work.score(name, model, poses, options.limit)
    audited = everything.only(grid)
    accuracies = audited.accuracies.reshape(len(rotations), len(shifts), len(shifts))
    worst: Alteration = grid[int(audited.accuracies.argmin())]
    wrong_poses, wrong_images = (audited.answers != audited.truth).nonzero()
    mistakes = Counter(
        zip(audited.truth[wrong_images].tolist(), audited.answers[wrong_poses, wrong_images].tolist(), strict=True)
    )
    report = {
        "model": name,
        "accuracy": float(everything.accuracies[0]),
        "mean_accuracy": audited.accuracy,
        "worst_case_accuracy": audited.worst_case_accuracy,
        "consistency": float((audited.answers == everything.answers[0]).mean()),
        "images": audited.covered,
        "poses": len(grid),
        "border": unchanged.border,
        "worst_pose": {"alteration": str(worst), "accuracy": float(accuracies.min())},
        "shifts": list(shifts),
        "shift_accuracy": accuracies[rotations.index(0)].tolist(),
        "rotations": list(rotations),
        "rotation_accuracy": accuracies[:, shifts.index(0), shifts.index(0)].tolist(),
        "standard": score_rows(name, everything, [(str(pose), pose) for pose in standard]),
        "confusions": [
            {"truth": classes[truth], "answer": classes[answer], "count": count}
            for (truth, answer), count in mistakes.most_common(_CONFUSIONS_LISTED)
        ],
    }
    if curves:
        report["curves"] = {
            setting: {"values": list(CURVES[setting]), "accuracy": everything.only(poses).accuracies.tolist()}
            for setting, poses in curves.items()
        }
    return report


def _as_text(data: str, reports: list[dict[str, Any]]) -> list[str]:
    first = reports[0]
    shifts, rotations = first["shifts"], first["rotations"]
    figures = ("accuracy", "mean_accuracy", "worst_case_accuracy", "consistency")
    lines = [
        f"{data}: {first['images']:,} held-out images, each in {first['poses']:,} poses",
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
        if confusions:
            listed = (f"{pair['truth']} as {pair['answer']} ({pair['count']:,})" for pair in confusions)
            lines += [f"most mistaken: {', '.join(listed)}"]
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
