"""What altering and batching cost beside the model itself, and the memory that `predict` needs.

    python benchmarks/batches.py [--only alterations|rate|memory] [--photographs FOLDER] [--data DATA --model MODEL]

`rate` surveys a model in an audit's 45 poses, and then gives it as many images that are already made.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from stopwatch import peak_megabytes

from tui_vision.core import Alteration, Dials
from tui_vision.core.alterations import alter_each
from tui_vision.data import load_dataset
from tui_vision.models.catalogue import load_model
from tui_vision.models.model import FeedingOptions
from tui_vision.progress import completed
from tui_vision.robustness.batches import batches
from tui_vision.robustness.poses import shift_poses
from tui_vision.robustness.presenting import Presenter
from tui_vision.robustness.scoring import survey

ALTERATIONS = ("right=1", "right=0.25", "rotate=10", "brightness=0.7", "blur=2", "noise=0.05", "jpeg=30")
SHIFTS = range(-1, 2)


def grid(border):
    turns = [Alteration(rotate=degrees, border=border) for degrees in range(-10, 11, 5)]
    return [pose for turn in turns for pose in shift_poses(turn, SHIFTS, SHIFTS)]


def best_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_alterations(arguments):
    sizes = {"CIFAR": ((256, 32, 32, 3), None), "a photograph": ((1, 256, 383, 3), (224, 224))}
    rows = {text: [Alteration.parse(text, "scene")] for text in ALTERATIONS} | {"an audit's grid": grid("scene")}
    for name, (shape, crop) in sizes.items():
        images = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        for text, poses in rows.items():

            def work(images=images, poses=poses, crop=crop):
                for altered in alter_each(images, poses, 255, channel_axis=-1, crop=crop):
                    np.ascontiguousarray(altered)

            print(f"{name}, {text}: {best_seconds(work, 7) / len(images) / len(poses) * 1e6:,.0f} µs for each image")


def time_rate(arguments):
    dataset = load_dataset(arguments.data)
    model = load_model(
        arguments.model, dataset, Dials(), FeedingOptions(arguments.input_scale, classes=arguments.classes)
    )
    poses, images = grid(dataset.usual_border), np.arange(min(arguments.limit, len(dataset.images)))
    ready = Presenter(model, dataset).fed(next(batches(model, dataset, images, poses)).pixels[0])
    calls = len(images) * len(poses) // len(ready)
    alone = best_seconds(lambda: [model.probabilities(ready) for _ in range(calls)], 2) / (calls * len(ready))
    surveyed = best_seconds(lambda: completed(survey(model, dataset, poses, images)), 2) / (len(images) * len(poses))
    print(f"{surveyed * 1e3:.3f} ms for each image; the model alone {alone * 1e3:.3f} ms: {alone / surveyed:.0%}")


def measure_memory(arguments):
    paths = sorted(path for path in arguments.photographs.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    options = ["--json", "--model", "tiny.py:model", "--input-scale", "0..1", "--resize", "256", "--crop", "224"]
    for count in (2000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "tiny.py").write_text(
                "def model(images):\n    return images[:, :10, :100, 0].reshape(-1, 1000)\n"
            )
            files = [f"{number}.jpg" for number in range(count)]
            for number, file in enumerate(files):
                Path(folder, file).symlink_to(paths[number % len(paths)].resolve())
            command = [sys.executable, "-m", "tui_vision", "predict", *options, *files]
            print(f"predict, {count:,} photographs: {peak_megabytes(command, folder):.0f} MB")


def main():
    measures = {"alterations": time_alterations, "rate": time_rate, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=measures)
    parser.add_argument("--photographs", type=Path, help="a folder of JPEG files, at any depth, for `memory`")
    parser.add_argument("--data", default="digits")
    parser.add_argument("--model", default="pooled")
    parser.add_argument("--input-scale")
    parser.add_argument("--classes")
    parser.add_argument("--limit", type=int, default=500, help="images, for `rate`")
    arguments = parser.parse_args()
    if arguments.only == "memory" and not arguments.photographs:
        parser.error("memory needs --photographs")
    for name in [arguments.only] if arguments.only else measures:
        if name != "memory" or arguments.photographs:
            measures[name](arguments)


if __name__ == "__main__":
    main()
