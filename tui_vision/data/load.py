"""From a name or a path to a data set."""

from dataclasses import replace

from tui_vision.data.built_in.digits import load_digits
from tui_vision.data.built_in.shapes import load_shapes
from tui_vision.data.dataset import Dataset
from tui_vision.data.pictures.lazy import LazyImages
from tui_vision.data.readers.options import ReadOptions, Request
from tui_vision.data.reading import reading
from tui_vision.errors import InputError
from tui_vision.progress import OnProgress, SoFar, Work, completed, silently

BUILT_IN = {
    "digits": "1,797 handwritten digits, 8×8",
    "shapes": "1,600 generated shapes of four kinds, 28×28",
    "mnist": "70,000 handwritten digits, 28×28; 11 MB to fetch",
}
SEARCHING = "checking that every picture is grey"


def load_dataset(source: str, options: ReadOptions = ReadOptions(), on_progress: OnProgress = silently) -> Dataset:  # noqa: B008
    """A built-in data set by its name, or any other by its path."""
    return load_as_asked(source, Request(options, on_progress))


def load_as_asked(source: str, request: Request) -> Dataset:
    dataset = read_source(source, request)
    request.refuse_ignored(source)
    return dataset if source in BUILT_IN else with_split_notes(dataset)


def with_split_notes(dataset: Dataset) -> Dataset:
    return replace(dataset, notes=dataset.notes + dataset.split_notes())


def read_source(source: str, request: Request) -> Dataset:
    # Most imports are here, so that a launch on the digits does not wait for them.
    match source:
        case "digits":
            return load_digits()
        case "shapes":
            return load_shapes()
        case "mnist":
            from tui_vision.data.built_in.mnist import load_mnist

            return load_mnist(request.on_progress)
    from tui_vision.data.readers.formats import read_path

    with reading(source):
        dataset = read_path(source, request)
    if dataset is None:
        raise InputError(f"{source}: no such data; choose from {', '.join(BUILT_IN)}, or give a file or folder")
    if request.in_a_hurry:
        return dataset
    return completed(searched_for_colour(dataset), SEARCHING, request.on_progress)


def searched_for_colour(dataset: Dataset) -> Work[Dataset]:
    """The data in colour, if any one of its pictures has some."""
    if not isinstance(stack := dataset.images, LazyImages) or not stack.may_hide_colour:
        yield SoFar(1.0, dataset)
        return
    from tui_vision.data.pictures.colour import search_for_colour, settled

    for share, found in search_for_colour(stack):
        yield SoFar(share, None if found is None else replace(dataset, images=settled(stack, found)))
