"""Data sets and pictures: one `Dataset` type, one reader a format, and the preparation of pictures."""

from tui_vision.data.built_in.shapes import SHAPES, draw_shape
from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.handwriting.preparation import PREPARATION, Prepared, prepare
from tui_vision.data.labels import with_class_order
from tui_vision.data.load import BUILT_IN, load_dataset
from tui_vision.data.pictures import SAMPLE_PHOTOS, Picture, png_bytes, read_picture
from tui_vision.data.readers.options import ReadOptions
from tui_vision.data.transfer import with_test_data

__all__ = [
    "BUILT_IN",
    "PREPARATION",
    "SAMPLE_PHOTOS",
    "SHAPES",
    "UNLABELLED",
    "Dataset",
    "Picture",
    "Prepared",
    "ReadOptions",
    "draw_shape",
    "load_dataset",
    "png_bytes",
    "prepare",
    "read_picture",
    "with_class_order",
    "with_test_data",
]
