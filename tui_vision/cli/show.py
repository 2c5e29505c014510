"""`vision-tui show`: the main screen, as text."""

from argparse import Namespace
from itertools import zip_longest
from typing import Any

from tui_vision.cli.bench import bench
from tui_vision.cli.output import emit, emit_json, table
from tui_vision.core.arrays import dimensions
from tui_vision.data import UNLABELLED
from tui_vision.explorer.maps import Map, change_of, explore_maps, map_shapes
from tui_vision.explorer.settings import Settings
from tui_vision.explorer.state import State
from tui_vision.explorer.subject import caption, class_name, for_models, is_held_out
from tui_vision.models import Model
from tui_vision.robustness.poses import MEANING_NOTE
from tui_vision.ui.drawing.pictures import number, ramp_codes

_WIDTH = 80


def run(options: Namespace, settings: Settings) -> int:
    with bench(options, settings) as work:
        state, dataset = work.state, work.state.dataset
        map_shapes(state)
        subject = for_models(state)
        maps, change = explore_maps(state, subject), change_of(state, subject)

        def predict(name: str, model: Model) -> dict[str, Any]:
            probabilities = model.probabilities(subject.altered[None])[0]
            answer = int(probabilities.argmax())
            row = {"model": name, "label": class_name(dataset, answer), "probability": float(probabilities[answer])}
            row["probabilities"] = probabilities.tolist()
            if subject.label != UNLABELLED:
                poses = [State.alteration] + [state.alteration] * (not state.alteration.changes_nothing)
                accuracies = work.score(name, model, poses).accuracies.tolist()
                row |= {
                    "right": answer == subject.label,
                    "unaltered_accuracy": accuracies[0],
                    "accuracy": accuracies[-1],
                }
            return row

        rows = list(work.each_model(predict).values()) if dataset.classes or "model" in settings else []

    if options.json:
        image = {
            "data": dataset.name,
            "index": state.index,
            "label": dataset.classes[subject.label] if dataset.classes else None,
            "held_out": is_held_out(state),
            "alteration": str(state.alteration),
            "border": state.alteration.border,
            "kernel": str(state.kernel),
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
    lines += [f"{state.kernel.name}: {state.kernel.note}; padding {state.padding}", state.alteration.describe()]
    lines += [
        f"{change.changed} of {change.pixels} pixels changed, by {number(change.mean)} on average; change: {moved}",
        "",
    ]
    heading = ["model", "says", "probability", f"all {len(dataset.held_out):,} held out" if dataset.classes else ""]
    lines += table([heading, *map(_cells, rows)], left=2) if rows else []
    emit(lines + [MEANING_NOTE] * state.alteration.changes_meaning, options.ascii)
    return work.exit_code


def _ramp(map: Map) -> list[str]:
    return ["".join(chr(code) for code in row) for row in ramp_codes(map.values, map.scale).tolist()]


def _side_by_side(maps: list[Map]) -> list[str]:
    """One character a pixel, as the lessons print them, in as few bands as fit the width."""
    blocks = [
        [map.title, *(f"|{row}|" for row in _ramp(map)), f"{dimensions(map.values.shape)}, scale {number(map.scale)}"]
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
    accuracy = f"{row['unaltered_accuracy']:.1%} → {row['accuracy']:6.1%}"
    return [
        row["model"],
        f"{row['label']} {'right' if row['right'] else 'wrong'}",
        f"{row['probability']:.0%}",
        accuracy,
    ]
