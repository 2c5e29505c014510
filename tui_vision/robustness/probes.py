"""Questions about one image that any model can be asked, since they need only its answers."""

from dataclasses import dataclass

import numpy as np

from tui_vision.core import Alteration, Array, alter
from tui_vision.data import Dataset
from tui_vision.models.model import Model
from tui_vision.robustness.poses import shift_poses
from tui_vision.robustness.scoring import answers_in_poses

FURTHEST_TURN = 45  # Beyond this, the image means something else.
DIMMEST_PERCENT = 10
COVER_PLACES = 14  # along each axis, at most


@dataclass(frozen=True)
class Break:
    alteration: Alteration | None  # None when nothing in the range changes the answer
    answer: int
    searched: str


def smallest_break(model: Model, dataset: Dataset, image: Array, label: int, border: str) -> Break:
    """The smallest shift, turn and dimming that change the answer; of those three, the one that moves pixels least."""
    unchanged = Alteration(border=border)
    reach = min(max(4, max(dataset.shape) // 4), 16)
    offsets = range(-reach, reach + 1)
    kinds = (
        sorted(shift_poses(unchanged, offsets, offsets), key=lambda pose: pose.right**2 + pose.down**2)[1:],
        [unchanged.but(rotate=sign * degrees) for degrees in range(1, FURTHEST_TURN + 1) for sign in (1, -1)],
        [unchanged.but(brightness=percent / 100) for percent in range(95, DIMMEST_PERCENT - 1, -5)],
    )
    found = []
    for poses in kinds:
        answers = answers_in_poses(model, dataset, image[None], poses)[:, 0]
        for first in np.flatnonzero(answers != label)[:1]:
            change = np.linalg.norm(alter(image, poses[first], dataset.scale, dataset.background) - image)
            found.append((float(change), poses[first], int(answers[first])))
    _, alteration, answer = min(found, key=lambda candidate: candidate[0], default=(0, None, label))
    searched = f"shift up to {reach} pixels, turn up to {FURTHEST_TURN}° or dimming down to {DIMMEST_PERCENT / 100:g}"
    return Break(alteration, answer, searched)


@dataclass(frozen=True, eq=False)
class Occlusion:
    reliance: Array  # for each pixel, the mean fall in the answer's log-odds while it is covered
    answer: int
    probability: float
    lowest_probability: float  # under the cover that hurts most


def occlusion(model: Model, dataset: Dataset, image: Array) -> Occlusion:
    """Slide a blank patch over the image, and see where it makes the model doubt its answer."""
    rows, columns = (_cover_places(length) for length in image.shape)
    covers = (rows[:, None, :, None] & columns[None, :, None, :]).reshape(-1, *image.shape)
    covered = np.where(covers, np.float32(dataset.background), image)
    probabilities = model.probabilities(np.concatenate([image[None], covered])).astype(np.float64)
    answer = int(probabilities[0].argmax())
    # Log-odds still move where a confident model's probability is stuck at 100%.
    chosen, others = probabilities[:, answer], np.delete(probabilities, answer, axis=1).sum(axis=1)
    log_odds = np.log(chosen + 1e-30) - np.log(others + 1e-30)
    reliance = np.einsum("c,cyx->yx", log_odds[0] - log_odds[1:], covers) / covers.sum(axis=0)
    return Occlusion(np.maximum(reliance, 0), answer, float(chosen[0]), float(chosen[1:].min()))


def _cover_places(length: int) -> Array:
    """(places, length): which pixels along one axis the patch hides, at each of its places."""
    size = min(length, max(2, length // 5))
    starts = np.linspace(0, length - size, min(COVER_PLACES, length - size + 1)).round()[:, None]
    hidden: Array = (starts <= np.arange(length)) & (np.arange(length) < starts + size)
    return hidden
