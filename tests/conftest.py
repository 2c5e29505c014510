import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # for tests that import onnxruntime themselves

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """One cache for the whole run, so that each model is trained once and the user's own is left alone."""
    kept = os.environ.get("VISION_TUI_TEST_CACHE")  # spares the training, from one run to the next
    folder = Path(kept) if kept else tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def public_data():
    """The folder that holds mnist/, pngsuite/, exif/ and handwriting/."""
    folder = os.environ.get("VISION_TUI_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("set VISION_TUI_TEST_DATA to the folder of public test data")
    return Path(folder)


@pytest.fixture(scope="session")
def warm_cache(session_cache):
    """The five default models, trained on digits."""
    from tui_vision.data import load_dataset
    from tui_vision.models import trained
    from tui_vision.models.catalogue import DEFAULT_MODELS

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(session_cache))
        for name in DEFAULT_MODELS:
            trained(name, load_dataset("digits"))
