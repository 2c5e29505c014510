"""The one place where onnxruntime is imported and its sessions are made."""

import os
from pathlib import Path
from typing import Any

from tui_vision.errors import InputError


def import_onnxruntime() -> Any:
    # onnxruntime reports its use to its makers, and stores an id for this device, unless told not to before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError("needs onnxruntime; install it with: pip install onnxruntime") from error
    return onnxruntime


def open_session(model: Path | bytes, threads: int) -> Any:
    """A quiet session on the CPU, for a file or a serialised graph. Each call to it uses up to `threads` threads."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # It would write over the screen.
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    source = model if isinstance(model, bytes) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"], enable_fallback=False)
