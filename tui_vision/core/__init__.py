"""Arrays in, arrays out. float64 stays float64; everything else is computed as float32."""

from tui_vision.core.alterations import Alteration, alter
from tui_vision.core.arrays import Array
from tui_vision.core.convolution import convolve, relu
from tui_vision.core.features import Dials, edge_histogram, feature_maps, pooled_features, quadrant_edges
from tui_vision.core.kernels import EDGE_BANK, KERNELS, oriented_kernels
from tui_vision.core.pooling import pool
from tui_vision.core.ramp import RAMP, to_ascii
from tui_vision.core.window import Window

__all__ = [
    "EDGE_BANK",
    "KERNELS",
    "RAMP",
    "Alteration",
    "Array",
    "Dials",
    "Window",
    "alter",
    "convolve",
    "edge_histogram",
    "feature_maps",
    "oriented_kernels",
    "pool",
    "pooled_features",
    "quadrant_edges",
    "relu",
    "to_ascii",
]
