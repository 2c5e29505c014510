"""The sets of poses that models are scored in, on screen and in an audit."""

from tui_vision.core import Alteration
from tui_vision.errors import InputError

ROTATION_STEP = 5
MAX_POSES = 100_000

STANDARD = {
    "unchanged": Alteration(),
    "one right": Alteration(right=1),
    "two down": Alteration(down=2),
    "brightness 0.7": Alteration(brightness=0.7),
    "flipped": Alteration(flip="horizontal"),
}

CURVES: dict[str, tuple[float, ...]] = {
    "rotate": tuple(range(-45, 46, ROTATION_STEP)),
    "brightness": tuple(tenths / 10 for tenths in range(2, 21, 2)),
    "contrast": tuple(tenths / 10 for tenths in range(2, 21, 2)),
    "zoom": tuple(tenths / 10 for tenths in range(5, 16)),
    "noise": tuple(twentieths / 20 for twentieths in range(11)),
}

MEANING_NOTE = "A flip or a large turn is a change of meaning, not a failure of the model."


def standard_poses(border: str) -> tuple[Alteration, ...]:
    return tuple(pose.but(border=border) for pose in STANDARD.values())


def curve_poses(setting: str) -> tuple[Alteration, ...]:
    return tuple(Alteration().but(**{setting: value}) for value in CURVES[setting])


def every_shift(length: int) -> range:
    """Each different wrapped shift along an axis of this length, once.

    >>> list(every_shift(8))
    [-3, -2, -1, 0, 1, 2, 3, 4]
    """
    return range(-((length - 1) // 2), length // 2 + 1)


def shift_poses(base: Alteration, downs: range, rights: range) -> tuple[Alteration, ...]:
    """A grid of shifts, in reading order."""
    return tuple(base.but(down=down, right=right) for down in downs for right in rights)


def audit_axes(shift: int, rotate: float, shape: tuple[int, int]) -> tuple[range, range]:
    """An audit's rotations, and its shifts on either axis."""
    if not 0 <= shift < max(shape):
        raise InputError(f"--shift must be from 0 to {max(shape) - 1} for these images; got {shift}")
    if not 0 <= rotate <= 180:
        raise InputError(f"--rotate must be from 0 to 180 degrees; got {rotate:g}")
    furthest = int(rotate) // ROTATION_STEP * ROTATION_STEP
    rotations, shifts = range(-furthest, furthest + 1, ROTATION_STEP), range(-shift, shift + 1)
    if (count := len(rotations) * len(shifts) ** 2) > MAX_POSES:
        raise InputError(f"that is {count:,} poses and the limit is {MAX_POSES:,}; lower --shift or --rotate")
    return rotations, shifts
