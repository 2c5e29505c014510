from itertools import product

import numpy as np
import pytest

from tests.robustness.stand_ins import Spy
from tui_vision.core import Alteration, alter
from tui_vision.data import dataset_of_arrays, load_dataset, pictures_as_data
from tui_vision.data.framing import PHOTOGRAPH_FRAMING
from tui_vision.models import trained
from tui_vision.progress import completed
from tui_vision.robustness.presenting import presented
from tui_vision.robustness.probes import occlusion, smallest_break

DIGITS = load_dataset("digits")
FLOWER = pictures_as_data(["flower"])


def break_by_trying_everything(model, image, label):
    moves = sorted(product(range(-4, 5), repeat=2), key=lambda move: np.hypot(*move))[1:]
    kinds = (
        [Alteration(right, down) for down, right in moves],
        [Alteration(rotate=sign * degrees) for degrees in range(1, 46) for sign in (1, -1)],
        [Alteration(brightness=percent / 100) for percent in range(95, 9, -5)],
    )
    firsts = []
    for poses in kinds:
        answers = model.probabilities(np.array([alter(image, pose) for pose in poses])).argmax(axis=1)
        firsts += [poses[place] for place in np.flatnonzero(answers != label)[:1]]
    return min(firsts, key=lambda pose: np.linalg.norm(alter(image, pose) - image))


@pytest.mark.parametrize("pace", [None, 1e-9])
def test_stopping_early_finds_the_break_that_trying_everything_does(pace):
    model = trained("pixels", DIGITS)
    for index in DIGITS.held_out[:12]:
        found = completed(smallest_break(model, DIGITS, index, "wrap", pace))
        image = DIGITS.images[index]
        assert found.alteration == break_by_trying_everything(model, image, model.probabilities(image[None]).argmax())
        assert found.answer == model.probabilities(alter(image[None], found.alteration)).argmax()


def test_a_near_break_in_an_unlabelled_photograph_takes_few_tries():
    breaking = Alteration(right=2, border="scene")
    fatal = presented(Spy(None, framing=PHOTOGRAPH_FRAMING), FLOWER, 0, breaking)
    model = Spy(lambda images: np.eye(2)[[int(np.array_equal(image, fatal)) for image in images]])
    steps = list(smallest_break(model, FLOWER, 0, "scene", pace=1e-9))
    assert steps[-1].value.alteration == breaking
    assert sum(model.batch_sizes) < 60
    assert len(steps) >= len(model.batch_sizes)
    assert [step.share for step in steps] == sorted(step.share for step in steps)


def test_an_unbreakable_answer_says_what_was_searched():
    model = Spy(lambda images: np.zeros((len(images), 2)))
    found = completed(smallest_break(model, FLOWER, 0, "scene"))
    assert found.alteration is None
    assert "up to 16 pixels" in found.searched
    assert sum(model.batch_sizes) < 210


@pytest.mark.parametrize("shape", [(8, 8), (8, 8, 3)])
def test_occlusion_finds_the_one_pixel_that_a_model_reads(shape):
    def peek(images):
        yes = 0.05 + 0.9 * images[:, 5, 3].reshape(len(images), -1).mean(axis=1) / 16
        return np.log(np.stack([1 - yes, yes], axis=1))

    image = np.zeros(shape)
    image[5, 2] = 16
    dataset = dataset_of_arrays(image[None], None, "a dot", scale=16)
    steps = list(occlusion(Spy(peek, white=16), dataset, 0, Alteration(right=1), pace=1e-9))
    found = steps[-1].value
    assert len(steps) > 4, "it stops to report as it goes"
    assert np.unravel_index(found.reliance.argmax(), (8, 8)) == (5, 3)
    assert (found.answer, found.probability, found.lowest_probability) == pytest.approx((1, 0.95, 0.05))
    assert np.array_equal(found.image, np.roll(image, 1, axis=1))
