"""`tui_vision.audit`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from tui_vision.errors import InputError
from tui_vision.models.catalogue import fingerprint_of
from tui_vision.models.model import FeedingOptions
from tui_vision.progress import OnProgress, silently
from tui_vision.robustness.audit.arguments import is_recipe, name_of, passed_images, passed_model
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.grid import grid_for
from tui_vision.robustness.audit.measuring import Plan, explorer_words, measure, onnx_size, refuse_near_chance
from tui_vision.robustness.audit.records import Origin
from tui_vision.robustness.audit.report import Report
from tui_vision.text import csv_line, harmless

__all__ = ["Report", "audit"]


def audit(
    model: Any,
    images: Any,
    labels: Any = None,
    *,
    shift: int = 1,
    rotate: float = 10,
    border: str | None = None,
    limit: int | None = None,
    fail_under: float | None = None,
    baseline: Any = None,
    curves: bool = False,
    classes: Sequence[object] | None = None,
    scale: float | None = None,
    input_scale: str | None = None,
    resize: int | str | None = None,
    crop: int | str | None = None,
    name: str | None = None,
    on_progress: OnProgress = silently,
) -> Report:
    """Ask a model about each image under every shift up to `shift` pixels, at each turn up to `rotate` degrees.

    >>> import numpy as np
    >>> def brighter_half(images):
    ...     return np.stack([images[:, :, :2].sum((1, 2)), images[:, :, 2:].sum((1, 2))], axis=1)
    >>> dots = np.eye(4)[:, None, :] * np.array([0, 1, 0])[:, None]
    >>> report = audit(brighter_half, dots, ["left", "left", "right", "right"], rotate=0, border="wrap")
    >>> report.accuracy, report.worst_case_accuracy, str(report.worst_images[0].alteration)
    (1.0, 0.0, 'right=-1')

    model: a function from a batch to its scores, a scikit-learn classifier, a `torch.nn.Module`, an ONNX path, or a
        built-in model or its name. It gets images in the layout and range that they are passed in.
    images: an array or a tensor, grey or colour, with channels first or last. Or a `Dataset`, or the name or path of
        one, whose held-out images are used.
    labels: for arrays, a number or a name for each image.
    border: what a shift brings in: "wrap", "blank" or "scene". By default, whichever suits the images.
    limit: the most images to use.
    fail_under, baseline: the gates of `Report.passed`. A baseline is another model, or its `Report`.
    curves: also sweep lighting, zoom, noise and more.
    classes: the names of the model's outputs, in order. By default, a number is a column and names are sorted.
    scale: the value of white, if the images do not show it.
    input_scale, resize, crop: as the command's options, for images that are not yet as the model needs them.
    """
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise InputError(f"fail_under is a share from 0 to 1, such as 0.9; got {fail_under}")
    listed = classes if classes is None or isinstance(classes, str | os.PathLike) else csv_line(classes)
    feeding = FeedingOptions(*(None if each is None else str(each) for each in (input_scale, resize, crop, listed)))
    if feeding != FeedingOptions() and all(is_recipe(one) for one in (model, baseline) if one is not None):
        raise InputError("a built-in model knows how it is fed; leave out input_scale, resize, crop and classes")
    passed = passed_images(images, labels, scale, [model, baseline], on_progress)
    dataset = passed.dataset
    grid = grid_for(dataset, shift, rotate, border or dataset.usual_border, _tell)
    subset = "held-out" if len(dataset.train) else ""
    is_gate = fail_under is not None or baseline is not None
    runs_baseline = baseline is not None and not isinstance(baseline, Findings)
    plan = Plan(dataset, dataset.held_out, subset, grid, limit, curves, fail_under, is_gate, layers=True)
    shares_scale = runs_baseline and input_scale is not None and not (is_recipe(model) or is_recipe(baseline))
    plan = replace(plan, model_count=2 if runs_baseline else 1, shares_scale=shares_scale)

    settings = {"shift": shift, "rotate": rotate, "border": grid.border, "limit": limit, "fail_under": fail_under}
    settings |= {"curves": curves or None, "scale": scale, **asdict(feeding)}
    words = [_written(model, "model"), _written(images, "images"), *([] if labels is None else ["labels"])]
    words += [] if baseline is None else [f"baseline={_written(baseline, 'baseline')}"]
    words += [f"{setting}={value!r}" for setting, value in settings.items() if value is not None]

    def findings_of(one: Any, shown_as: str) -> Findings:
        fed = passed_model(one, passed, feeding, on_progress)
        origin = Origin(call=f"tui_vision.audit({', '.join(words)})")
        if isinstance(one, str | os.PathLike):
            explorer = explorer_words(passed.source, name_of(one), fed, "held-out") if passed.source else ()
            origin = origin._replace(explorer=explorer, model_sha256=fingerprint_of(name_of(one)))
            origin = origin._replace(model_bytes=onnx_size(name_of(one)))
        return measure(shown_as, fed, plan, origin, on_progress, _tell)

    name = name or name_of(model)
    if runs_baseline:
        baseline = findings_of(baseline, name_of(baseline))
    if baseline is not None:
        refuse_near_chance(baseline)
    if baseline is not None and baseline.model == name:
        baseline = replace(baseline, model=f"other {name}")
    report = Report.of(replace(findings_of(model, name), baseline=baseline))
    if baseline is not None:
        report.against(baseline)  # Raises now, and not in the middle of printing, if the two cannot be compared.
        refuse_near_chance(report)
    return report


def _written(argument: Any, placeholder: str) -> str:
    return repr(os.fspath(argument)) if isinstance(argument, str | os.PathLike) else placeholder


def _tell(line: str) -> None:
    print(harmless(f"vision-tui: {line}"), file=sys.stderr)
