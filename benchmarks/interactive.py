"""The app in a real pseudo-terminal with 256 colours: from a key's byte to the last byte of its repaint.

    python benchmarks/interactive.py [PART ...] [--data mnist] [--photographs FOLDER] [--against CHECKOUT]

Run `vision-tui score` first, on each data set and in each checkout, so that no model is still training.
`vision-tui predict flower --model resnet18 --model resnet50` fetches the weights that some parts need.
"""

import argparse
import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from stopwatch import Stopwatch  # noqa: E402

from tests.terminal import APP, SlowLink, Terminal  # noqa: E402
from tui_vision.files import cache_folder  # noqa: E402

BASELINE = [sys.executable, str(HERE / "baseline.py")]
PIXELS_ACCURACY = "96.1%"
# screen: (options, keys)
SCREENS = {
    "explore": ("", "right right d down + left a - up ."),
    "inspector": ("--inspect convolved,2,2", "right down left up"),
    "half blocks": ("--style blocks", "right d left a"),
    "numbers": ("--style numbers", "right d left a"),
    "bank": ("--view bank", "right d left a"),
    "shifts": ("--view robustness", "right down left up"),
    "curves": ("--view robustness --page curves", "right right left left"),
    "confusion": ("--view robustness --page confusion", "right down left up"),
    "occlusion": ("--view robustness --page occlusion", "right d"),
    "learn": ("--view learn", "right d left a"),
    "draw": ("--view draw", "space down right down left up up space"),
}
NEWER_SCREENS = {  # than the first release, so `--against` leaves them out
    "changing view": ("", "tab"),
    "moved or changed": ("--compare yes", "right d left a"),
    "bank, all stages": ("--view bank --panel all", "right d left a"),
    "layers": ("--view layers --model strided", "d down d ] right up"),
}
PHOTO_SCREENS = {
    "explore": ("", "d down + a"),
    "inspector": ("--inspect convolved,2,2", "right down left up"),
    "changing view": ("", "tab"),
    "moved or changed": ("--compare yes", "d down + a"),
    "bank": ("--view bank", "d s + a"),
    "shifts": ("--view robustness", "right down left up"),
    "occlusion": ("--view robustness --page occlusion", "d s"),
    "layers": ("--view layers", "d down d ] up"),
}


def checkouts(options):
    return {"vision-tui": HERE.parent} | ({"other checkout": options.against} if options.against else {})


def app(*arguments, size=(80, 24), checkout=HERE.parent, cache=None, true_colour=False):
    environment = {"PYTHONPATH": str(checkout)} | ({"XDG_CACHE_HOME": cache} if cache else {})
    environment |= {"COLORTERM": "truecolor"} if true_colour else {}
    return Stopwatch([*APP, *arguments], *size, env=environment, cwd=checkout)


def spread(seconds):
    return f"median {1000 * statistics.median(seconds):5.1f} ms, slowest {1000 * max(seconds):5.1f} ms"


def summary(keystrokes):
    seconds, sizes = zip(*keystrokes, strict=True)
    return f"{spread(seconds)}; median {statistics.median(sizes):6,.0f} bytes, largest {max(sizes):6,}"


def launch(options):
    contestants = {name: (checkout, APP, PIXELS_ACCURACY) for name, checkout in checkouts(options).items()}
    contestants["empty Textual app"] = HERE, [*BASELINE, "--empty"], "0%"
    times = {name: [] for name in contestants}
    for _ in range(options.launches):  # in turns, so that a busy moment costs them all alike
        for name, (checkout, command, text) in contestants.items():
            with Stopwatch(command, env={"PYTHONPATH": str(checkout)}, cwd=checkout) as terminal:
                times[name].append(terminal.until(text))
    for name, seconds in times.items():
        print(f"launch, {name:18}{spread(seconds)}")


def first_launch(options):
    for name, checkout in checkouts(options).items():
        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache, app(checkout=checkout, cache=cache) as terminal:
                runs.append(terminal.until("original", PIXELS_ACCURACY))
        frame, accuracy = map(statistics.median, zip(*runs, strict=True))
        print(f"first launch, {name}: a frame {frame:.2f} s, the first model's accuracy {accuracy:.2f} s")
    with Stopwatch(BASELINE) as terminal:
        print(f"launch, plain explorer: {terminal.until('held out'):.2f} s")


def commands(options):
    for words in ("--version", "--help", "score --model pixels"):
        times = {name: [] for name in checkouts(options)}
        for _ in range(options.launches):
            for name, checkout in checkouts(options).items():
                started, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout)}
                subprocess.run([*APP, *words.split()], capture_output=True, check=True, cwd=checkout, env=environment)
                times[name].append(time.perf_counter() - started)
        for name, seconds in times.items():
            print(f"{words:21}{name:16}{spread(seconds)}")


