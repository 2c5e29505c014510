"""Choosing models, and searching for their failures."""

from tui_vision.core import Alteration
from tui_vision.data import Dataset
from tui_vision.errors import InputError
from tui_vision.explorer.actions.images import classes_of, showing
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.contents.results import PACE, PATIENCE, about_this_image, answer, model_of
from tui_vision.explorer.contents.subject import for_kernels
from tui_vision.explorer.dialogs import Item, Picker
from tui_vision.explorer.state import State
from tui_vision.explorer.stepping import cycled
from tui_vision.models import RECIPES, Model
from tui_vision.models.pretrained import PRETRAINED, downloaded_folder
from tui_vision.progress import Work
from tui_vision.robustness.audit.ranking import worst_first
from tui_vision.robustness.probes import Break, smallest_break
from tui_vision.robustness.scoring import Survey, survey
from tui_vision.text import byte_size


def next_model(state: State, lab: Lab, _: str) -> State:
    return state.lining_up(chosen=cycled(state.lineup.models, state.lineup.chosen))


def pick_models(state: State, lab: Lab, _: str) -> State:
    items = (
        *(Item(name, name, "", "Your own") for name in state.lineup.own_models),
        *(Item(name, name, recipe.note, recipe.group) for name, recipe in RECIPES.items()),
        *(Item(name, name, _about_pretrained(name), "Real networks") for name in PRETRAINED),
    )
    order = [item.value for item in items]

    def toggle(state: State, lab: Lab, name: str) -> State:
        models = tuple(sorted(set(state.lineup.models) ^ {name}, key=order.index))
        if not models:
            raise InputError("keep at least one model")
        if name not in models:
            lab.models.forget_failures()
        elif name in PRETRAINED:
            if not downloaded_folder(name):  # The pick waits, so that its progress shows and Esc cancels it.
                lab.models.fetch(name).result()
            return state.lining_up(models=models, chosen=name)
        return state.lining_up(
            models=models, chosen=state.lineup.chosen if state.lineup.chosen in models else models[0]
        )

    return state.overlaying(dialog=Picker("Models", items, toggle, ticked=lambda state: state.lineup.models))


def _about_pretrained(name: str) -> str:
    network = PRETRAINED[name]
    return network.note if downloaded_folder(name) else f"{byte_size(network.size)} to download; {network.note}"


def next_mistake(state: State, lab: Lab, _: str) -> State:
    """The chosen model's worst mistake, or the next worst after the one in hand."""
    classes_of(state)
    state = state.trying(own=None)
    name, dataset, alteration, images = state.lineup.chosen, state.dataset, state.alteration, state.browsable
    model = model_of(state, lab, name).result()

    def score() -> Work[Survey]:
        return survey(model, dataset, [alteration], images, pace=PACE)

    key = "mistakes", dataset, alteration, state.setup.subset
    outcome = lab.results.get(name, model, key, f"looking for mistakes by {name}", score, urgent=True)
    so_far = outcome.value if outcome.seconds > PATIENCE else None
    scored = so_far if so_far and len(worst_first(so_far)) else outcome.result()
    mistakes = worst_first(scored).tolist()
    if not mistakes:
        return state.saying(f"{name} is correct on all {scored.covered:,} of these images")
    goes_on = state.focus.last_mistake == state.setup.index and state.setup.index in mistakes
    index = cycled(mistakes, state.setup.index) if goes_on else mistakes[0]
    among = f" in the first {scored.covered:,} images" if scored.covered < scored.total else ""
    text = f"Mistake {mistakes.index(index) + 1} of {len(mistakes)} by {name}{among}, worst first"
    hint = "; m chooses another model" if len(state.lineup.models) > 1 else ""
    return showing(state, index).looking(last_mistake=index).saying(text + hint)


def break_it(state: State, lab: Lab, _: str) -> State:
    name, border = state.lineup.chosen, state.alteration.border
    if for_kernels(state).blank:
        raise InputError("the picture is blank, so there is no answer to break")
    unaltered = state.trying(alteration=Alteration())
    before = answer(unaltered, lab, name).result()
    if before.is_right is False:
        return unaltered.saying(f"{name} is wrong already: it says {before.name}")

    def search(model: Model, dataset: Dataset, index: int) -> Work[Break]:
        return smallest_break(model, dataset, index, border, PACE)

    found = about_this_image(state, lab, name, ("break", border), f"trying to break {name}", search, True).result()
    if found.alteration is None:
        return state.saying(f"No {found.searched} changes {name}'s answer")
    verdict = f"{name} now says {before.classes[found.answer]}, not {before.name}"
    return state.trying(alteration=found.alteration).saying(f"Smallest break: {found.alteration.describe()}. {verdict}")
