"""A residual network."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tui_vision.core.arrays import Array
from tui_vision.core.channels import convolve_channels
from tui_vision.core.pooling import pool_channels
from tui_vision.core.window import Window
from tui_vision.core.workers import in_parallel
from tui_vision.models.model import LayerOutput


class ResNet:
    recentres = False

    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file

        self.config = json.loads((folder / "config.json").read_text())
        self.weights = load_file(folder / "model.safetensors")
        self.kernels: dict[str, tuple[Array, Array]] = {}
        for key, kernels in self.weights.items():
            if key.endswith(".convolution.weight"):
                name = key.removesuffix(".convolution.weight")
                gain, bias, mean, variance = (
                    self.weights[f"{name}.normalization.{part}"]
                    for part in ("weight", "bias", "running_mean", "running_var")
                )
                gain = gain / np.sqrt(variance + 1e-5)
                folded = np.ascontiguousarray(kernels.transpose(0, 2, 3, 1)) * gain[:, None, None, None]
                self.kernels[name] = folded, (bias - mean * gain)[:, None, None]

    @property
    def first_kernels(self) -> Array:
        first: Array = self.weights["resnet.embedder.embedder.convolution.weight"].transpose(0, 2, 3, 1)
        return first

    def logits(self, images: Array) -> Array:
        return np.concatenate(in_parallel(lambda image: self.outputs(image[None])[-1].values, list(images)))

    def outputs(self, images: Array) -> list[LayerOutput]:
        return list(self._outputs(images))

    def _convolve(self, name: str, maps: Array, stride: int) -> Array:
        kernels, bias = self.kernels[name]
        window = Window(kernels.shape[1:3], stride, padding="same")
        return convolve_channels(maps, kernels.reshape(len(kernels), -1), window) + bias

    def _outputs(self, images: Array) -> Iterator[LayerOutput]:
        maps = np.maximum(self._convolve("resnet.embedder.embedder", images.transpose(1, 3, 2, 0), 2), 0)
        yield LayerOutput("stem", maps.transpose(3, 1, 0, 2), 2, 7, block="stem")
        maps, total, reach = pool_channels(maps, Window((3, 3), 2, padding="same")), 4, 11
        yield LayerOutput("pool", maps.transpose(3, 1, 0, 2), total, reach, block="pool")
        for stage, depth in enumerate(self.config["depths"]):
            for block in range(depth):
                name, stride = f"resnet.encoder.stages.{stage}.layers.{block}", 2 if stage and not block else 1
                skip = self._convolve(f"{name}.shortcut", maps, stride) if f"{name}.shortcut" in self.kernels else maps
                strides = (stride, 1) if self.config["layer_type"] == "basic" else (1, stride, 1)
                for place, step in enumerate(strides):
                    maps = self._convolve(f"{name}.layer.{place}", maps, step)
                    reach += (self.kernels[f"{name}.layer.{place}"][0].shape[1] - 1) * total
                    total *= step
                    maps = np.maximum(maps + skip if place == len(strides) - 1 else maps, 0)
                title = f"stage {stage + 1}"
                yield LayerOutput(f"{title}.{block + 1}", maps.transpose(3, 1, 0, 2), total, reach, block=title)
        features = maps.mean(axis=(0, 2)).T
        yield LayerOutput("average", features, block="answer")
        scores = features @ self.weights["classifier.1.weight"].T + self.weights["classifier.1.bias"]
        yield LayerOutput("scores", scores, block="answer")
