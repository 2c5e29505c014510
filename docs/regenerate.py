"""Rewrite the parts of the manual that come from the code: the screenshot and the key table.

python docs/regenerate.py
"""

from pathlib import Path

from tui_vision.explorer.actions.table import ACTIONS
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.session import pressed
from tui_vision.explorer.settings import configured
from tui_vision.ui.export import screenshot
from tui_vision.ui.scene import Scene
from tui_vision.ui.terminal.capabilities import Terminal

DOCS = Path(__file__).parent
KEYS_HEADING = "## Keys\n"


def key_table():
    lines = ["", "A view's own keys come before the general ones.", "", "| Where | Keys | Action |", "|---|---|---|"]
    for place, actions in ACTIONS.items():
        for row, action in enumerate(actions):
            keys = " ".join(f"`{key}`" for key in action.all_keys)
            lines.append(f"| {'' if row else place} | {keys} | {action.summary} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    lab = Lab()
    state = pressed(configured({}, lab), lab, "d")
    (DOCS / "screenshot.svg").write_bytes(screenshot(Scene(state, lab, Terminal()), ".svg"))
    page = DOCS / "usage.md"
    page.write_text(page.read_text("utf-8").partition(KEYS_HEADING)[0] + KEYS_HEADING + key_table(), "utf-8")
