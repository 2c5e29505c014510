"""Train each model afresh, and print how long it took and how it does on the held-out images.

    python benchmarks/accuracy.py [--data mnist] [--grey] [--model NAME]... [--shift 3 --rotate 30]

With --shift or --rotate, it adds the worst case over those poses, with a blank border, on the first 1,000 images.
A column named `blank` repeats the shift before it with a blank border.
"""

import argparse
import os
import tempfile
import time
from itertools import product

import numpy as np

from tui_vision.core import Alteration, alter
from tui_vision.core.alterations import alter_each
from tui_vision.data import ReadOptions, load_dataset
from tui_vision.models import RECIPES, trained

COLUMNS = {
    "unchanged": Alteration(),
    "right 1": Alteration(right=1),
    "blank": Alteration(right=1, border="blank"),
    "down 2": Alteration(down=2),
    "blank ": Alteration(down=2, border="blank"),
    "dim 0.7": Alteration(brightness=0.7),
    "+15°": Alteration(rotate=15),
    "−15°": Alteration(rotate=-15),
}


def channel_axis(dataset):
    return -1 if dataset.colour else None


def worst_case(model, dataset, shift, degrees):
    rows = dataset.held_out[:1000]
    steps, angles = range(-shift, shift + 1), range(-(degrees // 5) * 5, degrees + 1, 5)
    poses = [Alteration(right, down, angle, border="blank") for angle, right, down in product(angles, steps, steps)]
    posed = alter_each(dataset.images[rows], poses, dataset.scale, dataset.background, channel_axis(dataset))
    return np.all([model.probabilities(images).argmax(1) == dataset.labels[rows] for images in posed], axis=0).mean()


def consistency(model, dataset):
    """Over 64 wrapped shifts of the first 1,000 images."""
    images = dataset.images[dataset.held_out[:1000]]
    answers = np.array([model.probabilities(np.roll(images, shift, (1, 2))).argmax(1) for shift in np.ndindex(8, 8)])
    return np.mean(answers == answers[0])


def report(name, dataset, shift=0, degrees=0):
    start = time.perf_counter()
    model = trained(name, dataset)
    line = f"{name:24}{time.perf_counter() - start:7.1f} s"
    images, labels = dataset.images[dataset.held_out], dataset.labels[dataset.held_out]
    for alteration in COLUMNS.values():
        altered = alter(images, alteration, dataset.scale, dataset.background, channel_axis(dataset))
        answers = model.probabilities(altered).argmax(1)
        line += f"{np.mean(answers == labels):10.2%}"
    line += f"{consistency(model, dataset):13.3%}"
    if shift or degrees:
        line += f"   worst case {worst_case(model, dataset, shift, degrees):.2%}"
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="digits")
    parser.add_argument("--grey", action="store_true")
    parser.add_argument("--model", action="append", choices=RECIPES)
    parser.add_argument("--shift", type=int, default=0)
    parser.add_argument("--rotate", type=int, default=0)
    options = parser.parse_args()
    dataset = load_dataset(options.data, ReadOptions(grey=options.grey))
    print(f"{'model':24}{'training':>9}" + "".join(f"{column:>10}" for column in COLUMNS) + "  consistency")
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["XDG_CACHE_HOME"] = empty_cache
        for name in options.model or RECIPES:
            report(name, dataset, options.shift, options.rotate)


if __name__ == "__main__":
    main()
