"""Everything that says where a data set comes from, and loading it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_vision.data.dataset import Dataset
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.data.load import BUILT_IN, load_as_asked, read_source, with_split_notes
from tui_vision.data.readers.options import ReadOptions, Request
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


def load_source(source: Source, on_progress: OnProgress = silently, in_a_hurry: bool = False) -> Dataset:
    """`in_a_hurry` allows a result that `may_hide_colour`."""
    if source.test_data is None:
        request = Request(source.options, on_progress, in_a_hurry=in_a_hurry and source.experiment == "none")
        dataset = load_as_asked(source.name, request)
    else:
        dataset = _load_pair(source.name, source.test_data, Request(source.options, on_progress, two_sources=True))
    return EXPERIMENTS[source.experiment](dataset)


def _load_pair(name: str, test_name: str, request: Request) -> Dataset:
    dataset = read_source(name, request)
    request.known_classes = dataset.classes
    other = read_source(test_name, request)
    request.refuse_ignored(f"{name} or {test_name}")
    if name not in BUILT_IN and not dataset.own_split:  # The test images come from elsewhere, so train on all these.
        dataset = replace(dataset, train=np.arange(len(dataset.images)))
    return with_split_notes(with_test_data(dataset, other, request.on_progress))
