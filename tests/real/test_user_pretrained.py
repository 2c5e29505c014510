"""The two ResNets and a model from the hub, fed by their own settings."""

import os
import subprocess
import sys

import pytest

from tests.real.commands import rows, score_photographs


@pytest.mark.parametrize(
    ("model", "right"), [("resnet18", 167), ("resnet50", 194), ("hf:google/vit-base-patch16-224", 187)]
)
def test_accuracy_on_the_photographs(public_data, capsys, model, right):
    assert score_photographs(capsys, public_data, model) == (pytest.approx(right, abs=1), {"model"})


def test_china_is_a_palace(capsys):
    (row,) = rows(capsys, "predict", "china", "--model", "resnet50")
    assert (row["label"], round(row["probability"], 2), len(row["top"])) == ("palace", 1, 5)


def test_the_flowers_six_answers(capsys):
    moved = [rows(capsys, "predict", "flower", "--model", "resnet50", f"--alter=right={right}") for right in range(6)]
    assert [row["label"] for (row,) in moved] == ["honeycomb", "honeycomb", "candle", "candle", "daisy", "daisy"]


def test_a_photograph_gets_one_answer_whatever_the_data(public_data, capsys):
    data = [[], ["--data", "digits"], ["--data", public_data / "imagenet"]]
    answers = [rows(capsys, "predict", "flower", "--model", "resnet18", *words)[0]["top"] for words in data]
    assert answers[0] == answers[2]
    assert [answer["label"] for answer in answers[1]] == [answer["label"] for answer in answers[0]]


def test_once_downloaded_a_resnet_needs_neither_pytorch_nor_the_network(capsys):
    (expected,) = rows(capsys, "predict", "china", "--model", "resnet18")
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; from tui_vision.cli import main; "
        "sys.exit(main(['predict', 'china', '--model', 'resnet18']))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"HF_HUB_OFFLINE": "1"}, text=True
    )
    assert expected["label"] in printed
