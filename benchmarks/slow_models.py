"""A user's models that take 100 ms an image. Nothing changes their answer, so every search runs to its end."""

import time

import numpy as np

SECONDS = 0.1


def sleeping(images):
    time.sleep(SECONDS * len(images))
    return _always_zero(images)


def computing(images):
    """Layers of a few hundred units: many short calls to numpy, with Python between them."""
    weights = np.random.default_rng(0).normal(0, 1 / 16, (256, 256))
    for image in images:
        units, end = np.resize(image, (16, 256)), time.thread_time() + SECONDS
        while time.thread_time() < end:
            units = np.tanh(units @ weights + 0.1)
    return _always_zero(images)


def _always_zero(images):
    return np.tile([0.91] + [0.01] * 9, (len(images), 1))
