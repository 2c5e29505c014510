"""A convnet that learns in small steps, to be watched."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

from tui_vision.core import Array
from tui_vision.data.dataset import Dataset
from tui_vision.models.builtin import check_learnable
from tui_vision.models.network.augmentation import Variety
from tui_vision.models.network.rows import set_aside
from tui_vision.models.network.trainer import Trainer
from tui_vision.models.recipes.convolutional import FIRST_KERNELS, Convnet, first_kernels
from tui_vision.models.recipes.sizing import within
from tui_vision.models.recipes.training_set import in_memory

CHECKED = 160  # images behind each point of a curve
MOST_PHOTOGRAPHS = 3000  # Few, since someone is waiting to watch.


@dataclass(frozen=True, eq=False)
class Snapshot:
    step: int
    steps: int
    images_seen: int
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
        dataset, recipe = self._in_memory, self._recipe
        rows, validation = set_aside(dataset.train, CHECKED)
        steps, updates_a_step = within(120, len(rows) / 100, 300), within(2, 256 / math.prod(dataset.shape), 4)
        schedule = replace(recipe.schedule(), steps=steps * updates_a_step, shards=1, smoothing=0, variety=self.variety)
        # A long warm-up spreads the first leap in accuracy over enough steps to see, and plain momentum makes
        # kernels that can be recognised.
        schedule = replace(schedule, warm_up=0.5, plain=(FIRST_KERNELS,))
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
            yield Snapshot(step, steps, seen, first_kernels(trainer.weights), on_train, on_validation, loss)
