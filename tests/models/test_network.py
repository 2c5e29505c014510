from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import approx_fprime
from scipy.signal import correlate2d

from tui_vision.models.network.augmentation import Variety, augment
from tui_vision.models.network.centring import centre
from tui_vision.models.network.graph import forward
from tui_vision.models.network.layers import cross_entropy, dense, maxout, relu
from tui_vision.models.network.mirroring import SWAPS, swap_classes
from tui_vision.models.network.optimiser import Optimiser
from tui_vision.models.network.spatial import ZERO_PADDED, convolution, flatten, global_max, max_pool, normalise

CONVOLVE, READOUT = partial(convolution, channels=3), partial(dense, units=3)
ZEROS = partial(convolution, channels=3, window=ZERO_PADDED)
NETWORKS = {
    "hidden layer": ([partial(dense, units=5), relu, READOUT], (4, 6)),
    "maxout": ([partial(dense, units=6), partial(maxout, pieces=3), READOUT], (4, 6)),
    "global maximum": ([CONVOLVE, normalise, relu, CONVOLVE, normalise, relu, global_max, READOUT], (4, 1, 5, 6)),
    "odd pooling": ([CONVOLVE, max_pool, normalise, relu, CONVOLVE, flatten, READOUT], (5, 2, 7, 6)),
    "zero padding": ([ZEROS, normalise, relu, max_pool, ZEROS, max_pool, flatten, READOUT], (5, 3, 8, 6)),
}


def random_weights(layers, x, random):
    weights = {}
    forward(layers, weights, x)
    return {key: random.uniform(-1 + 1.1 * key.endswith("moments"), 1, array.shape) for key, array in weights.items()}


@pytest.mark.parametrize(("layers", "shape"), NETWORKS.values(), ids=NETWORKS)
def test_gradients_match_finite_differences(layers, shape):
    random = np.random.default_rng(0)
    x, labels = random.normal(size=shape), np.arange(6) % 3
    weights = random_weights(layers, x, random)

    def loss(key, place, nudge):
        nudged = weights[key].copy()
        nudged[place] += nudge
        return cross_entropy(forward(layers, weights | {key: nudged}, x, learning=True)[0], labels, 0.1)[0]

    scores, backpropagate = forward(layers, weights, x, learning=True)
    gradients = backpropagate(cross_entropy(scores, labels, 0.1)[1])
    assert gradients.keys() == weights.keys()
    for key in (key for key in weights if not key.endswith("moments")):
        slopes = [(loss(key, place, 1e-6) - loss(key, place, -1e-6)) / 2e-6 for place in np.ndindex(weights[key].shape)]
        np.testing.assert_allclose(gradients[key].ravel(), slopes, atol=1e-7, err_msg=key)


@pytest.mark.parametrize(("layer", "boundary"), [(CONVOLVE, "wrap"), (ZEROS, "fill")])
def test_convolution_matches_scipy(layer, boundary):
    x, weights = np.random.default_rng(0).normal(size=(5, 2, 7, 4)), {}
    y, _ = forward([layer], weights, x)
    kernels = weights["0.kernels"].reshape(3, 3, 3, 2)
    for kernel, image in np.ndindex(3, 4):
        maps = [
            correlate2d(x[:, channel, :, image], kernels[kernel, ..., channel], "same", boundary) for channel in (0, 1)
        ]
        np.testing.assert_allclose(y[:, kernel, :, image], sum(maps), atol=1e-12)


@pytest.mark.parametrize(("name", "shape", "step"), [("global maximum", (4, 1, 5, 2), 1), ("pooled", (6, 1, 8, 2), 2)])
def test_the_layers_alone_ignore_wrapped_shifts_by_their_stride(name, shape, step):
    layers = [CONVOLVE, *[max_pool] * (name == "pooled"), normalise, relu, CONVOLVE, global_max, READOUT]
    random = np.random.default_rng(0)
    x = random.normal(size=shape)
    weights = random_weights(layers, x, random)
    expected = forward(layers, weights, x)[0].copy()
    np.testing.assert_allclose(forward(layers, weights, np.roll(x, (step, 2 * step), (0, 2)))[0], expected)


