"""A network's layers in named groups, so that it can be looked into."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_vision.core.arrays import Array
from tui_vision.core.window import Window
from tui_vision.models.model import LayerOutput, Weights
from tui_vision.models.network.graph import Layer, each_output


class Stage(NamedTuple):
    """What people think of as one layer, such as a convolution with its normalisation and its ReLU."""

    name: str
    layers: Sequence[Layer]
    windows: Sequence[Window] = ()  # that those layers slide, in order


def stage_outputs(stages: Sequence[Stage], weights: Weights, x: Array, cell: float = 1.0) -> list[LayerOutput]:
    """What each stage makes of the maps `x`, each of whose cells is `cell` pixels of the image across."""
    stride, reach, first_centre = cell, cell, (cell - 1) / 2
    values = each_output([layer for stage in stages for layer in stage.layers], weights, x)
    outputs, wraps = [], False
    for stage in stages:
        for _ in stage.layers:
            x = next(values)
        for window in stage.windows:
            rows, _columns = window.pixels(0, 0)
            reach += (rows[-1] - rows[0]) * stride
            first_centre += (rows[0] + rows[-1]) / 2 * stride
            stride *= window.stride
            wraps |= window.wraps
        if x.ndim == 2:
            outputs.append(LayerOutput(stage.name, x.T.copy()))
        else:
            maps = x.transpose(3, 1, 0, 2).copy()
            outputs.append(LayerOutput(stage.name, maps, round(stride), round(reach), first_centre, wraps=wraps))
    return outputs
