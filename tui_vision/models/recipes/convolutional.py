"""Networks of learned kernels.

`strided` is the ordinary kind, and a shift changes its answer. `convnet` is built so that it cannot see a wrapped
shift, and `robust` learns not to mind one.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tui_vision.core import Array
from tui_vision.core.geometry import resize
from tui_vision.core.window import Window
from tui_vision.data.dataset import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput, Training, Weights
from tui_vision.models.network.augmentation import Variety
from tui_vision.models.network.centring import centre
from tui_vision.models.network.graph import Layer, Network
from tui_vision.models.network.layers import dense, relu
from tui_vision.models.network.planes import as_planes
from tui_vision.models.network.rows import shuffled
from tui_vision.models.network.spatial import (
    HALVING,
    SIDE,
    WRAPPED,
    ZERO_PADDED,
    convolution,
    flatten,
    global_max,
    max_pool,
    normalise,
)
from tui_vision.models.network.stages import Stage, stage_outputs
from tui_vision.models.network.trainer import Schedule, Trainer
from tui_vision.models.recipes.sizing import shards_for, within, working_shape
from tui_vision.models.recipes.training_set import in_channels, in_memory, read_then_train

BATCH = 64
FIRST_KERNELS = "0.kernels"  # their name among the weights
PIXELS_AT_ONCE = 75_000
SCARCE = 5000  # Fewer training images than this show too few of the shapes that a class can take.
# Red, green and blue mostly rise and fall together, so a network would learn from brightness and hardly at all
# from colour. This matrix keeps each pixel's mean, and multiplies how far each channel lies from it.
SATURATION = 4
_SATURATE = (1 / 3 + SATURATION * (np.eye(3) - 1 / 3)).astype(np.float32)


class Convnet:
    """Three wrapped convolutions and a global maximum, trained on the images as they are."""

    epochs, most_images, smoothing = 25, 300_000, 0.1
    variety: Variety | None = None
    unpooled_area = 100  # Images up to this many pixels are never pooled.

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.shape, self.colour = dataset, working_shape(dataset.shape), dataset.colour
        self.images_at_once = within(1, PIXELS_AT_ONCE / math.prod(dataset.shape), 192)
        readout = partial(dense, units=len(dataset.classes), role="readout")
        self.stages = [*self._trunk(), self._head(), Stage("scores", [readout])]
        layers = [layer for stage in self.stages for layer in stage.layers]
        self.network = Network(layers, self._inputs, within(1, PIXELS_AT_ONCE / math.prod(self.shape), 192))

    def schedule(self) -> Schedule:
        images = within(300 * BATCH, self.epochs * len(self.dataset.train), self.most_images)
        shards = shards_for(images * math.prod(self.shape))
        return Schedule(images // (BATCH * shards), BATCH, shards, smoothing=self.smoothing, variety=self.variety)

    def train(self) -> Training:
        return read_then_train(in_memory(self.dataset, self.shape, self.colour), self._train_on)

    def scores(self, weights: Weights, images: Array) -> Array:
        return self.network.scores(weights, images)

    def settings(self, dataset: Dataset) -> Weights:
        """What is decided from the data before training, and kept with the weights."""
        return {}

    def _train_on(self, dataset: Dataset) -> Training:
        weights = yield from Trainer(
            self.network, self.schedule(), dataset, dataset.train, self.settings(dataset)
        ).run()
        return weights | {"kernels": first_kernels(weights)}

    def _trunk(self) -> list[Stage]:
        area, side, classes = math.prod(self.shape), min(self.shape), len(self.dataset.classes)
        if area <= self.unpooled_area or side < 4:
            return [_stage(1, 16), _stage(2, 24), _stage(3, within(32, classes, 128))]
        first = _stage(1, 16, pooled=area > 300 and side >= 8)
        return [first, _stage(2, 32, pooled=True), _stage(3, within(64, classes, 128))]

    def _head(self) -> Stage:
        return Stage("global pool", [global_max])

    def _inputs(self, weights: Weights, images: Array) -> Array:
        """Images -> (row, channel, column, image) maps."""
        ink = self._ink(images)
        if is_centred(weights):
            ink = centre(ink)
        if ink.shape[2:] != self.shape:
            ink = resize(ink, *self.shape)
        if self.colour:
            ink = (_SATURATE @ ink.reshape(len(ink), 3, -1)).reshape(ink.shape)
        return ink.transpose(2, 1, 3, 0)

    def _ink(self, images: Array) -> Array:
        """(n, c, h, w) planes in which the background is 0."""
        return (as_planes(in_channels(images, self.colour)) - self.dataset.background) / self.dataset.scale


class Robust(Convnet):
    """The same convolutions under a hidden layer that knows where things are, trained on altered copies."""

    epochs, most_images, smoothing = 100, 500_000, 0.2
    unpooled_area = 36

    def __init__(self, dataset: Dataset) -> None:
        self.on_photographs = dataset.colour and min(working_shape(dataset.shape)) >= 16 and not dataset.on_plain_ground
        super().__init__(dataset)
        is_scarce = len(dataset.train) < SCARCE
        self.variety = Variety(reshaped=0.45, moved=0.9, moved_anywhere=0.1) if is_scarce else Variety()
        if self.on_photographs:  # They have no strokes, and a long wrapped shift would cut their subject in two.
            self.variety = Variety(bent=0.4, moved=0.9, wrapped=0.15, moved_anywhere=0, restroked=0)
            self.most_images = 360_000  # Each costs more, and this keeps the time about the same.

    def schedule(self) -> Schedule:
        # Fewer than half are mirrored, so that where a mirror swaps two classes, the originals say which is which.
        return replace(super().schedule(), mirrored=round(0.4 * BATCH) if self.on_photographs else 0)

    def settings(self, dataset: Dataset) -> Weights:
        """Centring helps where figures stand clear of the border. One that fills the frame has no steady centre."""
        mass = np.abs(self._ink(dataset.images[shuffled(dataset.train)[:256]])).mean(axis=(0, 1))
        rim = np.concatenate([mass[0], mass[-1], mass[:, 0], mass[:, -1]])
        return {} if rim.mean() < 0.15 * mass.mean() else {"uncentred": np.array(True)}

    def _trunk(self) -> list[Stage]:
        if not self.on_photographs:
            return super()._trunk()
        # The parts of a photograph's subject can be anywhere, so more depth is worth more than a finer last map.
        stage = partial(_stage, window=ZERO_PADDED)
        return [stage(1, 24, pooled=True), stage(2, 48, pooled=True), stage(3, 64, pooled=True), stage(4, 96)]

    def _head(self) -> Stage:
        return _hidden_layer(len(self.dataset.classes))


class Strided(Convnet):
    """The network of a first course: convolve with zero padding and pool by 2, twice, and then a hidden layer."""

    epochs, most_images = 15, 120_000

    def settings(self, dataset: Dataset) -> Weights:
        return {"uncentred": np.array(True)}

    def _trunk(self) -> list[Stage]:
        def convolve(channels: int) -> list[Layer]:
            return [partial(convolution, channels=channels, window=ZERO_PADDED), normalise, relu]

        if min(self.shape) < 4:
            raise InputError("strided halves its images twice, and these are too small or too narrow; use convnet")
        first = [Stage("conv 1", convolve(16), [ZERO_PADDED]), Stage("pool 1", [max_pool], [HALVING])]
        # In a tiny image every cell of the second convolution reads the padding, so any shift changes all of them.
        # Shown alone, it would take the blame that belongs to the pooling.
        if min(self.shape) < 16:
            return [*first, Stage("conv+pool 2", [*convolve(32), max_pool], [ZERO_PADDED, HALVING])]
        return [*first, Stage("conv 2", convolve(32), [ZERO_PADDED]), Stage("pool 2", [max_pool], [HALVING])]

    def _head(self) -> Stage:
        return _hidden_layer(len(self.dataset.classes))


def _stage(number: int, channels: int, pooled: bool = False, window: Window = WRAPPED) -> Stage:
    convolve: Layer = partial(convolution, channels=channels, window=window)
    if pooled:
        return Stage(f"conv+pool {number}", [convolve, max_pool, normalise, relu], [window, HALVING])
    return Stage(f"conv {number}", [convolve, normalise, relu], [window])


def _hidden_layer(classes: int) -> Stage:
    return Stage("dense", [flatten, partial(dense, units=within(96, 2 * classes, 256)), relu])


@dataclass(frozen=True, eq=False)
class ConvnetLayers:
    """The inside of one of these networks, once it is trained."""

    convnet: Convnet
    weights: Weights

    @property
    def recentres(self) -> bool:
        return is_centred(self.weights)

    @property
    def first_kernels(self) -> Array:
        return first_kernels(self.weights)

    def outputs(self, images: Array) -> list[LayerOutput]:
        inputs = self.convnet.network.inputs(self.weights, images)
        if self.convnet.shape == self.convnet.dataset.shape:
            return stage_outputs(self.convnet.stages, self.weights, inputs)
        # Shrinking is a stride too, and is the first thing to lose a shift.
        cell = math.sqrt(math.prod(self.convnet.dataset.shape) / math.prod(self.convnet.shape))
        return stage_outputs([Stage("shrink", []), *self.convnet.stages], self.weights, inputs, cell)


def is_centred(weights: Weights) -> bool:
    return "uncentred" not in weights


def first_kernels(weights: Weights) -> Array:
    """A copy of the kernels that look at the image itself: (k, 3, 3), or (k, 3, 3, 3) with the colours last."""
    kernels = weights[FIRST_KERNELS]
    kernels = kernels.reshape(len(kernels), SIDE, SIDE, -1)
    return kernels[..., 0].copy() if kernels.shape[-1] == 1 else kernels @ _SATURATE
