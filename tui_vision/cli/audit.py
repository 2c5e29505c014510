"""`vision-tui audit`: each model over a grid of poses, for a report or a CI gate."""

import math
import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import complain, destination, emit, emit_json
from tui_vision.cli.workspace import Workspace, workspace
from tui_vision.errors import InputError
from tui_vision.files import save
from tui_vision.models import RECIPES, Model
from tui_vision.models.catalogue import DEFAULT_MODELS, fingerprint_of, load_model
from tui_vision.options.table import DATA_OPTIONS, DIAL_OPTIONS, FEEDING_OPTIONS, MODEL_OPTIONS, OPTIONS, models_from
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forms import as_json, as_text
from tui_vision.robustness.audit.forms.as_picture import as_picture
from tui_vision.robustness.audit.forms.outline import outline
from tui_vision.robustness.audit.forms.verdict import gates, has_passed
from tui_vision.robustness.audit.forms.words import plain
from tui_vision.robustness.audit.grid import grid_for
from tui_vision.robustness.audit.measuring import Plan, explorer_words, measure, onnx_size, refuse_near_chance
from tui_vision.robustness.audit.records import Origin
from tui_vision.robustness.audit.report import SUFFIXES, save_report
from tui_vision.text import writes_unicode


def add_arguments(parser: CommandParser) -> None:
    parser.add_options([*DATA_OPTIONS, *MODEL_OPTIONS, "border", "subset"], everyday=("data", "model", "subset"))

    def everyday(flag: str, metavar: str, help: str, **how: object) -> None:
        parser.add(flag, metavar=metavar, help=help, everyday=True, **how)

    everyday("--shift", "N", "every whole shift up to N on both axes (default: 1)", type=int, default=1)
    everyday("--rotate", "DEGREES", "either way, in steps of 5 (default: 10)", type=float, default=10)
    everyday("--limit", "IMAGES", "use only this many images", type=int)
    everyday("--fail-under", "SHARE", "exit 1 if a worst-case accuracy is below this: 0.9 or 90%%")
    everyday("--baseline", "MODEL", "exit 1 if a worst case is significantly below this model's", action="append")
    everyday("--report", "FILE", "save a report that stands alone, as .html or .md; repeatable", action="append")
    parser.add(
        "--curves",
        action=BooleanOptionalAction,
        help="also sweep lighting, zoom, noise and more: 60 to 80 more conditions (default: on with --report)",
        everyday=True,
    )
    parser.add("--baseline-input-scale", metavar="SCALE", help="as --input-scale, for the baseline alone")
    parser.add("--worst", type=int, metavar="N", help="the most images in each list of the worst")
    parser.add("--heat-maps", metavar="FILE", help="save the shift maps as a .png or .svg picture")
    parser.add("--force", action="store_true", help="replace an output file if it exists")
    parser.add_json()
    parser.add_examples(
        "vision-tui audit --model pixels --model robust",
        "vision-tui audit --data photos/ --model new.onnx --baseline old.onnx --input-scale imagenet",
    )


def run(arguments: Namespace) -> int:
    fail_under = None if arguments.fail_under is None else _share(arguments.fail_under)
    if arguments.worst is not None and arguments.worst < 0:
        raise InputError(f"--worst must be at least 0; got {arguments.worst}")
    baselines = list(dict.fromkeys(arguments.baseline or ()))
    if len(baselines) > 1:
        raise InputError("--baseline is given twice; give it once, and the other models with --model")
    reports = [destination(name, SUFFIXES, arguments.force) for name in arguments.report or ()]
    picture = (
        None if arguments.heat_maps is None else destination(arguments.heat_maps, (".png", ".svg"), arguments.force)
    )

    names = models_from(arguments.given, DEFAULT_MODELS)
    sharing = _sharing_scale(arguments, names, baselines)
    arguments.given["model"] = [*baselines, *names]
    with workspace(arguments) as work:
        plan = _plan(work, arguments, fail_under)
        work.advise_on_subset()

        def audit(name: str, model: Model) -> Findings:
            result = _audit(work, name, model, replace(plan, shares_scale=name in sharing), arguments.words)
            if baselines:
                refuse_near_chance(result)
            elif result.chance_note:
                work.warn_of_chance(name, model)
            return result

        baseline = None
        if baselines:  # No gate can do without it, so its failure ends the audit.
            feeding = replace(work.feeding, input_scale=arguments.baseline_input_scale or work.feeding.input_scale)
            baseline = audit(baselines[0], load_model(baselines[0], work.dataset, work.dials, feeding, work.bar))
        work.model_names = tuple(name for name in names if name not in baselines)
        audited = ({baseline.model: baseline} if baseline else {}) | work.each_model(audit)
        results = [replace(audited[name], baseline=baseline) for name in names if name in audited]
        left_out = [name for name in names if name not in audited]

    _print(results, left_out, arguments)
    if results:
        for path in reports:
            save_report(path, results, arguments.worst, left_out)
        if picture:
            with save(picture) as file:
                file.write(as_picture(list(audited.values()), picture.suffix.lower()))
    return work.exit_code or int(any(has_passed(result) is False for result in results))


