"""Data sets and pictures: one `Dataset` type, and one reader a format."""

from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.load import BUILT_IN, load_dataset
from tui_vision.data.options import ReadOptions
from tui_vision.data.shapes import SHAPES, draw_shape

__all__ = ["BUILT_IN", "SHAPES", "UNLABELLED", "Dataset", "ReadOptions", "draw_shape", "load_dataset"]
