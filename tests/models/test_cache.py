import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import grimp
import numpy as np
import pytest

import tui_vision
from tui_vision.core import Dials
from tui_vision.data import load_dataset
from tui_vision.models import builtin, cache, cached, train, trained
from tui_vision.models.cache import Entry

pytestmark = pytest.mark.usefixtures("empty_cache")
PRELUDE = """
from tui_vision.data import load_dataset
from tui_vision.models import cached, train
digits = load_dataset("digits")
"""


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def files(folder):
    return sorted(folder.glob("vision-tui/models/*"))


def test_entries_follow_the_data_and_the_dials_that_are_used(digits):
    assert cached("pooled", digits) is None
    for name in ("guess", "pooled"):
        trained(name, digits)
    assert cached("pooled", digits) is not None
    assert cached("pooled", replace(digits, train=digits.train[1:])) is None
    for dials in (Dials(stride=1), Dials(padding="wrap"), Dials(conv_stride=2), Dials(dilation=2)):
        assert cached("pooled", digits, dials) is None
    assert cached("guess", digits, Dials(stride=1)) is not None


def test_editing_what_training_uses_retires_its_entries(digits, tmp_path):
    trained("guess", digits)
    package = shutil.copytree(Path(tui_vision.__file__).parent, tmp_path / "tui_vision")

    def found_after_editing(path):
        with (package / path).open("a") as source:
            source.write("EDITED = True\n")
        script = PRELUDE + "print(cached('guess', digits) is not None)"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    assert found_after_editing("ui/app.py") == "True"
    assert found_after_editing("core/geometry.py") == "False"


def test_the_key_covers_every_module_that_training_can_import():
    graph = grimp.build_graph("tui_vision", cache_dir=None)
    upstream = graph.find_upstream_modules(builtin.__name__)
    assert {"tui_vision.core.geometry", "tui_vision.data.pictures.decoding"} <= upstream
    assert cache.sources_behind(builtin.__name__).keys() == upstream | {builtin.__name__}


def test_no_damage_is_ever_served():
    entry, weights = Entry("small"), {"matrix": np.arange(12.0).reshape(3, 4), "bias": np.ones(3)}
    entry.save(weights)
    whole = entry.path.read_bytes()
    np.testing.assert_equal(entry.load(), weights)
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            entry.path.write_bytes(damaged)
            if (loaded := entry.load()) is not None:  # The archive has fields that nobody reads.
                np.testing.assert_equal(loaded, weights)


def test_a_damaged_entry_is_trained_again(digits, empty_cache):
    trained("guess", digits)
    files(empty_cache)[0].write_bytes(b"rubbish")
    assert cached("guess", digits) is None
    trained("guess", digits)
    assert cached("guess", digits) is not None


def test_an_unwritable_cache_costs_only_time(digits, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    assert trained("guess", digits).probabilities(digits.images[:2]).shape == (2, 10)
    assert cached("guess", digits) is None


def test_racers_train_once(digits, empty_cache):
    with ThreadPoolExecutor(30) as racers:
        reports = list(racers.map(lambda _: list(train("histogram", digits)), range(30)))
    assert sorted(len(report) > 1 for report in reports) == [False] * 29 + [True]
    assert [path.suffix for path in files(empty_cache)] == [".npz"]


def test_a_killed_trainer_leaves_nothing_lasting(digits, empty_cache):
    script = PRELUDE + "training = train('guess', digits); print(next(training), flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trainer:
        trainer.stdout.readline()
        trainer.kill()
    assert cached("guess", digits) is None
    [lock] = files(empty_cache)
    draft = lock.with_name(".pixels-0123.npz.0123abcd.part")
    draft.write_bytes(b"cut off in mid-write, long ago")
    os.utime(draft, (0, 0))
    trained("guess", digits)
    assert [path.suffix for path in files(empty_cache)] == [".npz"]


def test_the_longest_unused_entries_make_room(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 25_000)
    used, unused, new = (Entry(name) for name in ("used", "unused", "new"))
    for age, entry in enumerate((used, unused, new)):
        used.load()
        entry.save({"matrix": np.zeros(10_000, np.uint8)})
        os.utime(entry.path, (age, age))
    assert [entry.path.exists() for entry in (used, unused, new)] == [True, False, True]
