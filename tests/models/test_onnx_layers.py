"""ONNX layers, against SciPy's convolution and against which pixels really move a cell."""

import sys

import numpy as np
import pytest
from scipy.signal import correlate

from tests.onnx_export import export_linear
from tests.onnx_graph import Graph, residual_network
from tui_vision.errors import InputError
from tui_vision.models.user.onnx_layers import OnnxLayers

SIDE = 16


def layers_of(graph, folder, shape):
    return OnnxLayers(graph.save(folder / "network.onnx", shape))


def summary(outputs):
    return [(output.name, output.values.shape[1:], output.stride) for output in outputs]


def check_reach(layers, shape, row_axis):
    """Brighten one row of pixels at a time, and see which rows of cells notice."""
    images = np.ones((SIDE + 1, *shape), np.float32)
    for row in range(SIDE):
        np.moveaxis(images[row], row_axis, 0)[row] = 1000
    for output in layers.outputs(images):
        if output.reach is not None:
            noticed = (output.values[:-1] > output.values[-1] * 1.0001).any(axis=(1, 3))
            centres = output.first_centre + output.stride * np.arange(output.values.shape[2])
            assert (noticed == (abs(np.arange(SIDE)[:, None] - centres) < output.reach / 2)).all(), output.name


@pytest.mark.parametrize("batch", ["n", 1, 4])
def test_a_plain_network_is_tapped_after_each_activation(tmp_path, batch):
    graph = Graph()
    kernels = graph.weights(4, 1, 3, 3) - 0.2
    maps = graph.add("Relu", graph.add("Conv", "images", kernels, pads=[1] * 4))
    maps = graph.conv(graph.add("MaxPool", maps, kernel_shape=[2, 2], strides=[2, 2]), 4, 6)
    hidden = graph.add("Relu", graph.add("Gemm", graph.add("Flatten", maps), graph.weights(216, 12)))
    graph.add("Softmax", graph.add("MatMul", hidden, graph.weights(12, 10)))
    layers = layers_of(graph, tmp_path, [batch, 1, SIDE, SIDE])
    images = graph.weights(3, 1, SIDE, SIDE)

    outputs = layers.outputs(images)

    assert summary(outputs) == [
        ("conv 1", (4, 16, 16), 1),
        ("pool", (4, 8, 8), 2),
        ("conv 2", (6, 6, 6), 2),
        ("dense", (12,), None),
        ("scores", (10,), None),
    ]
    expected = [[correlate(image[0], kernel[0], "same").clip(0) for kernel in kernels] for image in images]
    np.testing.assert_allclose(outputs[0].values, expected, atol=1e-6)
    np.testing.assert_array_equal(layers.first_kernels, kernels[:, 0])
    assert not np.allclose(outputs[-1].values.sum(axis=1), 1)


def test_residual_blocks_are_tapped_where_their_branches_have_joined(tmp_path):
    graph = residual_network(3)
    layers = layers_of(graph, tmp_path, ["n", 3, "height", "width"])

    outputs = layers.outputs(graph.weights(1, 3, SIDE, SIDE))

    assert [(output.name, output.block, output.stride) for output in outputs] == [
        ("stem", "", 1),
        ("block 1.1", "stage 1", 1),
        ("block 1.2", "stage 1", 1),
        ("block 2.1", "stage 2", 2),
        ("global pool", "", None),
        ("scores", "", None),
    ]
    np.testing.assert_allclose(outputs[4].values, outputs[3].values.mean(axis=(2, 3)), rtol=1e-5)
    assert layers.first_kernels.shape == (4, 3, 3, 3)
    assert layers.outputs(graph.weights(1, 3, 20, 24))[3].values.shape == (1, 4, 10, 12)


def test_channels_last_is_followed_even_when_every_axis_has_one_length(tmp_path):
    graph = Graph()
    kernels = graph.weights(SIDE, 3, 3, 3)
    maps = graph.add("Conv", graph.add("Transpose", "images", perm=[0, 3, 1, 2]), kernels, auto_pad="SAME_UPPER")
    maps = graph.add("Relu", graph.add("Transpose", maps, perm=[0, 2, 3, 1]))
    graph.add("Gemm", graph.add("Flatten", maps), graph.weights(SIDE**3, 10))
    images = graph.weights(1, SIDE, SIDE, 3)

    first = layers_of(graph, tmp_path, ["n", SIDE, SIDE, 3]).outputs(images)[0]

    planes = images[0].transpose(2, 0, 1)
    expected = [sum(correlate(*each, "same") for each in zip(planes, kernel, strict=True)) for kernel in kernels]
    np.testing.assert_allclose(first.values[0], expected, rtol=1e-5)


@pytest.mark.parametrize(
    "window",
    [
        {},
        {"pads": [2, 2, 1, 1], "strides": [2, 2]},
        {"dilations": [2, 2], "pads": [2] * 4},
        {"auto_pad": "SAME_UPPER", "strides": [2, 2]},
    ],
)
def test_reach_is_the_pixels_that_move_a_cell(tmp_path, window):
    graph = Graph()
    maps = graph.conv(graph.conv("images", 1, 2, pads=[1] * 4), 2, 2, **window)
    maps = graph.add("Pad", maps, np.array([0, 0, 0, 0, 0, 0, 1, 1]))
    maps = graph.add("AveragePool", maps, kernel_shape=[3, 3], strides=[2, 2])
    graph.add("GlobalMaxPool", graph.add("Add", graph.conv(maps, 2, 2, pads=[1] * 4), maps))
    check_reach(layers_of(graph, tmp_path, ["n", 1, SIDE, SIDE]), (1, SIDE, SIDE), row_axis=1)


def test_a_flat_input_that_is_reshaped_inside_still_has_maps(tmp_path):
    graph = Graph()
    maps = graph.conv(graph.add("Reshape", "images", np.array([-1, 1, 8, 8])), 1, 2, strides=[2, 2])
    graph.add("Gemm", graph.add("Flatten", maps), graph.weights(18, 10))
    outputs = layers_of(graph, tmp_path, ["n", 64]).outputs(graph.weights(2, 64))
    assert summary(outputs) == [("conv", (2, 3, 3), 2), ("scores", (10,), None)]


@pytest.mark.parametrize("output", ["logits", "label", "zipmap"])
def test_a_linear_model_is_one_layer_whatever_it_returns(tmp_path, output):
    weights = np.random.default_rng(0).random((64, 10), np.float32)
    layers = OnnxLayers(export_linear(tmp_path / "linear.onnx", weights, weights[0], output=output))
    (scores,) = layers.outputs(np.ones((2, 1, 8, 8), np.float32))
    np.testing.assert_allclose(scores.values[1], weights.sum(axis=0) + weights[0], rtol=1e-5)
    assert layers.first_kernels is None


def test_without_onnx_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    layers = OnnxLayers(tmp_path / "unread.onnx")
    with pytest.raises(InputError, match="pip install onnx"):
        layers.outputs(np.ones((1, 1, 8, 8), np.float32))
