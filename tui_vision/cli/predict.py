"""`vision-tui predict`: each model's answer for each picture."""

from argparse import Namespace
from typing import Any

import numpy as np

from tui_vision.cli.bench import Bench, bench
from tui_vision.cli.output import emit, emit_json, table
from tui_vision.core.workers import in_parallel
from tui_vision.data import read_picture
from tui_vision.errors import InputError
from tui_vision.explorer.settings import Settings
from tui_vision.explorer.subject import Subject, class_name, for_models

_FILES_AT_ONCE = 16


def run(options: Namespace, settings: Settings) -> int:
    with bench(options, settings) as work:
        subjects = _prepared(work, options.files)
        images = np.array([subject.altered for _, subject in subjects])
        answers = work.each_model(lambda _, model: model.probabilities(images)) if subjects else {}

    rows: list[dict[str, Any]] = [
        {
            "file": file,
            "model": name,
            "label": "blank" if subject.blank else class_name(work.state.dataset, int(probabilities[place].argmax())),
            "probability": None if subject.blank else float(probabilities[place].max()),
            "blank": subject.blank,
        }
        for place, (file, subject) in enumerate(subjects)
        for name, probabilities in answers.items()
    ]
    if options.json:
        emit_json(rows)
    elif rows:
        cells = [
            [row["file"], row["model"], row["label"], "" if row["blank"] else f"{row['probability']:.0%}"]
            for row in rows
        ]
        emit(table([["file", "model", "says", "probability"], *cells], left=3), options.ascii)
    return work.exit_code


def _prepared(work: Bench, files: list[str]) -> list[tuple[str, Subject]]:
    def prepare(file: str) -> Subject | InputError:
        try:
            return for_models(work.state.but(own=read_picture(file)))
        except InputError as error:
            return error

    subjects = []
    for first in range(0, len(files), _FILES_AT_ONCE):
        work.bar("reading pictures", first / len(files))
        batch = files[first : first + _FILES_AT_ONCE]
        for file, outcome in zip(batch, in_parallel(prepare, batch), strict=True):
            if isinstance(outcome, InputError):
                work.fail(outcome)
            else:
                subjects.append((file, outcome))
    return subjects
