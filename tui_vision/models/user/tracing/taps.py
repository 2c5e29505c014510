"""Choose the results in a trace that are worth showing as layers, and name them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.models.model import LayerOutput
from tui_vision.models.user.tracing.grids import CellGrid, grid_fitting, grids_of
from tui_vision.models.user.tracing.operations import Operation

_MOST_UNFOLDED = 10  # maps, in a network without residual blocks
_TRANSFORMER_ROWS = 4  # that its blocks fold into


class Tap(NamedTuple):
    """A place to read a layer's result."""

    position: int  # in the trace
    name: str
    grid: CellGrid | None
    block: str = ""

    def output(self, results: Sequence[Array]) -> LayerOutput:
        """From what the operation gave for each image."""
        if self.grid is None:
            return LayerOutput(self.name, np.array([result.ravel() for result in results], np.float32))
        # Tokens come as (1, tokens, channels) or (tokens, 1, channels).
        each = [result[0] if result.ndim == 4 else result.reshape(-1, result.shape[-1]) for result in results]
        maps = self.grid.as_map(np.array(each, np.float32))
        down, across = self.grid.stride
        if down != across or down != round(down):  # No one whole number describes it.
            return LayerOutput(self.name, maps, block=self.block)
        first, last = self.grid.first.min(), self.grid.last.max()
        reach = None if self.grid.sees_everything else round(last - first + 1)
        return LayerOutput(self.name, maps, round(down), reach, float(first + last) / 2, self.block)


def taps_of(trace: Sequence[Operation], answer: int) -> list[Tap]:
    """One for each layer on the way to the operation at `answer`.

    A layer is a convolution, pooling, dense layer or whole residual block, with the activation that follows it.
    """
    grids = grids_of(trace)
    taps: list[Tap] = []
    for stretch in _stretches(trace, answer):
        end = stretch[-1]
        grid = grid_fitting(grids[end], trace[end].shape)
        name = _what_it_is([trace[position] for position in stretch], has_map=grid is not None)
        previous = taps[-1] if taps else None
        if previous and name == "dense block" and previous.name == "attention":  # A transformer's block is both.
            taps[-1] = Tap(end, "transformer block", grid)
        elif name:
            taps.append(Tap(end, name, grid))
        elif previous and _finishes(trace, previous, stretch) and (grid or not previous.grid):
            taps[-1] = Tap(end, previous.name, grid)
    return _named(taps)


def _stretches(trace: Sequence[Operation], answer: int) -> Iterator[list[int]]:
    """Cut the trace wherever everything passes through one result, which is never inside a residual block."""
    last_use = {answer: answer}
    for position in range(answer, 0, -1):
        if position in last_use:
            for source in trace[position].inputs:
                last_use.setdefault(source, position)
    stretch: list[int] = []
    needed_until = last_use.get(0, 0)
    for position in sorted(last_use.keys() - {0}):
        stretch.append(position)
        if needed_until <= position:
            yield stretch
            stretch = []
        needed_until = max(needed_until, last_use[position])


def _what_it_is(stretch: list[Operation], has_map: bool) -> str:
    """Empty for operations that are no layer of their own, such as a ReLU or a reshape."""
    kinds = {operation.kind for operation in stretch}
    branches = any(len(operation.inputs) > 1 for operation in stretch)
    if "attention" in kinds:
        return "attention"
    if "convolution" in kinds:
        return "block" if branches else "conv"
    if "dense" in kinds:
        return "dense block" if branches else "dense"
    if "pooling" in kinds or ("summary" in kinds and not has_map and not branches):
        return "pool" if has_map else "global pool"
    return ""


def _finishes(trace: Sequence[Operation], layer: Tap, stretch: list[int]) -> bool:
    """Whether it is the layer's own normalisation or activation, or the same map with its channels moved."""
    end = trace[stretch[-1]]
    normalises = any(trace[position].kind in ("normalisation", "summary") for position in stretch)
    if normalises and layer.name.endswith("block"):  # After a block, it prepares the input of whatever comes next.
        return False
    follows = layer.position in trace[stretch[0]].inputs and sorted(trace[layer.position].shape) == sorted(end.shape)
    return follows and end.kind != "softmax" and (end.kind != "transpose" or len(end.shape) == 4)


def _named(taps: list[Tap]) -> list[Tap]:
    is_transformer = any(tap.name in ("attention", "transformer block") for tap in taps)
    taps = [tap._replace(name="block") if tap.name.endswith(("attention", "block")) else tap for tap in taps]
    if taps and taps[-1].grid is None:
        taps[-1] = taps[-1]._replace(name="scores")
    maps = [tap for tap in taps if tap.grid]
    renamed = {}
    if len(maps) > _MOST_UNFOLDED or any(tap.name == "block" for tap in maps):
        renamed = {tap.position: tap for tap in _in_stages(maps, "patches" if is_transformer else "stem")}
    renamed |= {tap.position: tap for tap in _numbered([tap for tap in taps if tap.position not in renamed])}
    return [renamed[tap.position] for tap in taps]


def _numbered(taps: list[Tap]) -> Iterator[Tap]:
    """conv 1, pool 1, conv 2 and so on. The only one of its kind needs no number."""
    totals = Counter(tap.name for tap in taps)
    seen: Counter[str] = Counter()
    for tap in taps:
        seen[tap.name] += 1
        yield tap._replace(name=f"{tap.name} {seen[tap.name]}") if totals[tap.name] > 1 else tap


def _in_stages(maps: list[Tap], opening_name: str) -> Iterator[Tap]:
    """After the opening layers, each run of maps of one size is a stage."""
    if maps[0].name != "block":
        yield maps[0]._replace(name=opening_name)
        maps = maps[1:]
    if maps and maps[0].name == "pool":
        yield maps[0]
        maps = maps[1:]
    stages = [list(stage) for _, stage in groupby(maps, lambda tap: tap.grid and tap.grid.shape)]
    if len(stages) == 1:
        yield from _in_equal_parts(stages[0])
        return
    for number, stage in enumerate(stages, 1):
        for place, tap in enumerate(stage, 1):
            yield tap._replace(name=f"{tap.name} {number}.{place}", block=f"stage {number}")


def _in_equal_parts(maps: list[Tap]) -> Iterator[Tap]:
    """For maps that never shrink, as in a vision transformer, where one stage would hide everything."""
    size = math.ceil(len(maps) / _TRANSFORMER_ROWS)
    for place, tap in enumerate(maps):
        first = place - place % size + 1
        last = min(first + size - 1, len(maps))
        yield tap._replace(name=f"{tap.name} {place + 1}", block=f"blocks {first}-{last}" if last > first else "")
