"""The one scoring routine: a model's answers on the held-out images, in each of several poses."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.core.alterations import alter_each
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Model

BATCH_PIXELS = 1_000_000  # the most that a model is handed at once
FIRST_STEP_PIXELS = 40_000


@dataclass(frozen=True, eq=False)
class Survey:
    """The answers so far. It covers more images as it goes, and always in every pose."""

    poses: tuple[Alteration, ...]
    total: int  # images, when it is complete
    images: Array  # (covered,) indices into the data set
    truth: Array  # (covered,)
    answers: Array  # (poses, covered)
    right: Array  # (poses,) counts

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

    def images_in_cell(self, truth: int, answer: int) -> Array:
        return np.sort(self.images[(self.truth == truth) & (self.answers[0] == answer)])

    def only(self, poses: Sequence[Alteration]) -> "Survey":
        places = {pose: place for place, pose in enumerate(self.poses)}
        rows = [places[pose] for pose in poses]
        return Survey(tuple(poses), self.total, self.images, self.truth, self.answers[rows], self.right[rows])

    def beside(self, other: "Survey") -> "Survey":
        """This survey's poses and then the other's, on the images that both cover."""
        covered = min(self.covered, other.covered)
        answers, truth = np.vstack([self.answers[:, :covered], other.answers[:, :covered]]), self.truth[:covered]
        right = (answers == truth).sum(axis=1)
        return Survey(self.poses + other.poses, self.total, self.images[:covered], truth, answers, right)

    @property
    def near_chance(self) -> bool:
        """Whether the first pose scores little better than always naming the commonest class."""
        chance = np.bincount(self.truth).max() / self.covered
        return bool(self.covered >= min(self.total, 100) and self.accuracies[0] < chance + 0.15 * (1 - chance))


def survey(
    model: Model, dataset: Dataset, poses: Sequence[Alteration], limit: int | None = None, pace: float = 0.5
) -> Iterator[Survey]:
    """Yield a growing survey about every `pace` seconds. The last one is complete."""
    if not dataset.classes:
        raise InputError(f"{dataset.name} has no labels, so there is nothing to score against")
    images = scoring_order(dataset)[:limit]
    truth = dataset.labels[images]
    answers = np.empty((len(poses), len(images)), np.min_scalar_type(len(dataset.classes)))
    right = np.zeros(len(poses), np.intp)
    pixels = math.prod(dataset.shape)
    covered, step = 0, max(1, FIRST_STEP_PIXELS // (pixels * len(poses)))
    while covered < len(images):
        started, part = time.perf_counter(), slice(covered, covered + step)
        answers[:, part] = answers_in_poses(model, dataset, dataset.images[images[part]], poses)
        right = right + (answers[:, part] == truth[part]).sum(axis=1)
        covered = min(covered + step, len(images))
        on_pace = int(step * pace / (time.perf_counter() - started))
        step = max(1, min(on_pace, 8 * step, BATCH_PIXELS // pixels))
        yield Survey(tuple(poses), len(images), images[:covered], truth[:covered], answers[:, :covered], right)


def answers_in_poses(model: Model, dataset: Dataset, images: Array, poses: Sequence[Alteration]) -> Array:
    """(poses, images): the class that the model names for each image in each pose."""
    altered = alter_each(images, poses, dataset.scale, dataset.background)
    answers = []
    while batch := list(islice(altered, max(1, BATCH_PIXELS // images.size))):
        answers.append(model.probabilities(np.concatenate(batch)).argmax(axis=1))
    return np.concatenate(answers).reshape(len(poses), len(images))


def scoring_order(dataset: Dataset) -> Array:
    """The held-out images, in an order whose every beginning is a fair sample."""
    class_changes = np.count_nonzero(np.diff(dataset.labels[dataset.held_out]))
    stored_by_class = class_changes < max(len(dataset.classes), len(dataset.held_out) / 10)
    return np.random.default_rng(0).permutation(dataset.held_out) if stored_by_class else dataset.held_out
