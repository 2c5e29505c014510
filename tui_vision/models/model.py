"""What the rest of the product needs from a classifier."""

from typing import Any, Protocol

from numpy.typing import NDArray


class Model(Protocol):
    def probabilities(self, images: NDArray[Any]) -> NDArray[Any]:
        """(n, height, width) images from 0 to the data's scale -> (n, classes) rows that sum to one."""
        ...
