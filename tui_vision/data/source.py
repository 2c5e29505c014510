"""Everything that says where a data set comes from, and loading it."""

from typing import NamedTuple

from tui_vision.data.dataset import Dataset
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.data.load import load_dataset
from tui_vision.data.readers.options import ReadOptions
from tui_vision.data.transfer import with_test_data
from tui_vision.progress import OnProgress, silently


class Source(NamedTuple):
    data: str | None = None  # None when the user named no data, and so gets the digits
    options: ReadOptions = ReadOptions()
    test_data: str | None = None
    experiment: str = "none"

    @property
    def name(self) -> str:
        return "digits" if self.data is None else self.data


def load_source(source: Source, on_progress: OnProgress = silently) -> Dataset:
    dataset = load_dataset(source.name, source.options, on_progress)
    if source.test_data is not None:
        dataset = with_test_data(dataset, load_dataset(source.test_data, source.options, on_progress), on_progress)
    return EXPERIMENTS[source.experiment](dataset)
