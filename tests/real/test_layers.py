"""The staircase of microsoft/resnet-18, on the core, as an ONNX file and as a PyTorch module."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.real.exports import export_resnet
from tui_vision.cli import main
from tui_vision.data import draw_shape

ROWS = ["stem", "pool", "block 1.2", "block 2.2", "block 3.2", "block 4.2"]
# Percentages measured with PyTorch, on twenty photographs that need not be these.
STAIRCASE = {
    1: (36, 21, 28, 28, 20, 20),
    2: (0, 23, 40, 38, 25, 25),
    4: (0, 0, 0, 58, 34, 28),
    8: (0, 0, 0, 0, 49, 31),
    16: (0, 0, 0, 0, 9, 38),
}
MODULE = """
from transformers import AutoModelForImageClassification
net = AutoModelForImageClassification.from_pretrained("microsoft/resnet-18")
"""


def layers(capsys, *words):
    assert main(["layers", *map(str, words), "--border", "wrap", "--json"]) == 0
    return {row["layer"]: row for row in json.loads(capsys.readouterr().out)}


@pytest.fixture(scope="module")
def other_forms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet")
    (folder / "net.py").write_text(MODULE)
    export_resnet("microsoft/resnet-18", folder / "net.onnx")
    feeding = ["--input-scale", "imagenet", "--resize", "256", "--crop", "224"]
    return {
        "onnx": [folder / "net.onnx", *feeding],
        "module": [f"{folder / 'net.py'}:net", *feeding],
        "hub": ["hf:microsoft/resnet-18"],
    }


@pytest.mark.parametrize("shift", STAIRCASE)
def test_the_staircase(public_data, capsys, shift):
    rows = layers(
        capsys,
        "--data",
        public_data / "imagenet",
        "--subset",
        "all",
        "--model",
        "resnet18",
        "--alter",
        f"right={shift}",
    )
    found, expected = np.array([100 * rows[name]["aligned_change"] for name in ROWS]), np.array(STAIRCASE[shift])
    np.testing.assert_allclose(found, expected, atol=4)
    assert (found[expected == 0] < 0.5).all()
    assert [rows[name]["stride"] for name in ROWS] == [2, 4, 4, 8, 16, 32]
    assert [row["stride"] for row in rows.values() if row["loses_shift"]] == [2 * shift]


@pytest.mark.parametrize("form", ["onnx", "module", "hub"])
def test_every_form_gives_the_same_layers(other_forms, capsys, form):
    for shift in STAIRCASE:
        expected = layers(capsys, "flower", "--alter", f"right={shift}", "--model", "resnet18")
        found = layers(capsys, "flower", "--alter", f"right={shift}", "--model", *other_forms[form])
        assert list(found) == list(expected)
        for name, row in expected.items():
            for field in ("block", "shape", "stride", "reach", "loses_shift"):
                assert found[name][field] == row[field], (name, field)
            for field in ("change", "aligned_change"):
                assert found[name][field] == pytest.approx(row[field], abs=1e-3), (name, field)


def test_an_object_on_a_plain_ground_is_shifted_as_a_scene(tmp_path, capsys):
    Image.fromarray(draw_shape("star")).resize((300, 300)).save(tmp_path / "star.png")
    assert main(["layers", str(tmp_path / "star.png"), "--model", "resnet18"]) == 0
    assert "scene border" in capsys.readouterr().out
