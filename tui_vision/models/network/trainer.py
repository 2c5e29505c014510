"""Training: show the network a batch, measure the loss, and move every weight a little way downhill."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.workers import in_parallel, single_threaded_blas
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Weights
from tui_vision.models.network.augmentation import augment
from tui_vision.models.network.graph import Layer, forward
from tui_vision.models.network.layers import cross_entropy
from tui_vision.models.network.optimiser import Optimiser


@dataclass(frozen=True)
class Network:
    layers: Sequence[Layer]
    # (n, h, w) images -> a fresh array for the first layer. It may use the weights, and does not learn.
    inputs: Callable[[Weights, Array], Array]
    images_at_once: int

    def scores(self, weights: Weights, images: Array) -> Array:
        """(class, image) scores, in scratch memory."""
        return forward(self.layers, weights, self.inputs(weights, images))[0]


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int  # images a shard
    shards: int = 1  # Threads share these out. Their number never depends on the machine, so nor does the result.
    rate: float = 0.01
    decay: float = 0.0
    smoothing: float = 0.0
    augment: bool = False

    def pace(self, step: int) -> float:
        """A short warm-up, and then a straight line down to nothing."""
        return min((step + 1) / (0.05 * self.steps), (self.steps - step) / (0.95 * self.steps), 1)


class Trainer:
    """Teaches `weights`, in place, from some rows of a data set."""

    def __init__(self, network: Network, schedule: Schedule, dataset: Dataset, rows: Array, weights: Weights) -> None:
        self.network, self.schedule, self.dataset, self.rows, self.weights = network, schedule, dataset, rows, weights
        self.accuracy(rows[:1])  # The first pass creates the weights.

    def steps(self) -> Iterator[float]:
        """Take each step of the schedule, and yield its loss."""
        schedule = self.schedule
        optimiser = Optimiser(self.weights, schedule.rate, schedule.decay)
        random = np.random.default_rng(SEED)
        needed = schedule.steps * schedule.shards * schedule.batch
        epochs = [random.permutation(self.rows) for _ in range(math.ceil(needed / len(self.rows)))]
        for step, shards in enumerate(np.concatenate(epochs)[:needed].reshape(schedule.steps, schedule.shards, -1)):
            with single_threaded_blas():
                jobs = list(zip(shards, random.spawn(len(shards)), strict=True))
                losses, gradients = zip(*in_parallel(self._gradients, jobs), strict=True)
                mean = {key: sum(shard[key] for shard in gradients) / len(shards) for key in gradients[0]}
                optimiser.step(mean, schedule.pace(step))
            yield sum(losses) / len(shards)

    def accuracy(self, rows: Array) -> float:
        def right(block: Array) -> int:
            answers = self.network.scores(self.weights, self.dataset.images[block]).argmax(axis=0)
            return int((answers == self.dataset.labels[block]).sum())

        size = self.network.images_at_once
        with single_threaded_blas():
            return sum(right(rows[first : first + size]) for first in range(0, len(rows), size)) / len(rows)

    def _gradients(self, job: tuple[Array, np.random.Generator]) -> tuple[float, Weights]:
        rows, random = job
        images = self.dataset.images[rows]
        if self.schedule.augment:
            images = augment(images.astype(np.float32), random, self.dataset.scale, self.dataset.background)
        inputs = self.network.inputs(self.weights, images)
        scores, backpropagate = forward(self.network.layers, self.weights, inputs, learning=True)
        loss, gradient = cross_entropy(scores, self.dataset.labels[rows], self.schedule.smoothing)
        return loss, backpropagate(gradient)


SEED = 0


def set_aside(rows: Array, most: int) -> tuple[Array, Array]:
    """Split rows into those to learn from, and a seeded tenth, of at most `most`, to validate on."""
    shuffled = np.random.default_rng(0).permutation(rows)
    count = min(math.ceil(len(rows) / 10), most)
    return shuffled[count:], shuffled[:count]
