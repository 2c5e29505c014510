"""Questions about one image that any model can be asked, since they need only its answers."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array
from tui_vision.data import Dataset
from tui_vision.models.model import Model
from tui_vision.progress import SoFar, Work
from tui_vision.robustness.batches import Batch, batches
from tui_vision.robustness.poses import FURTHEST_TURN
from tui_vision.robustness.presenting import Covered, Presenter

DIMMEST_PERCENT = 10
COVER_PLACES = 14  # along each axis, at most
_LARGE_SIDE = 64  # On larger images, far poses are so alike that a few can stand for the rest.
_NEAR_PIXELS, _NEAR_DEGREES = 3, 10
# A longer shift sometimes changes the pixels less than a shorter one, so the search goes a little past its best find.
_OVERSHOOT = 1.5


@dataclass(frozen=True)
class Break:
    alteration: Alteration | None  # None when nothing in the range changes the answer
    answer: int  # under that alteration
    searched: str


class _Attempt(NamedTuple):
    change: float  # the distance between the altered pixels and the original ones
    pose: Alteration
    answer: int


@dataclass
class _Direction:
    """One way of altering the image, tried from the mildest pose outwards."""

    poses: Sequence[Alteration]
    batches: Iterator[Batch]
    waiting: deque[_Attempt]
    looked_at: int = 0
    last_change: float = 0.0


def smallest_break(model: Model, dataset: Dataset, index: int, border: str, pace: float | None = None) -> Work[Break]:
    """Of the smallest shift, turn and dimming that change the answer, the one that changes the pixels least.

    It always goes on in the direction that has changed the image least so far, and so stops soon after a break.
    """
    image, side = np.array([index]), max(Presenter(model, dataset).posed_shape)
    reach = min(max(4, side // 4), 16)
    searched = f"shift up to {reach} pixels, turn up to {FURTHEST_TURN}° or dimming down to {DIMMEST_PERCENT / 100:g}"
    unaltered = next(batches(model, dataset, image, [Alteration()], pace))
    answer = int(unaltered.probabilities.argmax())

    directions = [
        _Direction(poses, batches(model, dataset, image, poses, pace), deque())
        for poses in _outwards(border, reach, sparse=side > _LARGE_SIDE)
    ]
    total = sum(len(direction.poses) for direction in directions)
    best = _Attempt(math.inf, Alteration(), answer)
    while directions:
        direction = min(directions, key=lambda each: each.last_change)
        if direction.last_change > _OVERSHOOT * best.change:
            break
        if not direction.waiting:
            yield SoFar(1 - sum(len(each.poses) - each.looked_at for each in directions) / total)
            direction.waiting.extend(_attempts(next(direction.batches), direction.poses, unaltered.pixels))
        attempt = direction.waiting.popleft()
        direction.looked_at, direction.last_change = direction.looked_at + 1, attempt.change
        if attempt.answer != answer and attempt.change < best.change:
            best = attempt
        if attempt.answer != answer or direction.looked_at == len(direction.poses):
            directions = [other for other in directions if other is not direction]
    yield SoFar(1.0, Break(None if best.answer == answer else best.pose, best.answer, searched))


@lru_cache(maxsize=8)
def _outwards(border: str, reach: int, sparse: bool) -> list[list[Alteration]]:
    """The shifts, the turns and the dimmings to try, each from the mildest."""
    moves = sorted(product(range(-reach, reach + 1), repeat=2), key=lambda move: move[0] ** 2 + move[1] ** 2)[1:]
    turns: Sequence[int] = range(1, FURTHEST_TURN + 1)
    if sparse:  # Far out, only straight and diagonal shifts, and every fifth degree.
        moves = [(y, x) for y, x in moves if max(abs(y), abs(x)) <= _NEAR_PIXELS or y * x == 0 or abs(y) == abs(x)]
        turns = [degrees for degrees in turns if degrees <= _NEAR_DEGREES or degrees % 5 == 0]
    return [
        [Alteration(right, down, border=border) for down, right in moves],
        [Alteration(rotate=sign * degrees, border=border) for degrees in turns for sign in (1, -1)],
        [Alteration(brightness=percent / 100, border=border) for percent in range(95, DIMMEST_PERCENT - 1, -5)],
    ]


def _attempts(batch: Batch, poses: Sequence[Alteration], original: Array) -> Iterator[_Attempt]:
    changes = np.linalg.norm((batch.pixels - original).reshape(len(batch.pixels), -1), axis=1)
    return map(_Attempt, changes.tolist(), poses[batch.poses], batch.probabilities[:, 0].argmax(axis=1).tolist())


@dataclass(frozen=True, eq=False)
class Occlusion:
    image: Array  # the altered image that was covered, grey or colour, from 0 to the data's scale
    reliance: Array  # for each of its pixels, the mean fall in the answer's log-odds while it is covered
    answer: int
    probability: float
    lowest_probability: float  # under the cover that hurts most


def occlusion(
    model: Model, dataset: Dataset, index: int, alteration: Alteration, pace: float | None = None
) -> Work[Occlusion]:
    """Slide a blank patch over the image, and see where it makes the model doubt its answer."""
    height, width = Presenter(model, dataset).posed_shape
    rows, columns = _cover_places(height), _cover_places(width)
    covers = [Covered(alteration, *place) for place in product(rows, columns)]
    chosen, others = np.empty((2, 1 + len(covers)))
    for batch in batches(model, dataset, np.array([index]), [alteration, *covers], pace):
        probabilities = batch.probabilities[:, 0].astype(np.float64)
        if batch.poses.start == 0:
            image, answer = batch.pixels[0, 0].copy(), int(probabilities[0].argmax())
        chosen[batch.poses] = probabilities[:, answer]
        others[batch.poses] = np.delete(probabilities, answer, axis=1).sum(axis=1)
        if batch.share < 1:
            yield SoFar(batch.share)

    # Log-odds still move where a confident model's probability is stuck at 100%.
    log_odds = np.log(chosen + 1e-30) - np.log(others + 1e-30)
    falls, times_covered = np.zeros((2, height, width))
    for cover, fall in zip(covers, log_odds[0] - log_odds[1:], strict=True):
        falls[cover.rows, cover.columns] += fall
        times_covered[cover.rows, cover.columns] += 1
    reliance = np.maximum(falls / times_covered, 0)
    yield SoFar(1.0, Occlusion(image, reliance, answer, float(chosen[0]), float(chosen[1:].min())))


def _cover_places(length: int) -> list[slice]:
    """The pixels along one axis that the patch hides, at each of its places."""
    size = min(length, max(2, length // 5))
    starts = np.linspace(0, length - size, min(COVER_PLACES, length - size + 1)).round().astype(int)
    return [slice(start, start + size) for start in starts.tolist()]
