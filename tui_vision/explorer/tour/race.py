"""Loops against tensors, timed on the spot."""

import math
import time
from collections.abc import Callable

import numpy as np

from tui_vision.core import Array, Dials, pooled_features
from tui_vision.data import Dataset

RACE_PIXELS = 6400


def pooled_by_loops(images: Array, dials: Dials) -> Array:
    """`pooled_features` the slow way: one window at a time."""
    size, stride = dials.window, dials.stride
    sliding = dials.convolution
    span, step, gap = sliding.span[0], sliding.stride, sliding.dilation
    features = np.empty((len(images), *dials.maps_shape(images.shape)))
    for n, k in np.ndindex(features.shape[:2]):
        padded = np.pad(images[n], sliding.margins, "wrap" if dials.padding == "wrap" else "constant")
        edges = np.empty(sliding.output_shape(images.shape))
        for y, x in np.ndindex(edges.shape):
            pixels = padded[y * step : y * step + span : gap, x * step : x * step + span : gap]
            edges[y, x] = max(0, (pixels * dials.bank[k]).sum())
        for y, x in np.ndindex(features.shape[2:]):
            window = edges[y * stride : y * stride + size, x * stride : x * stride + size]
            features[n, k, y, x] = getattr(window, dials.how)()
    return features.reshape(len(images), -1)


def race(dataset: Dataset, dials: Dials) -> dict[str, float]:
    """Milliseconds each way, on the same images."""
    images = dataset.grey(slice(max(1, RACE_PIXELS // math.prod(dataset.shape)))).astype(np.float32)

    def milliseconds(way: Callable[[Array, Dials], Array]) -> float:
        started = time.perf_counter()
        way(images, dials)
        return 1000 * (time.perf_counter() - started)

    loops, tensors = milliseconds(pooled_by_loops), min(milliseconds(pooled_features) for _ in range(3))
    return {"images": len(images), "loops": loops, "tensors": tensors, "ratio": loops / tensors}
