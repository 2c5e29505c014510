"""The poses of an audit: every whole shift, at every rotation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.robustness.poses import audit_axes, shift_poses


@dataclass(frozen=True)
class PoseGrid:
    rotations: range  # in degrees
    shifts: range  # in pixels, on either axis
    border: str

    @cached_property
    def poses(self) -> tuple[Alteration, ...]:
        turns = (self.unaltered.but(rotate=degrees) for degrees in self.rotations)
        return tuple(pose for turn in turns for pose in shift_poses(turn, self.shifts, self.shifts))

    @property
    def shape(self) -> tuple[int, int, int]:
        """(rotations, downs, rights), which is the order of `poses`."""
        return len(self.rotations), len(self.shifts), len(self.shifts)

    @property
    def unaltered(self) -> Alteration:
        return Alteration(border=self.border)

    @property
    def unaltered_row(self) -> int:
        """Its place in `poses`: the middle, since each axis runs as far one way as the other."""
        return math.prod(self.shape) // 2

    def smallest_first(self, image_shape: tuple[int, ...]) -> Array:
        """Places in `poses`, in order of how far they move the average pixel of such an image.

        >>> grid = PoseGrid(range(-5, 6, 5), range(-1, 2), "wrap")
        >>> [str(grid.poses[grid.smallest_first(shape)[1]]) for shape in [(8, 8), (224, 224)]]
        ['rotate=-5', 'down=-1']
        """
        radius = math.hypot(*image_shape[:2]) / math.sqrt(12)  # the root mean square distance from the centre
        moves = [math.hypot(pose.right, pose.down, radius * math.radians(pose.rotate)) for pose in self.poses]
        return np.argsort(moves, kind="stable")


def grid_for(dataset: Dataset, shift: int, rotate: float, border: str, tell: Callable[[str], None]) -> PoseGrid:
    if not isinstance(shift, int | np.integer):
        raise InputError(f"shift is a whole number of pixels; got {shift!r}")
    rotations, shifts = audit_axes(shift, rotate, dataset.shape)
    if rotations[-1] != rotate:
        tell(f"rotations go in steps of {rotations.step}°, so these stop at {rotations[-1]}°")
    return PoseGrid(rotations, shifts, border)
