"""How large Bank's maps are, how many there are, and what room is left for the histogram and the dials."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

DIALS_WIDTH = 12  # beside the maps
DIALS_HEIGHT = 2  # under them
BARS_WIDTH = 16  # that a kernel's bars need beside it
FOOT_HEIGHT = 4  # the least for a histogram under the maps
_CHART_HEIGHT = 7
_NARROWEST = 8
_LEGIBLE = 16  # columns; a map is made this wide before more stages are shown
_NARROWEST_PHOTOGRAPH = 26


class Needs(NamedTuple):
    kernels: int
    kernel_rows: int
    shape: tuple[int, ...]  # of the largest map
    stage_counts: tuple[int, ...]  # the choices, fewest first
    wants_every_stage: bool
    least_width: int  # in which a map loses no pixel; 0 if it may be any size


class Plan(NamedTuple):
    dials_beside: bool
    stages: int
    across: int
    bands: int
    shown: int  # kernels
    map_width: int
    map_height: int
    band_height: int
    spare_rows: int


@lru_cache(maxsize=16)
def best_plan(width: int, height: int, needs: Needs) -> Plan:
    def merit(plan: Plan) -> tuple[int, ...]:
        has_bars = plan.spare_rows >= FOOT_HEIGHT or (plan.shown == needs.kernels and plan.map_width >= BARS_WIDTH)
        legible = min(plan.map_width, _LEGIBLE)
        stages_wanted = plan.stages if needs.wants_every_stage else 0
        return (
            stages_wanted,
            has_bars,
            plan.shown,
            legible,
            plan.stages,
            plan.spare_rows >= _CHART_HEIGHT,
            plan.map_width,
        )

    least = needs.least_width or _NARROWEST_PHOTOGRAPH
    widths = range(least, width + 1, needs.least_width or 1)
    if plans := [plan for map_width in widths for plan in _plans(width, height, needs, map_width)]:
        return max(plans, key=merit)
    # Not even one map fits whole, so they are shrunk as little as they can be.
    shrunk = (plan for map_width in range(least, 0, -1) for plan in _plans(width, height, needs, map_width))
    return next(shrunk, Plan(False, needs.stage_counts[0], 1, 1, 1, _NARROWEST, 1, height, 0))


def _plans(width: int, height: int, needs: Needs, map_width: int) -> Iterator[Plan]:
    map_height = math.ceil(map_width * needs.shape[0] / needs.shape[1] / 2)
    for stages in needs.stage_counts:
        # Where there are several stages, each has a heading.
        band_height = needs.kernel_rows + (map_height if stages == 1 else stages * (map_height + 1))
        for dials_beside in True, False:
            columns, rows = (width - DIALS_WIDTH, height) if dials_beside else (width + 1, height - DIALS_HEIGHT)
            most_across = min(needs.kernels, columns // (max(map_width, _NARROWEST) + 1))
            most_bands = min(rows // band_height, needs.kernels if stages == 1 else 1)
            for bands in range(1, most_bands + 1) if most_across else ():
                shown = min(needs.kernels, most_across * bands)
                across = math.ceil(shown / bands)
                if across * (bands - 1) < shown:
                    spare = rows - bands * band_height
                    yield Plan(dials_beside, stages, across, bands, shown, map_width, map_height, band_height, spare)
