import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.robustness.stand_ins import Spy, linear, write_photographs
from tui_vision.core import Alteration, alter
from tui_vision.data import dataset_of_arrays, load_dataset, prepare, read_picture
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.progress import completed
from tui_vision.robustness.batches import batches
from tui_vision.robustness.pictures import picture_data
from tui_vision.robustness.presenting import presented
from tui_vision.robustness.scoring import survey

DIGITS = load_dataset("digits")
SHIFTS = [Alteration(right=right) for right in range(5)]
SMALL = Framing(resize=40, crop=(32, 32))


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    return load_dataset(str(write_photographs(tmp_path_factory.mktemp("photographs"), 10)))


@pytest.fixture
def costing(monkeypatch):
    """Makes a model whose calls move a pretend clock on."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("tui_vision.robustness.batches.time", SimpleNamespace(perf_counter=lambda: clock.now))

    def model(per_call=0.0, per_image=0.0):
        def scores(images):
            clock.now += per_call + per_image * len(images)
            return np.zeros((len(images), 10))

        return Spy(scores, DIGITS.classes)

    return model


@pytest.mark.parametrize("pace", [None, 1e-9, 0.01])
def test_every_image_is_answered_once_in_every_pose(pace):
    images = np.random.default_rng(0).integers(0, 256, (23, 9, 7, 3), np.uint8)
    dataset, model = dataset_of_arrays(images, None, "noise"), linear((9, 7, 3), 4)
    answers, shares = np.zeros((5, 23, 4)), []
    for batch in batches(model, dataset, dataset.held_out, SHIFTS, pace):
        answers[batch.poses, batch.images] += batch.probabilities
        shares.append(batch.share)
    expected = [model.probabilities(np.roll(images, right, axis=2)) for right in range(5)]
    np.testing.assert_allclose(answers, expected, atol=1e-6)
    assert shares == sorted(set(shares))
    assert shares[-1] == 1


def test_a_slow_model_gets_one_image_a_step_but_for_one_try_of_two(costing):
    model = costing(per_image=0.1)
    steps = list(survey(model, DIGITS, SHIFTS, limit=8, pace=0.025))
    assert sorted(model.batch_sizes) == [1] * 38 + [2]
    assert len(steps) == 39
    assert steps[0].value is None
    assert steps[-1].value.covered == 8


def test_a_paced_batch_takes_about_the_pace(costing):
    model = costing(per_image=0.001)
    completed(survey(model, DIGITS, SHIFTS, pace=0.025))
    assert 20 <= np.median(model.batch_sizes) <= max(model.batch_sizes) <= 25


@pytest.mark.parametrize(("pace", "most_calls"), [(None, 1), (0.025, 16)])
def test_a_cost_for_each_call_does_not_shrink_the_batches(costing, pace, most_calls):
    model = costing(per_call=2)
    completed(survey(model, DIGITS, SHIFTS, pace=pace))
    assert len(model.batch_sizes) <= most_calls


def test_large_images_get_larger_batches_only_if_that_is_faster(costing):
    dataset = dataset_of_arrays(np.zeros((64, 400, 400), np.uint8), None, "large")
    steady, costly = costing(per_image=0.1), costing(per_call=2)
    for model in (steady, costly):
        completed(survey(model, dataset, SHIFTS[:2]))
    assert np.median(steady.batch_sizes) == 8
    assert max(costly.batch_sizes) >= 4 * 8


def test_memory_is_flat_in_the_number_of_images():
    def peak(count):
        dataset = dataset_of_arrays(np.zeros((count, 8, 8), np.uint8), None, "blank")
        model = Spy(lambda images: np.zeros((len(images), 1000), np.float32), tuple(map(str, range(1000))))
        tracemalloc.start()
        completed(survey(model, dataset, SHIFTS[:1], pace=10))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(30_000) < 1.2 * peak(3_000)


def test_a_photograph_is_resized_once_and_moved_behind_the_crop(photographs):
    model = Spy(None, framing=SMALL, white=1.0)
    picture = Image.open(photographs.images.places[3])
    width = picture.width * 40 // picture.height
    scene, left = np.asarray(picture.resize((width, 40), Image.Resampling.BICUBIC)) / 255, (width - 32) // 2
    given = presented(model, photographs, 3, Alteration(right=2, down=-1, border="scene"))
    np.testing.assert_allclose(given, scene[5:37, left - 2 : left + 30], atol=1e-6)
    wrapped = presented(model, photographs, 3, Alteration(right=2))
    np.testing.assert_allclose(wrapped, np.roll(scene[4:36, left : left + 32], 2, axis=1), atol=1e-6)


def test_an_array_is_altered_in_its_own_pixels_and_framed_afterwards():
    model = Spy(None, framing=Framing(resize=(4, 4), filter="area"), white=1.0)
    moved = np.roll(DIGITS.images[5], 1, axis=1) / 16
    expected = moved.reshape(4, 2, 4, 2).mean(axis=(1, 3))
    np.testing.assert_allclose(presented(model, DIGITS, 5, Alteration(right=1)), expected, atol=1e-6)


def test_only_a_recipe_gets_prepared_test_images():
    dataset = replace(DIGITS, unprepared=replace(DIGITS, images=16 - DIGITS.images))
    recipe, own = Spy(None, white=16, learned_here=True), Spy(None, white=16)
    assert np.array_equal(presented(recipe, dataset, 0, Alteration()), DIGITS.images[0])
    assert np.array_equal(presented(own, dataset, 0, Alteration()), 16 - DIGITS.images[0])


def test_a_model_that_writes_to_its_input_spoils_nothing():
    images = DIGITS.images.astype(np.float32)
    dataset, honest = replace(DIGITS, images=images.copy()), linear((8, 8), 10, white=16)

    def scribble(batch):
        scores = honest.scores(batch)
        batch[:] = 0
        return scores

    poses = [Alteration(), Alteration(rotate=10), Alteration(rotate=10, right=1)]
    scored = completed(survey(Spy(scribble, DIGITS.classes, white=16), dataset, poses, limit=3, pace=1e-9))
    expected = [honest.scores(alter(images[scored.images], pose)).argmax(axis=1) for pose in poses]
    assert np.array_equal(scored.answers, expected)


@pytest.mark.parametrize("pace", [None, 1e-9])
def test_unreadable_photographs_are_left_out(tmp_path, pace):
    write_photographs(tmp_path, 6)
    for name in ("0/002.png", "1/005.png"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:2000])
    dataset, model = load_dataset(str(tmp_path)), linear((32, 32, 3), 2, framing=SMALL)
    scored = completed(survey(model, dataset, SHIFTS, np.arange(6), pace=pace))
    assert sorted(scored.images) == [0, 2, 3, 4]
    assert scored.total == 4
    assert np.array_equal(scored.truth, dataset.labels[scored.images])
    with pytest.raises(InputError, match=r"002\.png"):
        completed(survey(model, dataset, SHIFTS, np.array([1])))


def test_a_picture_is_prepared_only_for_a_model_that_reads_figures(tmp_path):
    Image.fromarray(255 - 15 * DIGITS.images[10]).resize((80, 80)).save(tmp_path / "zero.png")
    figure, scene = read_picture(str(tmp_path / "zero.png")), read_picture("china")

    def given(picture, **how):
        model = Spy(None, **how)
        return presented(model, picture_data(picture, DIGITS, model), 0, Alteration())

    np.testing.assert_allclose(given(figure, reads_figures=True, white=16), prepare(figure.pixels, DIGITS).image)
    assert given(figure, framing=SMALL)[0, 0] == 255
    assert given(scene, framing=SMALL, reads_figures=True).shape == (32, 32, 3)
    assert given(scene, reads_figures=True, learned_here=True).shape == (8, 8)
