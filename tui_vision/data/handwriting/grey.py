"""The grey images that preparation works on, and making one smaller."""

import numpy as np
from numpy.typing import NDArray

from tui_vision.core.geometry import resize

Grey = NDArray[np.float32]  # (height, width), from 0 to 1


def shrunk(image: Grey, longest: int) -> Grey:
    """With no side above `longest`, in its own proportions."""
    return image if max(image.shape) <= longest else resize(image, *scaled_shape(image.shape, longest)).clip(0, 1)


def scaled_shape(shape: tuple[int, ...], longest: int) -> tuple[int, int]:
    height, width = (max(1, round(side * longest / max(shape))) for side in shape)
    return height, width
