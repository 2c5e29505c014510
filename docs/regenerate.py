"""Rewrite the parts of the manual that come from the code: the screenshot and the key table.

python docs/regenerate.py
"""

from pathlib import Path

from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.keys import pressed
from tui_vision.explorer.settings import started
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


if __name__ == "__main__":
    lab = Lab()
    state = pressed(started(CONTROLS, {}, lab), lab, "d")
    (DOCS / "screenshot.svg").write_bytes(screenshot(state, lab, ".svg"))
    page = DOCS / "usage.md"
    page.write_text(page.read_text("utf-8").partition(KEYS_HEADING)[0] + KEYS_HEADING + key_table(), "utf-8")
