"""`vision-tui show`: the main screen, as text."""

from argparse import Namespace
from itertools import zip_longest
from typing import Any

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.output import emit, emit_json
from tui_vision.cli.workspace import feeding_lines, workspace
from tui_vision.core import Alteration
from tui_vision.core.arrays import dimensions
from tui_vision.data.values import as_grey
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.configuring import configured
from tui_vision.explorer.contents.maps import Map, change_of, explore_maps, fitted
from tui_vision.explorer.contents.subject import caption, for_models, is_held_out
from tui_vision.explorer.settings import option_of
from tui_vision.explorer.state import opening
from tui_vision.models import Model
from tui_vision.models.user import feeding_json
from tui_vision.options.table import DATA_OPTIONS, MODEL_OPTIONS
from tui_vision.robustness.poses import MEANING_NOTE, changes_meaning
from tui_vision.robustness.presenting import feeding_of, presented
from tui_vision.tables import table
from tui_vision.text import percent
from tui_vision.ui.controls import CONTROLS
from tui_vision.ui.drawing.numbers import number
from tui_vision.ui.drawing.pictures import ramp_codes

_WIDTH = 80


def add_arguments(parser: CommandParser) -> None:
    names = [*DATA_OPTIONS, *MODEL_OPTIONS, "border", "alter", "index", "kernel", "response"]
    parser.add_options(names, ("data", "model", "alter", "index", "kernel"), {name: option_of(name) for name in names})
    parser.add_json()
    parser.add_examples("vision-tui show --model pixels --index 0 --padding valid --kernel horizontal")


def run(arguments: Namespace) -> int:
    with workspace(arguments, shows_features=True) as work:
        dataset, feedings = work.dataset, {}
        state = fitted(configured(opening(CONTROLS, work.source, dataset), arguments.given, Lab()))
        subject, alteration = for_models(state), state.alteration
        maps, change = explore_maps(state, subject), change_of(state, subject)

        def predict(name: str, model: Model) -> dict[str, Any]:
            probabilities = model.probabilities(presented(model, dataset, state.setup.index, alteration)[None])[0]
            answer, feedings[name] = int(probabilities.argmax()), feeding_of(model, dataset)
            row = {"model": name, "label": model.classes[answer], "probability": float(probabilities[answer])}
            row |= {"probabilities": probabilities.tolist(), "input": feeding_json(feedings[name])}
            if dataset.classes and model.knows_data:
                poses = [Alteration()] if alteration.changes_nothing else [Alteration(), alteration]
                accuracies = work.score(name, model, poses).accuracies.tolist()
                row |= {
                    "right": answer == subject.label,
                    "unaltered_accuracy": accuracies[0],
                    "accuracy": accuracies[-1],
                }
            return row

        rows = list(work.each_model(predict).values()) if len(dataset.train) or "model" in arguments.given else []

    if arguments.json:
        image = {
            "data": dataset.name,
            "index": state.setup.index,
            "label": dataset.classes[subject.label] if dataset.classes else None,
            "held_out": is_held_out(state),
            "alteration": str(state.alteration),
            "border": state.alteration.border,
            "kernel": str(state.setup.kernel),
            "changed_pixels": change.changed,
            "mean_change": change.mean,
            "relative_change": change.relative,
            "pictures": {name: _ramp(map) for name, map in maps.items()},
            "values": {name: (map.values + map.offset).tolist() for name, map in maps.items()},
            "predictions": rows,
        }
        emit_json([image])
        return work.exit_code

    moved = ", ".join(f"{name} {share:.0%}" for name, share in change.relative.items())
    lines = [" · ".join(caption(state)), "", *_side_by_side(list(maps.values()))]
    lines += [
        f"{state.setup.kernel.name}: {state.setup.kernel.note}; padding {state.setup.dials.padding}",
        state.alteration.describe(),
    ]
    lines += [
        f"{change.changed} of {change.pixels} pixels changed, by {number(change.mean)} on average; change: {moved}",
        "",
    ]
    heading = ["model", "says", "probability", f"all {len(dataset.held_out):,} held out" if dataset.classes else ""]
    lines += table([heading, *map(_cells, rows)], left=2) if rows else []
    if changes_meaning(alteration, dataset):
        lines.append(MEANING_NOTE)
    emit([*lines, *feeding_lines(feedings, arguments.ascii)], arguments.ascii)
    return work.exit_code


def _ramp(map: Map) -> list[str]:
    return [
        "".join(chr(code) for code in row) for row in ramp_codes(as_grey(map.values), map.scale, map.signed).tolist()
    ]


def _side_by_side(maps: list[Map]) -> list[str]:
    """One character a pixel, as the lessons print them, in as few bands as fit the width."""
    blocks = [
        [
            map.title,
            *(f"|{row}|" for row in _ramp(map)),
            f"{dimensions(map.values.shape[:2])}, scale {number(map.scale)}",
        ]
        for map in maps
    ]
    step = max(len(line) for block in blocks for line in block) + 3
    across = max(1, _WIDTH // step)
    lines = []
    for first in range(0, len(blocks), across):
        band = zip_longest(*blocks[first : first + across], fillvalue="")
        lines += ["".join(part.ljust(step) for part in parts) for parts in band] + [""]
    return lines


def _cells(row: dict[str, Any]) -> list[str]:
    if "right" not in row:
        return [row["model"], row["label"], f"{row['probability']:.0%}", ""]
    accuracy = f"{percent(row['unaltered_accuracy'])} → {percent(row['accuracy']):>6}"
    return [
        row["model"],
        f"{row['label']} {'correct' if row['right'] else 'wrong'}",
        f"{row['probability']:.0%}",
        accuracy,
    ]
