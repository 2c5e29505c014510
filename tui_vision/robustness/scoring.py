"""The one scoring routine: a model's answers on the held-out images, in each of several poses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Model
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.batches import batches


class Mistake(NamedTuple):
    truth: int
    answer: int
    times: int


@dataclass(frozen=True, eq=False)
class Survey:
    """The answers so far. It covers more images as it goes, and always in every pose."""

    poses: tuple[Alteration, ...]
    total: int  # images, when it is complete
    images: Array  # (covered,) indices into the data set
    truth: Array  # (covered,) labels, or if there are none, the answers for the unaltered images
    answers: Array  # (poses, covered) positions in the model's classes
    right: Array  # (poses,) counts
    sureness: Array  # (poses, covered) float16: the probability that was given to the truth
    labelled: bool = True

    @property
    def covered(self) -> int:
        return len(self.images)

    @property
    def accuracies(self) -> Array:
        return self.right / self.covered

    @property
    def accuracy(self) -> float:
        """The mean over all poses."""
        return float(self.right.sum() / self.answers.size)

    @property
    def worst_case_accuracy(self) -> float:
        """The share of images that are right in every pose."""
        return float((self.answers == self.truth).all(axis=0).mean())

    @property
    def consistencies(self) -> Array:
        """For each pose, the share of images whose answer is the same as in the first pose."""
        shares: Array = (self.answers == self.answers[0]).mean(axis=1)
        return shares

    def confusion(self, truths: Sequence[int], answers: Sequence[int]) -> Array:
        """In the first pose, how many images of each of these classes get each of these answers."""
        is_truth, is_answer = np.equal.outer(truths, self.truth), np.equal.outer(self.answers[0], answers)
        counts: Array = (is_truth.astype(np.float32) @ is_answer).astype(np.intp)
        return counts

    def commonest_mistakes(self, count: int) -> list[Mistake]:
        """Over all poses, the commonest first."""
        mistakes: Counter[tuple[int, int]] = Counter()
        for answers in self.answers:
            wrong = answers != self.truth
            mistakes.update(zip(self.truth[wrong].tolist(), answers[wrong].tolist(), strict=True))
        return [Mistake(truth, answer, times) for (truth, answer), times in mistakes.most_common(count)]

    def images_in_cell(self, truth: int, answer: int) -> Array:
        return np.sort(self.images[(self.truth == truth) & (self.answers[0] == answer)])

    def only(self, poses: Sequence[Alteration]) -> "Survey":
        places = {pose: place for place, pose in enumerate(self.poses)}
        rows = [places[pose] for pose in poses]
        return replace(
            self, poses=tuple(poses), answers=self.answers[rows], right=self.right[rows], sureness=self.sureness[rows]
        )

    def beside(self, other: "Survey") -> "Survey":
        """This survey's poses and then the other's, on the images that both cover."""
        covered = min(self.covered, other.covered)
        answers, truth = np.vstack([self.answers[:, :covered], other.answers[:, :covered]]), self.truth[:covered]
        sureness = np.vstack([self.sureness[:, :covered], other.sureness[:, :covered]])
        poses, right = self.poses + other.poses, (answers == truth).sum(axis=1)
        return Survey(poses, self.total, self.images[:covered], truth, answers, right, sureness, self.labelled)

    @property
    def near_chance(self) -> bool:
        """Whether the first pose scores little better than always naming the commonest class."""
        chance = np.bincount(self.truth).max() / self.covered
        if chance == 1:  # Images of one class: nothing could beat always naming it.
            chance = 0
        can_tell = self.labelled and self.covered >= min(self.total, 100)
        return bool(can_tell and self.accuracies[0] < chance + 0.15 * (1 - chance))


def survey(
    model: Model,
    dataset: Dataset,
    poses: Sequence[Alteration],
    images: Array | None = None,
    limit: int | None = None,
    pace: float | None = None,
) -> Work[Survey]:
    """Score `images`, by default the held-out ones. A step has no value until one image is done in every pose."""
    labelled, poses = bool(dataset.classes), tuple(poses)
    check_classes(model, dataset)
    order = scoring_order(dataset, images)[:limit]
    # Without labels, the unaltered answer is the truth, so it is needed first even if nobody asked for it.
    asked = poses if labelled or poses[0].changes_nothing else (Alteration(), *poses)
    wanted = slice(len(asked) - len(poses), None)

    indices, truth = np.empty_like(order), np.empty(len(order), np.intp)
    answers = np.empty((len(asked), len(order)), np.min_scalar_type(len(model.classes)))
    sureness = np.empty(answers.shape, np.float16)
    right = np.zeros(len(poses), np.intp)
    covered, so_far = 0, None
    for batch in batches(model, dataset, order, asked, pace):
        group = slice(covered, covered + len(batch.images))
        answers[batch.poses, group] = batch.probabilities.argmax(axis=2)
        if batch.poses.start == 0:
            indices[group] = batch.images
            truth[group] = dataset.labels[batch.images] if labelled else answers[0, group]
        sureness[batch.poses, group] = batch.probabilities[:, np.arange(len(batch.images)), truth[group]]
        if batch.poses.stop == len(asked):
            covered, done = group.stop, slice(group.stop)
            right = right + (answers[wanted, group] == truth[group]).sum(axis=1)
            so_far = Survey(
                poses,
                len(order),
                indices[done],
                truth[done],
                answers[wanted, done],
                right,
                sureness[wanted, done],
                labelled,
            )
        if batch.share < 1:
            yield SoFar(batch.share, so_far)
    if so_far is None:
        raise InputError(f"{dataset.name} has no images to score")
    yield SoFar(1.0, replace(so_far, total=covered))  # Fewer than planned, if some could not be read.


def check_labelled(dataset: Dataset) -> None:
    if not dataset.classes:
        raise InputError(f"{dataset.name} has no labels, so there is nothing to score against")


def check_classes(model: Model, dataset: Dataset, name: str = "the model") -> None:
    """Refuse a model whose answers cannot be compared with the data's labels."""
    if dataset.classes and not model.knows_data:
        own = "; ".join(choice.value for choice in model.feeding if choice.what == "classes")
        raise InputError(f"{name} cannot be scored on {dataset.name}, since it has other classes: {own}")


def scoring_order(dataset: Dataset, images: Array | None = None) -> Array:
    """These images or the held-out ones, in an order in which the first few are a fair sample of them all."""
    images = dataset.held_out if images is None else np.asarray(images, np.intp)
    class_changes = np.count_nonzero(np.diff(dataset.labels[images]))
    stored_by_class = class_changes < max(len(dataset.classes), len(images) / 10)
    return np.random.default_rng(0).permutation(images) if stored_by_class else images
