import subprocess
import sys
from dataclasses import replace
from itertools import combinations, groupby, product

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.linear_model import LogisticRegression

from tui_vision.core import Alteration, Dials, alter
from tui_vision.data import load_dataset, prepare
from tui_vision.data.dataset import Dataset
from tui_vision.errors import InputError
from tui_vision.models import RECIPES, cached, train, trained
from tui_vision.models.network.trainer import Trainer
from tui_vision.models.recipes import classical

pytestmark = pytest.mark.filterwarnings("error")
ONE_IMAGE = 1 / 540 + 1e-4


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def right(name, dataset, **settings):
    images = alter(dataset.images[dataset.held_out], Alteration(**settings), dataset.scale, dataset.background)
    return trained(name, dataset).probabilities(images).argmax(axis=1) == dataset.labels[dataset.held_out]


def stripes(shape, count=40):
    """A dark upright or level bar on light paper. The first and last classes have no images."""
    images = np.random.default_rng(0).integers(220, 256, (count, *shape), np.uint8)
    images[::2, :, shape[1] // 3 : shape[1] // 2] //= 8
    images[1::2, shape[0] // 3 : shape[0] // 2] //= 8
    rows = np.arange(count)
    return Dataset("stripes", images, rows % 2 + 1, ("none", "upright", "level", "other"), rows[10:], rows[:10], 255)


@pytest.mark.parametrize(
    ("name", "accuracy", "images"),
    [("pixels", 0.9611, 1), ("edges", 0.7759, 3), ("both", 0.9815, 1), ("guess", 0.1019, 0.1)],
)
def test_the_reference_accuracies(digits, name, accuracy, images):
    assert right(name, digits).mean() == pytest.approx(accuracy, abs=images * ONE_IMAGE)


@pytest.mark.parametrize(
    ("settings", "accuracy"),
    [
        ({"right": 1}, 0.4630),
        ({"down": 2}, 0.0852),
        ({"down": 2, "border": "blank"}, 0.0963),
        ({"brightness": 0.7}, 0.9630),
        ({"flip": "horizontal"}, 0.3852),
    ],
)
def test_the_reference_accuracies_under_alterations(digits, settings, accuracy):
    assert right("pixels", digits, **settings).mean() == pytest.approx(accuracy, abs=ONE_IMAGE)


def test_two_classes_get_scikit_learns_probabilities():
    dataset = stripes((6, 6))
    rows = dataset.images.reshape(40, -1).astype(float)
    expected = LogisticRegression(max_iter=5000).fit(rows[10:], dataset.labels[10:]).predict_proba(rows / 2)
    np.testing.assert_allclose(
        trained("pixels", dataset).probabilities(dataset.images / 2)[:, 1:3], expected, atol=1e-5
    )


@pytest.mark.parametrize(
    ("name", "least"),
    [("histogram", 0.5), ("pooled", 0.97), ("pixels-maxout", 0.95), ("pooled-maxout", 0.95), ("classical", 0.98)],
)
def test_fixed_features_on_digits(digits, name, least):
    assert right(name, digits).mean() >= least


@pytest.mark.parametrize("name", ["pooled", "pooled-maxout"])
def test_the_convolutions_dials_change_the_answers(short_training, digits, name):
    settings = [Dials(), Dials(padding="valid"), Dials(padding="wrap"), Dials(conv_stride=2), Dials(dilation=2)]
    answers = [trained(name, digits, dials).probabilities(digits.images[:20]) for dials in settings]
    assert not any(np.allclose(one, other, atol=1e-3) for one, other in combinations(answers, 2))


def test_strided_is_accurate_until_it_is_shifted(digits):
    assert right("strided", digits).mean() >= 0.975
    assert right("strided", digits, right=1).mean() < 0.92


@pytest.mark.parametrize("settings", [{}, {"right": 1}, {"down": 2}, {"brightness": 0.7}])
def test_augmented_on_digits(digits, settings):
    assert right("augmented", digits, **settings).mean() >= 0.95


def test_convnet_on_digits(digits):
    assert right("convnet", digits).mean() >= 0.97
    model, images = trained("convnet", digits), digits.images[digits.held_out]
    expected = model.probabilities(images)
    for shift in np.ndindex(8, 8):
        np.testing.assert_array_equal(model.probabilities(np.roll(images, shift, (1, 2))), expected)


def test_robust_on_digits(digits):
    assert right("robust", digits).mean() >= 0.985
    for settings in ({"right": 1}, {"down": 2}, {"brightness": 0.7}, {"rotate": 15}, {"rotate": -15}):
        for border in ("wrap", "blank"):
            assert right("robust", digits, border=border, **settings).mean() >= 0.96, (settings, border)
    poses = [right("robust", digits, right=x, down=y, border="blank") for x, y in product((-1, 0, 1), repeat=2)]
    assert np.all(poses, axis=0).mean() >= 0.96


@pytest.mark.parametrize("foot", [11, 14, 17])
def test_robust_reads_an_uncrossed_seven(digits, foot):
    pad = Image.new("F", (32, 32))
    ImageDraw.Draw(pad).line([(8, 6), (24, 6), (foot, 27)], fill=1, width=3)
    assert trained("robust", digits).probabilities(prepare(np.asarray(pad), digits).image[None]).argmax() == 7


def test_curves_and_kernels_are_kept(digits):
    for name in ("pixels-maxout", "convnet"):
        trained(name, digits)
    curves = cached("pixels-maxout", digits)["curves"]
    assert curves.shape == (2, 40)
    assert (curves[:, -1] > curves[:, 0]).all()
    assert cached("convnet", digits)["kernels"].shape == (16, 3, 3)


@pytest.mark.parametrize("shape", [(5, 5), (19, 23), (70, 41)])
@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_suits_other_data(short_training, name, shape):
    dataset = stripes(shape)
    progress = list(train(name, dataset))
    assert progress == sorted(progress)
    assert (progress[0], progress[-1]) == (0, 1)
    assert right(name, dataset).mean() >= (0.5 if name == "guess" else 0.9)

    model = trained(name, dataset)
    expected = model.probabilities(dataset.images)
    np.testing.assert_allclose(expected.sum(axis=1), 1, rtol=1e-5)
    for count, dtype in [(0, np.uint8), (1, np.float32), (3, np.float64)]:
        np.testing.assert_allclose(
            model.probabilities(dataset.images[:count].astype(dtype)), expected[:count], atol=1e-4
        )
    assert np.isfinite(model.probabilities(np.zeros((1, *shape)))).all()


@pytest.mark.parametrize("shape", [(13, 11), (28, 28), (37, 53)])
def test_convnet_ignores_wrapped_shifts_at_any_size(short_training, shape):
    dataset = stripes(shape)
    model, images = trained("convnet", dataset), np.stack([*dataset.images[:3], 255 * np.eye(*shape)])
    for shift in [(0, 1), (1, 0), (3, 2), (-1, -5)]:
        np.testing.assert_array_equal(model.probabilities(np.roll(images, shift, (1, 2))), model.probabilities(images))


def test_training_repeats_whatever_the_threads(monkeypatch):
    dataset, results = stripes((20, 20)), []
    method = RECIPES["robust"].method(dataset, Dials())
    for threads in ("1", "4"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        trainer = Trainer(method.network, replace(method.schedule(), steps=5, shards=2), dataset, dataset.train, {})
        list(trainer.run())
        results.append(trainer.weights)
    np.testing.assert_equal(*results)


def test_classical_remembers_the_hardest_images(digits, empty_cache, monkeypatch):
    accuracies = []
    for rounds in [(150,), (50, 75, 100, 125, 150)]:
        monkeypatch.setattr(classical, "ROUNDS", rounds)
        monkeypatch.setenv("XDG_CACHE_HOME", str(empty_cache / str(len(rounds))))
        accuracies.append(right("classical", digits).mean())
        assert len(cached("classical", digits)["remembered"]) == 150
    assert accuracies[1] > accuracies[0]


@pytest.mark.parametrize(
    ("name", "dataset", "dials", "message"),
    [
        ("forest", stripes((8, 8)), Dials(), "unknown model 'forest'; choose from guess, pixels"),
        ("pixels", replace(stripes((8, 8)), classes=()), Dials(), "no labels"),
        ("convnet", replace(stripes((8, 8)), train=np.array([0, 2])), Dials(), "fewer than two classes"),
        ("edges", stripes((3, 3)), Dials(), "at least 4×4"),
        ("classical", stripes((2, 2)), Dials(), "larger than the 2×2 image"),
        ("classical", replace(stripes((8, 8)), classes=tuple(map(str, range(2001)))), Dials(), "2,000 classes"),
        ("strided", stripes((3, 9)), Dials(), "too small"),
        ("pooled", stripes((8, 8)), Dials(window=9), "9×9 pooling window"),
        ("pooled", stripes((64, 64)), Dials(n_kernels=360, stride=1), "more than the limit"),
    ],
)
def test_what_cannot_be_trained_is_refused(name, dataset, dials, message):
    for ask in (cached, trained):
        with pytest.raises(InputError, match=message):
            ask(name, dataset, dials)


def test_images_of_another_shape_are_refused(digits):
    with pytest.raises(InputError, match="stack of 8×8 images"):
        trained("pixels", digits).probabilities(np.zeros((2, 4, 16)))


def test_notes_fit_a_picker():
    assert max(len(recipe.note) for recipe in RECIPES.values()) <= 44


def test_each_group_of_recipes_stands_together():
    headings = [heading for heading, _ in groupby(recipe.group for recipe in RECIPES.values())]
    assert all(headings)
    assert len(headings) == len(set(headings)) > 1


def test_cached_models_need_no_heavy_import(digits):
    for name in RECIPES:
        trained(name, digits)
    script = """
import sys
from tui_vision.data import load_dataset
from tui_vision.models import RECIPES, trained
digits = load_dataset("digits")
for name in RECIPES:
    trained(name, digits).probabilities(digits.images[:1])
assert not {"sklearn", "scipy", "filelock", "PIL"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
