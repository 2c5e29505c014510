"""A residual network, read from the files that transformers saves and run on the core.

A *stem* and a pooling each halve the image. Four *stages* follow, and all but the first halve it again. A stage is a
few *blocks*, and a block adds the result of two or three convolutions to its own input, which is called the skip
connection. Last, each channel is averaged over the whole map, and one matrix turns the averages into scores.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open

from tui_vision.core.arrays import Array
from tui_vision.core.channels.maps import output_shape, scratch_maps
from tui_vision.core.pooling import pool_channels
from tui_vision.core.window import Window
from tui_vision.core.workers import even_slices, in_parallel, single_threaded_blas, threads_available
from tui_vision.errors import InputError
from tui_vision.models.model import LayerOutput
from tui_vision.models.pretrained.folded import BAND_VALUES, FoldedConvolution

Result = TypeVar("Result")

POOLING = Window((3, 3), stride=2, padding="same")  # After a ReLU nothing is below zero, so zeros can pad a maximum.
IMAGES_PER_JOB = 2
STEM = "resnet.embedder.embedder"


class ResidualBlock(NamedTuple):
    stage: int  # counted from 1, as is the next
    number: int
    convolutions: list[FoldedConvolution]
    shortcut: FoldedConvolution | None  # brings the input to the result's shape, where they differ

    def __call__(self, maps: Array, purpose: str) -> Array:
        skip = self.shortcut(maps, "shortcut") if self.shortcut else maps
        *inner, last = self.convolutions
        for place, convolution in enumerate(inner):
            maps = convolution(maps, f"inner {place}")
        return last(maps, purpose, skip)


class ResNet:
    """Takes images that are already normalised, as (n, height, width, 3)."""

    recentres = False

    def __init__(self, folder: Path) -> None:
        try:
            config = json.loads((folder / "config.json").read_bytes())
            with safe_open(folder / "model.safetensors", "numpy") as file:
                self._stem = _read_convolution(file, STEM, stride=2)
                self._blocks = _read_blocks(file, config)
                self._readout = file.get_tensor("classifier.1.weight")
                self._readout_bias = file.get_tensor("classifier.1.bias")
                self.first_kernels: Array = file.get_tensor(f"{STEM}.convolution.weight").transpose(0, 2, 3, 1)
        except (OSError, ValueError, LookupError, SafetensorError) as error:
            # In the Hub's cache, a snapshot only links to files that are kept beside it.
            whole = folder.parents[1] if folder.parent.name == "snapshots" else folder
            raise InputError(f"the ResNet cannot be read ({error}); delete {whole} to download it again") from None

    def logits(self, images: Array) -> Array:
        """(n, classes) scores, which a softmax turns into probabilities."""

        def scores(some: Array) -> Array:
            *_, last = self._layers(some)
            return last.values

        return np.concatenate([np.empty((0, len(self._readout)), np.float32), *_shared_out(scores, images)])

    def outputs(self, images: Array) -> list[LayerOutput]:
        """The stem, the pooling, every block, the averages and the scores."""

        def copies(some: Array) -> list[LayerOutput]:
            return [layer._replace(values=np.copy(layer.values)) for layer in self._layers(some)]

        parts = _shared_out(copies, images)
        if len(parts) == 1:
            return parts[0]
        return [
            same_layer[0]._replace(values=np.concatenate([part.values for part in same_layer]))
            for same_layer in zip(*parts, strict=True)
        ]

    def _layers(self, images: Array) -> Iterator[LayerOutput]:
        """Each layer's maps are in scratch memory, which the layer after next writes over."""
        stride = reach = 1

        def output(name: str, block: str, maps: Array, *windows: Window) -> LayerOutput:
            nonlocal stride, reach
            for window in windows:
                # The window spans cells that are `stride` pixels apart, and each of those reaches as far as before.
                reach += (window.span[0] - 1) * stride
                stride *= window.stride
            return LayerOutput(name, maps.transpose(3, 1, 0, 2), stride, reach, block=block)

        maps = self._stem(images.transpose(1, 3, 2, 0), "even layer")
        yield output("stem", "", maps, self._stem.window)

        maps = _pooled(maps, "odd layer")
        yield output("pool", "", maps, POOLING)

        for place, block in enumerate(self._blocks):
            maps = block(maps, "odd layer" if place % 2 else "even layer")
            windows = (convolution.window for convolution in block.convolutions)
            yield output(f"block {block.stage}.{block.number}", f"stage {block.stage}", maps, *windows)

        averages = maps.mean(axis=(0, 2)).T
        yield LayerOutput("global pool", averages)
        yield LayerOutput("scores", averages @ self._readout.T + self._readout_bias)


def _pooled(maps: Array, purpose: str) -> Array:
    height, width = output_shape(maps, POOLING)
    out = scratch_maps(purpose, (height, maps.shape[1], width, maps.shape[3]), maps.dtype, channels_last=True)
    bands = even_slices(height, max(threads_available(), maps.size // BAND_VALUES))
    in_parallel(lambda rows: pool_channels(maps, POOLING, "max", out[rows], rows.start), bands)
    return out


def _shared_out(work: Callable[[Array], Result], images: Array) -> list[Result]:
    """Work on the images a few at a time, in order.

    Threads that each have their own images never wait for one another, so that is the quickest way to share. They
    work together, layer by layer, only on the images that are left over.
    """
    images = np.ascontiguousarray(images, np.float32)
    if images.ndim != 4 or images.shape[3] != 3 or 0 in images.shape[1:]:
        raise InputError(f"a ResNet takes colour images, (n, height, width, 3); got shape {images.shape}")
    threads = threads_available()
    each, left_over = divmod(len(images), threads)
    jobs = [
        job
        for share in np.split(images[: each * threads], threads)
        for job in np.split(share, range(IMAGES_PER_JOB, each, IMAGES_PER_JOB))
        if len(job)
    ]
    with single_threaded_blas():
        return in_parallel(work, jobs) + ([work(images[-left_over:])] if left_over else [])


def _read_blocks(file: Any, config: dict[str, Any]) -> list[ResidualBlock]:
    names = set(file.keys())

    def read(place: tuple[int, int]) -> ResidualBlock:
        stage, number = place
        name = f"resnet.encoder.stages.{stage}.layers.{number}"
        halves = number == 0 and (stage > 0 or config.get("downsample_in_first_stage"))
        stride = 2 if halves else 1
        if config["layer_type"] == "basic":  # 3×3, 3×3
            strides = [stride, 1]
        else:  # a bottleneck: 1×1 to fewer channels, 3×3, and 1×1 to many again
            strides = [stride, 1, 1] if config.get("downsample_in_bottleneck") else [1, stride, 1]
        convolutions = [_read_convolution(file, f"{name}.layer.{n}", step) for n, step in enumerate(strides)]
        has_shortcut = f"{name}.shortcut.convolution.weight" in names
        shortcut = _read_convolution(file, f"{name}.shortcut", stride, relu=False) if has_shortcut else None
        return ResidualBlock(stage + 1, number + 1, convolutions, shortcut)

    places = [(stage, number) for stage, depth in enumerate(config["depths"]) for number in range(depth)]
    return in_parallel(read, places)


def _read_convolution(file: Any, name: str, stride: int, relu: bool = True) -> FoldedConvolution:
    parts = ("weight", "bias", "running_mean", "running_var")
    normalisation = tuple(file.get_tensor(f"{name}.normalization.{part}") for part in parts)
    return FoldedConvolution(file.get_tensor(f"{name}.convolution.weight"), normalisation, stride, relu)
