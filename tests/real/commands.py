"""Running commands on the public data."""

import json

from tui_vision.cli import main


def rows(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def score_photographs(capsys, public_data, model, *options):
    """How many of the 200 it gets right, and what decided its values and its size."""
    data = ["--data", public_data / "imagenet", "--classes", public_data / "imagenet-classes.txt"]
    (row,) = rows(capsys, "score", *data, "--model", model, *options)
    assert row["images"] == 200
    return round(200 * row["accuracy"]), {row["input"][what]["decided_by"] for what in ("values", "size")}
