"""Whether a figure, or a difference between two, would hold on other images of the same kind."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betaincinv

from tui_vision.core import Array

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05
_TAIL = (1 - CONFIDENCE) / 2


class Interval(NamedTuple):
    low: float
    high: float


class Estimate(NamedTuple):
    """A share as it was measured, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> Interval:
        return Interval(self.low, self.high)


def estimate_shares(right: ArrayLike, out_of: ArrayLike) -> list[Estimate]:
    """For each count of images, Clopper and Pearson's interval, which covers the true share at least 95% of the time.

    >>> [round(share, 3) for share in estimate_shares([9], 10)[0]]
    [0.9, 0.555, 0.997]
    """
    right = np.asarray(right, np.float64)
    wrong = np.asarray(out_of) - right
    low = np.where(right > 0, betaincinv(right, wrong + 1, _TAIL), 0)
    high = np.where(wrong > 0, betaincinv(right + 1, wrong, 1 - _TAIL), 1)
    return list(map(Estimate, (right / (right + wrong)).tolist(), low.tolist(), high.tolist()))


def estimate_mean(right_poses: Array, poses: int) -> Estimate:
    """The share of all answers that are right, from the number of poses that each image is right in.

    The poses of one image tend to fail together, so the evidence is counted in images and not in answers. Each end
    allows for one more image that is as bad, or as good, as can be. With one pose, this is `estimate_shares`.
    """
    shares = right_poses / poses
    low, high = _end_of_mean(np.append(shares, 0), _TAIL), _end_of_mean(np.append(shares, 1), 1 - _TAIL)
    return Estimate(int(right_poses.sum()) / (poses * len(shares)), low, high)


def _end_of_mean(shares: Array, quantile: float) -> float:
    """Weigh the shares at random, and their mean is close to a beta distribution. This is a quantile of that."""
    mean, variance = shares.mean(), shares.var() / (len(shares) + 1)
    if variance == 0:
        return float(mean)
    weight = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * weight, (1 - mean) * weight, quantile))


class PairedTest(NamedTuple):
    """Two models on the same images. Only the images that one gets right and the other wrong tell them apart."""

    fixed: tuple[int, ...]  # indices of the images that this model gets right and the other wrong
    broken: tuple[int, ...]
    difference: float  # this model's accuracy less the other's
    interval: Interval  # of the difference
    p_value: float

    @property
    def result(self) -> Literal["better", "worse", "not significant"]:
        if self.p_value >= SIGNIFICANCE:
            return "not significant"
        return "better" if self.difference > 0 else "worse"

    def __repr__(self) -> str:
        return f"<fixes {len(self.fixed):,}, breaks {len(self.broken):,}: {self.result}, p = {self.p_value:.2g}>"


def paired_test(images: Array, right: Array, other_right: Array) -> PairedTest:
    """McNemar's exact test, two-sided: between equal models, each such image would fall either way like a coin.

    >>> paired_test(np.arange(9), np.arange(9) < 1, np.arange(9) < 8)
    <fixes 0, breaks 7: worse, p = 0.016>
    """
    fixed, broken = images[right & ~other_right], images[other_right & ~right]
    p_value = min(1.0, 2 * float(bdtr(min(len(fixed), len(broken)), len(fixed) + len(broken), 0.5)))
    # Scored 0 if broken, 1 if alike and 2 if fixed, the images have a mean that says the same as the difference.
    _, low, high = estimate_mean(1 + right.astype(np.intp) - other_right, 2)
    difference, interval = (len(fixed) - len(broken)) / len(images), Interval(2 * low - 1, 2 * high - 1)
    return PairedTest(tuple(fixed.tolist()), tuple(broken.tolist()), difference, interval, p_value)
