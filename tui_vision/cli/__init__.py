"""The command line."""

import gc
import os
import sys
from collections.abc import Sequence

from tui_vision import __version__


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code: 0 done, 1 a --fail-under was missed, 2 bad input."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments == ["--version"]:
        print(f"vision-tui {__version__}")
        return 0
    # The core brings its own few threads. BLAS would start one on every core, for every student on the server.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.disable()  # Imports make no garbage, and looking for it is a tenth of the launch.
    try:
        from tui_vision.cli.commands import run

        return run(arguments)
    except KeyboardInterrupt:
        return 130
    finally:
        gc.enable()
