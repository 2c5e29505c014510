"""The audit on PyTorch's modules and tensors, and on a real network."""

import json
import zipfile
from itertools import product

import numpy as np
import pytest
from PIL import Image

from tui_vision import audit
from tui_vision.cli import main
from tui_vision.data import load_dataset

torch = pytest.importorskip("torch")
DIGITS = load_dataset("digits")
LABELS = torch.from_numpy(DIGITS.labels[:200])
SHIFTS = list(product((-1, 0, 1), (-1, 0, 1)))


def fitted(module, images, steps=60):
    optimiser = torch.optim.Adam(module.parameters(), 0.02)
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(images), LABELS).backward()
        optimiser.step()
    return module


def small_network(channels):
    torch.manual_seed(0)
    layers = torch.nn
    return layers.Sequential(
        layers.Conv2d(channels, 12, 3, padding=1),
        layers.BatchNorm2d(12),
        layers.ReLU(),
        layers.MaxPool2d(2),
        layers.Conv2d(12, 24, 3, padding=1),
        layers.ReLU(),
        layers.AdaptiveMaxPool2d(1),
        layers.Flatten(),
        layers.Dropout(0.1),
        layers.Linear(24, 10),
    )


def digits(channels):
    """Normalised, so that some values are negative."""
    return (
        torch.from_numpy(DIGITS.images[:200, None] / np.float32(8)) * torch.linspace(1, 0.5, channels)[:, None, None]
        - 1
    )


@pytest.mark.parametrize("channels", [1, 3])
def test_a_module_and_a_function_of_tensors_agree_with_a_plain_loop(channels):
    images = digits(channels)
    module = fitted(small_network(channels), images)
    how = {"rotate": 0, "border": "wrap"}
    reports = [audit(module, images, LABELS, **how), audit(module, images.numpy(), LABELS.tolist(), **how)]
    assert module.training
    module.eval()
    reports.append(audit(lambda batch: module(batch), list(images), LABELS, **how))
    right = torch.stack([module(images.roll(shift, (2, 3))).argmax(1) == LABELS for shift in SHIFTS]).numpy()
    for report in reports:
        assert (report.accuracy, report.mean_accuracy) == (right[4].mean(), right.mean())
        assert 0 < report.worst_case_accuracy == right.all(axis=0).mean()


def test_a_module_of_flat_rows():
    rows = digits(1).flatten(1)
    module = fitted(torch.nn.Linear(64, 10), rows)
    assert audit(module, rows, LABELS, rotate=0).accuracy == (module(rows).argmax(1) == LABELS).numpy().mean()


def test_the_layers_are_those_of_the_module_as_it_was_audited():
    images = digits(1)
    module = fitted(small_network(1), images, steps=5)
    shown_now, shown_later = (audit(module, images, LABELS, rotate=0) for _ in range(2))
    assert "A shift of 1 is lost at pool" in str(shown_now)
    fitted(module, images)
    assert "A shift of 1 is lost at pool" in str(shown_now)
    assert "its answers have changed since it was audited" in str(shown_later)


def test_resnet20_on_cifar(public_data, tmp_path, capsys):
    with zipfile.ZipFile(public_data / "cifar10.zip") as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if "test/" in name])
    [folder] = tmp_path.rglob("test")
    model = public_data / "models" / "cifar-resnet20.onnx"
    options = ["--subset", "all", "--input-scale", "imagenet", "--rotate", "0", "--border", "wrap"]
    assert main(["audit", "--json", "--data", str(folder), "--model", str(model), *options]) == 0
    [printed] = json.loads(capsys.readouterr().out)
    figures = [printed[figure] for figure in ("accuracy", "mean_accuracy", "worst_case_accuracy")]
    assert figures == pytest.approx([0.804, 0.801, 0.683], abs=0.0015)

    files = sorted(folder.glob("*/*"))
    images, labels = np.array([Image.open(file) for file in files]), [file.parent.name for file in files]
    report = audit(model, images, labels, input_scale="imagenet", rotate=0, border="wrap")
    assert [report.accuracy, report.mean_accuracy, report.worst_case_accuracy] == figures
    assert report.to_json()["layers"][0]["lost_at"] == "stage 2"
