"""`convnet` and `robust`: one network of learned kernels, trained without and with altered copies."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tui_vision.core import Array, Dials
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.centring import centre
from tui_vision.models.network.graph import Layer
from tui_vision.models.network.layers import dense, relu
from tui_vision.models.network.spatial import SIDE, convolution, global_mean, max_pool, normalise
from tui_vision.models.network.trainer import Network, Schedule, Trainer
from tui_vision.models.recipes.sizing import shrink, shrunk_training_set, within, working_shape


def convnet(dataset: Dataset, dials: Dials) -> "Convolutional":
    return Convolutional(dataset, epochs=20, most_images=180_000, augment=False)


def robust(dataset: Dataset, dials: Dials) -> "Convolutional":
    return Convolutional(dataset, epochs=80, most_images=480_000, augment=True)


@dataclass(frozen=True)
class Convolutional:
    dataset: Dataset
    epochs: int
    most_images: int
    augment: bool

    @property
    def images_at_once(self) -> int:
        return within(1, 50_000 / math.prod(self.dataset.shape), 128)

    @cached_property
    def network(self) -> Network:
        layers: list[Layer] = []
        for channels, pooled in self._stages():
            layers += [partial(convolution, channels=channels), *[max_pool] * pooled, normalise, relu]
        layers += [global_mean, partial(dense, units=len(self.dataset.classes), role="readout")]
        return Network(layers, self._inputs, self.images_at_once)

    @property
    def schedule(self) -> Schedule:
        shards = 2 if math.prod(self.dataset.shape) > 200 else 1
        images = min(self.epochs * len(self.dataset.train), self.most_images)
        return Schedule(max(200, images // (64 * shards)), 64, shards, 0.02, 0.002, 0.1, self.augment)

    def train(self) -> Training:
        dataset, schedule = shrunk_training_set(self.dataset), self.schedule
        trainer = Trainer(self.network, schedule, dataset, dataset.train, {})
        for step, _ in enumerate(trainer.steps()):
            yield step / schedule.steps
        return trainer.weights | {"kernels": first_kernels(trainer.weights)}

    def scores(self, weights: Weights, images: Array) -> Array:
        return self.network.scores(weights, images)

    def _stages(self) -> list[tuple[int, bool]]:
        if min(working_shape(self.dataset.shape)) >= 16:
            return [(16, True), (32, True), (64, False), (64, False)]
        return [(16, False), (32, True), (64, False), (64, False)]

    def _inputs(self, weights: Weights, images: Array) -> Array:
        ink = (images.astype(np.float32) - self.dataset.background) / self.dataset.scale
        return shrink(centre(ink), working_shape(self.dataset.shape)).transpose(1, 2, 0)[:, None]


def first_kernels(weights: Weights) -> Array:
    """A (k, 3, 3) copy of the kernels that look at the image itself."""
    return weights["0.kernels"].reshape(-1, SIDE, SIDE).copy()
