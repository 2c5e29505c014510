"""Seeded nonsense: keys, clicks and resizes, sent to the real app in a real pseudo-terminal.

python -m tests.monkey [EVENTS] [SEED]
"""

import os
import random
import signal
import sys
import tempfile

from tests.terminal import APP, KEYS, Terminal
from tui_vision.ui.controls import CONTROLS

ALL_KEYS = sorted(
    {
        key
        for group in CONTROLS.groups
        if group is not CONTROLS.always
        for action in group.actions
        for keys in action.keys
        for key in keys.split()
    }
    - {"q", "D"}  # One quits. The other can start a download, so data is switched by whole words below.
)
SIZES = [
    (80, 24),
    (80, 24),
    (80, 23),
    (72, 20),
    (100, 30),
    (120, 40),
    (200, 55),
    (400, 120),
    (1, 1),
    (30, 8),
    (300, 20),
    (72, 90),
]
_SEQUENCES = KEYS | {"shift+tab": "\x1b[Z", "f1": "\x1bOP", "home": "\x1b[H", "end": "\x1b[F"}
_SEQUENCES |= {"pageup": "\x1b[5~", "pagedown": "\x1b[6~", "escape": "\x1b\x00"}  # Esc then [ is ambiguous.


def events(seed, count):
    """("key", name), ("mouse", button, x, y, pressed) or ("resize", columns, rows)."""
    chance, size = random.Random(seed), (80, 24)
    for _ in range(count):
        roll = chance.random()
        if roll < 0.01:
            yield "resize", *(size := chance.choice(SIZES))
        elif roll < 0.2:
            yield (
                "mouse",
                chance.choice([0, 0, 2, 32, 35, 64]),
                chance.randrange(size[0]),
                chance.randrange(size[1]),
                roll < 0.16,
            )
        elif roll < 0.4:
            yield "key", chance.choice(["tab", "enter", "enter", "escape", "escape", "]"])
        else:
            yield "key", chance.choice(ALL_KEYS)


def run(count, seed, arguments=()):
    """Fails if the app crashes, or if the screen it has kept up to date differs from one painted afresh."""
    # The palette can still quit and switch data, so a shell restarts the app and the mirror is a closed local port.
    again = ["sh", "-c", 'while "$@"; do :; done', "sh", *APP, *arguments]
    env = {"VISION_TUI_MNIST_MIRROR": "http://127.0.0.1:9/", "HF_HUB_OFFLINE": "1", "PYTHONFAULTHANDLER": "1"}
    with tempfile.TemporaryDirectory() as folder, Terminal(again, env=env, cwd=folder) as terminal:
        terminal.wait_for("Explore")
        for number, (kind, *details) in enumerate(events(seed, count)):
            if kind == "resize":
                terminal.resize(*details)
            elif kind == "mouse":
                button, x, y, pressed = details
                terminal.send(f"\x1b[<{button};{x + 1};{y + 1}{'M' if pressed else 'm'}")
            else:
                terminal.send(_SEQUENCES.get(details[0], details[0]))
            if number % 4 == 0:
                terminal.settle(0.01, limit=0.03)
                assert terminal.process.poll() is None, terminal.output[-3000:].decode(errors="replace")
                terminal.output = terminal.output[-4000:]
            if number % 300 == 299:
                if terminal.screen.columns < 72 or terminal.screen.lines < 20:
                    terminal.resize(80, 24)
                terminal.settle(0.3, limit=1)
                _check_against_a_fresh_screen(terminal)
                print(f"{number + 1:,} events", flush=True)


def _check_against_a_fresh_screen(terminal):
    """The tour's menu is still while models train, and is mostly blank, so any stale cell shows."""
    screens, tour_tab = (
        [None],
        sum(len(view.name) + (2 if terminal.screen.columns >= 100 else 1) for view in CONTROLS.views) - 2,
    )
    while "↑↓ lesson  Enter start" not in terminal.text or screens[-2:] != [terminal.text] * 2:
        assert len(screens) < 40, f"the tour's menu never came to rest:\n{terminal.text}\n{_stacks(terminal)}"
        assert terminal.process.poll() is None, terminal.output[-3000:].decode(errors="replace")
        terminal.send("\x1b" * 8 + f"\x1b[<0;{tour_tab};1M\x1b[<0;{tour_tab};1m")
        terminal.settle(0.3, limit=2)
        screens.append(terminal.text)
    kept = terminal.cells
    terminal.screen.erase_in_display(2)
    terminal.send("ctrl+l")
    terminal.wait_for("q quit")
    terminal.settle(0.1)
    assert terminal.cells == kept


def _stacks(terminal):
    """Where each of the app's threads is. This ends it."""
    terminal.output = b""
    os.killpg(terminal.pid, signal.SIGABRT)
    terminal.settle(0.5)
    return terminal.output.decode(errors="replace")


if __name__ == "__main__":
    run(*(int(sys.argv[place]) if len(sys.argv) > place else usual for place, usual in ((1, 100_000), (2, 0))))
    print("no crash, and the screen equals a fresh one")
