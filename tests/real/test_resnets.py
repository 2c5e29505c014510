"""The real weights and the core's convolution, beside transformers and PyTorch."""

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_sample_image
from transformers import AutoImageProcessor, ResNetConfig, ResNetForImageClassification

from tui_vision.core import convolve
from tui_vision.models.pretrained import PRETRAINED, download
from tui_vision.models.pretrained.resnet import ResNet
from tui_vision.progress import completed


def normalised(folder, pictures):
    pixels = AutoImageProcessor.from_pretrained(folder)(pictures, return_tensors="pt").pixel_values
    return pixels.permute(0, 2, 3, 1).numpy()


def transformers_outputs(folder, images):
    with torch.inference_mode():
        model = ResNetForImageClassification.from_pretrained(folder)
        return model(torch.from_numpy(images).permute(0, 3, 1, 2), output_hidden_states=True)


@pytest.mark.parametrize("name", PRETRAINED)
def test_logits_and_stages_agree_with_transformers(name):
    folder = completed(download(name))
    assert sum(file.stat().st_size for file in folder.iterdir()) == pytest.approx(PRETRAINED[name].size, rel=0.01)
    images = normalised(folder, [load_sample_image("china.jpg"), load_sample_image("flower.jpg")])
    images = np.concatenate([images, -images, np.random.default_rng(0).standard_normal((1, 224, 224, 3), np.float32)])
    network, expected = ResNet(folder), transformers_outputs(folder, images)

    np.testing.assert_allclose(network.logits(images), expected.logits, atol=1e-3, rtol=0)
    np.testing.assert_allclose(network.logits(images[:1]), expected.logits[:1], atol=1e-3, rtol=0)
    last_of_each = {layer.block or layer.name: layer for layer in network.outputs(images)}
    for row, maps in zip(["pool", "stage 1", "stage 2", "stage 3", "stage 4"], expected.hidden_states, strict=True):
        np.testing.assert_allclose(last_of_each[row].values, maps, atol=1e-4 * float(maps.max()), rtol=0)


@pytest.mark.parametrize(("name", "correct"), [("resnet18", 167), ("resnet50", 194)])
def test_accuracy_on_the_photographs(name, correct, public_data):
    folder, files = completed(download(name)), sorted((public_data / "imagenet").glob("*/*"))
    synsets = [line.split()[0] for line in (public_data / "imagenet-classes.txt").read_text().splitlines()]
    logits = ResNet(folder).logits(normalised(folder, [Image.open(file).convert("RGB") for file in files]))
    assert len(files) == 200
    assert sum(synsets[row.argmax()] == file.parent.name for row, file in zip(logits, files, strict=True)) == correct


@pytest.mark.parametrize(
    "options",
    [
        {"layer_type": "basic", "downsample_in_first_stage": True},
        {"layer_type": "bottleneck", "downsample_in_bottleneck": True},
    ],
)
def test_the_configuration_says_where_the_strides_are(options, tmp_path):
    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[8, 16, 32], depths=[1, 3, 2], num_labels=4, **options)
    ResNetForImageClassification(config).save_pretrained(tmp_path)
    images = np.random.default_rng(0).standard_normal((3, 67, 90, 3), np.float32)
    expected = transformers_outputs(tmp_path, images).logits
    np.testing.assert_allclose(ResNet(tmp_path).logits(images), expected, atol=1e-3)


@pytest.mark.parametrize("padding", ["valid", "same", "wrap"])
@pytest.mark.parametrize(("stride", "dilation"), [(1, 2), (2, 1), (3, 2)])
def test_convolve_agrees_with_pytorch(padding, stride, dilation):
    mode, margin = "circular" if padding == "wrap" else "zeros", 0 if padding == "valid" else (dilation, 2 * dilation)
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(1, 4, (3, 5), stride, margin, dilation, bias=False, padding_mode=mode).requires_grad_(False)
    images = torch.randn(3, 1, 20, 23)
    maps = convolve(images[:, 0].numpy(), layer.weight[:, 0].numpy(), padding, stride, dilation)
    np.testing.assert_allclose(maps, layer(images).numpy(), atol=1e-5, strict=True)
