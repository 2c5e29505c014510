"""Loops against tensors, timed on the spot."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from tui_vision.core import Array, Dials, pooled_features
from tui_vision.data import Dataset

RACE_PIXELS = 6400


def pooled_by_loops(images: Array, dials: Dials) -> Array:
    """`pooled_features` the slow way: one window at a time."""
    side, size, stride = dials.kernel_size, dials.window, dials.stride
    features = np.empty((len(images), *dials.maps_shape(images.shape)))
    for n, k in np.ndindex(features.shape[:2]):
        padded, edges = np.pad(images[n], side // 2), np.empty(images.shape[1:])
        for y, x in np.ndindex(edges.shape):
            edges[y, x] = max(0, (padded[y : y + side, x : x + side] * dials.bank[k]).sum())
        for y, x in np.ndindex(features.shape[2:]):
            window = edges[y * stride : y * stride + size, x * stride : x * stride + size]
            features[n, k, y, x] = getattr(window, dials.how)()
    return features.reshape(len(images), -1)


def race(dataset: Dataset, dials: Dials) -> Iterator[dict[str, float]]:
    """Milliseconds each way, on the same images."""
    images = dataset.images[: max(1, RACE_PIXELS // dataset.images[0].size)].astype(np.float32)

    def milliseconds(way: Callable[[Array, Dials], Array]) -> float:
        started = time.perf_counter()
        way(images, dials)
        return 1000 * (time.perf_counter() - started)

    loops, tensors = milliseconds(pooled_by_loops), min(milliseconds(pooled_features) for _ in range(3))
    yield {"images": len(images), "loops": loops, "tensors": tensors, "ratio": loops / tensors}
