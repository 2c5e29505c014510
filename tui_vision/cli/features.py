"""`vision-tui features`: pooled features, streamed to an .npy file."""

import math
import signal
import sys
from argparse import Namespace

import numpy as np

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import destination, emit
from tui_vision.cli.workspace import workspace
from tui_vision.core import pooled_features
from tui_vision.files import save
from tui_vision.options.table import DATA_OPTIONS, DIAL_OPTIONS
from tui_vision.text import counted

_VALUES_AT_ONCE = 4_000_000


def add_arguments(parser: CommandParser) -> None:
    out_help = "one float32 row per image, in the data's order"
    parser.add("--out", required=True, metavar="FILE.npy", help=out_help, everyday=True)
    parser.add_options([*DATA_OPTIONS, *DIAL_OPTIONS, "subset"], everyday=("data", "dials", "subset"))
    parser.add("--force", action="store_true", help="replace the output file if it exists")
    parser.add_examples("vision-tui features --subset training --dials window=2,pooling=sum --out features.npy")


def run(arguments: Namespace) -> int:
    path = destination(arguments.out, (".npy",), arguments.force)
    for ending in ("SIGTERM", "SIGHUP"):  # Leave by an exception, so that the draft is removed.
        signal.signal(getattr(signal, ending, signal.SIGTERM), lambda number, _: sys.exit(128 + number))
    arguments.given.setdefault("subset", ["all"])
    with workspace(arguments, shows_features=True) as work:
        dataset, images = work.dataset, work.images
        shape = len(images), math.prod(work.dials.maps_shape(dataset.shape))
        step = max(1, _VALUES_AT_ONCE // max(shape[1], math.prod(dataset.shape)))
        with save(path) as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
            for first in range(0, len(images), step):
                work.bar("writing features", first / len(images))
                part = images[first : first + step]
                features = pooled_features(dataset.grey(part), work.dials).astype("<f4", copy=False)
                # The row stays, so that the others keep their places, but it must not pass for a real one.
                features[np.isin(part, list(dataset.unreadable))] = np.nan
                file.write(features.data)
        if unreadable := int(np.isin(images, list(dataset.unreadable)).sum()):
            work.fail(f"{path} has NaN in the rows of unreadable pictures: {unreadable:,} of {len(images):,}")
    emit([f"{path}: {counted(shape[0], 'image')} × {counted(shape[1], 'feature')}"], arguments.ascii)
    return work.exit_code
