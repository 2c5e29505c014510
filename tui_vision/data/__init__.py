"""Data sets and pictures: one `Dataset` type, one reader per format, and the preparation of pictures."""

from tui_vision.data.built_in.shapes import SHAPES, draw_shape
from tui_vision.data.dataset import UNLABELLED, Dataset
from tui_vision.data.given import dataset_of_arrays, pictures_as_data
from tui_vision.data.handwriting.preparation import PREPARATION, Prepared, prepare
from tui_vision.data.load import BUILT_IN, load_dataset
from tui_vision.data.pictures.picture import SAMPLE_PHOTOS, Picture, png_bytes, read_picture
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
    "dataset_of_arrays",
    "draw_shape",
    "load_dataset",
    "pictures_as_data",
    "png_bytes",
    "prepare",
    "read_picture",
    "with_test_data",
]
