"""The 8×8 digits of E. Alpaydin and C. Kaynak, from the copy that scikit-learn carries."""

import gzip
from dataclasses import replace

import numpy as np

from tui_vision.data.dataset import Dataset
from tui_vision.data.readers.assemble import Part, assemble
from tui_vision.data.reading import sklearn_file


def load_digits() -> Dataset:
    with gzip.open(sklearn_file("data/digits.csv.gz"), "rt") as file:
        rows = np.loadtxt(file, np.uint8, delimiter=",")
    return replace(assemble("digits", [Part(rows[:, :-1], rows[:, -1])], scale=16.0), flips_change_meaning=True)