def typed_in_turns(terminals, keys, count, pause=0.07):
    keystrokes = {name: [] for name in terminals}
    for key in (keys.split() * count)[:count]:
        for name, terminal in terminals.items():
            keystrokes[name] += terminal.type([key], pause)
    return keystrokes


def next_image(options):
    for size in options.sizes:
        with ExitStack() as stack:
            terminals = {name: app(size=size, checkout=checkout) for name, checkout in checkouts(options).items()}
            terminals["plain explorer"] = Stopwatch(BASELINE, *size)
            for terminal in terminals.values():
                stack.enter_context(terminal).until("held out")
                terminal.rest_until_quiet(2)
            for name, keystrokes in typed_in_turns(terminals, "right", 3 * options.keys, pause=0.03).items():
                print(f"next image, {size[0]}×{size[1]}, {name:16}{summary(keystrokes)}")


def time_screens(options, subject, screens, contestants, pause=0.07):
    for size in options.sizes:
        for screen, (arguments, keys) in screens.items():
            for name, checkout in contestants.items() if options.screen in screen else ():
                with app(
                    *subject, *arguments.split(), size=size, checkout=checkout, true_colour=options.true_colour
                ) as terminal:
                    terminal.until("Explore")
                    terminal.rest_until_quiet(0.6)
                    keystrokes = terminal.type((keys.split() * options.keys)[: options.keys], pause)
                print(f"{size[0]}×{size[1]} {screen:17}{name:15}{summary(keystrokes)}")


def screens(options):
    subject = ["--data", options.data, *(f"--model={name}" for name in options.model)]
    time_screens(options, subject, SCREENS, checkouts(options))
    time_screens(options, subject[:2], NEWER_SCREENS, {"vision-tui": HERE.parent})


def photo_screens(options):
    time_screens(options, ["flower", "--model", "resnet18"], PHOTO_SCREENS, {"vision-tui": HERE.parent}, pause=0.15)


def scoring(options):
    for name, checkout in checkouts(options).items():
        follow, fill = [], []
        for _ in range(3):
            with app(checkout=checkout) as terminal:
                terminal.until("original")
                terminal.rest_until_quiet(5)
                for key in "dds":
                    follow.append(terminal.until(lambda text: text.count("→") > 5 and "…" not in text, key=key))
                for key in ("r", "tab"):
                    terminal.send(key)
                    terminal.rest(0.1)
                fill.append(terminal.until(lambda text: text.count("of 540") == 5, key="tab"))
        print(f"{name:16}five accuracies follow a key: {spread(follow)}; five shift maps fill: {spread(fill)}")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def slow_models(options):
    """Each key is timed to its own effect, since a frame that only shows progress is no answer to it."""
    # work: (the keys that start it, its progress, a key and what it shows, the key back and what that shows)
    light = ("+", "brightness 1.1"), ("-", "unchanged")
    help_page = ("?", "Esc close"), ("?", "? help")
    works = {
        "Break it": ("B", r"trying to break .* \d+%", *light),
        "occlusion": ("o", r"covering .* \d+%", *help_page),
        "shift maps": ("tab tab", r"scoring .* \d+%", ("right", "right 1"), ("left", "unchanged")),
    }
    for kind in ("computing", "sleeping"):
        model = f"benchmarks/slow_models.py:{kind}"
        for work, (keys, progress, *replies) in works.items():
            with app("--model", model, "--input-scale", "source", size=options.sizes[0]) as terminal:
                terminal.until("✓")
                *earlier, last = keys.split()
                for key in earlier:
                    terminal.send(key)
                    terminal.rest(0.1)
                shown = terminal.until(re.compile(progress).search, key=last)
                times = [terminal.until(text, key=key) for key, text in (replies * options.keys)[: options.keys]]
                assert re.search(progress, terminal.text), "the work has ended already"
                stopped = terminal.until(lambda text, progress=progress: not re.search(progress, text), key="escape")
            print(f"{kind:10}{work:11}keys: {spread(times)}; progress after {shown:.2f} s; Esc {1000 * stopped:.0f} ms")


def has_an_answer(text):
    return re.search(r"says \w|\d+% [━╸]", text)


def picture_and_answer(terminal, key, caption):
    """The app never shows an old answer beside a new picture."""
    times = terminal.until(caption, lambda text: caption in text and has_an_answer(text), key=key)
    terminal.rest(0.05)
    return times


