import os
import subprocess
import sys

import pytest

# Prints the setting as it stands at the moment when onnxruntime is imported.
WATCH_THE_IMPORT = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
from tui_vision.models.user.runtime import open_session
open_session(b"", 1)
"""


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_the_import_unless_the_user_chose(given, expected):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | given
    done = subprocess.run([sys.executable, "-c", WATCH_THE_IMPORT], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == expected
