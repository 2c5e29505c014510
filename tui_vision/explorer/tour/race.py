"""Loops against tensors, timed on the spot. The tour shows the source of these functions, so they are kept short."""

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tui_vision.core import EDGE_BANK, Array
from tui_vision.data import Dataset

RACE_PIXELS = 6400


def convolve(image: Array, kernel: Array) -> Array:
    height, width = image.shape
    result = np.zeros((height - 2, width - 2))
    for y in range(height - 2):
        for x in range(width - 2):
            under = image[y : y + 3, x : x + 3]
            result[y, x] = (under * kernel).sum()
    return result


def loops(images: Array, kernels: Array) -> Array:
    maps = []
    for image in images:
        for kernel in kernels:
            maps.append(convolve(image, kernel))
    return np.array(maps)


def tensors(images: Array, kernels: Array) -> Array:
    windows = sliding_window_view(images, (3, 3), axis=(1, 2))
    return np.tensordot(windows, kernels, axes=([3, 4], [1, 2]))


def race(dataset: Dataset) -> dict[str, float]:
    """Milliseconds each way, for the same maps of the same images."""
    images = dataset.grey(slice(max(1, RACE_PIXELS // math.prod(dataset.shape)))).astype(np.float64)

    def milliseconds(way: Callable[[Array, Array], Array]) -> float:
        started = time.perf_counter()
        way(images, EDGE_BANK)
        return 1000 * (time.perf_counter() - started)

    slow, quick = milliseconds(loops), min(milliseconds(tensors) for _ in range(5))
    return {"images": len(images), "loops": slow, "tensors": quick, "ratio": slow / quick}
