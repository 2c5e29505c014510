"""Moving between views, how they look, help, and going back."""

from dataclasses import replace

from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.controls import key_label
from tui_vision.explorer.dialogs import Item, Picker, Sheet
from tui_vision.explorer.keys import bindings, groups_in_force
from tui_vision.explorer.settings import STYLES, THEMES
from tui_vision.explorer.state import Act, Request, State
from tui_vision.explorer.stepping import cycled

UNDO_DEPTH = 200
_STYLE_NOTES = {
    "auto": "each in the form that reads best",
    "blocks": "blocks everywhere",
    "ramp": "the ramp everywhere",
}


def show_view(state: State, lab: Lab, name: str) -> State:
    [view] = [view for view in state.controls.views if view.name == name]
    return state.looking(view=view, panel=None, playing=False, pen=state.focus.pen._replace(down=False))


def step_view(state: State, lab: Lab, way: str) -> State:
    return show_view(state, lab, cycled(state.controls.views, state.view, way).name)


def step_page(state: State, lab: Lab, way: str) -> State:
    assert state.page is not None
    return state.looking(page=cycled(state.view.pages, state.page, way).name, panel=None)


def zoom(state: State, lab: Lab, _: str) -> State:
    return state.looking(panel=cycled([None, *state.view.panels], state.focus.panel))


def switch_numbers(state: State, lab: Lab, _: str) -> State:
    return state.appearing(numbers=not state.appearance.numbers)


def next_style(state: State, lab: Lab, _: str) -> State:
    style = cycled(STYLES, state.appearance.style)
    return state.appearing(style=style, numbers=False).saying(f"Pictures: {_STYLE_NOTES[style]}")


def next_theme(state: State, lab: Lab, _: str) -> State:
    theme = cycled(THEMES, state.appearance.theme)
    return state.appearing(theme=theme).saying(f"Theme: {theme}")


def requesting(request: Request) -> Act:
    return lambda state, lab, _: state.overlaying(request=request)


def show_help(state: State, lab: Lab, _: str) -> State:
    rows: list[tuple[str, str]] = []
    for group in dict.fromkeys([*groups_in_force(state), *state.controls.groups]):
        rows += [("", group.name), *((" ".join(action.all_keys), action.summary) for action in group.actions), ("", "")]
    return state.overlaying(dialog=Sheet("Keys", tuple(rows[:-1])))


def show_palette(state: State, lab: Lab, _: str) -> State:
    groups = groups_in_force(state)
    bound = bindings(groups)
    commands: dict[str, tuple[Act, str, str]] = {
        f"Go to {view.name.title()}": (show_view, view.name, "") for view in state.controls.views
    }
    for action in (action for group in groups for action in group.actions):
        for keys, word in action.keys.items():
            working = [key_label(key) for key in keys.split() if bound[key][0] is action]
            commands.setdefault(action.sentence(word), (action.act, word, " ".join(working)))

    def choose(state: State, lab: Lab, title: str) -> State:
        act, word, _ = commands[title]
        return act(state, lab, word)

    items = tuple(Item(title, title, keys) for title, (_, _, keys) in commands.items())
    return state.overlaying(dialog=Picker("Commands", items, choose))


def back(state: State, lab: Lab, _: str) -> State:
    """Leave the innermost thing that was entered."""
    if (state.focus.cursor or state.focus.comparing) and state.is_at("explore"):
        return state.looking(cursor=None, playing=False, comparing=False)
    if state.focus.panel or state.appearance.numbers:
        return state.looking(panel=None).appearing(numbers=False)
    if not isinstance(state.setup.subset, str):
        return state.trying(subset="held-out").going_to("confusion")
    if not state.is_at("explore"):
        return show_view(state, lab, state.controls.views[0].name)
    return state.trying(own=None)


def remembering(before: State, after: State) -> State:
    """`after`, with `before` on its undo list if what is being tried differs."""
    if after.history is not before.history or after.setup == before.setup:
        return after
    return replace(after, history=(*before.history[1 - UNDO_DEPTH :], (before.setup, before.focus.pen)))


def undo(state: State, lab: Lab, _: str) -> State:
    if not state.history:
        raise InputError("nothing to undo")
    setup, pen = state.history[-1]
    cell = state.focus.cell if setup.dataset is state.dataset else None
    return replace(state, setup=setup, history=state.history[:-1]).looking(pen=pen._replace(down=False), cell=cell)
