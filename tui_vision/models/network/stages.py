"""A network's layers in named groups, so that it can be looked into."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_vision.core.arrays import Array
from tui_vision.models.model import LayerOutput, Weights
from tui_vision.models.network.graph import Layer, each_output
from tui_vision.models.network.spatial import SIDE, convolution, max_pool

# The layers that slide a window over their input: its side, its stride, and the padding before the first pixel.
_WINDOWS: dict[object, tuple[int, int, int]] = {convolution: (SIDE, 1, SIDE // 2), max_pool: (2, 2, 0)}


class Stage(NamedTuple):
    """What people think of as one layer, such as a convolution with its normalisation and its ReLU."""

    name: str
    layers: Sequence[Layer]


def stage_outputs(stages: Sequence[Stage], weights: Weights, x: Array, cell: float = 1.0) -> list[LayerOutput]:
    """What each stage makes of the maps `x`, each of whose cells is `cell` pixels of the image across."""
    stride, reach, first_centre = cell, cell, (cell - 1) / 2
    values = each_output([layer for stage in stages for layer in stage.layers], weights, x)
    outputs = []
    for stage in stages:
        for layer in stage.layers:
            x = next(values)
            side, step, padding = _WINDOWS.get(getattr(layer, "func", layer), (1, 1, 0))
            reach += (side - 1) * stride
            first_centre += ((side - 1) / 2 - padding) * stride
            stride *= step
        if x.ndim == 2:
            outputs.append(LayerOutput(stage.name, x.T.copy()))
        else:
            maps = x.transpose(3, 1, 0, 2).copy()
            outputs.append(LayerOutput(stage.name, maps, round(stride), round(reach), first_centre))
    return outputs
