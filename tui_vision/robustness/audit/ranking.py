"""Which images a model does worst on."""

import numpy as np

from tui_vision.core import Array
from tui_vision.robustness.scoring import Survey


def worst_first(survey: Survey) -> Array:
    """The data set's indices of the images that are wrong in any pose, the worst first."""
    indices: Array = survey.images[failing_columns(survey)]
    return indices


def failing_columns(survey: Survey) -> Array:
    """The same images, as columns of `survey.answers`.

    The more poses an image is wrong in, the worse it is. Among equals, the worse one is that whose right answer
    got less probability.
    """
    wrong_poses = np.count_nonzero(survey.answers != survey.truth, axis=0)
    sureness = survey.sureness.mean(axis=0, dtype=np.float32)
    order = np.lexsort((survey.images, sureness, -wrong_poses))  # The last key counts most.
    return order[: np.count_nonzero(wrong_poses)]
