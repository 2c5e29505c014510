"""Everything that decides what is on the screen, as one frozen value in a few parts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Concatenate, Literal, NamedTuple, ParamSpec, TypeAlias

from tui_vision.core import Alteration, Array, Dials
from tui_vision.data import Dataset, Picture
from tui_vision.data.source import Source, load_source
from tui_vision.explorer.appearance import Appearance
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.controls import Controls, Page, View
from tui_vision.explorer.dialogs import Dialog
from tui_vision.explorer.kernel import Kernel, Response, named_kernel
from tui_vision.explorer.lesson import Bookmark, Taken
from tui_vision.models.catalogue import DEFAULT_MODELS
from tui_vision.models.model import FeedingOptions
from tui_vision.options.table import Subset, indices_of

Fields = ParamSpec("Fields")

# The views and pages that an action goes to by name. Any other needs no entry here.
Landmark = Literal["explore", "robustness", "confusion", "occlusion", "layers", "learn", "draw", "tour"]
InspectedMap = Literal["convolved", "pooled"]
Request = Literal["quit", "suspend", "redraw"]


class Cursor(NamedTuple):
    """The cell that the inspector explains."""

    panel: InspectedMap
    row: int
    column: int


class Pen(NamedTuple):
    row: float = 0.5  # as shares of the pad, whatever its size
    column: float = 0.5
    down: bool = False
    erasing: bool = False


class WatchedTraining(NamedTuple):
    """The training that the Learn view shows."""

    augment: bool = False
    attempt: int = 0
    pause_at: int | None = None
    page: int = 0  # of the kernels, where not all fit


class LayerFocus(NamedTuple):
    """What the Layers view has selected in one model."""

    model: str = ""
    layer: str | None = None  # or block; None follows the layer that loses the shift
    channel: int | None = None  # None is the strongest
    cell: tuple[int, int] | None = None
    unfolded: frozenset[str] = frozenset()


class Message(NamedTuple):
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Setup:
    """What is being tried. Undo restores all of it."""

    source: Source = Source()
    dataset: Dataset = field(default_factory=lambda: load_source(Source()))
    index: int = 0
    subset: Subset = "held-out"

    own: Picture | None = None  # While it is set, it stands in for the data set's image everywhere.
    drawing: Picture | None = None
    as_photo: bool = False  # Kernels see the picture itself, and not what is prepared for the models.
    skip: frozenset[str] = frozenset()  # steps of preparation that are switched off

    alteration: Alteration = Alteration()  # but for its border
    border: str | None = None  # None is whichever suits the image
    kernel: Kernel = named_kernel("vertical")
    response: Response | None = None  # None is whichever suits the kernel
    dials: Dials = Dials()

    @property
    def shows_photo(self) -> bool:
        return self.own is not None and self.as_photo

    @cached_property
    def bordered_alteration(self) -> Alteration:
        usual = "scene" if self.shows_photo else self.dataset.usual_border
        return replace(self.alteration, border=self.border or usual)


@dataclass(frozen=True)
class Lineup:
    """What is on hand to be tried."""

    models: tuple[str, ...] = DEFAULT_MODELS
    chosen: str = DEFAULT_MODELS[0]  # the one that searches, layers and the confusion matrix are about
    own_models: tuple[str, ...] = ()  # the user's, shown or not
    feeding: FeedingOptions = FeedingOptions()
    pictures: tuple[Picture, ...] = ()
    own_kernel: Kernel | None = None  # the last that was edited or learned, which stays among the others


@dataclass(frozen=True)
class Focus:
    """Where the user is looking."""

    view: View["State"] | None = None  # None is the first
    page: str | None = None  # kept while another view is shown
    panel: str | None = None  # one of the view's panels, zoomed

    cursor: Cursor | None = None
    playing: bool = False
    comparing: bool = False  # Explore sets the original's maps beside the altered image's
    bank_page: int = 0  # which of the kernels, where not all of their maps fit
    norm: str = "l2"
    dial: str = "kernels"
    curve: str = "rotate"
    cell: tuple[int, int] | None = None  # of the confusion matrix; None is the commonest mistake
    last_mistake: int | None = None  # the image that the search for mistakes last went to
    training: WatchedTraining = WatchedTraining()
    layers: LayerFocus = LayerFocus()
    pen: Pen = Pen()
    lesson: int = 0  # in the tour's menu
    lessons_taken: tuple[Taken, ...] = ()


@dataclass(frozen=True)
class Overlay:
    """What is open on top of the view."""

    tour: Bookmark["State"] | None = None
    dialog: "Dialog[State] | None" = None
    message: Message | None = None
    request: Request | None = None  # for the terminal


def _changer(name: str, part: Callable[Fields, object]) -> Callable[Concatenate["State", Fields], "State"]:
    """A method that changes some fields of one part. It takes that part's own arguments, so mypy checks each call."""

    def change(state: "State", /, *_: Fields.args, **fields: Fields.kwargs) -> "State":
        return replace(state, **{name: replace(getattr(state, name), **fields)})

    return change


@dataclass(frozen=True)
class State:
    controls: Controls["State"]
    setup: Setup
    lineup: Lineup = Lineup()
    focus: Focus = Focus()
    appearance: Appearance = Appearance()
    overlay: Overlay = Overlay()
    history: tuple[tuple[Setup, Pen], ...] = ()

    trying = _changer("setup", Setup)
    lining_up = _changer("lineup", Lineup)
    looking = _changer("focus", Focus)
    appearing = _changer("appearance", Appearance)
    overlaying = _changer("overlay", Overlay)

    def saying(self, text: str) -> "State":
        return self.overlaying(message=Message(text))

    def failing(self, reason: object) -> "State":
        return self.overlaying(message=Message(str(reason), is_error=True))

    def is_at(self, landmark: Landmark) -> bool:
        return self.view.name == landmark or (self.page is not None and self.page.name == landmark)

    def going_to(self, landmark: Landmark) -> "State":
        [view] = [view for view in self.controls.views if landmark in (view.name, *view.page_names)]
        return self.looking(view=view, page=self.focus.page if landmark == view.name else landmark, panel=None)

    @property
    def view(self) -> View["State"]:
        return self.focus.view or self.controls.views[0]

    @property
    def page(self) -> Page["State"] | None:
        pages = self.view.pages
        return next((page for page in pages if page.name == self.focus.page), pages[0] if pages else None)

    @property
    def dataset(self) -> Dataset:
        return self.setup.dataset

    @property
    def alteration(self) -> Alteration:
        return self.setup.bordered_alteration

    @property
    def browsable(self) -> Array:
        """The indices that stepping moves among, ascending."""
        return indices_of(self.setup.subset, self.dataset)


Act: TypeAlias = Callable[[State, Lab, str], State]
Change: TypeAlias = Callable[[State], State]


def opening(controls: Controls[State], source: Source, dataset: Dataset) -> State:
    return with_data(State(controls, Setup(source, dataset)), source, dataset)


def with_data(state: State, source: Source, dataset: Dataset) -> State:
    """Start on a held-out image, because predictions on training images flatter a model."""
    state = state.trying(source=source, dataset=dataset, index=int(dataset.held_out[0]), subset="held-out")
    notes = Message("; ".join(dataset.notes), is_error=True) if dataset.notes else None
    return state.looking(cell=None).overlaying(message=notes)
