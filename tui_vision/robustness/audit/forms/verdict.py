"""The gates, and the few sentences that a reader decides from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms.words import named, p_value, relayed, some_names, span
from tui_vision.robustness.audit.records import Comparison
from tui_vision.robustness.audit.statistics import PairedTest
from tui_vision.text import counted, percent


class Reason(NamedTuple):
    text: str
    passed: bool | None = None  # None where it is no gate


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "incomplete", "no gate"]
    headline: str
    reasons: tuple[Reason, ...]


def everyone(results: Sequence[Findings]) -> list[Findings]:
    """Each model once, beginning with the one that the others are compared with."""
    baseline = results[0].baseline
    if baseline is None:
        return list(results)
    return [baseline, *(result for result in results if result.survey is not baseline.survey)]


def gates(result: Findings) -> list[Reason]:
    checked = []
    if result.fail_under is not None:
        checked.append(_threshold_gate(result, result.fail_under))
    if result.baseline and result.baseline.survey is result.survey:
        checked.append(Reason(f"{named(result.model)} is the baseline.", passed=True))
    elif comparison := result.against_baseline:
        sentence = _compared(result.model, f"the baseline {named(comparison.other)}", comparison.worst_case)
        checked.append(Reason(sentence, passed=comparison.worst_case.result != "worse"))
    return checked


def has_passed(result: Findings) -> bool | None:
    """None where no gate was set."""
    checked = gates(result)
    return all(gate.passed for gate in checked) if checked else None


def verdict(results: Sequence[Findings], left_out: Sequence[str] = ()) -> Verdict:
    """`left_out` names the models that were asked for and could not be audited."""
    first, *others = results
    doubted = [result for result in results if result.scale_doubt]
    reasons = [Reason(relayed(f"{result.scale_doubt}.")) for result in doubted]
    for result in results:
        reasons += gates(result)
        if comparison := result.against_baseline:
            reasons += _hidden_loss(result.model, comparison)
        elif result is not first:
            comparison = result.against(first)
            reasons.append(Reason(_compared(result.model, named(first.model), comparison.worst_case)))
            reasons += _hidden_loss(result.model, comparison)
    if left_out:
        return Verdict("incomplete", f"Incomplete: {some_names(left_out)} could not be audited", tuple(reasons))
    if doubted:
        names = some_names([result.model for result in doubted])
        return Verdict("incomplete", f"Not a fair comparison: --input-scale does not suit {names}", tuple(reasons))
    if failed := [result.model for result in results if has_passed(result) is False]:
        return Verdict("failed", f"Failed: {some_names(failed)}", tuple(reasons))
    if has_passed(first):
        return Verdict("passed", f"Passed: {some_names([result.model for result in results])}", tuple(reasons))
    if others:
        return Verdict("no gate", _best(results), tuple(reasons))
    headline = f"{named(first.model)} gets {percent(first.worst_case_accuracy)} of the images right in every pose"
    lost = f"Unaltered, it gets {percent(first.accuracy)} right"
    if fragile := len(first.fragile_indices):
        lost += f"; a shift or a turn then loses {counted(fragile, 'image')}"
    return Verdict("no gate", headline, (Reason(f"{lost}."),))


def _threshold_gate(result: Findings, threshold: float) -> Reason:
    estimate = result.estimates["worst_case_accuracy"]
    passed = estimate.value >= threshold
    text = (
        f"{named(result.model)}: worst-case accuracy {percent(estimate.value, 2)} "
        f"{'meets' if passed else 'is under'} {percent(threshold, 2)}."
    )
    if estimate.low < threshold < estimate.high:
        text += f" That lies within its 95% interval ({span(estimate)}), so other images could go the other way."
    return Reason(text, passed)


def _compared(model: str, other: str, test: PairedTest) -> str:
    how = {
        "better": "is significantly better than",
        "worse": "is significantly worse than",
        "not significant": "does not differ significantly from",
    }
    low, high = test.interval
    return (
        f"{named(model)} {how[test.result]} {other} in the worst case: {100 * test.difference:+.1f} points. "
        f"It fixes {counted(len(test.fixed), 'image')} and breaks {len(test.broken):,} ({p_value(test.p_value)}). "
        f"On other images, the difference could be from {100 * low:+.1f} to {100 * high:+.1f} points."
    )


def _hidden_loss(model: str, comparison: Comparison) -> list[Reason]:
    """Two worst cases can be alike, such as both near zero, while one model is plainly worse on ordinary images."""
    test = comparison.unaltered
    if test.result != "worse" or comparison.worst_case.result == "worse":
        return []
    low, high = test.interval
    loss = f"{100 * test.difference:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f}; {p_value(test.p_value)})"
    return [Reason(f"But on unaltered images, {named(model)} is significantly worse: {loss}.")]


def _best(results: Sequence[Findings]) -> str:
    best, *others = sorted(results, key=lambda result: -result.worst_case_accuracy)
    share = percent(best.worst_case_accuracy)
    if close := [other.model for other in others if best.against(other).worst_case.result != "better"]:
        return f"No clear winner: {named(best.model)} has a worst case of {share}, within chance of {some_names(close)}"
    return f"{named(best.model)} has the best worst case: {share}"