def _sharing_scale(arguments: Namespace, names: Sequence[str], baselines: Sequence[str]) -> set[str]:
    """The models that --input-scale applies to, if there are two or more."""
    fed = {name for name in (*baselines, *names) if name not in RECIPES}
    is_given = "input-scale" in arguments.given
    if arguments.baseline_input_scale is not None:
        if not (arguments.baseline_input_scale and fed.intersection(baselines)):
            raise InputError("--baseline-input-scale needs a scale, and a --baseline that is not trained here")
        fed.difference_update(baselines)
        if is_given and not fed:
            raise InputError("--input-scale applies to no model, since the baseline has its own; leave it out")
    return fed if is_given and len(fed) > 1 else set()


def _plan(work: Workspace, arguments: Namespace, fail_under: float | None) -> Plan:
    grid = grid_for(work.dataset, arguments.shift, arguments.rotate, work.border, work.warn)
    return Plan(
        work.dataset,
        work.images,
        str(work.subset) if work.subset in ("held-out", "training") else "",
        grid,
        arguments.limit,
        curves=bool(arguments.report) if arguments.curves is None else arguments.curves,
        layers=bool(arguments.report),
        fail_under=fail_under,
        is_gate=fail_under is not None or bool(arguments.baseline),
        model_count=len(set(work.model_names)),
    )


def _audit(work: Workspace, name: str, model: Model, plan: Plan, typed: Sequence[str]) -> Findings:
    def given(options: Iterable[str]) -> list[str]:
        return [
            f"--{option}={texts[-1]}" if OPTIONS[option].metavar else f"--{option}"
            for option in options
            if option != "data" and (texts := work.given.get(option))
        ]

    own_options = DIAL_OPTIONS if name in RECIPES else FEEDING_OPTIONS
    subset = work.subset if isinstance(work.subset, str) else "all"
    explorer = explorer_words(work.source.name, name, model, subset, given([*DATA_OPTIONS, *own_options]))
    origin = Origin(
        command=("vision-tui", *typed),
        explorer=explorer,
        model_sha256=fingerprint_of(name),
        model_bytes=onnx_size(name),
    )
    result = measure(name, model, plan, origin, work.bar, work.warn)
    result.layers()  # now, while whatever the model prints is kept out of the results
    return result


def _print(results: Sequence[Findings], left_out: Sequence[str], arguments: Namespace) -> None:
    worst = arguments.worst
    if arguments.json:
        emit_json(as_json.as_json(results, as_json.IMAGES_LISTED if worst is None else worst) if results else [])
    elif results:
        report = outline(results, as_text.IMAGES_LISTED if worst is None else worst, left_out)
        emit(as_text.as_text(report, arguments.ascii or not writes_unicode()), arguments.ascii)
    # The results went elsewhere, and a log should still say why it failed.
    if arguments.json or not sys.stdout.isatty():
        for result in results:
            for gate in gates(result):
                complain(plain(gate.text))


def _share(text: str) -> float:
    """A bare 1.5 is refused: it is likelier a slip than a gate at 1.5%, which nothing would ever fail.

    >>> [_share(text) for text in ("0.9", "90", "5%", "1", "81.4%")]
    [0.9, 0.9, 0.05, 1.0, 0.814]
    """
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if 0 <= value <= 100 and (text.endswith("%") or value >= 10):
        return round(value / 100, 12)  # or a model at exactly 81.4% would fall short of it
    if 0 <= value <= 1:
        return value
    raise InputError(f"--fail-under is a share such as 0.9, or a percentage such as 90%; got {text!r}")
