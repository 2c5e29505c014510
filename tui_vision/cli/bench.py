"""What the text commands share: the data, the models, and carrying on when one of them fails."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TypeVar

from tui_vision.cli.output import Progress, complain, progress
from tui_vision.core import Alteration
from tui_vision.errors import InputError
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.results import SCALING_HINT
from tui_vision.explorer.settings import Settings, configured
from tui_vision.models import Model
from tui_vision.models.scoring import Survey, survey
from tui_vision.models.user import is_user_model

Result = TypeVar("Result")


class Bench:
    def __init__(self, settings: Settings, bar: Progress) -> None:
        self.bar = bar
        self.lab = Lab(bar)
        self.state = configured(settings, self.lab)
        self.exit_code = 0
        for note in self.state.dataset.notes:
            self.warn(note)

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
        for scored in survey(model, self.state.dataset, poses, limit):
            self.bar(f"scoring {name}", scored.covered / scored.total)
        if is_user_model(name) and str(poses[0]) == "none" and scored.near_chance:
            self.warn(f"{name} is {SCALING_HINT}")
        return scored


@contextmanager
def bench(options: Namespace, settings: Settings) -> Iterator[Bench]:
    """Work inside the block and print after it: whatever a user's model prints must not get into the results."""
    with progress(options.ascii) as bar, redirect_stdout(sys.stderr):
        yield Bench(settings, bar)
