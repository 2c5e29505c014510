"""Networks of learned kernels: `convnet`, which cannot see a wrapped shift, and `robust`, which learns not to mind."""

import math
from functools import partial

import numpy as np

from tui_vision.core import Array
from tui_vision.data.dataset import Dataset
from tui_vision.models.model import Training, Weights
from tui_vision.models.network.augmentation import Variety
from tui_vision.models.network.centring import centre
from tui_vision.models.network.graph import Layer, Network
from tui_vision.models.network.layers import dense, relu
from tui_vision.models.network.rows import shuffled
from tui_vision.models.network.spatial import SIDE, convolution, flatten, global_max, max_pool, normalise
from tui_vision.models.network.trainer import Schedule, Trainer
from tui_vision.models.recipes.sizing import shards_for, shrink, shrunk_training_set, within, working_shape

BATCH = 64
SCARCE = 5000  # Fewer training images than this show too few of the shapes that a class can take.


class Convnet:
    """Three wrapped convolutions and a global maximum, trained on the images as they are."""

    epochs, most_images, smoothing = 25, 300_000, 0.1
    variety: Variety | None = None
    unpooled_area = 100  # Images up to this many pixels are never pooled.

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.shape = dataset, working_shape(dataset.shape)
        self.images_at_once = within(1, 75_000 / math.prod(dataset.shape), 192)
        readout = partial(dense, units=len(dataset.classes), role="readout")
        self.network = Network([*self._trunk(), *self._head(), readout], self._inputs, self.images_at_once)

    def schedule(self) -> Schedule:
        images = within(300 * BATCH, self.epochs * len(self.dataset.train), self.most_images)
        shards = shards_for(images * math.prod(self.shape))
        return Schedule(images // (BATCH * shards), BATCH, shards, smoothing=self.smoothing, variety=self.variety)

    def train(self) -> Training:
        dataset = shrunk_training_set(self.dataset)
        weights = yield from Trainer(self.network, self.schedule(), dataset, dataset.train, self.settings()).run()
        return weights | {"kernels": first_kernels(weights)}

    def scores(self, weights: Weights, images: Array) -> Array:
        return self.network.scores(weights, images)

    def _trunk(self) -> list[Layer]:
        def stage(channels: int, pooled: bool = False) -> list[Layer]:
            return [partial(convolution, channels=channels), *[max_pool] * pooled, normalise, relu]

        area, side, classes = math.prod(self.shape), min(self.shape), len(self.dataset.classes)
        if area <= self.unpooled_area or side < 4:
            return [*stage(16), *stage(24), *stage(within(32, classes, 128))]
        first = stage(16, pooled=area > 300 and side >= 8)
        return [*first, *stage(32, pooled=True), *stage(within(64, classes, 128))]

    def _head(self) -> list[Layer]:
        return [global_max]

    def settings(self) -> Weights:
        """What is decided from the data before training, and kept with the weights."""
        return {}

    def _inputs(self, weights: Weights, images: Array) -> Array:
        ink = self._ink(images)
        return shrink(ink if "uncentred" in weights else centre(ink), self.shape).transpose(1, 2, 0)[:, None]

    def _ink(self, images: Array) -> Array:
        return (images.astype(np.float32) - self.dataset.background) / self.dataset.scale


class Robust(Convnet):
    """The same convolutions under a hidden layer that knows where things are, trained on altered copies."""

    epochs, most_images, smoothing = 100, 500_000, 0.2
    unpooled_area = 36

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        is_scarce = len(dataset.train) < SCARCE
        self.variety = Variety(reshaped=0.45, moved=0.9, moved_anywhere=0.1) if is_scarce else Variety()

    def _head(self) -> list[Layer]:
        return [flatten, partial(dense, units=within(96, 2 * len(self.dataset.classes), 256)), relu]

    def settings(self) -> Weights:
        """Centring helps where figures stand clear of the border. One that fills the frame has no steady centre."""
        mass = np.abs(self._ink(self.dataset.images[shuffled(self.dataset.train)[:256]])).mean(axis=0)
        rim = np.concatenate([mass[0], mass[-1], mass[:, 0], mass[:, -1]])
        return {} if rim.mean() < 0.15 * mass.mean() else {"uncentred": np.array(True)}


def first_kernels(weights: Weights) -> Array:
    """A (k, 3, 3) copy of the kernels that look at the image itself."""
    return weights["0.kernels"].reshape(-1, SIDE, SIDE).copy()
