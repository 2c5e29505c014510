import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from tests.models.user.feeding import BYTES, DIGITS, accuracy, choice, colours, fed, linear, pins, trained_on
from tui_vision.data import Dataset, load_dataset
from tui_vision.data.framing import Framing
from tui_vision.models.model import FeedingOptions
from tui_vision.models.user import feeding_json, guessed
from tui_vision.models.user.feeding import asking
from tui_vision.models.user.feeding.settling import settle
from tui_vision.models.user.python import open_object

GREY = {"0..1": lambda x: x / 255, "-1..1": lambda x: x / 127.5 - 1, "mnist": lambda x: (x / 255 - 0.1307) / 0.3081}
COLOUR = {
    "0..1": lambda x: x / 255,
    "source,bgr": lambda x: x[..., ::-1],
    "imagenet": lambda x: (x / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225],
    "imagenet,bgr": lambda x: (x[..., ::-1] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225],
    "caffe": lambda x: x[..., ::-1] - [103.939, 116.779, 123.68],
}


def assert_pinned(model, function, dataset):
    """The printed options give the same answers, and leave the trial nothing to change."""
    pinned = fed(function, dataset, **pins(model))
    assert guessed(model.feeding) and not guessed(pinned.feeding)
    assert pinned.framing == model.framing
    images = dataset.images[dataset.held_out[:20]]
    np.testing.assert_array_equal(pinned.probabilities(images), model.probabilities(images))


@pytest.mark.parametrize(
    ("dataset", "scale"), [*((BYTES, each) for each in GREY), *((colours(), each) for each in COLOUR)]
)
def test_it_finds_the_values_that_a_model_was_trained_on(dataset, scale):
    function, expected = trained_on((COLOUR if dataset.colour else GREY)[scale], dataset)
    model = fed(function, dataset)
    assert pins(model)["input_scale"] == scale
    assert accuracy(model, dataset) == pytest.approx(expected)
    assert feeding_json(model.feeding)["values"]["decided_by"] == "trial"
    assert_pinned(model, function, dataset)


@pytest.mark.parametrize("dataset", [DIGITS, BYTES, colours()], ids=["digits", "bytes", "colours"])
def test_it_keeps_the_sources_values_when_they_are_right(dataset):
    function, expected = trained_on(lambda x: x, dataset)
    model = fed(function, dataset)
    assert not guessed(model.feeding)
    assert accuracy(model, dataset) == pytest.approx(expected)


def test_smaller_values_that_only_make_a_bold_model_less_sure_are_not_taken():
    bold = LogisticRegression(max_iter=500).fit(
        DIGITS.images[DIGITS.train[:300]].reshape(-1, 64), DIGITS.labels[DIGITS.train[:300]]
    )
    assert not guessed(fed(bold, replace(DIGITS, train=DIGITS.train[:300])).feeding)


def test_larger_values_that_only_make_a_timid_model_surer_are_not_taken():
    timid = RidgeClassifier(100)
    fractions = replace(DIGITS, images=DIGITS.images / np.float32(16), scale=1.0)
    timid.fit(fractions.images[DIGITS.train].reshape(-1, 64), DIGITS.labels[DIGITS.train])
    assert not guessed(fed(timid, fractions).feeding)


def test_it_never_inverts_and_never_picks_among_ways_that_are_all_at_chance():
    inverted = replace(DIGITS, images=16 - DIGITS.images)
    model = fed(linear, inverted)
    assert not guessed(model.feeding)
    assert accuracy(model, inverted) < 0.1


def test_it_looks_only_at_training_images():
    images = DIGITS.images.astype(np.float32)
    images[DIGITS.held_out] = np.nan
    seen = []
    fed(lambda x: seen.append(x) or linear(16 * x), replace(DIGITS, images=images))
    assert len(seen) > 1 and np.isfinite(np.concatenate(seen)).all()


def tried_by_the_clock(monkeypatch, seconds_for, **options):
    """The size of each call, and each share that was reported, for a model that takes `seconds_for(images)`."""
    calls, shares = [], []
    monkeypatch.setattr(asking, "time", SimpleNamespace(perf_counter=lambda: sum(map(seconds_for, calls))))
    opened = open_object("mine", lambda x: calls.append(len(x)) or linear(x * (16 / 255)), threading.RLock())
    settle(opened, BYTES, FeedingOptions(**options), on_progress=lambda doing, share: shares.append(share))
    return calls, shares


def test_a_model_that_is_fed_rightly_has_one_round_in_few_calls(monkeypatch):
    assert tried_by_the_clock(monkeypatch, lambda images: 1e-5 * images)[0] == [4, 380]
    assert tried_by_the_clock(monkeypatch, lambda images: 1.0)[0] == [4, 8, 372]


