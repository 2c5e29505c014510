"""Models and photographs that tests can see through."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy.special import softmax

from tui_vision.data.framing import Framing


@dataclass(eq=False)
class Spy:
    """A model made of a function from images to scores. It keeps count of what it is given."""

    scores: Callable
    classes: tuple = ("a", "b")
    framing: Framing = Framing()
    white: float = 255.0
    knows_data: bool = True
    learned_here: bool = False
    reads_figures: bool = False
    feeding: tuple = ()
    layers: None = None
    batch_sizes: list = field(default_factory=list)

    def probabilities(self, images):
        self.batch_sizes.append(len(images))
        return softmax(self.scores(images), axis=1)


def linear(shape, classes, **how):
    """Random weights, so that the answer turns on every pixel."""
    weights = np.random.default_rng(0).normal(size=(int(np.prod(shape)), classes))
    weights -= weights.mean(axis=0)
    names = tuple(map(str, range(classes)))
    return Spy(lambda images: images.reshape(len(images), -1) @ weights / len(weights), names, **how)


def write_photographs(folder, count, classes=2):
    """Smooth colour pictures, no two of the same size."""
    random = np.random.default_rng(0)
    for number in range(count):
        (path := folder / str(number % classes) / f"{number:03}.png").parent.mkdir(parents=True, exist_ok=True)
        patches = Image.fromarray(random.integers(0, 256, (12, 12, 3), np.uint8))
        patches.resize((300 + 7 * number, 240 + number), Image.Resampling.BICUBIC).save(path, compress_level=0)
    return folder
