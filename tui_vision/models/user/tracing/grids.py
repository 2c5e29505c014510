"""Where the cells of each result in a trace lie in the image, and which pixels can reach them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui_vision.core import Array
from tui_vision.models.user.tracing.operations import Footprint, Operation, Pair

# Tokens that come before the patches and stand for no place: a class token, a distillation token, four registers.
_EXTRA_TOKENS = (0, 1, 2, 5)
_LARGEST_PATCH = 32


@dataclass(frozen=True)
class CellGrid:
    """Each array is (down, across), in the image's pixels."""

    shape: Pair
    stride: Array
    first: Array  # the first pixel that can reach the top left cell; negative in the padding
    last: Array  # and the last
    channel_axis: int
    sees_everything: bool = False

    def merged(self, factor: int, shape: Pair) -> "CellGrid":
        """With each `factor` by `factor` square of cells made into one."""
        return replace(self, shape=shape, stride=self.stride * factor, last=self.last + (factor - 1) * self.stride)

    def padded_to(self, shape: Pair) -> "CellGrid":
        """An odd cell of padding goes after the map, as in TensorFlow."""
        before = (np.subtract(shape, self.shape) // 2) * self.stride
        return replace(self, shape=shape, first=self.first - before, last=self.last - before)

    def as_map(self, values: Array) -> Array:
        """Results that fit this grid, as (n, channels, height, width)."""
        if values.ndim == 4:
            return np.moveaxis(values, self.channel_axis, 1)
        patches = values[:, -math.prod(self.shape) :]
        return np.moveaxis(patches.reshape(len(values), *self.shape, -1), -1, 1)


def grids_of(trace: Sequence[Operation]) -> list[CellGrid | None]:
    """The grid behind each result. A reshape keeps its input's grid, which may fit again further on."""
    grids: list[CellGrid | None] = []
    for operation in trace:
        grid = _joined([grid for position in operation.inputs if (grid := grids[position])], operation.shape)
        if operation.footprint:
            grid = _swept(grid, trace[operation.inputs[0]].shape, operation.footprint, operation.shape)
        elif operation.kind == "image":
            grid = _pixels_of(operation.shape)
        elif grid:
            grid = _after(operation, grid)
        grids.append(grid)
    return grids


def grid_fitting(grid: CellGrid | None, shape: tuple[int, ...]) -> CellGrid | None:
    """The grid of a result of this shape, or None if that result is no map."""
    if grid is None:
        return None
    for factor in range(1, _LARGEST_PATCH + 1):
        height, width = (math.ceil(side / factor) for side in grid.shape)
        if height * width == 1:
            break
        if len(shape) == 4 and shape[0] == 1:
            for axis in (grid.channel_axis, 1, 3):
                if _without_channels(shape, axis) == (height, width):
                    return replace(grid.merged(factor, (height, width)), channel_axis=axis)
        elif len(shape) == 3 and 1 in shape[:2] and not any(side % factor for side in grid.shape):
            extra = shape[0] * shape[1] - height * width
            if extra in _EXTRA_TOKENS and 4 * extra <= height * width:
                return replace(grid.merged(factor, (height, width)), channel_axis=3)
    return None


def _without_channels(shape: tuple[int, ...], channel_axis: int) -> Pair:
    return (shape[2], shape[3]) if channel_axis == 1 else (shape[1], shape[2])


def _pixels_of(shape: tuple[int, ...]) -> CellGrid | None:
    if len(shape) == 3:
        shape = (1, 1, *shape[1:])
    if len(shape) != 4:
        return None
    axis = 1 if shape[1] in (1, 3) else 3
    return CellGrid(_without_channels(shape, axis), np.ones(2), np.zeros(2), np.zeros(2), axis)


def _joined(branches: list[CellGrid], shape: tuple[int, ...]) -> CellGrid | None:
    """Where branches meet, a cell is reached by whatever reaches it along any of them."""
    if len(branches) < 2:
        return branches[0] if branches else None
    coarsest = max(branches, key=lambda grid: (grid.stride.prod(), grid_fitting(grid, shape) is not None))
    return replace(
        coarsest,
        first=np.min([grid.first for grid in branches], axis=0),
        last=np.max([grid.last for grid in branches], axis=0),
        sees_everything=any(grid.sees_everything for grid in branches),
    )


def _swept(
    grid: CellGrid | None, given: tuple[int, ...], footprint: Footprint, made: tuple[int, ...]
) -> CellGrid | None:
    """After a convolution or a pooling, which both libraries do with channels first."""
    before, after = (given[-2], given[-1]), (made[-2], made[-1])
    grid = grid or _pixels_of((1, 1, *before))  # The image came as a flat row.
    assert grid is not None
    if grid.shape != before:  # An earlier operation padded, cropped or thinned the map.
        grid = grid_fitting(replace(grid, channel_axis=1), (1, 0, *before)) or grid.padded_to(before)
    span = (np.array(footprint.size) - 1) * footprint.dilation + 1
    needed = np.maximum((np.array(after) - 1) * footprint.stride + span - before, 0)
    margin = needed // 2 if footprint.margin is None else np.array(footprint.margin)
    return replace(
        grid,
        shape=after,
        stride=grid.stride * footprint.stride,
        first=grid.first - margin * grid.stride,
        last=grid.last + (span - 1 - margin) * grid.stride,
        channel_axis=1,
    )


def _after(operation: Operation, grid: CellGrid) -> CellGrid:
    match operation.kind:
        case "transpose" if len(operation.axes) == 4:
            return replace(grid, channel_axis=1 if operation.axes[1] == grid.channel_axis else 3)
        case "resize" if len(operation.shape) == 4:
            shape = _without_channels(operation.shape, grid.channel_axis)
            if shape == grid.shape:
                return grid
            return replace(grid, shape=shape, stride=grid.stride * grid.shape / shape, sees_everything=True)
        case "dense":  # It mixes the last axis, so it keeps cells apart only if that axis holds the channels.
            kept = grid_fitting(grid, operation.shape)
            return kept if kept and kept.channel_axis == 3 else replace(grid, sees_everything=True)
        case "summary":
            kept = grid_fitting(grid, operation.shape)
            return kept if kept and kept.shape == grid.shape else replace(kept or grid, sees_everything=True)
        case "attention" | "mixing":
            return replace(grid, sees_everything=True)
    return grid
