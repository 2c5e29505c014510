"""`vision-tui audit`: the Robustness view's analysis, for a report or a CI gate."""

import math
from argparse import Namespace
from collections import Counter
from typing import Any

from tui_vision.cli.audit_text import as_text
from tui_vision.cli.bench import Bench, bench
from tui_vision.cli.output import complain, destination, emit, emit_json
from tui_vision.cli.score import score_rows
from tui_vision.core import Alteration
from tui_vision.errors import InputError
from tui_vision.explorer.settings import Settings
from tui_vision.files import save
from tui_vision.models import Model
from tui_vision.robustness.poses import CURVES, audit_axes, curve_poses, shift_poses, standard_poses

_CONFUSIONS_LISTED = 3


def run(options: Namespace, settings: Settings) -> int:
    threshold = None if options.fail_under is None else _share(options.fail_under)
    if options.limit is not None and options.limit < 1:
        raise InputError(f"--limit must be at least 1; got {options.limit}")
    picture = options.heat_maps and destination(options.heat_maps, (".png", ".svg"), options.force)
    with bench(options, settings) as work:
        rotations, shifts = audit_axes(options.shift, options.rotate, work.state.dataset.shape)
        work.advise_on_subset()
        if rotations[-1] != options.rotate:
            work.warn(f"rotations go in steps of {rotations.step}°, so these stop at {rotations[-1]}°")
        reports = list(
            work.each_model(lambda name, model: _audit(work, name, model, rotations, shifts, options)).values()
        )

    if options.json:
        emit_json(reports)
    elif reports:
        emit(as_text(work.scored_images(), reports), options.ascii)
    if picture and reports:
        from tui_vision.cli.heat_maps import heat_maps

        with save(picture) as file:
            file.write(heat_maps(work.state.dataset.name, reports, picture.suffix.lower()))
    return work.exit_code or (0 if threshold is None else _gate(reports, threshold))


def _gate(reports: list[dict[str, Any]], threshold: float) -> int:
    worst = {report["model"]: report["worst_case_accuracy"] for report in reports}
    for name, share in worst.items():
        complain(
            f"{name}: worst-case accuracy {share:.2%} {'is under' if share < threshold else 'meets'} {threshold:.2%}"
        )
    return int(min(worst.values()) < threshold)


def _share(text: str) -> float:
    """A bare 1.5 is refused: it is likelier a slip than a gate at 1.5%, which nothing would ever fail.

    >>> [_share(text) for text in ("0.9", "90", "5%", "1")]
    [0.9, 0.9, 0.05, 1.0]
    """
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if 0 <= value <= 100 and (text.endswith("%") or value >= 10):
        return value / 100
    if 0 <= value <= 1:
        return value
    raise InputError(f"--fail-under is a share such as 0.9, or a percentage such as 90%; got {text!r}")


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
