"""Running a model through an audit. The command and the Python call both come here."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from tui_vision.core import Array
from tui_vision.data import Dataset
from tui_vision.data.reading import user_path
from tui_vision.errors import InputError
from tui_vision.models.model import Model
from tui_vision.models.user import describe_feeding, guessed, pinning_options
from tui_vision.progress import OnProgress, completed
from tui_vision.robustness.audit.findings import Findings
from tui_vision.robustness.audit.forecast import with_forecast
from tui_vision.robustness.audit.grid import PoseGrid
from tui_vision.robustness.audit.records import Condition, LayerResults, Origin
from tui_vision.robustness.audit.statistics import Estimate, estimate_shares
from tui_vision.robustness.layer_changes import layer_changes
from tui_vision.robustness.poses import changes_meaning, curve_poses, curve_values, standard_poses
from tui_vision.robustness.presenting import Presenter, feeding_of, posed_image
from tui_vision.robustness.scoring import Survey, check_labelled, survey
from tui_vision.shell import shell_command
from tui_vision.text import percent

_LAYER_SHIFTS = (1, 2, 4, 8)
_LAYER_IMAGES = 8
_FEEDING_APART = (
    "to feed the models differently, give --baseline-input-scale (in Python, pass the baseline's own report), or leave "
    "out --input-scale and declare each one's: as input_scale in its ONNX metadata, or in a preprocessor_config.json "
    "beside it"
)


@dataclass(frozen=True, eq=False)
class Plan:
    """What to measure. Every model of one audit gets the same images and poses."""

    dataset: Dataset
    indices: Array  # of the images to use
    subset: str  # which images those are, in a word or two, if not all
    grid: PoseGrid
    limit: int | None
    curves: bool
    fail_under: float | None
    is_gate: bool  # whether something passes or fails by the result
    layers: bool
    model_count: int = 1
    shares_scale: bool = False  # whether one --input-scale was given for this model and another

    def __post_init__(self) -> None:
        check_labelled(self.dataset)
        if self.limit is not None and not (isinstance(self.limit, int | np.integer) and self.limit >= 1):
            raise InputError(f"--limit must be a whole number, at least 1; got {self.limit}")


def measure(
    name: str, model: Model, plan: Plan, origin: Origin, on_progress: OnProgress, tell: Callable[[str], None]
) -> Findings:
    """`tell` gets a line to show at once, which says how long this will take."""
    if plan.is_gate and guessed(model.feeding):
        pins = shell_command(pinning_options(model.feeding))
        raise InputError(
            f"{name}: a gate cannot rest on a guess at how to feed a model; if the trial is right, give {pins}"
        )
    scale_doubt = _scale_doubt(name, model, plan.dataset, on_progress) if plan.shares_scale else ""
    if plan.is_gate and scale_doubt:
        raise InputError(f"no gate can be judged, since {scale_doubt}")
    dataset, grid = plan.dataset, plan.grid
    standard = list(standard_poses(dataset, grid.border).values())
    swept = curve_values(dataset) if plan.curves else {}
    curves = {alteration: curve_poses(alteration, dataset, grid.border) for alteration in swept}
    # One pass over the images scores every pose once, however many parts of the report use it.
    on_curves = [pose for curve in curves.values() for pose in curve]
    poses = list(dict.fromkeys([grid.unaltered, *grid.poses, *standard, *on_curves]))

    work = with_forecast(
        survey(model, dataset, poses, plan.indices, plan.limit),
        lambda duration: tell(forecast_line(name, duration, plan)),
    )
    started = time.perf_counter()
    try:
        scored = completed(work, f"auditing {name}", on_progress)
    except InputError as error:
        if model.knows_data:
            raise
        raise InputError(f"{name}: {error}") from error

    seconds = time.perf_counter() - started
    find_layers = (
        cache(partial(_layers, model, dataset, scored.only([grid.unaltered]))) if plan.layers else LayerResults
    )
    count = min(len(plan.indices), plan.limit or len(plan.indices))
    seen = dataset.as_seen_by(model.learned_here)
    chance_note = _chance_note(name, model, scored)
    return Findings(
        model=name,
        dataset=dataset,
        scope=_scope(scored.covered, plan),
        grid=grid,
        survey=scored.only(grid.poses),
        class_names=model.classes,
        standard=_conditions(scored.only(standard), dataset),
        curves={
            alteration: dict(zip(swept[alteration], _accuracies(scored.only(curve)), strict=True))
            for alteration, curve in curves.items()
        },
        layers=find_layers,
        notes=tuple(filter(None, [chance_note, *_notes(name, model, plan, scored)])),
        unreadable=count - scored.covered,
        origin=origin._replace(feeding=feeding_of(model, dataset)),
        picture=lambda index, pose: posed_image(model, dataset, index, pose) / seen.scale,
        posed_shape=Presenter(model, dataset).posed_shape,
        seconds_per_image=seconds / (scored.covered * len(poses)),
        fail_under=plan.fail_under,
        chance_note=chance_note,
        scale_doubt=scale_doubt,
    )


def forecast_line(name: str, duration: str, plan: Plan) -> str:
    which = f"{name}, one of {plan.model_count} models," if plan.model_count > 1 else name
    remedy = "--limit or --no-curves" if plan.curves else "--limit"
    return f"auditing {which} will take about {duration}; {remedy} would shorten it"


def onnx_size(name: str) -> int | None:
    """In bytes. The size of a .py file would say nothing about its model."""
    path = user_path(name)
    return path.stat().st_size if path.suffix.lower() == ".onnx" and path.is_file() else None


def refuse_near_chance(result: Findings) -> None:
    """For both sides of a baseline's gate: two models that are fed wrongly do not differ, and so would pass it."""
    if result.chance_note:
        raise InputError(f"no gate can be judged, since {result.chance_note}")