def resnets(options):
    for name in ("resnet18", "resnet50"):
        launches = []
        for _ in range(3):
            with app("flower", "--model", name) as terminal:
                launches.append(terminal.until(has_an_answer))
        with app("flower", "--model", name, size=options.sizes[0]) as terminal:
            terminal.until(has_an_answer)
            # Every shift is a new one, so that no answer comes from memory.
            times = [picture_and_answer(terminal, "d", f"right {shift + 1}") for shift in range(options.keys)]
        pictures, answers = zip(*times, strict=True)
        print(f"{name}: launch to an answer {statistics.median(launches):.2f} s")
        print(f"{name}: a shift, to its picture {spread(pictures)}; to its answer {spread(answers)}")


def photographs(options):
    if not options.photographs:
        return
    for size in options.sizes:
        with app("--data", str(options.photographs), "--model", "resnet18", *options.classes, size=size) as terminal:
            terminal.until(has_an_answer)
            times = [picture_and_answer(terminal, "right", f"#{index + 1}") for index in range(2 * options.keys)]
        pictures, answers = zip(*times, strict=True)
        print(f"next photograph, {size[0]}×{size[1]}: picture {spread(pictures)}; answer {spread(answers)}")


def while_training(options):
    """With the downloads in place, and no models."""
    with tempfile.TemporaryDirectory() as cache:
        shutil.copytree(cache_folder(), Path(cache, cache_folder().name), ignore=shutil.ignore_patterns("models"))
        with app("--data", options.data, size=(200, 55), cache=cache) as terminal:
            terminal.until("original")
            print(f"keys while training, 200×55: {summary(terminal.type(['right', 'd', 'a'] * 2 * options.keys))}")


def slow_link(options):
    for size in ((80, 24), (120, 40)):
        with SlowLink(APP, *size) as terminal:
            terminal.wait_for(PIXELS_ACCURACY)
            terminal.settle(1.0)
            seconds = terminal.hold("right", 5.0)
            print(f"held key over 256 kbit/s, {size[0]}×{size[1]}: right {seconds:.2f} s after release")


def endings(options):
    ways = {"q": lambda terminal: terminal.send("q"), "SIGTERM": Terminal.signal, "a dropped line": Terminal.hang_up}
    for name, end in ways.items():
        with tempfile.TemporaryDirectory() as cache, Terminal(APP, env={"XDG_CACHE_HOME": cache}) as terminal:
            terminal.wait_for("training ━")
            started = time.perf_counter()
            end(terminal)
            terminal.exit_code()
            print(f"ended by {name} in mid-training: {time.perf_counter() - started:.2f} s")


def resources(options):
    with app() as terminal:
        terminal.until(PIXELS_ACCURACY)
        terminal.rest_until_quiet(5)
        before = cpu_seconds(terminal.pid)
        sent = sum(len(frame.data) for frame in terminal.record(5))
        print(f"idle: {sent} bytes, {(cpu_seconds(terminal.pid) - before) / 5:.1%} of a core")
        memory = []
        for _ in range(options.thousands):
            terminal.type(["right", "d", "down", ".", "right", "s", "+", "left", ",", "-"] * 100, pause=0)
            pages = int(Path(f"/proc/{terminal.pid}/statm").read_text().split()[1])
            memory.append(f"{pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f}")
        print("MB after each 1,000 keys:", *memory)


PARTS = {
    part.__name__: part
    for part in (
        *(launch, first_launch, commands, next_image, screens, photo_screens, scoring, slow_models, resnets),
        *(photographs, while_training, slow_link, endings, resources),
    )
}


def terminal_size(text):
    columns, rows = text.split("x")
    return int(columns), int(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all, or some of: {', '.join(PARTS)}")
    parser.add_argument("--against", type=Path, help="a checkout of another version, to measure side by side")
    parser.add_argument("--data", default="digits", help="for screens and while_training")
    parser.add_argument("--model", action="append", default=[], help="for screens, in place of the usual five")
    parser.add_argument("--screen", default="", help="only the screens whose name holds this")
    parser.add_argument("--photographs", type=Path, help="a folder of ImageNet's classes")
    parser.add_argument("--classes", type=Path, help="the names of the folders, in the order of the model's outputs")
    parser.add_argument("--sizes", type=terminal_size, nargs="+", default=[(80, 24), (200, 55)], metavar="80x24")
    parser.add_argument("--true-colour", action="store_true", help="for screens and photo_screens")
    parser.add_argument("--keys", type=int, default=20, help="how many to time on each screen")
    parser.add_argument("--launches", type=int, default=9)
    parser.add_argument("--thousands", type=int, default=10, help="of keys, over which memory is watched")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    options.classes = ["--classes", str(options.classes.resolve())] if options.classes else []
    options.against, options.photographs = (path and path.resolve() for path in (options.against, options.photographs))
    for checkout in checkouts(options).values():  # as an installer would
        compileall.compile_dir(checkout / "tui_vision", quiet=1)
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
