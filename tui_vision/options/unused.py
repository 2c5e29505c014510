"""An option is obeyed or refused, never ignored."""

from collections.abc import Iterable, Sequence

from tui_vision.errors import InputError
from tui_vision.models import RECIPES
from tui_vision.options.table import DIAL_OPTIONS, FEEDING_OPTIONS, Given


def refuse_unused(given: Given, model_names: Sequence[str], *, shows_features: bool) -> None:
    """Refuse an option that none of these models would obey. `shows_features` means that the dials matter anyway."""
    if all(name in RECIPES for name in model_names):
        refuse(given, FEEDING_OPTIONS, "is for your own models, and these were all trained here; give --model FILE")
    with_dials = [name for name, recipe in RECIPES.items() if recipe.uses_dials]
    if not shows_features and set(with_dials).isdisjoint(model_names):
        refuse(given, DIAL_OPTIONS, f"changes only {' and '.join(with_dials)}; give --model {with_dials[0]}")


def refuse(given: Given, names: Iterable[str], why: str) -> None:
    """If any of these options was given."""
    for name in names:
        if given.get(name):
            raise InputError(f"--{name} {why}, or leave it out")
