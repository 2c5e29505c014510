"""What a report says, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tui_vision.core import Alteration
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms.blocks import (
    Block,
    Caveats,
    Cell,
    Command,
    Curve,
    Curves,
    Gallery,
    Heading,
    Legend,
    Paragraph,
    ShiftMap,
    ShiftMaps,
    Table,
)
from tui_vision.robustness.audit.forms.shading import darkness
from tui_vision.robustness.audit.forms.verdict import everyone, verdict
from tui_vision.robustness.audit.forms.words import named, p_value, relayed, some_names, with_interval
from tui_vision.robustness.poses import MEANING_NOTE
from tui_vision.shell import shell_command
from tui_vision.text import byte_size, counted, percent
from tui_vision.version import __version__

MISTAKES_LISTED = 3
_CLASSES_LISTED = 12
_MODELS_SIDE_BY_SIDE = 2
_LOSSES_TOLD = 2


def outline(results: Sequence[Findings], listed: int, left_out: Sequence[str] = ()) -> Iterator[Block]:
    """The verdict comes first. `listed` is the most images in any one list."""
    models = everyone(results)
    yield verdict(results, left_out)
    if caveats := _caveats(models):
        yield Caveats(caveats)
    yield from _summary(models)
    yield from _comparisons(models)
    yield from _shift_maps(models)
    yield from _curves(models)
    yield from _standard_conditions(models)
    yield from _classes(models)
    yield from _worst_images(models, listed)
    yield from _layers(models)
    yield from _reproduction(models)


def _caveats(models: Sequence[Findings]) -> list[str]:
    lines = [relayed(result.chance_note) for result in models if result.chance_note]  # These matter most.
    lines += [relayed(note) for result in models for note in result.notes]
    for result in models:
        if missing := [models[-1].class_names[position] for position in result.missing_positions]:
            share = f"{len(missing):,} of the {len(result.dataset.classes):,} classes"
            lines.append(f"No audited image is from {share}: {some_names(missing)}")
        if result.unreadable:
            lines.append(f"The figures leave out {counted(result.unreadable, 'picture')} that could not be read.")
    return list(dict.fromkeys(lines))


def _summary(models: Sequence[Findings]) -> Iterator[Block]:
    first = models[0]
    shifts, rotations = first.grid.shifts, first.grid.rotations
    yield Paragraph(
        f"{named(first.dataset.name)}: {first.scope}, each in {counted(first.poses, 'pose')}: "
        f"shifts up to {shifts[-1]} px, rotations up to {rotations[-1]}°, border {first.grid.border}. "
        "Brackets hold 95% intervals."
    )
    rows: list[list[Cell]] = [[_role(result, models), *result.estimates.values()] for result in models]
    yield Table(["model", "accuracy", "mean", "worst case", "consistency"], rows)
    yield Legend(
        "Accuracy is on unaltered images, and the mean is over all poses. The worst case is the share of images that "
        "are right in every pose. Consistency is the share of answers that equal the unaltered image's."
    )
    costs = "; ".join(map(_cost, models))
    yield Legend(f"Time in this run for one image in one pose, including reading and altering it: {costs}.")


def _cost(result: Findings) -> str:
    milliseconds, size = 1000 * result.seconds_per_image, result.origin.model_bytes
    time = np.format_float_positional(milliseconds, precision=2, fractional=False, trim="-")
    return f"{named(result.model)} {time} ms" + (f" (a file of {byte_size(size)})" if size else "")


def _role(result: Findings, models: Sequence[Findings]) -> str:
    is_baseline = any(other.baseline is result for other in models)
    return f"{named(result.model)} (baseline)" if is_baseline else named(result.model)


def _comparisons(models: Sequence[Findings]) -> Iterator[Block]:
    first, *others = models
    if not others:
        return
    rows = []
    for other in others:
        comparison = other.against(first)
        for figure, test in (("worst case", comparison.worst_case), ("accuracy", comparison.unaltered)):
            counts = [f"{len(test.fixed):,}", f"{len(test.broken):,}", f"{100 * test.difference:+.1f}"]
            rows.append([named(other.model), figure, test.result, *counts, p_value(test.p_value)])
    yield Heading(f"Against {named(first.model)}")
    yield Legend(
        f"A model fixes an image that it gets right and {named(first.model)} gets wrong, and breaks one the other way "
        "round. McNemar's exact test asks whether the two counts differ by more than chance, at the 5% level."
    )
    yield Table(["model", "figure", "result", "fixes", "breaks", "points", "paired test"], rows, text_columns=3)


def _shift_maps(models: Sequence[Findings]) -> Iterator[Block]:
    if len(models[0].grid.shifts) == 1:
        return
    maps, accuracies = [], [result.shift_accuracy for result in models]
    for result, shades in zip(models, darkness(accuracies), strict=True):
        cells, (pose, accuracy) = result.shift_estimates, result.worst_pose
        margin = max(max(cell.value - cell.low, cell.high - cell.value) for row in cells for cell in row)
        caption = (
            f"Each has a 95% interval within ±{100 * margin:.1f} points. "
            f"Worst pose of all: {named(pose)}, at {with_interval(accuracy)}."
        )
        maps.append(ShiftMap(result.model, result.grid.shifts, cells, shades, caption))
    yield Heading("Accuracy at each shift, unrotated")
    scale = "The colours run" if len(models) == 1 else "The maps share their colours, which run"
    yield Legend(f"Rows are pixels down, and columns pixels right. {scale} from the best shift to the worst.")
    yield ShiftMaps(maps)


def _curves(models: Sequence[Findings]) -> Iterator[Block]:
    grid = models[0].grid
    curves, unshared = {"rotate": Curve("rotate", [(result.model, result.rotation_curve) for result in models])}, []
    for alteration in dict.fromkeys(name for result in models for name in result.curves):
        sweep = Curve(alteration, [(result.model, result.curves.get(alteration, {})) for result in models])
        if any(list(line) != sweep.values for _, line in sweep.lines):  # The baseline is from an earlier audit.
            unshared.append(alteration)
        elif alteration != "rotate" or max(sweep.values) >= grid.rotations[-1]:  # The grid may turn further.
            curves[alteration] = sweep
    shown = [curve for curve in curves.values() if len(curve.values) > 1]
    if shown or unshared:
        yield Heading("Accuracy under one alteration at a time")
    if shown:
        yield Curves(shown)
    if unshared:
        names = ", ".join(name for name in unshared if name not in curves)
        yield Paragraph(f"Left out, since the two audits did not sweep the same values: {names}.")
    elif shown and not models[0].curves:
        yield Legend("An audit with --curves, or curves=True, adds lighting, zoom, noise and more.")


def _standard_conditions(models: Sequence[Findings]) -> Iterator[Block]:
    # Grouped by pose, since a baseline from an earlier audit may have had other conditions.
    by_pose: dict[Alteration, list[list[Cell]]] = defaultdict(list)
    for result in models:
        for condition in result.standard:
            alteration = f"{condition.pose} *" if condition.changes_meaning else str(condition.pose)
            row: list[Cell] = [alteration, named(result.model), condition.accuracy, percent(condition.consistency)]
            by_pose[condition.pose].append(row)
    rows = [row for group in by_pose.values() for row in group]
    yield Heading("Standard conditions")
    yield Table(["alteration", "model", "accuracy", "consistency"], rows, text_columns=2)
    if any(condition.changes_meaning for result in models for condition in result.standard):
        yield Paragraph(f"* {MEANING_NOTE}")


def _classes(models: Sequence[Findings]) -> Iterator[Block]:
    yield Heading("Classes, the weakest first")
    order = _weakest_first(models)
    for start in range(0, len(models), _MODELS_SIDE_BY_SIDE):
        yield from _class_tables(models[start : start + _MODELS_SIDE_BY_SIDE], order, is_alone=len(models) == 1)
    for result in models:
        if mistakes := result.commonest_mistakes(MISTAKES_LISTED):
            listed = "; ".join(
                f"{named(truth)} taken for {named(answer)} ({counted(times, 'time')})"
                for truth, answer, times in mistakes
            )
            yield Paragraph(f"Commonest mistakes of {named(result.model)}, counted over all poses: {listed}.")


def _weakest_first(models: Sequence[Findings]) -> list[int]:
    """The positions of the classes, by the lowest worst case that any model has in each."""
    every = [one for result in models for one in result.classes]
    every.sort(key=lambda one: (one.worst_case_accuracy.value, one.accuracy.value))
    return list(dict.fromkeys(one.position for one in every))


def _class_tables(models: Sequence[Findings], order: Sequence[int], is_alone: bool) -> Iterator[Table]:
    header = ["class", "images"]
    for result in models:
        header += [figure if is_alone else f"{named(result.model)} {figure}" for figure in ("accuracy", "worst case")]
    by_position = [{one.position: one for one in result.classes} for result in models]
    shared = [by_position[-1][position] for position in order if all(position in classes for classes in by_position)]
    rows: list[list[Cell]] = []
    for one in shared:
        rows.append([named(one.label), f"{one.images:,}"])
        for classes in by_position:
            rows[-1] += [classes[one.position].accuracy, classes[one.position].worst_case_accuracy]
    yield Table(header, rows[:_CLASSES_LISTED])
    if rest := rows[_CLASSES_LISTED:]:
        yield Table(header, rest, folded_under=f"The other {len(rest):,}")


def _worst_images(models: Sequence[Findings], listed: int) -> Iterator[Block]:
    def gallery(what: str, result: Findings, among: Sequence[int]) -> Iterator[Gallery]:
        wanted = set(among)
        if chosen := [index for index in result.failing_indices if index in wanted][:listed]:
            extent = (
                f"the worst {len(chosen)} of {len(among):,}"
                if len(chosen) < len(among)
                else counted(len(among), "image")
            )
            yield Gallery(f"{what}: {extent}", result, result.describe(chosen))

    if not listed:
        return
    yield Heading("The worst images")
    yield Legend("The more poses an image is wrong in, the worse it is. Each is shown in its smallest failing pose.")
    first, *others = models
    for other in others:
        test, name, first_name = other.against(first).worst_case, named(other.model), named(first.model)
        if len(others) == 1:
            yield from gallery(f"Images that {name} breaks", other, test.broken)
            yield from gallery(f"Images that {name} fixes, as {first_name} fails them", first, test.fixed)
        else:
            yield Paragraph(f"{name} breaks {_indices(test.broken)}; and fixes {_indices(test.fixed)}.")
    for result in [*others, first] if models[-1].baseline else models:  # A baseline's own failures matter least.
        name, fragile = named(result.model), result.fragile_indices
        if not result.failing_indices:
            yield Paragraph(f"{name} gets every image right in every pose.")
        yield from gallery(f"{name} is wrong even unaltered", result, list(set(result.failing_indices) - set(fragile)))
        yield from gallery(f"{name} is right until the image moves", result, fragile)


def _indices(indices: Sequence[int]) -> str:
    return f"{'image' if len(indices) == 1 else 'images'} {some_names(indices)}" if indices else "none"


def _layers(models: Sequence[Findings]) -> Iterator[Block]:
    layered = [(named(result.model), layers) for result in models if any(layers := result.layers())]
    if layered:
        yield Heading("Where a shift is lost")
        yield Legend(
            "How far each layer still differs after its map is moved along with the image. "
            "A shift survives as long as it is a multiple of the stride."
        )
    for name, (shifts, problem) in layered:
        if problem:
            yield Paragraph(f"The layers of {name} are left out: {relayed(problem)}")
            continue
        yield Heading(f"{name}, on {counted(shifts[0].images, 'image')}", is_minor=True)
        yield from (Paragraph(relayed(changes.sentence())) for changes in shifts[:_LOSSES_TOLD])
        rows = []
        for by_shift in zip(*(changes.rows() for changes in shifts), strict=True):
            figures = [
                f"{'lost: ' if changes.lost_at in row.positions else ''}{row.layer.aligned_change:.0%}"
                for changes, row in zip(shifts, by_shift, strict=True)
            ]
            rows.append([named(by_shift[0].name), str(by_shift[0].layer.stride or ""), *figures])
        yield Table(["layer", "stride", *(f"{changes.alteration.right:g} px right" for changes in shifts)], rows)


def _reproduction(models: Sequence[Findings]) -> Iterator[Block]:
    yield Heading("To reproduce this")
    origin = models[-1].origin
    yield Command(origin.command) if origin.command else Paragraph(named(origin.call))
    for result in models:
        fed = [
            [choice.what, relayed(choice.value), choice.decided_by, named(shell_command(choice.options))]
            for choice in result.origin.feeding
        ]
        if fed:
            yield Heading(f"How {named(result.model)} was fed", is_minor=True)
            yield Table(["input", "as", "decided by", "to pin it"], fed, text_columns=4)
        if result.origin.model_sha256:
            yield Paragraph(f"SHA-256 of {named(result.model)}: {named(result.origin.model_sha256)}")
    yield Paragraph(f"vision-tui {__version__}")
