"""`vision-tui features`: pooled features, streamed to an .npy file."""

import math
import signal
import sys
from argparse import Namespace

import numpy as np

from tui_vision.cli.bench import bench
from tui_vision.cli.output import destination, emit
from tui_vision.core import pooled_features
from tui_vision.explorer.settings import Settings
from tui_vision.files import save

_VALUES_AT_ONCE = 4_000_000


def run(options: Namespace, settings: Settings) -> int:
    path = destination(options.out, (".npy",), options.force)
    for ending in ("SIGTERM", "SIGHUP"):  # Leave by an exception, so that the draft is removed.
        signal.signal(getattr(signal, ending, signal.SIGTERM), lambda number, _: sys.exit(128 + number))
    with bench(options, {"subset": ["all"], **settings}) as work, save(path) as file:
        dataset, dials, images = work.state.dataset, work.state.dials, work.state.browsable
        shape = len(images), math.prod(dials.maps_shape(dataset.shape))
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        step = max(1, _VALUES_AT_ONCE // max(shape[1], math.prod(dataset.shape)))
        for first in range(0, len(images), step):
            work.bar("writing features", first / len(images))
            file.write(
                pooled_features(dataset.images[images[first : first + step]], dials).astype("<f4", copy=False).data
            )
    emit([f"{path}: {shape[0]:,} images × {shape[1]:,} features"], options.ascii)
    return 0
