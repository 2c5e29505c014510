"""The command line."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from tui_vision import __version__
from tui_vision.errors import InputError

_CRASHED = 70  # Python's own code for a crash is 1, which a CI job would take for a missed gate.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code: 0 done, 1 a gate was missed, 2 bad input.

    Without `arguments` it reads the process's own, and expects the process to end afterwards.
    """
    if arguments is not None:
        return _run(list(arguments))
    _reopen_closed_streams()
    try:
        return _run(sys.argv[1:])
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return _CRASHED
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(2, 1)  # What a user's model prints as Python shuts down is no part of the results either.


def _reopen_closed_streams() -> None:
    """If stdout or stderr stayed closed, the next file to be opened would take its number and get its text."""
    if sys.stdout is None:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)  # Writing the results will fail, as it should.
        sys.stdout = os.fdopen(1, "w", closefd=False)
    if sys.stderr is None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = os.fdopen(2, "w", closefd=False)


def _run(arguments: list[str]) -> int:
    # The core brings its own few threads. BLAS would start one on every core, for every student on the server.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.disable()  # Imports make no garbage, and looking for it is a tenth of the launch.
    from tui_vision.cli.output import complain, emit, write

    try:
        if arguments == ["--version"]:
            emit([f"vision-tui {__version__}"], ascii=True)
            return 0
        from tui_vision.cli.commands import run

        code = run(arguments)
        write("")  # Anything still in the buffer must fail now, if it is going to.
        return code
    except InputError as error:
        complain(error)
        return 2
    except MemoryError:
        complain("not enough memory for that; use fewer or smaller images")
        return 2
    except BrokenPipeError:
        return 141  # as if by SIGPIPE
    except KeyboardInterrupt:
        return 130
    finally:
        gc.enable()
