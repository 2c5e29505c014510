"""What the text commands share: the data, the models, and carrying on when one of them fails."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from tui_vision.cli.output import ProgressBar, complain, progress, stdout_for_results_only
from tui_vision.core import Alteration, Array, Dials
from tui_vision.core.alterations import BORDERS
from tui_vision.data import BUILT_IN, Dataset
from tui_vision.data.source import Source, load_source
from tui_vision.errors import InputError
from tui_vision.models import RECIPES, Model
from tui_vision.models.catalogue import DEFAULT_MODELS, load_model
from tui_vision.models.model import Choice, FeedingOptions
from tui_vision.models.user import describe_feeding, pinning_options
from tui_vision.options.table import (
    DATA_OPTIONS,
    Given,
    Subset,
    dials_from,
    feeding_from,
    indices_of,
    models_from,
    one_of,
    parse_subset,
    skip_from,
    source_from,
)
from tui_vision.options.unused import refuse, refuse_unused
from tui_vision.progress import completed
from tui_vision.robustness.scoring import Survey, check_classes, survey
from tui_vision.shell import shell_command
from tui_vision.text import counted, first_few

Result = TypeVar("Result")


class Workspace:
    """The options are checked at once. The data and the models are loaded when they are first asked for."""

    def __init__(self, given: Given, bar: ProgressBar, for_pictures: bool, shows_features: bool) -> None:
        self.given, self.bar, self.for_pictures = given, bar, for_pictures
        self.source = source_from(given, Source())
        self.model_names = models_from(given, DEFAULT_MODELS)
        self.feeding = feeding_from(given, FeedingOptions())
        self.dials = dials_from(given, Dials())
        self.skip = skip_from(given, frozenset())
        self.given_border = one_of("border", given["border"][-1], BORDERS) if "border" in given else None
        self.exit_code = 0
        self._reported: set[str] = set()
        refuse_unused(given, self.model_names, shows_features=shows_features)
        if not any(map(self._needs_data, self.model_names)):
            reading_options = (name for name in DATA_OPTIONS if name != "grey")  # Pictures can be made grey too.
            refuse(given, reading_options, "is about a data set, and there is none; give --data")

    @cached_property
    def dataset(self) -> Dataset:
        dataset = load_source(self.source, self.bar)
        for note in dataset.notes:
            self.warn(note)
        return dataset

    @cached_property
    def subset(self) -> Subset:
        return parse_subset(self.given.get("subset", ["held-out"])[-1], self.dataset)

    @cached_property
    def images(self) -> Array:
        """The indices of the images in the subset."""
        return indices_of(self.subset, self.dataset)

    @property
    def border(self) -> str:
        return self.given_border or self.dataset.usual_border

    def alteration(self, usual_border: str, default: str = "none") -> Alteration:
        """The one that --alter and --border describe."""
        return Alteration.parse(self.given.get("alter", [default])[-1], self.given_border or usual_border)

    def _needs_data(self, name: str) -> bool:
        return not self.for_pictures or self.source.data is not None or name in RECIPES

    def data_for(self, name: str) -> Dataset | None:
        """None for a user's or pretrained model that is only shown pictures, when no --data was given."""
        return self.dataset if self._needs_data(name) else None

    def model(self, name: str) -> Model:
        return load_model(name, self.data_for(name), self.dials, self.feeding, self.bar)

    def each_model(self, work: Callable[[str, Model], Result]) -> dict[str, Result]:
        """One model's failure is reported, and does not cost the others' results."""
        for name in self.model_names:
            self.data_for(name)  # Without the data, no model can go on.
        results = {}
        for name in self.model_names:
            try:
                results[name] = work(name, self.model(name))
            except InputError as error:
                self.fail(error)
        return results

    def score(self, name: str, model: Model, poses: Sequence[Alteration]) -> Survey:
        check_classes(model, self.dataset, name)
        scored = completed(survey(model, self.dataset, poses, self.images), f"scoring {name}", self.bar)
        if poses[0].changes_nothing and scored.near_chance:
            self.warn_of_chance(name, model)
        return scored

    def warn_of_chance(self, name: str, model: Model) -> None:
        if not model.learned_here:
            classes = f"--classes (taken as {first_few(self.dataset.classes)})"
            self.warn(f"{name} is near chance on plain images: check --input-scale, and {classes}")

    def scored_images(self) -> str:
        """Which images the figures are of, in words."""
        dataset, facts = self.dataset, self.data_facts()
        kind = f"{self.subset} " if self.subset in ("held-out", "training") else ""
        parts = [f"{dataset.name}: {counted(len(self._readable()), kind + 'image')} of {len(dataset.images):,}"]
        if missing := len(facts["missing_classes"]):
            parts.append(f"from only {len(dataset.classes) - missing:,} of its {len(dataset.classes):,} classes")
        if facts["leaked"] and self.subset == "held-out":
            parts.append(f"{facts['leaked']:,} of them also in training")
        return ", ".join(parts)

    def data_facts(self) -> dict[str, Any]:
        """For JSON: what might make a score mislead. Ask after scoring, when unreadable pictures are known."""
        dataset, readable = self.dataset, self._readable()
        return {
            "missing_classes": list(dataset.classes_missing_from(readable)),
            "leaked": dataset.leaked,
            "unreadable": len(self.images) - len(readable),
            "notes": [*dataset.notes, *dataset.late_notes()],
        }

    def _readable(self) -> Array:
        readable: Array = self.images[~np.isin(self.images, list(self.dataset.unreadable))]
        return readable

    def advise_on_subset(self) -> None:
        is_recipe = [name in RECIPES for name in self.model_names]
        split_by_us = not (self.dataset.own_split or self.source.name in BUILT_IN) and len(self.dataset.train)
        if self.subset != "held-out" and any(is_recipe) and np.isin(self.images, self.dataset.train).any():
            self.warn("built-in models have trained on some of these images, which flatters them")
        elif self.subset == "held-out" and not all(is_recipe) and split_by_us:
            counts = f"{self.dataset.name}: {len(self.images):,} held-out images of {len(self.dataset.images):,}"
            self.warn(f"{counts}; if your model trained on none of them, --subset all scores them all")

    def warn(self, text: object) -> None:
        self.bar.clear()
        complain(text)

    def fail(self, problem: object) -> None:
        """Say so once, and end with the exit code for bad input."""
        if str(problem) not in self._reported:
            self.warn(problem)
        self._reported.add(str(problem))
        self.exit_code = 2


@contextmanager
def workspace(arguments: Namespace, *, for_pictures: bool = False, shows_features: bool = False) -> Iterator[Workspace]:
    """Inside the block, only what is emitted reaches stdout, and not what a user's model prints.

    `for_pictures` is for a command that looks at the user's pictures, and so may need no data set.
    `shows_features` is for one that uses the dials even if no model does.
    """
    with progress(arguments.ascii) as bar, stdout_for_results_only():
        work = Workspace(arguments.given, bar, for_pictures, shows_features)
        yield work
        if not for_pictures:
            for note in work.dataset.late_notes():
                work.warn(note)


def feeding_lines(feedings: Mapping[str, Sequence[Choice]], ascii: bool) -> list[str]:
    """How each model was fed, to go under a table of results."""
    lines = []
    for name, choices in feedings.items():
        if choices:
            lines.append(f"{name} was fed: {describe_feeding(choices)}")
        if options := pinning_options(choices):
            lines.append(f"  to pin this: {shell_command(options, ascii)}")
    return ["", *lines] if lines else []
