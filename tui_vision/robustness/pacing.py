"""How many images to give a model at once, judged by how long the last ones took."""

import math

BATCH_VALUES = 1_000_000  # pixels and scores; enough for most models to reach their full speed
MOST_VALUES = 16_000_000  # for a model that has shown that it needs more
_QUICK_START_VALUES = 40_000
_GROWTH = 8
_SLOW_CALLS = 3  # of one image each, before trying whether two take any longer


class Fastest:
    """For a command: start with a large batch, and double it for as long as that makes each image much cheaper."""

    def __init__(self, values_per_image: int) -> None:
        # A power of two shares out evenly among a model's threads.
        self.size: int = 2 ** max(0, round(math.log2(BATCH_VALUES / values_per_image)))
        self._most = max(1, MOST_VALUES // values_per_image)
        self._seconds_per_image = math.inf

    def group_size(self, poses: int) -> int:
        return self.size

    def took(self, count: int, seconds: float) -> None:
        if count <= self.size // 2 or self.size > self._most // 2:
            return
        if seconds / count < 0.75 * self._seconds_per_image:
            self.size, self._seconds_per_image = 2 * self.size, seconds / count
        else:  # The last doubling gained too little, so undo it and settle there.
            self.size = self._most = self.size // 2


class Paced:
    """For the app: each batch takes about `pace` seconds, so that the work can soon be stopped."""

    def __init__(self, values_per_image: int, pace: float, known_to_be_quick: bool) -> None:
        self._pace = pace
        self._most = max(1, BATCH_VALUES // values_per_image)
        self._on_pace = max(1, _QUICK_START_VALUES // values_per_image) if known_to_be_quick else 1
        self._slow_calls: list[float] = []

    @property
    def size(self) -> int:
        return min(self._on_pace, self._most)

    def group_size(self, poses: int) -> int:
        """Few enough images to finish in every pose within one step, so that results appear as they come."""
        return max(1, min(self._on_pace // poses, self._most))

    def took(self, count: int, seconds: float) -> None:
        if len(self._slow_calls) == _SLOW_CALLS:
            # Some models take as long for many images as for one. Smaller batches would gain nothing there.
            if count > 1 and seconds < 1.3 * min(self._slow_calls):
                self._pace = 2 * min(self._slow_calls)
            self._slow_calls.append(seconds)
        elif count == 1 and 2 * seconds > self._pace and len(self._slow_calls) < _SLOW_CALLS:
            self._slow_calls.append(seconds)
        on_pace = int(count * self._pace / max(seconds, 1e-6))
        if seconds < self._pace:  # A few leftover images take long for their number, but that is no reason to shrink.
            on_pace = max(on_pace, self._on_pace)
        least = 2 if len(self._slow_calls) == _SLOW_CALLS else 1
        self._on_pace = max(least, min(on_pace, _GROWTH * self._on_pace))
