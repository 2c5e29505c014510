"""What an audit found out about one model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.robustness.audit.grid import PoseGrid
from tui_vision.robustness.audit.ranking import failing_columns
from tui_vision.robustness.audit.records import ClassResult, Comparison, Condition, LayerResults, Origin, WorstImage
from tui_vision.robustness.audit.statistics import (
    Estimate,
    Interval,
    estimate_mean,
    estimate_shares,
    paired_test,
)
from tui_vision.robustness.scoring import Survey


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    model: str
    dataset: Dataset
    scope: str  # which of its images were chosen, in words
    grid: PoseGrid
    survey: Survey  # in the grid's poses
    class_names: tuple[str, ...]  # the model's, which begin with the data's classes, in words where it has them
    standard: tuple[Condition, ...]
    curves: Mapping[str, Mapping[float, Estimate]]  # accuracy at each value of each alteration
    layers: Callable[[], LayerResults]  # which are looked into only when a report first shows them
    notes: tuple[str, ...]  # whatever bears on how far the figures can be trusted
    unreadable: int  # pictures that were left out
    origin: Origin
    picture: Callable[[int, Alteration], Array]  # an image in a pose, from 0 to 1
    posed_shape: tuple[int, int]  # of the pixels that a shift counts
    seconds_per_image: float  # in one pose, with the time to read and alter it
    fail_under: float | None = None
    baseline: "Findings | None" = None
    chance_note: str = ""  # the first of `notes`, if a model that was not trained here is near chance
    scale_doubt: str = ""  # a sentence, if it does clearly better in another scale than the one that it shares

    @property
    def images(self) -> int:
        return self.survey.covered

    @property
    def poses(self) -> int:
        return len(self.grid.poses)

    @property
    def accuracy(self) -> float:
        """The share of unaltered images that are right."""
        return self.estimates["accuracy"].value

    @property
    def mean_accuracy(self) -> float:
        """The share of answers that are right, over all poses."""
        return self.estimates["mean_accuracy"].value

    @property
    def worst_case_accuracy(self) -> float:
        """The share of images that are right in every pose."""
        return self.estimates["worst_case_accuracy"].value

    @property
    def consistency(self) -> float:
        """The share of answers that are the same as for the unaltered image."""
        return self.estimates["consistency"].value

    @property
    def intervals(self) -> dict[str, Interval]:
        """The 95% interval of each of those four, by its name."""
        return {name: estimate.interval for name, estimate in self.estimates.items()}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        unaltered, worst_case = estimate_shares([self._right_unaltered.sum(), self._always_right.sum()], self.images)
        same_answers = np.count_nonzero(self.survey.answers == self._unaltered_answers, axis=0)
        return {
            "accuracy": unaltered,
            "mean_accuracy": estimate_mean(self._right_poses, self.poses),
            "worst_case_accuracy": worst_case,
            "consistency": estimate_mean(same_answers, self.poses),
        }

    @cached_property
    def classes(self) -> tuple[ClassResult, ...]:
        """Each class that has an audited image, in the data's order."""
        present, places, counts = np.unique(self.survey.truth, return_inverse=True, return_counts=True)
        unaltered = estimate_shares(np.bincount(places, self._right_unaltered), counts)
        worst_case = estimate_shares(np.bincount(places, self._always_right), counts)
        labels = [self.class_names[label] for label in present]
        return tuple(map(ClassResult, labels, present.tolist(), counts.tolist(), unaltered, worst_case))

    @property
    def missing_classes(self) -> tuple[str, ...]:
        """The data's classes that no audited image has. The figures say nothing about them."""
        return tuple(self.dataset.classes[position] for position in self.missing_positions)

    @property
    def missing_positions(self) -> list[int]:
        return sorted(set(range(len(self.dataset.classes))) - {result.position for result in self.classes})

    @property
    def shift_accuracy(self) -> Array:
        """(downs, rights), unrotated."""
        accuracies: Array = self.survey.accuracies.reshape(self.grid.shape)[len(self.grid.rotations) // 2]
        return accuracies

    @property
    def shift_estimates(self) -> list[list[Estimate]]:
        unrotated = self.survey.right.reshape(self.grid.shape)[len(self.grid.rotations) // 2]
        return [estimate_shares(row, self.images) for row in unrotated]

    @property
    def rotation_curve(self) -> dict[float, Estimate]:
        """Accuracy at each of the grid's rotations, unshifted."""
        middle = len(self.grid.shifts) // 2
        right = self.survey.right.reshape(self.grid.shape)[:, middle, middle]
        return dict(zip(self.grid.rotations, estimate_shares(right, self.images), strict=True))

    @property
    def worst_pose(self) -> tuple[Alteration, Estimate]:
        row = int(self.survey.right.argmin())
        return self.grid.poses[row], estimate_shares([self.survey.right[row]], self.images)[0]

    def commonest_mistakes(self, count: int) -> list[tuple[str, str, int]]:
        """(label, answer, times), counted over all poses."""
        return [
            (self.class_names[truth], self.class_names[answer], times)
            for truth, answer, times in self.survey.commonest_mistakes(count)
        ]

    @cached_property
    def worst_images(self) -> tuple[WorstImage, ...]:
        """Every image that is wrong in any pose, the worst first."""
        return self.describe(self.failing_indices)

    @property
    def fragile_images(self) -> tuple[WorstImage, ...]:
        """Those of `worst_images` that are right when unaltered."""
        return self.describe(self.fragile_indices)

    @property
    def failing_indices(self) -> list[int]:
        return list(self._failing_columns)

    @property
    def fragile_indices(self) -> list[int]:
        return [index for index, column in self._failing_columns.items() if self._right_unaltered[column]]

    def describe(self, failing: list[int]) -> tuple[WorstImage, ...]:
        """The smallest failure of each of these images."""
        order = self.grid.smallest_first(self.posed_shape)
        return tuple(self._worst_image(index, order) for index in failing)

    @cached_property
    def against_baseline(self) -> Comparison | None:
        return None if self.baseline is None else self.against(self.baseline)

    def against(self, other: "Findings") -> Comparison:
        """The images that this model fixes and breaks, and whether that is more than chance."""
        images, mine, theirs = np.intersect1d(self.survey.images, other.survey.images, return_indices=True)
        if self.grid != other.grid or not len(images) or not self._has_same_images(other, images):
            raise InputError(f"{self.model} and {other.model} were not audited on the same images in the same poses")
        return Comparison(
            other.model,
            paired_test(images, self._always_right[mine], other._always_right[theirs]),
            paired_test(images, self._right_unaltered[mine], other._right_unaltered[theirs]),
        )

    def _has_same_images(self, other: "Findings", indices: Array) -> bool:
        """Judged by their labels, since two models may need the same pictures in other ranges or sizes."""
        mine, theirs = (np.array(data.classes)[data.labels[indices]] for data in (self.dataset, other.dataset))
        return len(self.dataset.labels) == len(other.dataset.labels) and np.array_equal(mine, theirs)

    def _worst_image(self, index: int, smallest_first: Array) -> WorstImage:
        column = self._failing_columns[index]
        truth, answers = self.survey.truth[column], self.survey.answers[:, column]
        row = smallest_first[(answers[smallest_first] != truth).argmax()]
        pose = self.grid.poses[row]
        where = (f"--index={index}", f"--border={pose.border}", f"--alter={pose}")
        return WorstImage(
            index=index,
            file=self.dataset.files[index] if self.dataset.files else None,
            label=self.class_names[truth],
            answer=self.class_names[answers[row]],
            alteration=pose,
            wrong_poses=self.poses - int(self._right_poses[column]),
            command_words=self.origin.explorer + where if self.origin.explorer else (),
        )

    @cached_property
    def _failing_columns(self) -> dict[int, int]:
        """From each failing image's index to its column of the survey, the worst first."""
        columns = failing_columns(self.survey)
        return dict(zip(self.survey.images[columns].tolist(), columns.tolist(), strict=True))

    @cached_property
    def _right_poses(self) -> Array:
        """For each image, how many poses it is right in."""
        return np.asarray(np.count_nonzero(self.survey.answers == self.survey.truth, axis=0))

    @property
    def _always_right(self) -> Array:
        return np.asarray(self._right_poses == self.poses)

    @property
    def _unaltered_answers(self) -> Array:
        return np.asarray(self.survey.answers[self.grid.unaltered_row])

    @cached_property
    def _right_unaltered(self) -> Array:
        return np.asarray(self._unaltered_answers == self.survey.truth)
