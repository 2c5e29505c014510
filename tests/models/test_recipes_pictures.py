"""The recipes on colour, on folders of photographs, and at ImageNet's size."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from tui_vision.core import Dials
from tui_vision.core.arrays import luminance
from tui_vision.data import load_dataset
from tui_vision.data.dataset import Dataset
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.errors import InputError
from tui_vision.models import RECIPES, build, cached, finish, train, trained
from tui_vision.models.learning import Learner
from tui_vision.models.network.trainer import Trainer
from tui_vision.models.recipes import training_set

pytestmark = pytest.mark.usefixtures("short_training")
UNSHORTENED = Trainer.__init__
SEE_COLOUR = ("pixels", "both", "pixels-maxout", "augmented", "strided", "convnet", "robust")
SEE_LUMINANCE = ("edges", "histogram", "pooled", "pooled-maxout", "classical")


@pytest.fixture(scope="module")
def hues():
    """Reddish and greenish noise of equal luminance."""
    rows = np.arange(60)
    tints = np.array([[58.7, -29.9, 0], [-58.7, 29.9, 0]])[rows % 2, None, None]
    images = (np.random.default_rng(0).uniform(70, 180, (60, 16, 18, 1)) + tints).astype(np.float32)
    return Dataset("hues", images, rows % 2, ("red", "green"), rows[20:], rows[:20], 255)


@pytest.fixture
def photographs(tmp_path):
    """Stripes that run one way in each class, in pictures of several sizes. One training picture is cut short."""
    for part, name, number in np.ndindex(2, 2, 6):
        across = 127 + 100 * np.sin(np.arange(300 + 20 * number) / 12 + number)
        pixels = np.broadcast_to(across[:, None] * [1, 0.8, 0.5], (280, len(across), 3)).astype(np.uint8)
        path = tmp_path / "photographs" / ("train", "test")[part] / ("upright", "level")[name] / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.swapaxes(0, 1) if name else pixels).save(path, quality=90 - part)
    (tmp_path / "photographs/train/level/3.jpg").write_bytes(path.read_bytes()[:700])
    dataset = load_dataset(str(tmp_path / "photographs"))
    assert dataset.lazy
    return dataset


def accuracy(model, dataset):
    answers = model.probabilities(dataset.images[dataset.held_out]).argmax(axis=1)
    return np.mean(answers == dataset.labels[dataset.held_out])


@pytest.mark.parametrize("name", SEE_COLOUR)
def test_hue_alone_can_be_learned(hues, name):
    model, grey = trained(name, hues), luminance(hues.images[:4])
    assert accuracy(model, hues) == 1
    np.testing.assert_allclose(model.probabilities(grey), model.probabilities(np.stack([grey] * 3, -1)), atol=1e-5)


@pytest.mark.parametrize("name", SEE_LUMINANCE)
def test_fixed_kernels_see_luminance(hues, name):
    grey = replace(hues, images=luminance(hues.images))
    np.testing.assert_allclose(
        trained(name, hues).probabilities(hues.images), trained(name, grey).probabilities(grey.images), atol=0.01
    )


@pytest.mark.parametrize("name", ["guess", *SEE_COLOUR])
def test_a_model_of_grey_data_takes_colour_as_luminance(hues, name):
    grey = replace(hues, images=luminance(hues.images))
    model = trained(name, grey)
    np.testing.assert_allclose(model.probabilities(hues.images), model.probabilities(grey.images), atol=1e-4)


def test_convnet_ignores_wrapped_shifts_of_colour_images(hues):
    model = trained("convnet", hues)
    shifted = np.roll(hues.images, (3, -5), axis=(1, 2))
    np.testing.assert_array_equal(model.probabilities(shifted), model.probabilities(hues.images))


def test_the_learner_learns_colour_kernels(hues):
    first, second = islice(Learner(hues, augment=True).steps(), 2)
    assert first.kernels.shape == second.kernels.shape == (16, 3, 3, 3)
    assert not np.array_equal(first.kernels, second.kernels)


@pytest.mark.parametrize("name", ["edges", "classical", "strided"])
def test_recipes_learn_from_a_folder_of_photographs(photographs, name):
    progress = list(train(name, photographs))
    assert progress == sorted(progress)
    model = trained(name, photographs)
    assert model.framing == photographs.framing
    assert accuracy(model, photographs) == 1


def test_an_unreadable_picture_is_not_learned_as_a_black_one(photographs):
    trained("classical", photographs)
    assert len(cached("classical", photographs)["remembered"]) == 11


def test_a_sample_of_the_photographs_is_read_once(photographs, monkeypatch):
    assert photographs.background > 0  # Finding it reads a few pictures.
    asked, get = [], LazyImages.__getitem__
    monkeypatch.setattr(LazyImages, "__getitem__", lambda images, rows: asked.extend(rows) or get(images, rows))
    monkeypatch.setattr(training_set, "MOST_BYTES", 8 * 32 * 32 * 3)
    learner = Learner(photographs, augment=False)
    assert list(learner.read())[-1] == 1
    list(islice(learner.steps(), 3))
    assert len(asked) == len(set(asked)) == 8


@pytest.mark.parametrize("name", ["pixels", "both", "pooled"])
def test_too_many_weights_are_refused_before_any_training(name):
    rows, images = np.arange(1000), np.broadcast_to(np.uint8(0), (1000, 224, 224, 3))
    dataset = Dataset("large", images, rows, tuple(map(str, rows)), rows, rows[:0], 255)
    with pytest.raises(InputError, match=r"more than the limit of .* use smaller images"):
        RECIPES[name].method(dataset, Dials())


def test_mirrored_copies_do_not_confuse_classes_that_a_mirror_swaps(monkeypatch):
    monkeypatch.setattr(Trainer, "__init__", UNSHORTENED)
    rows, ramp = np.arange(100), np.linspace(0, 100, 16)[:, None]
    noise = np.random.default_rng(0).uniform(0, 150, (100, 16, 16, 3))
    images = noise + np.array([ramp, ramp[::-1]])[rows % 2, None]
    dataset = Dataset("ramps", images, rows % 2, ("rightwards", "leftwards"), rows[20:], rows[:20], 255)
    method = RECIPES["robust"].method(dataset, Dials())
    schedule = replace(method.schedule(), steps=120)
    assert schedule.mirrored
    weights = finish(Trainer(method.network, schedule, dataset, dataset.train, method.settings(dataset)).run())
    probabilities = build("robust", weights, dataset).probabilities(images[:20])
    assert probabilities[rows[:20], rows[:20] % 2].min() > 0.9
