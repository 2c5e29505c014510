"""Training: show the network a batch, measure the loss, and move every weight a little way downhill."""

from __future__ import annotations  # Naming numpy.random would import it, and slow every launch.

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.workers import in_parallel, single_threaded_blas
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.augmentation import Variety, augment
from tui_vision.models.network.graph import Network, forward
from tui_vision.models.network.layers import cross_entropy
from tui_vision.models.network.mirroring import SWAPS, mirror_first, swap_classes
from tui_vision.models.network.optimiser import Optimiser
from tui_vision.models.network.rows import in_blocks

COLOUR_IMAGES_AT_ONCE = 32


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int  # images per shard
    shards: int = 1  # Threads share these out. The number is fixed, so that every machine gets the same result.
    rate: float = 0.02  # Adam's
    forgetting: float = 12.0  # weight decay, summed over the steps
    smoothing: float = 0.0
    variety: Variety | None = None  # of altered copies
    mirrored: int = 0  # how many of each batch are mirror images
    warm_up: float = 0.05  # as a share of the steps
    grain: float = 0.0  # the noise added to each pixel, as a share of white
    plain: tuple[str, ...] = ()  # the weights that learn by plain momentum
    balancing: float = 0.0  # how hard each of those kernels is pulled towards weights that add up to zero

    def pace(self, step: int) -> float:
        """The share of the full rate: a straight line up, and then another down to nothing."""
        return min((step + 1) / self.warm_up, (self.steps - step) / (1 - self.warm_up), self.steps) / self.steps


class Trainer:
    """Teaches `weights`, in place, from some rows of a data set."""

    def __init__(self, network: Network, schedule: Schedule, dataset: Dataset, rows: Array, weights: Weights) -> None:
        self.network, self.schedule, self.dataset, self.rows, self.weights = network, schedule, dataset, rows, weights
        self.accuracy(rows[:1])  # The first pass creates the weights.
        if schedule.mirrored:
            weights[SWAPS] = np.zeros((len(dataset.classes),) * 2, np.float32)

    def run(self) -> Training:
        for step, _ in enumerate(self.steps(), 1):
            yield step / self.schedule.steps
        return self.weights

    def steps(self) -> Iterator[float]:
        """Take each step of the schedule, and yield its loss."""
        schedule = self.schedule
        decay = min(schedule.forgetting / schedule.steps, 0.01)
        optimiser = Optimiser(self.weights, schedule.rate, decay, schedule.plain, schedule.balancing)
        random = np.random.default_rng(0)
        needed = schedule.steps * schedule.shards * schedule.batch
        epochs = [random.permutation(self.rows) for _ in range(math.ceil(needed / len(self.rows)))]
        for step, shards in enumerate(np.concatenate(epochs)[:needed].reshape(schedule.steps, schedule.shards, -1)):
            with single_threaded_blas():
                jobs = list(zip(shards, random.spawn(len(shards)), strict=True))
                losses, gradients = zip(*in_parallel(self._gradients, jobs), strict=True)
                mean = {key: reduce(np.add, (shard[key] for shard in gradients)) / len(shards) for key in gradients[0]}
                optimiser.step(mean, schedule.pace(step))
            yield sum(losses) / len(shards)

    def accuracy(self, rows: Array) -> float:
        def right(block: Array) -> int:
            answers = self.network.scores(self.weights, self.dataset.images[block]).argmax(axis=0)
            return int((answers == self.dataset.labels[block]).sum())

        with single_threaded_blas():
            return sum(map(right, in_blocks(rows, self.network.images_at_once))) / len(rows)

    def _gradients(self, job: tuple[Array, np.random.Generator]) -> tuple[float, Weights]:
        rows, random = job
        images = mirror_first(self.dataset.images[rows], self.schedule.mirrored)
        if variety := self.schedule.variety:
            images = self._altered(images, variety, random)
        inputs = self.network.inputs(self.weights, images)
        if self.schedule.grain:
            inputs = inputs + self.schedule.grain * random.standard_normal(inputs.shape, np.float32)
        scores, backpropagate = forward(self.network.layers, self.weights, inputs, learning=True)
        if not self.schedule.mirrored:
            loss, gradient = cross_entropy(scores, self.dataset.labels[rows], self.schedule.smoothing)
            return loss, backpropagate(gradient)
        scores, swap_back = swap_classes(scores, self.weights[SWAPS], self.schedule.mirrored)
        loss, gradient = cross_entropy(scores, self.dataset.labels[rows], self.schedule.smoothing)
        gradient, of_swaps = swap_back(gradient)
        return loss, backpropagate(gradient) | of_swaps

    def _altered(self, images: Array, variety: Variety, random: np.random.Generator) -> Array:
        # A colour batch goes in pieces, small enough for their working memory to be reused.
        pieces = in_blocks(images, COLOUR_IMAGES_AT_ONCE) if self.dataset.colour else [images]
        altered = [augment(piece, variety, random, self.dataset.scale, self.dataset.background) for piece in pieces]
        return np.concatenate(altered)
