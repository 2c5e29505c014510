"""What a model takes, and turning images into that."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core import Array
from tui_vision.core.arrays import luminance
from tui_vision.core.workers import in_parallel
from tui_vision.data.framing import Shape
from tui_vision.data.readers.assemble import square_shape
from tui_vision.errors import InputError
from tui_vision.models.model import Layers
from tui_vision.models.user.feeding.answers import Answer, joined
from tui_vision.models.user.feeding.declarations import Declared
from tui_vision.models.user.feeding.values import Values
from tui_vision.text import one_line

# "plain" is (n, height, width) for grey and (n, height, width, 3) for colour.
Layout = Literal["channels first", "channels last", "plain", "flat"]
MAX_BATCH = 512


class Offer(NamedTuple):
    """The images that there are to give. A model that can take several kinds suits itself to them."""

    shape: Shape
    channels: int
    class_count: int | None = None


@dataclass(frozen=True)
class Intake:
    """What a model takes, and how to call it."""

    ask: Callable[[Array], Answer]
    layout: Layout
    channels: int
    values_at_once: int  # in one call: enough to be quick, and few enough that its layers fit in memory
    fixed_shape: Shape | None = None
    dtype: DTypeLike = np.float32
    fixed_batch: int | None = None
    # If this is set, `ask` uses one thread and several calls to it run at once. A single batch goes here instead.
    ask_alone: Callable[[Array], Answer] | None = None
    output_count: int | None = None  # where that is known without a call
    takes_views: bool = False  # whether "channels first" may be a view of memory in which they come last

    @property
    def takes_whole_numbers(self) -> bool:
        return np.dtype(self.dtype).kind in "iub"


@dataclass(frozen=True, eq=False)
class Opened:
    """A model that is ready to run, but not yet fitted to any data."""

    name: str
    intake_for: Callable[[Offer], Intake]
    declarations: Sequence[Sequence[Declared]] = ()  # the surest first. A group is believed or ignored as a whole
    layers: Layers | None = None  # which take the same arrays as the model
    is_network: bool = True  # Networks seldom take a file's own values, but a function can be written to.


def flat_row(length: int | None, offer: Offer) -> tuple[Shape | None, int] | None:
    """The shape and channels of the image that a row of this length holds, if it can hold one."""
    pixels = offer.shape[0] * offer.shape[1]
    if length is None:
        return None, offer.channels
    if length in (pixels, 3 * pixels):
        return offer.shape, length // pixels
    if square := square_shape(length):
        return square, 1
    square = square_shape(length // 3) if length % 3 == 0 else None
    return (square, 3) if square else None


class Feeder:
    """Turns framed images, whose values run from 0 to `white`, into the arrays that a model takes."""

    def __init__(self, intake: Intake, values: Values, white: float, offset: float) -> None:
        self.intake, self.values = intake, values
        self._precision = np.float64 if intake.dtype == np.float64 else np.float32
        gain, bias = values.gain_and_bias(white, offset)
        self._gain, self._bias = (np.resize(part, intake.channels).astype(self._precision) for part in (gain, bias))

    def __call__(self, images: Array) -> Array:
        """Always a new array, so that the model may write over it."""
        intake, values = self.intake, self.values
        if images.ndim == 4 and intake.channels == 1:
            images = luminance(images)
        if images.ndim == 3:
            images = images[..., None]
        if values.transposed:
            images = images.swapaxes(1, 2)
        if values.reverses_channels:
            images = images[..., ::-1]
        images = np.broadcast_to(images, (*images.shape[:3], intake.channels))  # Grey is repeated in each channel.
        if values.planar or (intake.layout == "channels first" and not intake.takes_views):
            fed = self._scaled(images.transpose(0, 3, 1, 2), self._gain[:, None, None], self._bias[:, None, None])
        else:
            # Repeated along a whole row, since numpy is slow to loop over three numbers at a time.
            fed = self._scaled(images, *(np.tile(part, (images.shape[2], 1)) for part in (self._gain, self._bias)))
            if intake.layout == "channels first":
                return fed.transpose(0, 3, 1, 2)
        if intake.layout == "flat":
            return fed.reshape(len(fed), -1)
        return fed[..., 0] if intake.layout == "plain" and intake.channels == 1 else fed

    def _scaled(self, images: Array, gain: Array, bias: Array) -> Array:
        fed: Array = images.astype(self._precision, order="C")
        if (gain != 1).any():
            fed *= gain
        if bias.any():
            fed += bias
        if self.intake.takes_whole_numbers:
            fed = fed.round().clip(0, 255) if self.intake.dtype == np.uint8 else fed.round()
        return fed.astype(self.intake.dtype, copy=False)


def ask(intake: Intake, stacks: Sequence[tuple[Feeder, Array]]) -> Answer:
    """One answer about several stacks of images of one shape, each fed in its own way, in as few calls as will do."""
    height, width = stacks[0][1].shape[1:3]
    at_once = intake.fixed_batch or min(max(intake.values_at_once // (height * width * intake.channels), 1), MAX_BATCH)
    starts = np.cumsum([0, *(len(images) for _, images in stacks)]).tolist()

    def batch(first: int) -> Array:
        pieces = [
            feeder(images[max(first - start, 0) : first + at_once - start])
            for (feeder, images), start in zip(stacks, starts, strict=False)
            if start - at_once < first < start + len(images)
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    firsts = range(0, starts[-1], at_once)
    if intake.ask_alone is None:
        return joined([intake.ask(batch(first)) for first in firsts])
    if len(firsts) == 1:
        return intake.ask_alone(batch(0))
    return joined(in_parallel(lambda first: intake.ask(batch(first)), firsts))


def accepts(call: Callable[[Array], Any], shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> bool:
    """Whether a model gets through a batch of blank images of this shape."""
    try:
        call(np.zeros(shape, dtype))
    except Exception:
        return False
    return True


@contextmanager
def blamed_on(name: str, verdict: str, advice: str = "") -> Iterator[None]:
    """Whatever a user's code raises becomes one line that names the model."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except SystemExit as error:
        raise InputError(f"{name}: called sys.exit; put its script part under if __name__ == '__main__'") from error
    except Exception as error:
        raise InputError(f"{name}: {verdict}: {type(error).__name__}: {one_line(error)}{advice}") from error
