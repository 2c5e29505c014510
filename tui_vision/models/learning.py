"""A convnet that learns in small steps, to be watched."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.core.kernels import EDGE_BANK
from tui_vision.data.dataset import Dataset
from tui_vision.models.builtin import check_learnable
from tui_vision.models.network.augmentation import Variety
from tui_vision.models.network.rows import set_aside, shuffled
from tui_vision.models.network.trainer import Trainer
from tui_vision.models.recipes.convolutional import FIRST_KERNELS, Convnet, first_kernels
from tui_vision.models.recipes.sizing import within
from tui_vision.models.recipes.training_set import at_size, in_memory

CHECKED = 160  # images behind each point of a curve
MOST_PHOTOGRAPHS = 3000  # Reading more would keep the viewer waiting.
# In a smaller image a stroke is a pixel or two wide, and has no edge that a kernel could learn. It is enlarged.
SMALLEST_SIDE = 16
MOST_ENLARGED = 30_000
GRAIN = 0.1  # A kernel that depends on one pixel is misled by noise, and one that compares whole rows is not.
BALANCING = 0.3
_TINTS = {  # what a kernel's red, green and blue weights look for
    **{"red": (2, -1, -1), "green": (-1, 2, -1), "blue": (-1, -1, 2), "light": (1, 1, 1), "orange": (1, 0, -1)},
    **{"cyan": (-2, 1, 1), "purple": (1, -2, 1), "yellow": (1, 1, -2), "dark": (-1, -1, -1)},
    **{"pink": (1, -1, 0), "lime": (0, 1, -1)},
}
ALIKE = 0.8  # the cosine between a kernel and a pattern; about one random kernel in fifty reaches it


@dataclass(frozen=True, eq=False)
class Snapshot:
    step: int
    steps: int
    images_seen: int
    shape: tuple[int, int]  # of the images as the network sees them
    kernels: Array  # of the first layer: (k, 3, 3), or (k, 3, 3, 3) with the colours last
    train_accuracy: tuple[float, ...]  # on unaltered images, at step 0 and every step since
    validation_accuracy: tuple[float, ...]
    loss: float  # over the images of this step


class Learner:
    """`convnet` from random weights, with or without altered copies. It validates on some of the training images."""

    def __init__(self, dataset: Dataset, augment: bool) -> None:
        check_learnable(dataset)
        self.dataset, self.variety = dataset, Variety() if augment else None
        self._recipe = Convnet(dataset)
        self._in_memory: Dataset | None = None

    def read(self) -> Iterator[float]:
        """Bring the images into memory, and yield the share that is read. If this is left out, `steps` does it."""
        if self._in_memory is None:
            self._in_memory = yield from in_memory(
                self.dataset, self._recipe.shape, self._recipe.colour, MOST_PHOTOGRAPHS
            )

    def steps(self) -> Iterator[Snapshot]:
        """The untrained network, and then the network after each step. Every call starts afresh."""
        list(self.read())
        assert self._in_memory is not None
        dataset = _enlarged(self._in_memory)
        recipe = self._recipe if dataset is self._in_memory else Convnet(dataset)
        rows, validation = set_aside(dataset.train, CHECKED)
        steps, updates_a_step = within(120, len(rows) / 100, 300), within(2, 256 / math.prod(dataset.shape), 4)
        schedule = replace(recipe.schedule(), steps=steps * updates_a_step, shards=1, smoothing=0, variety=self.variety)
        # A long warm-up spreads the first leap in accuracy over enough steps to see, and plain momentum makes
        # kernels that can be recognised.
        schedule = replace(schedule, warm_up=0.5, plain=(FIRST_KERNELS,))
        if dataset.on_plain_ground:  # On photographs, these two would cost much of the accuracy.
            schedule = replace(schedule, grain=GRAIN, balancing=BALANCING)
        trainer = Trainer(recipe.network, schedule, dataset, rows, {})

        losses, loss = trainer.steps(), math.log(len(dataset.classes))  # At first, every class is equally likely.
        on_train: tuple[float, ...] = ()
        on_validation: tuple[float, ...] = ()
        for step in range(steps + 1):
            if step:
                loss = fmean(islice(losses, updates_a_step))
            on_train += (trainer.accuracy(rows[:CHECKED]),)
            on_validation += (trainer.accuracy(validation),)
            seen = step * updates_a_step * schedule.batch
            kernels = first_kernels(trainer.weights)
            yield Snapshot(step, steps, seen, recipe.shape, kernels, on_train, on_validation, loss)


def _enlarged(dataset: Dataset) -> Dataset:
    factor = SMALLEST_SIDE // max(dataset.shape)
    if factor < 2:
        return dataset
    rows = np.sort(shuffled(dataset.train)[:MOST_ENLARGED])
    images = at_size(dataset.images[rows], (factor * dataset.shape[0], factor * dataset.shape[1]))
    places = np.arange(len(rows))
    return Dataset(dataset.name, images, dataset.labels[rows], dataset.classes, places, places[:0], dataset.scale)


class Likeness(NamedTuple):
    pattern: str  # "edge" or the name of a colour; empty if the kernel is like neither
    cosine: float


def likeness(kernel: Array) -> Likeness:
    """Which plain pattern a 3×3 kernel is most like: an edge, or one colour all over.

    >>> likeness(np.array([[1, 2, 1], [0, 0, 0], [-1, -1, -2]])).pattern, likeness(np.eye(3)).pattern
    ('edge', '')
    """
    channels = np.atleast_3d(kernel)
    unit = channels / (np.linalg.norm(channels) + 1e-12)
    # The same edge may be strong in one colour and weak in another, so each channel has its own share of it.
    edges = np.tensordot(EDGE_BANK[:4], unit, axes=2) / np.linalg.norm(EDGE_BANK[:4], axis=(1, 2))[:, None]
    cosines = {"edge": np.linalg.norm(edges, axis=1).max()}
    if kernel.ndim == 3:
        tint = unit.sum(axis=(0, 1)) / 3
        cosines[max(_TINTS, key=lambda name: tint @ _TINTS[name] / np.linalg.norm(_TINTS[name]))] = np.linalg.norm(tint)
    pattern = max(cosines, key=cosines.__getitem__)
    return Likeness(pattern if cosines[pattern] >= ALIKE else "", float(cosines[pattern]))
