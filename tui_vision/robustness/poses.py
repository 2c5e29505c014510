"""The sets of poses that models are scored in, on screen and in an audit."""

from tui_vision.core import Alteration
from tui_vision.core.alterations import ALTERATIONS
from tui_vision.data import Dataset
from tui_vision.errors import InputError

ROTATION_STEP = 5
MAX_POSES = 100_000
FURTHEST_TURN = 45  # degrees; beyond this, a digit is another thing
_SIDE_OF_SWEEPS = 112  # Lengths in an alteration's sweep suit images up to this size.

MEANING_NOTE = "A flip or a large turn is a change of meaning, not a failure of the model."


def changes_meaning(alteration: Alteration, dataset: Dataset) -> bool:
    """A mirrored or overturned digit is a different thing, and a model is right not to know it. A cat stays a cat."""
    overturned = FURTHEST_TURN < alteration.rotate % 360 < 360 - FURTHEST_TURN
    return dataset.flips_change_meaning and (alteration.flip != "none" or overturned)


def standard_poses(dataset: Dataset, border: str) -> dict[str, Alteration]:
    """A few everyday conditions, by name. Figures are written off centre; photographs suffer from their camera."""
    poses = {"unchanged": Alteration(), "1 px right": Alteration(right=1)}
    if dataset.on_plain_ground:
        poses |= {"2 px down": Alteration(down=2), "brightness 0.7": Alteration(brightness=0.7)}
    else:
        blur = min(max(1, round(2 * min(dataset.shape) / _SIDE_OF_SWEEPS)) / 2, 20)
        poses[f"blur {blur:g}"] = Alteration(blur=blur)
        poses |= {"JPEG 30": Alteration(jpeg=30), "noise 0.05": Alteration(noise=0.05)}
    poses["flipped"] = Alteration(flip="horizontal")
    return {label: pose.but(border=border) for label, pose in poses.items()}


def curve_values(dataset: Dataset) -> dict[str, tuple[float, ...]]:
    """For each alteration that has a curve on this kind of image, the values along it."""
    enlargement = min(max(1, round(min(dataset.shape) / _SIDE_OF_SWEEPS)), 10)
    return {
        name: tuple(value * enlargement for value in sweep) if kind.in_pixels else sweep
        for name, kind in ALTERATIONS.items()
        if (sweep := kind.sweep if dataset.on_plain_ground else kind.photograph_sweep)
    }


def curve_poses(name: str, dataset: Dataset, border: str) -> tuple[Alteration, ...]:
    return tuple(Alteration(border=border).but(**{name: value}) for value in curve_values(dataset)[name])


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
