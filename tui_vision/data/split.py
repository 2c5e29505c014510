"""scikit-learn's stratified split, draw for draw, without the second that importing it takes."""

from __future__ import annotations  # leaves numpy.random unimported until it is needed

import math

import numpy as np

from tui_vision.data.dataset import Indices

HELD_OUT_SHARE = 0.3


def stratified_split(labels: Indices) -> tuple[Indices, Indices]:
    """The training and held-out indices of `train_test_split(test_size=0.3, random_state=0, stratify=labels)`.

    Where scikit-learn refuses a class of one image, that image goes to training.
    """
    random = np.random.RandomState(0)
    counts = np.bincount(labels)
    held_out_count = math.ceil(HELD_OUT_SHARE * len(labels))
    quotas = _apportion(counts, len(labels) - held_out_count, random)
    _apportion(counts - quotas, held_out_count, random)  # only to keep in step with scikit-learn's draws

    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(counts)[:-1])
    parts = [np.split(random.permutation(group), [max(1, quota)]) for group, quota in zip(members, quotas, strict=True)]
    train, held_out = (np.concatenate(side) for side in zip(*parts, strict=True))
    return random.permutation(train), np.sort(held_out)


def _apportion(counts: Indices, total: int, random: np.random.RandomState) -> Indices:
    """Share `total` out in proportion to `counts`: largest remainders first, ties drawn by lot."""
    exact = counts / counts.sum() * total
    shares: Indices = exact.astype(np.intp)
    remainders = exact - shares
    for remainder in sorted(set(remainders), reverse=True):
        if not (missing := total - shares.sum()):
            break
        tied = np.flatnonzero(remainders == remainder)
        shares[random.choice(tied, size=min(len(tied), missing), replace=False)] += 1
    return shares
