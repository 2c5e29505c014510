"""What the rest of the product needs from a classifier."""

from collections.abc import Generator, Hashable
from typing import Any, Protocol

from numpy.typing import NDArray

# All that a model has learned.
Weights = dict[str, NDArray[Any]]
# Yields the share of the work that is done, from 0 to 1, and returns what was learned.
Training = Generator[float, None, Weights]


class Model(Hashable, Protocol):
    def probabilities(self, images: NDArray[Any]) -> NDArray[Any]:
        """(n, height, width) images from 0 to the data's scale -> (n, classes) rows that sum to one."""
        ...
