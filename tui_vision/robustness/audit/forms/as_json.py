"""A report for programs."""

from collections.abc import Mapping, Sequence
from typing import Any

from tui_vision.models.user import feeding_json
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms.outline import MISTAKES_LISTED
from tui_vision.robustness.audit.forms.verdict import gates, has_passed
from tui_vision.robustness.audit.forms.words import plain
from tui_vision.robustness.audit.records import ClassResult, Condition, WorstImage
from tui_vision.robustness.audit.statistics import Estimate, PairedTest
from tui_vision.robustness.layer_changes import LayerChanges
from tui_vision.version import __version__

IMAGES_LISTED = 20
Json = dict[str, Any]


def as_json(results: Sequence[Findings], listed: int = IMAGES_LISTED) -> list[Json]:
    """One object for each model. Without a baseline, the others are compared with the first."""
    first, *others = results
    rows = [_model(result, listed) for result in results]
    if first.baseline is None:
        for row, other in zip(rows[1:], others, strict=True):
            row["against_first"] = _comparison(other, first)
    return rows


def _model(result: Findings, listed: int) -> Json:
    worst_pose, worst_accuracy = result.worst_pose
    rotations = _curve(result.rotation_curve)
    row = {
        **_headline(result),
        "images": result.images,
        "poses": result.poses,
        "border": result.grid.border,
        "passed": has_passed(result),
        "verdict": [plain(gate.text) for gate in gates(result)],
        "worst_pose": {"alteration": str(worst_pose), **_accuracy(worst_accuracy)},
        "shifts": list(result.grid.shifts),
        "shift_accuracy": result.shift_accuracy.tolist(),
        "shift_intervals": [[list(cell.interval) for cell in cells] for cells in result.shift_estimates],
        "rotations": rotations["values"],
        "rotation_accuracy": rotations["accuracy"],
        "rotation_intervals": rotations["intervals"],
        "standard": [_condition(result, condition) for condition in result.standard],
        "confusions": [
            {"truth": truth, "answer": answer, "count": times}
            for truth, answer, times in result.commonest_mistakes(MISTAKES_LISTED)
        ],
        "classes": list(map(_class, result.classes)),
        "worst_images": list(map(_image, result.describe(result.failing_indices[:listed]))),
        "fragile_images": list(map(_image, result.describe(result.fragile_indices[:listed]))),
        "failing_images": result.failing_indices,
        "missing_classes": list(result.missing_classes),
        "leaked": result.dataset.leaked,
        "unreadable": result.unreadable,
        "notes": list(filter(None, [result.scale_doubt, *result.notes])),
        "version": __version__,
    }
    if result.curves:
        row["curves"] = {alteration: _curve(points) for alteration, points in result.curves.items()}
    if shifts := result.layers().shifts:
        row["layers"] = list(map(_layers, shifts))
    if result.baseline:
        row["against_baseline"] = _comparison(result, result.baseline)
    return row


def _headline(result: Findings) -> Json:
    return {
        "model": result.model,
        **{name: estimate.value for name, estimate in result.estimates.items()},
        "intervals": {name: list(interval) for name, interval in result.intervals.items()},
        "input": feeding_json(result.origin.feeding),
        "model_sha256": result.origin.model_sha256,
    }


def _accuracy(estimate: Estimate) -> Json:
    return {"accuracy": estimate.value, "interval": list(estimate.interval)}


def _curve(points: Mapping[float, Estimate]) -> Json:
    return {
        "values": list(points),
        "accuracy": [point.value for point in points.values()],
        "intervals": [list(point.interval) for point in points.values()],
    }


def _condition(result: Findings, condition: Condition) -> Json:
    return {
        "model": result.model,
        "alteration": str(condition.pose),
        **_accuracy(condition.accuracy),
        "consistency": condition.consistency,
        "border": condition.pose.border,
        "images": result.images,
        "changes_meaning": condition.changes_meaning,
    }


def _class(result: ClassResult) -> Json:
    estimates = {"accuracy": result.accuracy, "worst_case_accuracy": result.worst_case_accuracy}
    return {
        "label": result.label,
        "images": result.images,
        **{name: estimate.value for name, estimate in estimates.items()},
        "intervals": {name: list(estimate.interval) for name, estimate in estimates.items()},
    }


def _image(image: WorstImage) -> Json:
    return {
        "index": image.index,
        "file": image.file,
        "label": image.label,
        "answer": image.answer,
        "alteration": str(image.alteration),
        "wrong_poses": image.wrong_poses,
        "command": image.command,
    }


def _comparison(result: Findings, other: Findings) -> Json:
    comparison = result.against(other)
    return {"other": _headline(other), **_test(comparison.worst_case), "unaltered": _test(comparison.unaltered)}


def _test(test: PairedTest) -> Json:
    return {
        "result": test.result,
        "difference": test.difference,
        "interval": list(test.interval),
        "p_value": test.p_value,
        "fixed": len(test.fixed),
        "broken": len(test.broken),
        "fixed_images": list(test.fixed),
        "broken_images": list(test.broken),
    }


def _layers(changes: LayerChanges) -> Json:
    lost_at = next((row.name for row in changes.rows() if changes.lost_at in row.positions), None)
    return {"alteration": str(changes.alteration), "lost_at": lost_at, "finding": changes.sentence()}
