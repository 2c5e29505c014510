"""Reading what a model returns: logits, probabilities, one score for two classes, or just a label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_vision.core import Array
from tui_vision.data.labels import class_name, natural_order
from tui_vision.errors import InputError
from tui_vision.models.user.feeding.classes import Order, are_numbers_below, numbers
from tui_vision.text import one_line


class Answer(NamedTuple):
    """What a model said about some images. It has scores, or labels, or both."""

    scores: Array | None = None  # (n, outputs)
    names: Order = ()  # of the classes, if the model gives them with its scores
    labels: Array | None = None  # (n,): the class that the model itself picks

    def rows(self, chosen: slice) -> "Answer":
        scores, labels = (None if part is None else part[chosen] for part in (self.scores, self.labels))
        return Answer(scores, self.names, labels)


def joined(answers: Sequence[Answer]) -> Answer:
    first = answers[0]
    if len(answers) == 1:
        return first
    scores = None if first.scores is None else np.concatenate([np.asarray(answer.scores) for answer in answers])
    labels = None if first.labels is None else np.concatenate([np.asarray(answer.labels) for answer in answers])
    return Answer(scores, first.names, labels)


def as_scores(returned: Any, images: int, class_count: int | None) -> Array:
    """(images, outputs), from an array, a tensor, or several of them. `class_count` is how many outputs to expect."""
    returned = getattr(returned, "logits", returned)
    if isinstance(returned, tuple) and all(len(getattr(part, "shape", ())) > 1 for part in returned):
        returned = dict(enumerate(returned))
    if isinstance(returned, Mapping) and returned:
        returned = _likeliest(returned, class_count)
    if hasattr(returned, "detach"):  # a PyTorch tensor
        returned = returned.detach().cpu().double().numpy()
    scores = np.asarray(returned)
    if scores.dtype.kind not in "buif":
        raise InputError(f"should return an array of numbers, not {one_line(repr(returned))[:60]}")
    if images == 1 and scores.ndim < 2:  # The batch axis has been squeezed out.
        scores = scores.reshape(1, -1)
    is_lone_score = scores.ndim == 1 and class_count in (None, 2)
    if not (_is_table(scores.shape) or is_lone_score) or len(scores) != images:
        raise InputError(f"should return scores of shape ({images}, classes), not {scores.shape}")
    return scores.reshape(images, -1).astype(np.float64)


def _is_table(shape: Sequence[int]) -> bool:
    """One row for each image. (n, classes, 1, 1) will do."""
    return len(shape) > 1 and 0 not in shape and sum(length > 1 for length in shape[1:]) <= 1


def _likeliest(outputs: Mapping[Any, Any], class_count: int | None) -> Any:
    """Of several outputs, such as an embedding and logits, the one that fits the classes."""

    def doubts(name: Any) -> tuple[int, ...]:
        shape = tuple(getattr(outputs[name], "shape", ()))
        width = max(shape[1:], default=0)
        return (
            not _is_table(shape),
            bool(re.search("embed|feat|hidden|pool|aux", str(name).lower())),
            width != class_count,
            not re.search("logit|prob|score|class|pred", str(name).lower()),
            width < (class_count or 2),
            width,
        )

    return outputs[min(outputs, key=doubts)]


@dataclass(frozen=True)
class Outputs:
    """How to read one model's answers."""

    count: int
    names: Order = ()  # if its answers name them
    lone_score_is_probability: bool = False
    has_other: bool = False  # It gives labels alone, so one more column stands for any label that is not in `names`.

    def logits(self, answer: Answer) -> Array:
        """(n, columns) numbers whose softmax is the probabilities."""
        if answer.scores is None or self.has_other:
            logits = np.full((len(np.asarray(answer.labels)), self.count + 1), -np.inf)
            logits[np.arange(len(logits)), self._columns_of(answer.labels)] = 0
            return logits
        scores = answer.scores
        if scores.shape[1] == 1 and self.count == 2:
            scores = np.hstack([1 - scores, scores]) if self.lone_score_is_probability else two_logits(scores)
        if scores.shape[1] != self.count:
            raise InputError(f"gave {scores.shape[1]} scores per image, where {self.count} were expected")
        are_probabilities = (scores.min(axis=1) >= 0) & (np.abs(scores.sum(axis=1) - 1) < 0.02)
        logits = scores.copy()
        with np.errstate(divide="ignore"):
            logits[are_probabilities] = np.log(scores[are_probabilities])
        if answer.labels is not None:
            _favour(logits, self._columns_of(answer.labels))
        return logits

    def _columns_of(self, labels: Any) -> Array:
        column = {name: place for place, name in enumerate(self.names or numbers(self.count))}
        different, places = np.unique(labels, return_inverse=True)
        return np.array([column.get(class_name(label), self.count) for label in different.tolist()])[places]


def two_logits(margins: Array) -> Array:
    """(n, 1) log-odds of the second class -> (n, 2). They sum to zero, so no row can be taken for probabilities."""
    return np.hstack([-margins / 2, margins / 2])


def _favour(logits: Array, columns: Array) -> None:
    """Give each row's top score to the class that the model picked. A support vector machine's scores may disagree."""
    rows = np.flatnonzero((columns < logits.shape[1]) & (columns != logits.argmax(axis=1)))
    picked, top = (rows, columns[rows]), (rows, logits[rows].argmax(axis=1))
    logits[picked], logits[top] = logits[top] + 1e-4, logits[picked]  # The small extra breaks a tie.


def find_outputs(answer: Answer, classes: Sequence[str]) -> Outputs:
    """Work it out from an answer about a spread of images. `classes` are those that the model is expected to know."""
    scores, names, labels = answer
    width = 0 if scores is None else scores.shape[1]
    count = 2 if width == 1 else width
    if labels is not None and not names:
        are_columns = scores is not None and width > 1 and np.array_equal(labels, scores.argmax(axis=1))
        names = () if are_columns else _possible_labels(labels, classes)
    if names and len(names) != count:
        if labels is None:
            raise InputError(f"names {len(names)} classes, but gives {width} scores per image")
        return Outputs(len(names), names, has_other=True)  # no scores, or one for each pair of classes
    # One image cannot tell a probability from a logit, but a spread of them can.
    return Outputs(count, names, scores is not None and width == 1 and not ((scores < 0) | (scores > 1)).any())


def _possible_labels(labels: Array, classes: Sequence[str]) -> Order:
    """Sorted as scikit-learn sorts them, since that is the order of the scores that come with such labels."""
    seen = {class_name(label) for label in labels.tolist()}
    if not classes:
        raise InputError("answers with labels, and does not list them all; give --classes or labelled --data")
    if labels.dtype.kind not in "iu":
        return tuple(sorted(seen.union(classes)))
    if not seen <= set(classes) and are_numbers_below(len(classes), list(seen)):
        return numbers(len(classes))
    return tuple(sorted(seen.union(classes), key=natural_order))
