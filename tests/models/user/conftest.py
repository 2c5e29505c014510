import sys
from textwrap import dedent

import pytest

from tests.models.user.feeding import DIGITS, load


@pytest.fixture
def python_model(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write_and_load(source, dataset=DIGITS, folder=tmp_path, **options):
        (folder / "mine.py").write_text("import numpy as np\n" + dedent(source))
        return load(f"{folder / 'mine.py'}:model", dataset, **options)

    return write_and_load
