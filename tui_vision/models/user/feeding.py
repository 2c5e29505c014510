"""What goes into a user's model, and what comes out of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_vision.data import Dataset
from tui_vision.errors import InputError

Answer = tuple[Any, Sequence[object] | None]  # the scores, and the class of each column if the model names them
Scorer = Callable[[NDArray[np.float32]], Answer]  # from (n, height, width, channels) scaled images

_NUMBER = r"[-+]?(?:\d{1,9}(?:\.\d+)?|\.\d+)"
_NUMBERS = rf"{_NUMBER}(?:,{_NUMBER},{_NUMBER})?"


@dataclass(frozen=True)
class Scaling:
    """`images * gain + bias`, with one of each or one a colour channel."""

    gain: NDArray[Any]
    bias: NDArray[Any]

    @property
    def channels(self) -> int:
        return max(self.gain.size, self.bias.size)

    def __call__(self, images: NDArray[Any]) -> NDArray[np.float32]:
        """Always a new array, so that a model may write over it."""
        return np.asarray(images[..., None] * self.gain + self.bias, np.float32)


def parse_scaling(text: str | None, dataset: Dataset) -> Scaling:
    """`LOW..HIGH` is what black and white become. `mean=M,std=S` standardises 0..1, as torchvision does."""
    if text is None:
        return Scaling(np.ones(1, np.float32), np.array([dataset.offset], np.float32))
    spec = text.replace(" ", "").lower()
    if ends := re.fullmatch(rf"({_NUMBER})\.\.({_NUMBER})", spec):
        low, high = np.array(ends.groups(), float)[:, None]
        if low != high:
            return Scaling((high - low) / dataset.scale, low)
    if moments := re.fullmatch(f"mean=({_NUMBERS}),std=({_NUMBERS})", spec):
        mean, std = (np.array(numbers.split(","), float) for numbers in moments.groups())
        if (std > 1e-9).all():
            return Scaling(1 / (std * dataset.scale), -mean / std)
    raise InputError(f"--input-scale {text!r} should be a range such as 0..1 or -1..1, or like mean=0.1307,std=0.3081")


def batch_size(values_an_image: int) -> int:
    """How many images a model gets at once: enough to be quick, and few enough that its layers fit in memory."""
    return min(max(1_000_000 // values_an_image, 1), 512)
