import json
import shlex

import numpy as np
import pytest

from tui_vision.cli import main

MODELS = """
from pathlib import Path
import numpy as np

weights = np.load(Path(__file__).with_name("weights.npy"))

def good(images):
    return np.reshape(images, (len(images), -1)).astype(float) / 255 @ weights

def top_row(images):
    images = np.array(images)
    images[:, 1:] = 128
    return good(images)

def unit(images):
    return good(np.clip(images, 0, 1) * 255)

def backwards(images):
    return good(images)[:, [1, 2, 0]]

def broken(images):
    raise RuntimeError("no weights")
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `vision-tui audit` with these options, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(options, code=0):
        words = shlex.split(options) if isinstance(options, str) else options
        ended = main(["audit", *words])
        run.out, run.err = capsys.readouterr()
        assert ended == code, run.err
        return json.loads(run.out) if "--json" in words else run.out

    return run


@pytest.fixture
def make_case(tmp_path):
    """Writes data.npz and models.py: three classes of noisy waves, which a small shift or turn sometimes confuses."""

    def make_case(colour=False, count=150, names=("a", "b", "c")):
        random, (rows, columns) = np.random.default_rng(0), np.mgrid[:12, :12]
        waves = np.sin([0.9 * rows, 0.9 * columns, 0.6 * (rows + columns)])
        if colour:
            waves = waves[..., None] * [1, -0.5, 0.2]
        classes = np.arange(count) % 3
        strengths = random.uniform(3, 40, count).reshape(-1, *[1] * (waves.ndim - 1))
        values = 128 + strengths * waves[classes] + random.normal(0, 45, (count, *waves.shape[1:]))
        images, labels = values.clip(0, 255).astype(np.uint8), np.array(names)[classes]
        weights = waves.reshape(3, -1).T
        np.savez(tmp_path / "data.npz", images=images, labels=labels)
        np.save(tmp_path / "weights.npy", weights - weights.mean(axis=0))
        (tmp_path / "models.py").write_text(MODELS)
        models = {"__file__": str(tmp_path / "models.py")}
        exec(MODELS, models)
        return images, labels, models

    return make_case