# Few grey levels make many ties.
@given(
    arrays(
        np.float32,
        st.tuples(st.sampled_from([1, 3]), st.integers(1, 9), st.integers(1, 9)),
        elements=st.sampled_from([0, 1e-4, -1, 1]).map(np.float32),
    )
)
def test_centring_gives_every_wrapped_shift_one_result(image):
    shifts = np.stack([np.roll(image, shift, (1, 2)) for shift in np.ndindex(image.shape[1:])])
    centred = centre(shifts)
    assert (centred == centred[0]).all()
    assert (shifts == centred[0]).all(axis=(1, 2, 3)).any()


def test_centring_moves_a_figure_to_the_middle():
    image = np.zeros((1, 7, 9), np.float32)
    image[0, 0, 1] = 1
    assert centre(image[None])[0, 0, 3, 4] == 1


@pytest.mark.parametrize("shape", [(4, 30), (30, 4)])
def test_muon_steps_about_equally_in_every_direction(shape):
    gradient = np.random.default_rng(0).normal(size=shape)
    left, _, right = np.linalg.svd(gradient, full_matrices=False)
    weights = {"0.hidden": np.zeros(shape)}
    Optimiser(weights, rate=0.01, decay=0).step({"0.hidden": left * [1, 0.5, 0.1, 0.03] @ right}, pace=1)
    downhill = -np.diag(left.T @ weights["0.hidden"] @ right.T)
    assert 0 < downhill.max() < 2 * downhill.min()


def test_altered_copies_stay_in_range_and_are_never_mirrored():
    stack = np.zeros((300, 28, 28), np.float32)
    stack[:, 10:18, 5:9] = 255
    altered = augment(stack, Variety(moved_anywhere=0, noisy=0), np.random.default_rng(0), 255, 0)
    assert altered.dtype == np.float32
    assert 0 <= altered.min() <= altered.max() <= 255
    assert (altered[..., :14].sum(axis=(1, 2)) > altered[..., 14:].sum(axis=(1, 2))).all()
    assert len(np.unique(altered, axis=0)) > 250


def test_reshaped_copies_differ_and_keep_their_paper():
    stack = np.full((200, 20, 30), 240, np.float32)
    stack[:, 5:15, 8:12] = 0
    altered = augment(stack, Variety(reshaped=1), np.random.default_rng(0), 255, 240)
    assert (altered.shape, altered.dtype) == (stack.shape, np.float32)
    only_reshaped = altered[:100]
    assert len(np.unique(only_reshaped, axis=0)) == 100
    assert (np.median(only_reshaped, axis=(1, 2)) == 240).all()
    ink = 240 - only_reshaped
    assert ink[..., :15].sum() > 3 * ink[..., 15:].sum()


def test_every_channel_of_a_copy_is_altered_as_a_grey_image_would_be():
    images = np.random.default_rng(0).integers(0, 256, (40, 12, 15, 3), np.uint8)
    variety = Variety(reshaped=0.5, noisy=0)  # Contrast, which comes with noise, depends on all the channels.
    altered = augment(images, variety, np.random.default_rng(1), 255, 100)
    for channel in range(3):
        alone = augment(images[..., channel], variety, np.random.default_rng(1), 255, 100)
        np.testing.assert_allclose(altered[..., channel], alone, atol=1e-3)


def test_the_gradients_of_swapped_classes_match_finite_differences():
    random = np.random.default_rng(0)
    scores, swaps, labels = random.normal(size=(3, 6)), random.normal(size=(3, 3)), np.arange(6) % 3

    def loss(values):
        return cross_entropy(swap_classes(values[:18].reshape(3, 6), values[18:].reshape(3, 3), 2)[0], labels)[0]

    swapped, backward = swap_classes(scores, swaps, 2)
    of_scores, of_weights = backward(cross_entropy(swapped, labels)[1])
    slopes = approx_fprime(np.append(scores, swaps), loss)
    np.testing.assert_allclose(np.append(of_scores, of_weights[SWAPS]), slopes, atol=1e-5)
