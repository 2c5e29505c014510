"""The one way to run a model over many images in many poses, a batch at a time."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.models.model import Model
from tui_vision.robustness.pacing import Fastest, Paced
from tui_vision.robustness.presenting import Pose, Presenter


class Batch(NamedTuple):
    """A model's answers for a group of images in some of the poses."""

    images: Array  # indices into the data set
    poses: slice  # of the poses that were asked for
    pixels: Array  # (poses, images, ...), before they were framed for the model
    probabilities: Array  # (poses, images, classes)
    share: float  # of all the work that is now done


def batches(
    model: Model, dataset: Dataset, indices: Array, poses: Sequence[Pose], pace: float | None = None
) -> Iterator[Batch]:
    """Take the images in groups, and each group through every pose in order. Unreadable pictures are left out.

    A batch takes about `pace` seconds, down to one image in one pose. With no pace, its size is whatever is fastest.
    """
    presenter = Presenter(model, dataset)
    pixels = max(math.prod(presenter.posed_shape), math.prod(presenter.model_shape))
    values = pixels * (3 if presenter.dataset.colour else 1) + len(model.classes)
    sizer = Fastest(values) if pace is None else Paced(values, pace, known_to_be_quick=model.learned_here)

    done, any_readable = 0, False
    while done < len(indices):
        started = time.perf_counter()
        asked = indices[done : done + sizer.group_size(len(poses))]
        group, stacks = presenter.posed(asked, poses)
        posed = 0
        while len(group) and posed < len(poses):
            count = min(max(1, sizer.size // len(group)), len(poses) - posed)
            stack = next(stacks) if count == 1 else np.concatenate(list(islice(stacks, count)))
            probabilities = model.probabilities(presenter.fed(stack))
            sizer.took(len(stack), time.perf_counter() - started)
            posed, any_readable = posed + count, True
            yield Batch(
                group,
                slice(posed - count, posed),
                stack.reshape(count, len(group), *stack.shape[1:]),
                probabilities.reshape(count, len(group), -1),
                (done + len(asked) * posed / len(poses)) / len(indices),
            )
            started = time.perf_counter()
        done += len(asked)
    if len(indices) and not any_readable:
        raise InputError(presenter.dataset.unreadable[int(indices[0])])
