"""The inside of the built-in networks."""

import numpy as np
import pytest
from scipy.signal import correlate2d

from tui_vision.core.arrays import softmax
from tui_vision.data import load_dataset
from tui_vision.data.dataset import Dataset
from tui_vision.models import cached, trained

NETWORKS = ("strided", "convnet", "robust")


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def noise(*shape):
    images, rows = np.random.default_rng(0).integers(0, 256, (20, *shape), np.uint8), np.arange(20)
    return Dataset("noise", images, rows % 2, ("even", "odd"), rows, rows[:0], 255)


def by_name(model, images):
    return {output.name: output.values for output in model.layers.outputs(images)}


@pytest.mark.parametrize("shape", [(8, 8), (21, 18, 3), (64, 64)])
@pytest.mark.parametrize("name", NETWORKS)
def test_the_layers_lead_to_the_models_own_answer(short_training, name, shape):
    dataset = noise(*shape)
    model = trained(name, dataset)
    outputs = model.layers.outputs(dataset.images[:3])
    probabilities = model.probabilities(dataset.images[:3])
    model.layers.outputs(dataset.images[3:6])  # It must not overwrite the earlier outputs.
    np.testing.assert_allclose(softmax(outputs[-1].values), probabilities, atol=1e-6)
    for output in outputs:
        sides = (shape[0] // output.stride, shape[1] // output.stride) if output.stride else ()
        assert output.values.shape[2:] == sides
    assert model.layers.first_kernels.shape[1:] == (3, 3, *shape[2:])


@pytest.mark.parametrize(("name", "side"), [("strided", 24), ("strided", 64), ("robust", 24)])
def test_a_pixel_changes_just_the_cells_that_it_can_reach(short_training, name, side):
    dataset = noise(side, side)
    layers = trained(name, dataset).layers
    assert not layers.recentres
    images = np.repeat(dataset.images[:1], side + 1, axis=0).astype(np.float32)
    images[np.arange(side), np.arange(side)] = 2000  # Each has one bright row, and the last has none.
    for output in (output for output in layers.outputs(images) if output.stride):
        cell = output.values.shape[2] // 2
        changed = np.abs(output.values[:-1, :, cell] - output.values[-1, :, cell]).max(axis=(1, 2)) > 1e-3
        within_reach = np.abs(np.arange(side) - output.first_centre - cell * output.stride) < output.reach / 2
        np.testing.assert_array_equal(changed, within_reach, output.name)


def test_the_colour_kernels_shown_are_those_that_act_on_red_green_and_blue(short_training):
    dataset = noise(9, 9, 3)
    layers, weights = trained("strided", dataset).layers, cached("strided", dataset)
    ink = (dataset.images[0] - dataset.background) / 255
    mean, variance = weights["1.moments"][..., 0]
    for index, kernel in enumerate(layers.first_kernels):
        raw = sum(correlate2d(ink[..., channel], kernel[..., channel], "same") for channel in range(3))
        expected = (raw - mean[index]) / np.sqrt(variance[index] + 1e-5) + weights["1.bias"][index]
        np.testing.assert_allclose(layers.outputs(dataset.images[:1])[0].values[0, index], expected.clip(0), atol=1e-4)


@pytest.mark.parametrize(("pixels", "kept"), [(1, ["conv 1"]), (2, ["conv 1", "pool 1"])])
def test_strided_loses_a_shift_at_the_first_stride_that_does_not_divide_it(digits, pixels, kept):
    model, images = trained("strided", digits), digits.images[:40]
    shifted, changes = by_name(model, np.roll(images, pixels, axis=2)), {}
    for output in (output for output in model.layers.outputs(images) if output.stride):
        quarter = output.values.shape[-1] // 4
        middle = np.s_[..., quarter : -quarter or None]
        moved = np.roll(output.values, pixels // output.stride, axis=-1)
        changes[output.name] = np.linalg.norm((moved - shifted[output.name])[middle]) / np.linalg.norm(moved[middle])
    assert [name for name, change in changes.items() if change < 0.05] == kept
    assert min(change for name, change in changes.items() if name not in kept) > 0.3


def test_no_layer_of_convnet_sees_a_wrapped_shift(digits):
    model, images = trained("convnet", digits), digits.images[:40]
    assert model.layers.recentres
    np.testing.assert_equal(by_name(model, np.roll(images, (1, 3), axis=(1, 2))), by_name(model, images))


def test_a_model_without_learned_kernels_has_no_layers(digits):
    assert trained("guess", digits).layers is None
