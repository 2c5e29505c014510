"""The Layers view in a real pseudo-terminal, 80×24 in 256 colours: from a key to the last byte of the new view.

    python benchmarks/layers.py

It needs resnet18's weights: run `vision-tui layers flower --model resnet18` first.
"""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.terminal import APP, Terminal

SUBJECTS = {"resnet18, flower": ["flower", "--model", "resnet18"], "strided, digits": ["--model", "strided"]}
# Every shift is a new one, so that no result comes from memory.
KEYS = {"shift": "d d d d d d d s s s a a", "layer": "down down up up up down", "channel": "] ] ] ] ] ]"}

for subject, arguments in SUBJECTS.items():
    with Terminal([*APP, *arguments, "--view", "layers"]) as terminal:
        terminal.wait_for("Press d")
        terminal.settle(0.5)
        for action, keys in KEYS.items():
            replies = [terminal.press(key, quiet=0.25) for key in keys.split()]
            times, sizes = [1000 * reply.seconds for reply in replies], [reply.size / 1000 for reply in replies]
            print(
                f"{subject:18}{action:9}median {statistics.median(times):3.0f} ms, slowest {max(times):3.0f} ms; "
                f"median {statistics.median(sizes):4.1f} kB, largest {max(sizes):4.1f} kB"
            )
