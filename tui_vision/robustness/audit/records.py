"""The small parts that an audit's findings are made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tui_vision.core import Alteration
from tui_vision.models.model import Choice
from tui_vision.robustness.audit.statistics import Estimate, PairedTest
from tui_vision.robustness.layer_changes import LayerChanges
from tui_vision.shell import shell_command


@dataclass(frozen=True, slots=True)
class WorstImage:
    index: int  # in the data set, or in the array that was passed
    file: str | None
    label: str
    answer: str  # in the pose below
    alteration: Alteration  # the smallest pose in which the answer is wrong
    wrong_poses: int
    command_words: tuple[str, ...] = field(repr=False)

    @property
    def command(self) -> str | None:
        """Opens it in the explorer. None if the model or the images exist only in Python."""
        return shell_command(self.command_words) or None


class ClassResult(NamedTuple):
    label: str
    position: int  # among the data's classes
    images: int
    accuracy: Estimate
    worst_case_accuracy: Estimate


class Condition(NamedTuple):
    """The result in one pose, which need not be on the grid."""

    pose: Alteration
    accuracy: Estimate
    consistency: float
    changes_meaning: bool


class LayerResults(NamedTuple):
    shifts: tuple[LayerChanges, ...] = ()  # what each of a few shifts does to the layers, if the model has any
    problem: str = ""  # why they could not be read


class Comparison(NamedTuple):
    """A model against another, on the same images."""

    other: str
    worst_case: PairedTest
    unaltered: PairedTest


class Origin(NamedTuple):
    """What it takes to get the same result again."""

    command: tuple[str, ...] = ()  # the words of the audit command, if a command can do it
    call: str = ""  # or else, the Python call
    explorer: tuple[str, ...] = ()  # the words that open the explorer on the same model and images
    feeding: tuple[Choice, ...] = ()
    model_sha256: str | None = None
    model_bytes: int | None = None
