import sys
from textwrap import dedent

import pytest

from tests.models.user.feeding import DIGITS, load
from tui_vision.core.workers import single_threaded_blas


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """These models are so small that BLAS's threads cost more than they save."""
    with single_threaded_blas():
        yield


@pytest.fixture
def python_model(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write_and_load(source, dataset=DIGITS, folder=tmp_path, **options):
        (folder / "mine.py").write_text("import numpy as np\n" + dedent(source))
        return load(f"{folder / 'mine.py'}:model", dataset, **options)

    return write_and_load
