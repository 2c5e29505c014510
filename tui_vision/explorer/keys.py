"""What each key does now. The footer, the help page and the palette all ask here."""

from functools import lru_cache

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.controls import Action, KeyGroup
from tui_vision.explorer.state import State

Groups = tuple[KeyGroup[State], ...]


def groups_in_force(state: State) -> Groups:
    """Most particular first."""
    controls = state.controls
    page = [state.page.keys] if state.page and state.page.keys else []
    groups = (*controls.in_a_lesson, *page, *state.view.keys, controls.anywhere, controls.always)
    return tuple(group for group in groups if group.applies is None or group.applies(state))


@lru_cache
def bindings(groups: Groups) -> dict[str, tuple[Action[State], str]]:
    """Each key's action, and the word that it is given."""
    return {
        key: (action, word)
        for group in reversed(groups)
        for action in group.actions
        for keys, word in action.keys.items()
        for key in keys.split()
    }


@lru_cache
def hints(groups: Groups) -> list[tuple[str, str]]:
    """(keys, word) for the footer, most useful first."""
    bound, found = bindings(groups), dict[str, str]()
    for action in (action for group in groups for action in group.actions if action.footer):
        if all(bound[keys.split()[0]][0] is action for keys in action.keys):
            found.setdefault(action.footer, "".join(action.main_keys))
    return [(keys, word) for word, keys in found.items()]


def pressed(state: State, lab: Lab, key: str) -> State:
    """The state after one key, where no dialog is open."""
    if binding := bindings(groups_in_force(state)).get(key):
        action, word = binding
        return action.act(state, lab, word)
    return state
