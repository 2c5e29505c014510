"""What the text commands share: the data, the models, and carrying on when one of them fails."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from typing import TypeVar

from tui_vision.cli.output import Progress, complain, progress
from tui_vision.core import Alteration
from tui_vision.data import BUILT_IN
from tui_vision.errors import InputError
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.results import near_chance_hint
from tui_vision.explorer.settings import Settings, configured
from tui_vision.models import Model
from tui_vision.models.user.loading import is_user_model
from tui_vision.robustness.scoring import Survey, survey

Result = TypeVar("Result")


class Bench:
    def __init__(self, settings: Settings, bar: Progress) -> None:
        self.bar = bar
        self.lab = Lab(bar)
        self.state = configured(settings, self.lab)
        self.exit_code = 0
        if self.state.input_scale and not any(map(is_user_model, self.state.models)):
            self.warn("--input-scale is for your own models; the built-in ones ignore it")
        for note in self.state.dataset.notes:
            self.warn(note)

    def scored_images(self) -> str:
        """Which images the figures are of, in words."""
        dataset, subset = self.state.dataset, self.state.subset
        kind = f"{subset} " if subset in ("held-out", "training") else ""
        return f"{dataset.name}: {len(self.state.browsable):,} {kind}images of {len(dataset.images):,}"

    def advise_on_subset(self) -> None:
        state = self.state
        own = [is_user_model(name) for name in state.models]
        if state.subset != "held-out" and not all(own):
            self.warn("built-in models have trained on some of these images, which flatters them")
        elif state.subset == "held-out" and any(own) and not (state.dataset.own_split or state.source.data in BUILT_IN):
            self.warn(f"{self.scored_images()}; if your model trained on none of them, --subset all scores them all")

    def warn(self, text: object) -> None:
        self.bar.clear()
        complain(text)

    def fail(self, error: InputError) -> None:
        self.warn(error)
        self.exit_code = 2

    def each_model(self, work: Callable[[str, Model], Result]) -> dict[str, Result]:
        """One model's failure is reported, and does not cost the others' results."""
        results, reported = {}, set()
        for name in self.state.models:
            try:
                results[name] = work(name, self.lab.model(self.state, name))
            except InputError as error:
                if str(error) not in reported:
                    self.fail(error)
                reported.add(str(error))
        return results

    def score(self, name: str, model: Model, poses: Sequence[Alteration], limit: int | None = None) -> Survey:
        dataset = replace(self.state.dataset, held_out=self.state.browsable)
        for scored in survey(model, dataset, poses, limit):
            self.bar(f"scoring {name}", scored.covered / scored.total)
        if is_user_model(name) and poses[0].changes_nothing and scored.near_chance:
            self.warn(f"{name} is {near_chance_hint(self.state.dataset)}")
        return scored


@contextmanager
def bench(options: Namespace, settings: Settings) -> Iterator[Bench]:
    """Work inside the block and print after it: whatever a user's model prints must not get into the results."""
    with progress(options.ascii) as bar, redirect_stdout(sys.stderr):
        yield Bench(settings, bar)
