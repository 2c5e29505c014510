"""Finding how a model is fed, by trying the usual ways on a few labelled images.

Accuracy cannot tell the ways apart: a network trained on 0..1 often gets as many right from 0..255. Log-loss can,
because it also counts how sure the model was of each wrong answer.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.data import Dataset
from tui_vision.data.framing import Framing, Shape, centre_cropped, framed
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.answers import Answer, Outputs
from tui_vision.models.user.feeding.asking import Asker
from tui_vision.models.user.feeding.classes import Matching
from tui_vision.models.user.feeding.intake import Feeder, Intake
from tui_vision.models.user.feeding.values import Values

FEWEST_IMAGES = 12
SMOOTHING = 0.01  # the share of the truth that is spread over all classes, so that absurd certainty costs something
BOLDNESS = (0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8)  # what its logits may be multiplied by
LOWEST_LOGIT = -50.0  # below the top one. A probability of zero would make the loss infinite
MARGIN = 0.15  # the share of the loss that a change must save
SMALL_MARGIN = 0.04  # the share that a rare scale must save over a commoner one


class Way(NamedTuple):
    """One way to feed a model."""

    values: Values
    framing: Framing
    order: int = 0  # which of the orders that its classes may be in


@dataclass(frozen=True)
class Ways:
    """The way that is kept unless another is clearly better, and what may be changed about it."""

    usual: Way
    scales: Sequence[str] = ()
    framings: Sequence[Framing] = ()
    switches: Sequence[str] = ()  # the fields of `Values` that may be turned on or off

    @property
    def has_others(self) -> bool:
        return bool(self.scales or self.framings or self.switches)

    def first_round(self) -> list[Way]:
        """A model can make nothing of a transposed or scrambled image, so those are tried with every scale."""
        ways = [self.usual, *(_with(self.usual, scale=scale) for scale in self.scales)]
        for switch in self.switches:
            ways += [_switched(way, switch) for way in ways if switch != "bgr"]
        return list(dict.fromkeys([*ways, *self.near(self.usual)]))

    def near(self, way: Way) -> list[Way]:
        """Those that differ from it in one thing, other than the scale."""
        switches = [switch for switch in self.switches if (switch, way.values.scale) != ("bgr", "caffe")]
        switched = [_switched(way, switch) for switch in switches]
        return [*switched, *(way._replace(framing=framing) for framing in self.framings)]


def _with(way: Way, **changes: object) -> Way:
    return way._replace(values=replace(way.values, **changes))  # type: ignore[arg-type]


def _switched(way: Way, switch: str) -> Way:
    return _with(way, **{switch: not getattr(way.values, switch)})


class Round(NamedTuple):
    answers: dict[Way, Answer]  # without the ways that made the model fail
    labels: Array


class Trial:
    def __init__(self, intake: Intake, dataset: Dataset, shape: Shape, on_share: Callable[[float], None]) -> None:
        self._intake, self._dataset, self._asker = intake, dataset, Asker(intake, on_share)
        self._indices = np.random.default_rng(0).permutation(dataset.examples)
        # Counted in pixels and not in seconds, so that a slow machine comes to the same decision as a quick one.
        values = math.prod(shape) * intake.channels
        self._few, self._many = min(max(300_000 // values, FEWEST_IMAGES), 96), min(max(6_000_000 // values, 40), 256)

    def count_outputs(self, way: Way) -> int | None:
        """From a few images. None if it answers with labels, names or one score, which take more images to read."""
        scores, names, labels = self._round([way], FEWEST_IMAGES).answers[way]
        return None if scores is None or scores.shape[1] == 1 or names or labels is not None else scores.shape[1]

    def first_round(self, ways: Sequence[Way]) -> Round:
        return self._round(ways, self._few)

    def best(self, ways: Ways, first: Round, outputs: Outputs, matchings: Sequence[Matching]) -> tuple[Way, bool]:
        """The way to use, and whether the model is well above chance in it."""
        results = _results(first, outputs, matchings)
        usual = results.get(ways.usual)
        ranked = sorted((way for way in results if results[way].above_chance(0)), key=lambda way: results[way].loss)
        if not ranked:
            return ways.usual, False
        if usual and usual.above_chance(3) and not any(results[way].clearly_beats(usual, 1) for way in ranked):
            return ways.usual, True
        leaders = list(dict.fromkeys(way._replace(order=0) for way in ranked))[:3]
        finalists = list(dict.fromkeys([ways.usual, *leaders]))
        results = _results(self._round(finalists, self._many), outputs, matchings)
        leader = _winner(results, ways)._replace(order=0)
        if neighbours := [way for way in ways.near(leader) if way not in results]:
            with suppress(Exception):  # If it fails in all of these, the leader stands.
                results |= _results(self._round(neighbours, self._many), outputs, matchings)
        way = _winner(results, ways)
        return way, way in results and results[way].above_chance(3)

    def _round(self, ways: Sequence[Way], count: int) -> Round:
        dataset = self._dataset
        images, indices = self._images([way.framing for way in ways], self._indices[:count])
        feeders = {way: Feeder(self._intake, way.values, dataset.scale, dataset.offset) for way in ways}
        stacks = {way: (feeder, images[way.framing]) for way, feeder in feeders.items()}
        count = len(indices)
        with np.errstate(all="ignore"):
            try:  # All together, since some models take long over every call.
                together = self._asker.ask(list(stacks.values()))
                answers = {way: together.rows(slice(at * count, (at + 1) * count)) for at, way in enumerate(ways)}
            except Exception:
                answers = self._one_by_one(stacks)
        return Round(answers, dataset.labels[indices])

    def _one_by_one(self, stacks: dict[Way, tuple[Feeder, Array]]) -> dict[Way, Answer]:
        """A model may refuse values that it does not expect. It has failed only if it refuses them all."""
        answers, errors = {}, []
        for way, stack in stacks.items():
            try:
                answers[way] = self._asker.ask([stack])
            except Exception as error:
                errors.append(error)
        if not answers:
            raise errors[0]
        return answers

    def _images(self, framings: Sequence[Framing], indices: Array) -> tuple[dict[Framing, Array], Array]:
        """The images in each framing, and which of them could be read."""
        dataset = self._dataset
        if not dataset.lazy:
            return {framing: framed(dataset.images[indices], framing) for framing in set(framings)}, indices
        images = {}
        for framing in set(framings):
            scenes = dataset.scenes(indices, framing)
            indices = indices[[scene is not None for scene in scenes]]
            if not len(indices):
                raise InputError(f"has nothing to look at: {next(iter(dataset.unreadable.values()))}")
            stacks = [scene[None] for scene in scenes if scene is not None]
            images[framing] = np.concatenate(
                [centre_cropped(one, framing.crop) if framing.crop else one for one in stacks]
            )
        return images, indices


class _Result:
    """How well a model did in one way."""

    def __init__(self, logits: Array, matching: Matching, labels: Array, are_margins: bool) -> None:
        logits = logits - logits.max(axis=1, keepdims=True)
        is_truth = matching.places[None, :] == labels[:, None]
        # Larger values make a timid model surer, and so lower its loss, without being what it was trained on.
        # So each way is judged as if the model were as bold as suits it best.
        losses = [_log_losses(factor * logits, is_truth) for factor in BOLDNESS]
        self.losses: Array = min(losses, key=np.mean)
        self.loss = float(self.losses.mean())
        # The loss with the logits unscaled. A support vector machine gives margins, not logits, so it has no such loss.
        self.plain_loss = self.loss if are_margins else float(losses[BOLDNESS.index(1)].mean())
        self.right = matching.places[logits.argmax(axis=1)] == labels
        self.chance = np.bincount(labels).max() / len(labels)

    def above_chance(self, standard_errors: float) -> bool:
        error = math.sqrt(self.chance * (1 - self.chance) / len(self.right))
        return bool(self.right.mean() > self.chance + standard_errors * max(error, 0.05 * (1 - self.chance)))

    def beats(self, other: "_Result", standard_errors: float = 2) -> bool:
        """Whether its loss is lower by more than luck would make it, with no clear cost in accuracy."""
        # On a log scale, so that a few images with a huge loss do not drown the rest.
        gains = np.log1p(other.losses) - np.log1p(self.losses)
        is_sure = gains.mean() > standard_errors * gains.std() / math.sqrt(len(gains))
        broken, fixed = (other.right & ~self.right).sum(), (self.right & ~other.right).sum()
        return bool(self.loss < other.loss and is_sure and broken - fixed <= 2.5 * math.sqrt(broken + fixed))

    def clearly_beats(self, other: "_Result", standard_errors: float = 2) -> bool:
        is_wide = self.loss < (1 - MARGIN) * other.loss - 0.02 and self.plain_loss < other.plain_loss
        return is_wide and self.beats(other, standard_errors)


def _log_losses(logits: Array, is_truth: Array) -> Array:
    """For each image, minus the log of the probability that its true class got."""
    logits = np.maximum(logits, LOWEST_LOGIT)
    truth = np.where(is_truth, logits, LOWEST_LOGIT).max(axis=1)
    losses: Array = np.log(np.exp(logits).sum(axis=1)) - (1 - SMOOTHING) * truth - SMOOTHING * logits.mean(axis=1)
    return losses


def _results(round_: Round, outputs: Outputs, matchings: Sequence[Matching]) -> dict[Way, _Result]:
    results = {}
    for way, answer in round_.answers.items():
        logits = outputs.logits(answer)
        if np.isfinite(logits.max(axis=1)).all():
            for order, matching in enumerate(matchings):
                results[way._replace(order=order)] = _Result(logits, matching, round_.labels, answer.labels is not None)
    return results


def _winner(results: dict[Way, _Result], ways: Ways) -> Way:
    """The way with the lowest loss, after undoing each change from the usual way that does not clearly help."""
    usual = results.get(ways.usual)
    better = {way: result for way, result in results.items() if result.above_chance(3)}
    better = {way: result for way, result in better.items() if not usual or result.clearly_beats(usual)}
    best = min(better, key=lambda way: better[way].loss, default=ways.usual)
    while as_good := next(_simpler_and_as_good(best, better, ways), None):
        best = as_good
    return best


def _simpler_and_as_good(best: Way, results: dict[Way, _Result], ways: Ways) -> Iterator[Way]:
    undone = [best._replace(order=0), best._replace(framing=ways.usual.framing)]
    undone += [_with(best, **{field: getattr(ways.usual.values, field)}) for field in (*ways.switches, "scale")]
    yield from (
        way for way in undone if way != best and way in results and not results[best].clearly_beats(results[way])
    )
    # Two scales can be very close, as ImageNet's and CIFAR's are. The commoner one takes a near tie.
    commoner = ways.scales[: ways.scales.index(best.values.scale)] if best.values.scale in ways.scales else ()
    rescaled = [_with(best, scale=scale) for scale in commoner]
    for way in filter(results.__contains__, rescaled):
        if results[best].loss > (1 - SMALL_MARGIN) * results[way].loss or not results[best].beats(results[way], 1):
            yield way
