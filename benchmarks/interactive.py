"""The app in a real pseudo-terminal: from a key's byte to the last byte of its repaint.

    python benchmarks/interactive.py [--data mnist] [--baseline plain_explorer.py] [--only WORD]

The baseline is a Textual explorer built from stock widgets, which takes `--empty` to show one line of text.
Run `vision-tui score` first, so that the cache is warm.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.terminal import APP, SlowLink, Terminal
from tui_vision.files import cache_folder

# view: (options, keys)
TOURS = {
    "explore": ([], "right right d down + left a - up ."),
    "inspector": (["--inspect", "convolved,2,2"], "right down left up"),
    "half blocks": (["--style", "blocks"], "right d left a"),
    "numbers": (["--style", "numbers"], "right d left a"),
    "bank": (["--view", "bank"], "right d left a"),
    "bank, half blocks": (["--view", "bank", "--style", "blocks"], "right d left a"),
    "shifts": (["--view", "robustness"], "right down left up"),
    "curves": (["--view", "robustness", "--page", "curves"], "right right left left"),
    "confusion": (["--view", "robustness", "--page", "confusion"], "right down left up"),
    "occlusion": (["--view", "robustness", "--page", "occlusion"], "right d"),
    "learn": (["--view", "learn"], "right d left a"),
    "draw": (["--view", "draw"], "space down right down left up up space"),
    "photo": (["china"], "down d + a"),
}


def summary(replies):
    times = sorted(1000 * reply.seconds for reply in replies)
    size = statistics.median(reply.size for reply in replies)
    median, p95 = statistics.median(times), times[int(0.95 * (len(times) - 1))]
    return f"median {median:5.1f} ms, p95 {p95:5.1f} ms, {size:6.0f} bytes"


def launch_time(command, text, env=None):
    with Terminal(command, env=env) as terminal:
        return terminal.wait_for(text)


def launch(options):
    contestants = {"vision-tui": (APP, "96.1%")}
    if options.baseline:
        contestants["empty Textual app"] = [sys.executable, options.baseline, "--empty"], "%"
    runs = [[launch_time(*contestant) for contestant in contestants.values()] for _ in range(9)]
    for name, times in zip(contestants, zip(*runs, strict=True), strict=True):
        print(f"launch, {name}: {statistics.median(times):.3f} s")
    frames, predictions = [], []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache, Terminal(APP, env={"XDG_CACHE_HOME": cache}) as terminal:
            frames.append(terminal.wait_for("original"))
            predictions.append(terminal.wait_for("96.1%"))
    print(
        f"first launch: a frame {statistics.median(frames):.3f} s, a prediction {statistics.median(predictions):.2f} s"
    )
    for flag in ("--help", "--version"):
        times = []
        for _ in range(9):
            started = time.perf_counter()
            subprocess.run([*APP, flag], capture_output=True, check=True)
            times.append(time.perf_counter() - started)
        print(f"{flag}: {statistics.median(times):.3f} s")


def next_image(options):
    contestants = {"vision-tui": APP} | ({"baseline": [sys.executable, options.baseline]} if options.baseline else {})
    for size in ((80, 24), (120, 40)):
        for name, command in contestants.items():
            with Terminal(command, *size) as terminal:
                terminal.wait_for("%")
                terminal.settle(1.0)
                print(
                    f"next image, {size[0]}×{size[1]}, {name:11}{summary([terminal.press('right') for _ in range(40)])}"
                )


def views(options):
    """Results that land later are frames of their own, so a key is timed to the end of its first."""
    for data in dict.fromkeys(["digits", options.data]):
        for size in ((80, 24), (200, 55)):
            for name, (arguments, keys) in TOURS.items():
                with Terminal([*APP, "--data", data, *arguments], *size) as terminal:
                    terminal.wait_for("Explore")
                    terminal.settle(0.3, limit=1.5)
                    replies = [terminal.first_frame_after(key) for key in (keys.split() * 20)[:40]]
                print(f"{data[-6:]} {size[0]}×{size[1]} {name:18}{summary(replies)}", flush=True)


def while_training(options):
    """With the downloads in place, and no models."""
    for data in dict.fromkeys(["digits", options.data]):
        with tempfile.TemporaryDirectory() as cache:
            shutil.copytree(cache_folder(), Path(cache, cache_folder().name), ignore=shutil.ignore_patterns("models"))
            with Terminal([*APP, "--data", data], 200, 55, {"XDG_CACHE_HOME": cache}) as terminal:
                terminal.wait_for("original")
                replies = [terminal.first_frame_after(key) for key in ["right", "d", "a"] * 60]
        print(f"{data[-6:]}: keys while training: {summary(replies)}")


def scoring(options):
    for data in dict.fromkeys(["digits", options.data]):
        with Terminal([*APP, "--data", data]) as terminal:
            terminal.wait_for("original")
            terminal.settle(1.0, limit=60)
            times = [terminal.time_until(key, lambda text: text.count("→") > 5 and "…" not in text) for key in "ddss.."]
            print(f"{data[-6:]}: five accuracies follow a key in {statistics.median(times) * 1000:.0f} ms")
            terminal.press("r"), terminal.press("tab"), terminal.settle(0.3)
            ready = "of 540" if data == "digits" else "% of "
            seconds = terminal.time_until("tab", lambda text, ready=ready: text.count(ready) == 5)
            print(f"{data[-6:]}: five heat maps {'fill' if data == 'digits' else 'appear'} in {seconds:.2f} s")


def slow_link(options):
    for size in ((80, 24), (120, 40)):
        with SlowLink(APP, *size) as terminal:
            terminal.wait_for("96.1%")
            terminal.settle(1.0)
            seconds = terminal.hold("right", 5.0)
            print(f"held key over 256 kbit/s, {size[0]}×{size[1]}: right {seconds:.2f} s after release")


def endings(options):
    ways = {"q": lambda app: app.send("q"), "SIGTERM": Terminal.signal, "a dropped line": Terminal.hang_up}
    for name, end in ways.items():
        with tempfile.TemporaryDirectory() as cache, Terminal(APP, env={"XDG_CACHE_HOME": cache}) as terminal:
            terminal.wait_for("training ━")
            started = time.perf_counter()
            end(terminal)
            terminal.exit_code()
            print(f"ended by {name} in mid-training: {time.perf_counter() - started:.2f} s")


def resources(options):
    def status(pid):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) * 4096 / 1e6

    with Terminal(APP) as terminal:
        terminal.wait_for("96.1%")
        terminal.settle(1.0)
        before, _ = status(terminal.pid)
        idle = terminal.settle(10.0)
        print(f"idle: {idle.size} bytes, {(status(terminal.pid)[0] - before) / 10:.1%} of a core")
        memory = []
        for _ in range(10):
            for key in ["right", "d", "down", ".", "right", "s", "+", "left", ",", "-"] * 100:
                terminal.first_frame_after(key, pause=0, draw=False)
            memory.append(f"{status(terminal.pid)[1]:.0f}")
        print("MB after each 1,000 keys:", *memory)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="digits", help="a second data set, such as mnist")
    parser.add_argument("--baseline")
    parser.add_argument("--only", default="", help="run the parts whose name holds this")
    options = parser.parse_args()
    for part in (launch, next_image, views, while_training, scoring, slow_link, endings, resources):
        if options.only in part.__name__:
            part(options)


if __name__ == "__main__":
    main()
