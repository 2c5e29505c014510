"""Settling how a model is fed: by the user's options, then by what the model declares, then by a short trial."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tui_vision.core.arrays import dimensions
from tui_vision.data import Dataset
from tui_vision.data.framing import Framing, Shape
from tui_vision.errors import InputError
from tui_vision.models.model import Choice, Decider, FeedingOptions
from tui_vision.models.user.feeding.answers import Answer, Outputs, find_outputs, joined
from tui_vision.models.user.feeding.classes import SORTINGS, option_words
from tui_vision.models.user.feeding.declarations import Declared, merged
from tui_vision.models.user.feeding.fed import FedModel
from tui_vision.models.user.feeding.intake import Feeder, Intake, Offer, Opened, ask, blamed_on
from tui_vision.models.user.feeding.names import read_names
from tui_vision.models.user.feeding.naming import Naming
from tui_vision.models.user.feeding.sizes import (
    completed_framing,
    describe_framing,
    framing_options,
    parse_framing,
    shape_after,
    usual_framings,
)
from tui_vision.models.user.feeding.trial import Trial, Way, Ways
from tui_vision.models.user.feeding.values import SOURCE, Values, parse_values, usual_scales
from tui_vision.progress import OnProgress, silently

# With no data to go by, a model gets the first of these that it can take.
_USUAL_OFFERS = (Offer((224, 224), 3), Offer((224, 224), 1), Offer((32, 32), 3), Offer((28, 28), 1), Offer((8, 8), 1))


def settle(
    opened: Opened,
    dataset: Dataset | None,
    options: FeedingOptions,
    trial: bool = True,
    on_progress: OnProgress = silently,
) -> FedModel:
    """`dataset` is None for a model that is only shown pictures."""
    on_share = partial(on_progress, f"finding how to feed {opened.name}")
    on_share(0.0)
    settling = _Settling(opened, dataset, options, trial, on_share)
    advice = "; see --resize, and --grey if it takes grey images" if dataset and dataset.colour else ""
    with blamed_on(opened.name, "failed", advice):
        return settling.model()


class _Settling:
    def __init__(
        self,
        opened: Opened,
        dataset: Dataset | None,
        options: FeedingOptions,
        trial: bool,
        on_share: Callable[[float], None],
    ) -> None:
        self.opened, self.options, self.trial, self.on_share = opened, options, trial, on_share
        self.dataset = seen = dataset and dataset.as_seen_by(False)
        self.classes = seen.classes if seen else ()
        self.white, self.offset = (seen.scale, seen.offset) if seen else (255.0, 0.0)
        self.given_values = None if options.input_scale is None else parse_values(options.input_scale)
        self.is_size_given = parse_framing(options.resize, options.crop, Framing()) != Framing()
        self.listed = () if options.classes is None or options.classes in SORTINGS else read_names(options.classes)

    def model(self) -> FedModel:
        dataset = self.dataset
        declared, ignored = self._declared()
        framing = self._framing(declared)
        intake, shape = self._intake(framing, declared)
        if framing == Framing():
            framings = usual_framings(shape, intake.channels == 1, dataset)
        else:
            framings = [completed_framing(framing, intake.fixed_shape, dataset)]
        values, values_by = self._values(declared, intake)
        ways = self._ways(Way(values, framings[0]), values_by, framings[1:], intake)
        way, naming, proven = self._tried(ways, intake, shape, declared)
        matching, classes = naming.settled(way.order, proven)
        choices = (
            *self._value_choices(way.values, values, values_by),
            self._size_choice(way.framing, framings, declared, intake),
            classes,
            *([Choice("ignored", ", and ".join(ignored), "default")] if ignored else []),
        )
        is_for_this_data = matching.knows_data or not (self.classes or declared.framing)
        reads_figures = bool(dataset and is_for_this_data and not dataset.lazy and dataset.on_plain_ground)
        feeder = Feeder(intake, way.values, self.white, self.offset)
        return FedModel(self.opened, feeder, naming.outputs, matching, way.framing, self.white, reads_figures, choices)

    def _framing(self, declared: Declared) -> Framing:
        return parse_framing(self.options.resize, self.options.crop, declared.framing or Framing())

    def _declared(self) -> tuple[Declared, list[str]]:
        """All that the model declares, and a note on each source that is ignored because it is about something else."""
        believed, ignored = [], []
        for group in filter(None, self.opened.declarations):
            declared = merged(group)
            if fault := declared.fault or self._misfit(declared):
                ignored.append(f"{declared.source}: {fault}")
            else:
                believed.append(declared)
        return merged(believed), ignored

    def _misfit(self, declared: Declared) -> str:
        try:
            intake, shape = self._intake(self._framing(declared), declared)
            count = declared.class_count and (intake.output_count or self._outputs_on_noise(intake, shape).count)
        except Exception:
            return "the model does not take such images"
        size = declared.framing and shape_after(declared.framing, None)
        if size and intake.fixed_shape not in (None, size):
            return f"for images of {dimensions(size)}, not {dimensions(shape)}"
        channels = 3 if declared.values and declared.values.needs_colour else declared.channels
        if channels not in (None, intake.channels):
            return f"for {channels} channels, not {intake.channels}"
        return "" if count == declared.class_count else f"for {declared.class_count:,} classes, not {count:,}"

    def _intake(self, framing: Framing, declared: Declared) -> tuple[Intake, Shape]:
        count = len(self.listed) or declared.class_count or len(self.classes) or None
        shape = shape_after(framing, self.dataset)
        if self.dataset and shape:
            intake = self.opened.intake_for(Offer(shape, 3 if self.dataset.colour else 1, count))
            return intake, intake.fixed_shape or shape
        errors = []
        for offer in dict.fromkeys(Offer(shape or each.shape, each.channels, count) for each in _USUAL_OFFERS):
            try:
                intake = self.opened.intake_for(offer)
                if not (intake.output_count and (intake.fixed_shape or shape)):
                    self._answer_on_noise(intake, intake.fixed_shape or offer.shape)
                return intake, intake.fixed_shape or offer.shape
            except Exception as error:
                errors.append(error)
        raise errors[0]

    def _answer_on_noise(self, intake: Intake, shape: Shape) -> Answer:
        noise = np.random.default_rng(0).uniform(0, self.white, (4, *shape))
        is_usable = self.given_values and (intake.channels == 3 or not self.given_values.needs_colour)
        values = self.given_values if self.given_values and is_usable else Values()
        return ask(intake, [(Feeder(intake, values, self.white, self.offset), noise)])

    def _outputs_on_noise(self, intake: Intake, shape: Shape) -> Outputs:
        return find_outputs(self._answer_on_noise(intake, shape), self.listed or self.classes)

    def _values(self, declared: Declared, intake: Intake) -> tuple[Values, Decider]:
        values, decided_by = self._scale(declared, intake)
        if values.needs_colour and intake.channels == 1:
            raise InputError(f"gets grey images, so --input-scale {values} will not do; it needs one mean and one std")
        if values.planar and intake.layout != "flat":
            raise InputError("does not take flat rows, so leave planar out of --input-scale")
        if values.transposed is None and self.trial and self.dataset and self.dataset.may_be_transposed:
            values = replace(values, transposed=True)  # as the files hold them
        return values, decided_by

    def _scale(self, declared: Declared, intake: Intake) -> tuple[Values, Decider]:
        if self.given_values:
            if intake.takes_whole_numbers and not self._survives_rounding(self.given_values, intake):
                raise InputError(f"takes whole numbers, so --input-scale {self.given_values} will not do; try 0..255")
            return self.given_values, "option"
        if declared.values and (not intake.takes_whole_numbers or self._survives_rounding(declared.values, intake)):
            return declared.values, "model"
        if intake.takes_whole_numbers:
            return (Values(), "default") if self._survives_rounding(Values(), intake) else (Values("0..255"), "model")
        if self.trial and self.opened.is_network and not self.classes:
            raise InputError(
                "does not say what values it takes, and there are no labels to find out from; give --input-scale "
                "(such as imagenet, 0..1, 0..255 or source), or --data with labelled images"
            )
        return Values(), "default"

    def _survives_rounding(self, values: Values, intake: Intake) -> bool:
        gain, black = values.gain_and_bias(self.white, self.offset)
        ends = np.concatenate([black, black + gain * self.white]).round()
        fits = intake.dtype != np.uint8 or (ends.min() >= 0 and ends.max() <= 255)
        return bool(fits and np.abs(gain * self.white).min() >= 8)

    def _ways(self, usual: Way, values_by: Decider, framings: Sequence[Framing], intake: Intake) -> Ways:
        """What the trial may change: only what nobody has said."""
        if not (self.trial and self.classes and self.dataset):
            return Ways(usual)
        scales, switches = list[str](), []
        if values_by == "default":
            usual_ones = usual_scales(intake.channels == 3, intake.takes_whole_numbers, self.dataset.lazy)
            scales = [scale for scale in usual_ones if self.offset or scale != f"0..{self.white:g}"]
            if self.dataset.colour and intake.channels == 3:
                switches += ["bgr", "planar"] if intake.layout == "flat" else ["bgr"]
        if self.dataset.may_be_transposed and not self._is_orientation_given:
            switches.append("transposed")
        return Ways(usual, scales, framings, switches)

    @property
    def _is_orientation_given(self) -> bool:
        return self.given_values is not None and self.given_values.transposed is not None

    def _tried(self, ways: Ways, intake: Intake, shape: Shape, declared: Declared) -> tuple[Way, Naming, bool]:
        """The way to feed it, its outputs' names, and whether it has shown that it knows the data's classes."""

        def naming_of(outputs: Outputs) -> Naming:
            return Naming(outputs, self.dataset, self.options.classes, self.listed, declared.classes)

        def is_settled(naming: Naming) -> bool:
            is_open = ways.has_others or len(naming.matchings) > 1 or naming.needs_proof
            return not (self.trial and is_open)

        labels_are_columns = all(name.isdecimal() for name in self.classes)
        if intake.output_count and is_settled(naming := naming_of(Outputs(intake.output_count))):
            return ways.usual, naming, labels_are_columns
        if self.dataset is None:
            return ways.usual, naming_of(self._outputs_on_noise(intake, shape)), False
        trial = Trial(intake, self.dataset, shape, self.on_share)
        count = None if ways.has_others else trial.count_outputs(ways.usual)
        if count and is_settled(naming := naming_of(Outputs(count))):
            return ways.usual, naming, labels_are_columns
        first = trial.first_round(ways.first_round())
        naming = naming_of(find_outputs(joined(list(first.answers.values())), self.listed or self.classes))
        if is_settled(naming):
            return ways.usual, naming, labels_are_columns
        way, proven = trial.best(ways, first, naming.outputs, naming.matchings)
        return way, naming, proven

    def _value_choices(self, values: Values, usual: Values, usual_by: Decider) -> list[Choice]:
        """Orientation is written in the same option as the values, so both choices hold the same words."""
        pin = option_words("--input-scale", str(values))
        source = f"{self.offset:,.6g}..{self.offset + self.white:,.6g}"
        words = str(replace(values, transposed=None))
        if values.scale == SOURCE:
            words = words.replace(SOURCE, f"{source} as in the source")
        elif (self.offset, self.white) != (0, 255):
            words += f", from {source}"
        is_usual = replace(values, transposed=usual.transposed) == usual
        choices = [Choice("values", words, usual_by if is_usual else "trial", pin)]
        if values.transposed is not None:
            by: Decider = "option" if self._is_orientation_given else "default"
            words = "transposed" if values.transposed else "upright"
            choices.append(Choice("orientation", words, by if values.transposed == usual.transposed else "trial", pin))
        return choices

    def _size_choice(self, framing: Framing, usual: Sequence[Framing], declared: Declared, intake: Intake) -> Choice:
        decided_by: Decider = "default"
        if framing != usual[0]:
            decided_by = "trial"
        elif self.is_size_given:
            decided_by = "option"
        elif declared.framing or (self.dataset and intake.fixed_shape == self.dataset.shape and not self.dataset.lazy):
            decided_by = "model"
        words = describe_framing(framing, self.dataset)
        is_made_grey = intake.channels == 1 and (self.dataset is None or self.dataset.colour)
        pin = framing_options(framing) if len(usual) > 1 or self.is_size_given or declared.framing else ()
        return Choice("size", f"{words}, grey" if is_made_grey else words, decided_by, pin)