def explorer_words(data: str, name: str, model: Model, subset: str, options: Sequence[str] = ()) -> tuple[str, ...]:
    """The command that opens the explorer on this data, with this model fed as it is now."""
    words = iter(pinning_options(model.feeding))
    pins = [word if "=" in word else f"{word}={next(words)}" for word in words]
    by_name = {word.partition("=")[0]: word for word in (*options, *pins)}
    return ("vision-tui", f"--data={data}", f"--model={name}", *by_name.values(), f"--subset={subset}")


def _scale_doubt(name: str, model: Model, dataset: Dataset, on_progress: OnProgress) -> str:
    from tui_vision.models.user.feeding.checking import better_values  # Most audits have no use for the trial.

    better = better_values(model, dataset, partial(on_progress, f"checking --input-scale for {name}"))
    if better is None:
        return ""
    return f"{name} does clearly better with the scale {better} than with the shared --input-scale; {_FEEDING_APART}"


def _chance_note(name: str, model: Model, scored: Survey) -> str:
    if model.learned_here or not scored.near_chance:
        return ""
    accuracy = percent(scored.accuracies[0])
    return f"{name} is near chance on unaltered images ({accuracy}); the likely cause is --input-scale or --classes"


def _accuracies(scored: Survey) -> list[Estimate]:
    return estimate_shares(scored.right, scored.covered)


def _conditions(scored: Survey, dataset: Dataset) -> tuple[Condition, ...]:
    """The first standard pose is the unaltered one, which consistency is measured against."""
    return tuple(
        Condition(pose, accuracy, consistency, changes_meaning(pose, dataset))
        for pose, accuracy, consistency in zip(
            scored.poses, _accuracies(scored), scored.consistencies.tolist(), strict=True
        )
    )


def _layers(model: Model, dataset: Dataset, unaltered: Survey) -> LayerResults:
    if model.layers is None:
        return LayerResults()
    indices, [pose] = unaltered.images[:_LAYER_IMAGES], unaltered.poses
    # Layers are compared in the middle half of each map, which a larger shift would fill with the border.
    reach = max(2, min(Presenter(model, dataset).posed_shape) // 8)
    shifts = [pose.but(right=shift) for shift in _LAYER_SHIFTS if shift <= reach]
    try:
        # A module may have gone on training since it was audited, and its layers would then be another model's.
        now = completed(survey(model, dataset, [pose], indices))
        before = unaltered.sureness[0, indices.argsort()]
        if not np.allclose(now.sureness[0, now.images.argsort()], before, atol=0.01):
            return LayerResults(problem="its answers have changed since it was audited")
        return LayerResults(tuple(completed(layer_changes(model, dataset, indices, shift)) for shift in shifts))
    except InputError as error:  # The figures stand without them.
        return LayerResults(problem=str(error))


def _scope(audited: int, plan: Plan) -> str:
    """In words such as "200 of its 540 held-out images"."""
    images = " ".join(filter(None, [f"{len(plan.indices):,}", plan.subset, "images"]))
    return images if audited == len(plan.indices) else f"{audited:,} of its {images}"


def _notes(name: str, model: Model, plan: Plan, scored: Survey) -> list[str]:
    dataset = plan.dataset
    # The report says which classes the audited images lack, and those need not be the held-out images.
    about_missing_classes = dataset.split_notes()[-1:] if dataset.missing_classes else ()
    notes = [note for note in (*dataset.notes, *dataset.late_notes()) if note not in about_missing_classes]
    if model.learned_here and np.isin(scored.images, dataset.train).any():
        notes.append(f"{name} has trained on some of these images, which flatters it")
    if guessed(model.feeding):
        notes.append(f"{name}: a trial chose how to feed it: {describe_feeding(model.feeding)}")
    if changes_meaning(plan.grid.poses[-1], dataset):
        notes.append("the poses include turns so large that they change what an image means")
    return notes
