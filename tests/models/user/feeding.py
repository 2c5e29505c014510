"""What the tests of users' models share: small data, small models, and loading and scoring them."""

import threading
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import softmax

from tests.onnx_export import fit_linear
from tui_vision.core import Dials
from tui_vision.data import Dataset, load_dataset
from tui_vision.data.framing import framed
from tui_vision.models.catalogue import load_model
from tui_vision.models.model import FeedingOptions
from tui_vision.models.user import pinning_options
from tui_vision.models.user.feeding.settling import settle
from tui_vision.models.user.python import open_object

DIGITS = load_dataset("digits")
IMAGES, LABELS = DIGITS.images[DIGITS.held_out], DIGITS.labels[DIGITS.held_out]
WEIGHTS, BIASES = fit_linear(DIGITS)
EXPECTED = softmax(IMAGES.reshape(-1, 64) @ WEIGHTS + BIASES, axis=1)
BYTES = replace(DIGITS, images=(DIGITS.images * 15.9).astype(np.uint8), scale=255.0)
UNLABELLED = replace(DIGITS, classes=(), labels=np.full(1797, -1), train=np.arange(0), held_out=np.arange(1797))
WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def load(name, dataset=DIGITS, **options):
    return load_model(str(name), dataset, Dials(), FeedingOptions(**options))


def fed(model, dataset=DIGITS, **options):
    """As `load`, for a function or a classifier that is in hand."""
    return settle(open_object("mine", model, threading.RLock()), dataset, FeedingOptions(**options))


def accuracy(model, dataset):
    answers = model.probabilities(framed(dataset.images[dataset.held_out], model.framing)).argmax(axis=1)
    return (answers == dataset.labels[dataset.held_out]).mean()


def choice(model, what):
    (found,) = (each for each in model.feeding if each.what == what)
    return found


def pins(model):
    """The options that the model prints, as `load` takes them."""
    words = [
        part for word in pinning_options(model.feeding) for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return {name[2:].replace("-", "_"): value for name, value in zip(words[::2], words[1::2], strict=True)}


def linear(images):
    return images.reshape(len(images), -1) @ WEIGHTS + BIASES


@cache
def colours():
    """Six classes of noisy 6×6 patches, told apart by their colour."""
    generator = np.random.default_rng(0)
    labels = np.arange(900) % 6
    tones = np.array([[170, 90, 90], [90, 170, 90], [90, 90, 170], [60, 60, 60], [120, 120, 120], [190, 190, 190]])
    images = (
        tones[labels, None, None] + generator.normal(0, 17, (900, 1, 1, 3)) + generator.normal(0, 20, (900, 6, 6, 3))
    )
    images = images.clip(0, 255).astype(np.uint8)
    return Dataset("colours", images, labels, tuple("abcdef"), np.arange(600), np.arange(600, 900), 255.0)


def trained_on(prepare, dataset):
    """A function that expects `prepare(images)`, and its held-out accuracy when it gets them."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rows = prepare(dataset.images.astype(float)).reshape(len(dataset.images), -1)
    fitted = LinearDiscriminantAnalysis("lsqr", 0.05).fit(rows[dataset.train], dataset.labels[dataset.train])

    def model(images):
        return images.reshape(len(images), -1) @ fitted.coef_.T + fitted.intercept_

    return model, fitted.score(rows[dataset.held_out], dataset.labels[dataset.held_out])