def test_a_slow_model_reports_its_progress_every_second(monkeypatch):
    calls, shares = tried_by_the_clock(monkeypatch, lambda images: 0.1 * images)
    assert (sum(calls), max(calls)) == (384, 10)
    assert shares == [0, *np.cumsum(calls) / 384]


def test_a_model_with_nothing_to_try_sees_only_a_few_images(monkeypatch):
    assert sum(tried_by_the_clock(monkeypatch, lambda images: 0.1 * images, input_scale="0..255")[0]) == 12


def test_an_option_is_obeyed_even_where_the_trial_would_do_better():
    model = fed(trained_on(GREY["-1..1"], BYTES)[0], BYTES, input_scale="0..255")
    assert choice(model, "values")[2:] == ("option", ("--input-scale", "0..255"))


def test_a_model_may_refuse_the_wrong_values():
    def strict(images):
        assert images.min() >= 0 and images.max() <= 1
        return linear(16 * images)

    assert pins(fed(strict))["input_scale"] == "0..1"


@pytest.mark.parametrize(
    ("order", "is_guess"), [(sorted(map(str, range(12))), True), (list(map(str, range(12))), False)]
)
@pytest.mark.parametrize("count", [12, 8])
def test_numbered_classes_in_text_order_or_numerical_order(order, is_guess, count):
    tones = np.arange(20 * count, dtype=np.uint8)
    images, names = np.tile(tones[:, None, None], (1, 4, 4)), tuple(map(str, range(count)))
    dataset = Dataset("numbered", images, tones // 20, names, np.arange(0), np.arange(len(tones)), 255.0)

    def function(images):
        return 9 * np.eye(12)[[order.index(str(int(mean) // 20)) for mean in images.mean(axis=(1, 2))]]

    model = fed(function, dataset)
    assert accuracy(model, dataset) == 1
    assert guessed(model.feeding) == is_guess
    if is_guess:
        assert_pinned(model, function, dataset)


def test_a_long_order_is_pinned_by_its_name():
    order = sorted(range(40), key=str)
    images, names = np.tile(np.arange(40.0)[:, None, None], (3, 2, 2)), tuple(map(str, range(40)))
    dataset = Dataset("many", images, np.arange(120) % 40, names, np.arange(0), np.arange(120), 255.0)

    def function(images):
        return -np.abs(images[:, 0, :1] - order)

    model = fed(function, dataset)
    assert pins(model)["classes"] == "text-order"
    assert_pinned(model, function, dataset)


def test_emnist_is_given_as_stored_unless_the_model_was_trained_upright():
    emnist = replace(DIGITS, may_be_transposed=True)
    as_stored, upright = fed(lambda x: linear(x.swapaxes(1, 2)), emnist), fed(linear, emnist)
    assert choice(as_stored, "orientation")[1:3] == ("transposed", "default")
    assert choice(upright, "orientation")[1:3] == ("upright", "trial")
    assert accuracy(as_stored, emnist) == accuracy(upright, emnist) > 0.9
    assert_pinned(upright, linear, emnist)


def test_flat_colour_rows_may_hold_one_plane_after_another():
    dataset = colours()
    rows = np.moveaxis(dataset.images, -1, 1).reshape(900, -1) / 255
    fitted = LogisticRegression().fit(rows[:600], dataset.labels[:600])
    model = fed(fitted, dataset)
    assert accuracy(model, dataset) == pytest.approx(fitted.score(rows[600:], dataset.labels[600:]))
    assert_pinned(model, fitted, dataset)


def test_it_finds_that_a_model_wants_the_whole_photograph(tmp_path):
    """Only the ends of each photograph say which class it is in, so any crop loses that."""
    for number in range(40):
        picture = np.full((300 + number, 600, 3), (120, 130, 140), np.uint8)
        picture[:, :60, number % 2] = 255
        (tmp_path / "ab"[number % 2]).mkdir(exist_ok=True)
        Image.fromarray(picture).save(tmp_path / "ab"[number % 2] / f"{number}.jpg")
    dataset = load_dataset(str(tmp_path))

    def function(images):
        return images[:, 100, 5, :2] / 20

    model = fed(function, dataset, input_scale="source")
    assert model.framing == Framing((224, 224))
    assert choice(model, "size").decided_by == "trial"
    assert_pinned(model, function, dataset)


def test_photographs_that_have_the_models_size_are_left_alone(tmp_path):
    for number in range(4):
        Image.new("RGB", (224, 224), (9 * number, 50, 90)).save(tmp_path / f"{number}.png")
    model = fed(lambda images: images[:, 0, 0], load_dataset(str(tmp_path)))
    assert model.framing.resized_shape((224, 224)) == model.framing.crop == (224, 224)
