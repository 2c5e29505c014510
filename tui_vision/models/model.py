"""What the rest of the product needs from a classifier."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from tui_vision.core import Array
from tui_vision.data.framing import Framing

# All that a model has learned.
Weights = dict[str, Array]
# Yields the share of the work that is done, from 0 to 1, and returns what was learned.
Training = Generator[float, None, Weights]
Decider = Literal["option", "model", "trial", "default"]


@dataclass(frozen=True)
class FeedingOptions:
    """What the user said about feeding a model. Each is the text that they typed."""

    input_scale: str | None = None
    resize: str | None = None
    crop: str | None = None
    classes: str | None = None


class Choice(NamedTuple):
    """One thing about how a model is fed, and what settled it."""

    what: str  # such as "values" or "size"
    value: str  # in words
    decided_by: Decider
    options: tuple[str, ...] = ()  # the command-line words that pin it


class LayerOutput(NamedTuple):
    """What one layer makes of some images."""

    name: str
    values: Array  # (n, channels, height, width), or (n, features) where the layer has no map
    stride: int | None = None  # pixels from one cell to the next, through all layers so far; None without a map
    reach: int | None = None  # the side of the square of pixels that can reach a cell; None for the whole image
    first_centre: float = 0.0  # the pixel at the centre of the first cell's square, on either axis
    block: str = ""  # neighbours that share this name fold into one row, for which the last of them stands
    wraps: bool = False  # whether a square that passes one edge of the image comes in at the other


class Layers(Protocol):
    """The inside of a network."""

    @property
    def recentres(self) -> bool:
        """Whether each image is moved to a standard place before the first layer sees it."""
        ...

    @property
    def first_kernels(self) -> Array | None:
        """(k, height, width) or (k, height, width, 3): the kernels that look at the image itself."""
        ...

    def outputs(self, images: Array) -> Sequence[LayerOutput]:
        """In order, for the same images that `Model.probabilities` takes."""
        ...


class Model(Hashable, Protocol):
    @property
    def classes(self) -> tuple[str, ...]:
        """A name for each column. If `knows_data`, the data's classes come first and in the data's order."""
        ...

    @property
    def knows_data(self) -> bool:
        """Whether it can be scored against the labels of the data that it was made or loaded for."""
        ...

    @property
    def framing(self) -> Framing:
        """The size of image that it takes."""
        ...

    @property
    def white(self) -> float:
        """The value of white in the images that it takes. Black is 0."""
        ...

    @property
    def learned_here(self) -> bool:
        """Whether it is one of the recipes, trained on the data in hand."""
        ...

    @property
    def reads_figures(self) -> bool:
        """Whether a picture should be prepared to look like the data's figures, rather than given as it is."""
        ...

    @property
    def feeding(self) -> tuple[Choice, ...]: ...

    @property
    def layers(self) -> Layers | None: ...

    def probabilities(self, images: Array) -> Array:
        """Framed images, (n, height, width) or (n, height, width, 3) -> (n, classes) rows that sum to one."""
        ...
