"""Tiny random ResNets, against the textbook's formulas in float64."""

import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import save_file

from tui_vision.core import workers
from tui_vision.errors import InputError
from tui_vision.models.pretrained import folded
from tui_vision.models.pretrained.resnet import ResNet

DEPTHS, WIDTHS, CLASSES = [2, 1, 2], [8, 12, 16], 5


class Textbook:
    """Makes up each weight when it is first used, under the name that transformers gives it."""

    def __init__(self, layer_type):
        self.config = {"layer_type": layer_type, "depths": DEPTHS}
        self.weights, self.random = {}, np.random.default_rng(0)

    def weight(self, name, shape, low, high):
        return self.weights.setdefault(name, self.random.uniform(low, high, shape).astype(np.float32))

    def convolve(self, name, maps, channels, side, stride=1):
        limit = 2 / side / maps.shape[1] ** 0.5
        kernels = self.weight(f"{name}.convolution.weight", (channels, maps.shape[1], side, side), -limit, limit)
        maps = np.einsum("ncyxij,kcij->nyxk", windows(maps, side, stride, 0), kernels, optimize=True)
        gain, variance = (self.weight(f"{name}.normalization.{p}", channels, 0.5, 2) for p in ("weight", "running_var"))
        bias, mean = (self.weight(f"{name}.normalization.{p}", channels, -0.3, 0.3) for p in ("bias", "running_mean"))
        return ((maps - mean) / np.sqrt(variance + 1e-5) * gain + bias).transpose(0, 3, 1, 2)

    def block(self, name, maps, width, stride):
        same_shape = (maps.shape[1], stride) == (width, 1)
        skip = maps if same_shape else self.convolve(f"{name}.shortcut", maps, width, 1, stride)
        if self.config["layer_type"] == "basic":
            maps = self.convolve(f"{name}.layer.0", maps, width, 3, stride).clip(0)
            return (self.convolve(f"{name}.layer.1", maps, width, 3) + skip).clip(0)
        maps = self.convolve(f"{name}.layer.0", maps, width // 4, 1).clip(0)
        maps = self.convolve(f"{name}.layer.1", maps, width // 4, 3, stride).clip(0)
        return (self.convolve(f"{name}.layer.2", maps, width, 1) + skip).clip(0)

    def outputs(self, images):
        layers = [self.convolve("resnet.embedder.embedder", images.transpose(0, 3, 1, 2), 8, 7, 2).clip(0)]
        layers.append(windows(layers[-1], 3, 2, -np.inf).max(axis=(4, 5)))
        for stage, (depth, width) in enumerate(zip(DEPTHS, WIDTHS, strict=True)):
            for number in range(depth):
                name = f"resnet.encoder.stages.{stage}.layers.{number}"
                layers.append(self.block(name, layers[-1], width, 2 if stage > 0 and number == 0 else 1))
        averages = layers[-1].mean(axis=(2, 3))
        readout = self.weight("classifier.1.weight", (CLASSES, WIDTHS[-1]), -1, 1)
        return [*layers, averages, averages @ readout.T + self.weight("classifier.1.bias", CLASSES, -1, 1)]

    def saved(self, folder):
        self.outputs(np.zeros((1, 8, 8, 3)))
        (folder / "config.json").write_text(json.dumps(self.config))
        save_file(self.weights, folder / "model.safetensors")
        return folder


def windows(maps, side, stride, padding):
    maps = np.pad(maps, [(0, 0), (0, 0), (side // 2,) * 2, (side // 2,) * 2], constant_values=padding)
    return sliding_window_view(maps, (side, side), (2, 3))[:, :, ::stride, ::stride]


@pytest.fixture(params=["basic", "bottleneck"])
def textbook(request):
    return Textbook(request.param)


@pytest.mark.parametrize("shape", [(1, 64, 64), (2, 1, 1), (3, 45, 70), (7, 9, 20)])
@pytest.mark.parametrize(("threads", "small_bands"), [(1, False), (2, True), (3, False), (4, True)])
def test_every_layer_agrees_with_the_textbook(textbook, shape, threads, small_bands, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "thread_count", lambda: threads)
    if small_bands:
        monkeypatch.setattr(folded, "BAND_VALUES", 1)
        monkeypatch.setattr(folded, "FEWEST_BAND_PIXELS", 1)
    network, images = ResNet(textbook.saved(tmp_path)), np.random.default_rng(1).normal(size=(*shape, 3))
    layers, expected = network.outputs(images), textbook.outputs(images)
    network.logits(-images)  # The layers must not share memory with later work.
    for layer, values in zip(layers, expected, strict=True):
        assert layer.values.shape == values.shape
        np.testing.assert_allclose(layer.values, values, atol=2e-4, err_msg=layer.name)
    np.testing.assert_allclose(network.logits(images), expected[-1], atol=2e-4)


def test_layers_have_names_blocks_and_strides(textbook, tmp_path):
    network = ResNet(textbook.saved(tmp_path))
    assert [(layer.name, layer.block, layer.stride) for layer in network.outputs(np.ones((1, 32, 32, 3)))] == [
        ("stem", "", 2),
        ("pool", "", 4),
        ("block 1.1", "stage 1", 4),
        ("block 1.2", "stage 1", 4),
        ("block 2.1", "stage 2", 8),
        ("block 3.1", "stage 3", 16),
        ("block 3.2", "stage 3", 16),
        ("global pool", "", None),
        ("scores", "", None),
    ]
    stem = textbook.weights["resnet.embedder.embedder.convolution.weight"]
    assert np.array_equal(network.first_kernels[5, :, :, 2], stem[5, 2])
    assert network.logits(np.ones((0, 32, 32, 3))).shape == (0, CLASSES)


def test_reach_is_exactly_the_pixels_that_feed_a_cell(textbook, tmp_path):
    """A NaN spreads to every cell that it can reach, so image n has one in column n."""
    width = 200
    images = np.ones((width, 1, width, 3))
    images[np.arange(width), 0, np.arange(width)] = np.nan
    layers = ResNet(textbook.saved(tmp_path)).outputs(np.ones((1, 1, width, 3)))
    for layer, values in zip(layers[:-2], textbook.outputs(images), strict=False):
        cell = 96 // layer.stride
        feeding = np.flatnonzero(np.isnan(values[:, 0, 0, cell]))
        centre = layer.first_centre + cell * layer.stride
        assert (feeding[0], feeding[-1]) == (centre - layer.reach // 2, centre + layer.reach // 2), layer.name


def test_bad_files_and_grey_images_are_refused(tmp_path):
    folder = Textbook("basic").saved(tmp_path)
    with pytest.raises(InputError, match=r"colour images.*\(2, 8, 8\)"):
        ResNet(folder).logits(np.ones((2, 8, 8)))
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match="cannot be read"):
        ResNet(folder)
