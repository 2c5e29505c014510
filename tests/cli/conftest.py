import json
import shlex

import pytest

from tui_vision.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command_line, code=0):
        assert main(shlex.split(command_line)) == code
        run.out, run.err = capsys.readouterr()
        return json.loads(run.out) if "--json" in command_line else run.out

    return run
