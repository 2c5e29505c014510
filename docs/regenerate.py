"""Rewrite the parts of the manual that come from the code: the README's pictures and the key table.

python docs/regenerate.py

The picture of a real network downloads ResNet-50, once.
"""

import re
from pathlib import Path

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.configuring import started
from tui_vision.explorer.controls import key_label
from tui_vision.explorer.keys import pressed
from tui_vision.ui.controls import CONTROLS
from tui_vision.ui.export import screenshot

DOCS = Path(__file__).parent
KEYS_HEADING = "## Keys\n"


def key_table():
    lines = ["", "A view's own keys come before the general ones.", "", "| Where | Keys | Action |", "|---|---|---|"]
    for group in CONTROLS.groups:
        for row, action in enumerate(group.actions):
            keys = " ".join(f"`{key}`" for key in action.all_keys)
            lines.append(f"| {'' if row else group.name} | {keys} | {action.summary} |")
    return "\n".join(lines) + "\n"


def recording(keys, seconds_each=4):
    """The opening screen and the screen after each key, as one SVG file that shows them in turn."""
    lab = Lab()
    states = [started(CONTROLS, {}, lab)]
    for key in keys:
        states.append(pressed(states[-1], lab, key))
    titles = ["vision-tui", *(f"after pressing {key_label(key)}" for key in keys)]
    screens = [screenshot(state, lab, ".svg", title).decode() for state, title in zip(states, titles, strict=True)]
    style = (
        f".screen {{ opacity: 0; animation: turn {seconds_each * len(screens)}s step-end infinite; }}"
        f"@keyframes turn {{ 0% {{ opacity: 1; }} {100 / len(screens)}%, 100% {{ opacity: 0; }} }}"
        ".screen:nth-of-type(2) { opacity: 1; }"  # for a viewer that does not animate
    )
    frames = "".join(
        f'<g class="screen" style="animation-delay: {seconds_each * (place - len(screens))}s">{screen}</g>'
        for place, screen in enumerate(screens)
    )
    size = re.search(r'viewBox="[^"]*"', screens[0])[0]
    return f'<svg {size} xmlns="http://www.w3.org/2000/svg"><style>{style}</style>{frames}</svg>\n'


def real_network():
    lab = Lab()
    given = {"picture": ["flower"], "model": ["resnet50"], "alter": ["right=4"], "view": ["layers"]}
    state = started(CONTROLS, given, lab).appearing(size=(120, 32))
    return screenshot(state, lab, ".svg", "vision-tui flower --model resnet50")


if __name__ == "__main__":
    (DOCS / "digits.svg").write_text(recording(["d", "tab", "tab"]), "utf-8")
    (DOCS / "network.svg").write_bytes(real_network())
    page = DOCS / "usage.md"
    page.write_text(page.read_text("utf-8").partition(KEYS_HEADING)[0] + KEYS_HEADING + key_table(), "utf-8")
