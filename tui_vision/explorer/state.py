"""Everything that decides what is on the screen, as one frozen value."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tui_vision.core import Alteration, Array, Dials
from tui_vision.data import Dataset, Picture, ReadOptions
from tui_vision.explorer.kernel import Kernel, named_kernel

if TYPE_CHECKING:
    from tui_vision.explorer.dialogs import Dialog
    from tui_vision.explorer.tour.lesson import Place

VIEWS = ("explore", "bank", "robustness", "learn", "draw", "tour")
PAGES = {
    "robustness": ("shifts", "curves", "table", "confusion", "occlusion"),
    "learn": ("convnet", "maxout"),
}
PANELS = {
    "explore": ("original", "altered", "convolved", "pooled"),
    "bank": ("convolved", "relu", "pooled", "all"),
    "robustness": ("all",),
}
SUBSETS = ("held-out", "training", "all")
RESPONSES = ("absolute", "relu", "signed")
STYLES = ("ramp", "blocks", "numbers")
THEMES = ("terminal", "dark", "light")
DEFAULT_MODELS = ("pixels", "pooled", "augmented", "convnet", "robust")


class Source(NamedTuple):
    """Where a data set comes from."""

    data: str = "digits"
    options: ReadOptions = ReadOptions()
    test_data: str | None = None
    classes: str | None = None  # their order
    experiment: str = "none"


class Cursor(NamedTuple):
    """The cell that the inspector explains."""

    panel: str
    row: int
    column: int


class Pen(NamedTuple):
    row: float = 0.5  # as shares of the pad, whatever its size
    column: float = 0.5
    down: bool = False
    erasing: bool = False


class Run(NamedTuple):
    """The training run that the Learn view watches."""

    augment: bool = False
    attempt: int = 0
    pause_at: int | None = None
    kernel: int = 0  # the one that is kept in sight


class Message(NamedTuple):
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class State:
    source: Source
    dataset: Dataset
    index: int
    subset: str | tuple[int, ...] = "held-out"  # one of SUBSETS, or the images behind a confusion cell

    # The user's own images. While `own` is set, it stands in for the data set's image everywhere.
    own: Picture | None = None
    pictures: tuple[Picture, ...] = ()
    drawing: Picture | None = None
    pen: Pen = Pen()
    as_photo: bool = False  # kernels see the picture itself, not what is prepared for the models
    skip: frozenset[str] = frozenset()  # steps of preparation that are switched off

    alteration: Alteration = Alteration()
    kernel: Kernel = named_kernel("vertical")
    own_kernel: Kernel | None = None  # the last that was edited or learned, which stays among the others
    padding: str = "same"
    response: str | None = None  # one of RESPONSES; None is whichever suits the kernel
    dials: Dials = Dials()
    norm: str = "l2"

    models: tuple[str, ...] = DEFAULT_MODELS
    chosen: str = DEFAULT_MODELS[0]  # the one that searches and the confusion matrix are about
    own_models: tuple[str, ...] = ()  # the user's, shown or not
    input_scale: str | None = None
    run: Run = Run()

    view: str = "explore"
    page: str | None = None  # one of the view's PAGES; None is its first
    panel: str | None = None  # one of the view's PANELS, zoomed
    style: str = "ramp"
    theme: str = "terminal"
    size: tuple[int, int] = (80, 24)

    cursor: Cursor | None = None
    playing: bool = False
    dial: str = "kernels"
    curve: str = "rotate"
    cell: tuple[int, int] = (0, 0)  # of the confusion matrix
    lesson: int = 0  # in the tour's menu

    tour: "Place | None" = None
    dialog: "Dialog | None" = None
    message: Message | None = None
    request: str | None = None  # for the terminal: quit, suspend or redraw
    history: "tuple[State, ...]" = ()

    def but(self, **changes: Any) -> "State":
        return replace(self, **changes)

    def saying(self, text: str) -> "State":
        return self.but(message=Message(text))

    def failing(self, reason: object) -> "State":
        return self.but(message=Message(str(reason), is_error=True))

    @property
    def current_page(self) -> str | None:
        pages = PAGES.get(self.view, ())
        return self.page if self.page in pages else next(iter(pages), None)

    @property
    def shows_photo(self) -> bool:
        return self.own is not None and self.as_photo

    @property
    def browsable(self) -> Array:
        """The indices that stepping moves among, ascending."""
        match self.subset:
            case "held-out":
                return self.dataset.held_out
            case "training":
                return np.sort(self.dataset.train)
            case "all":
                return np.arange(len(self.dataset.images))
        return np.array(self.subset, np.intp)


def opening(source: Source, dataset: Dataset) -> State:
    """Start on a held-out image, because predictions on training images flatter a model."""
    state = State(source, dataset, int(dataset.held_out[0]))
    return state.failing("; ".join(dataset.notes)) if dataset.notes else state


def with_data(state: State, source: Source, dataset: Dataset) -> State:
    fresh = opening(source, dataset)
    return state.but(
        **{name: getattr(fresh, name) for name in ("source", "dataset", "index", "subset", "cell", "message")}
    )
