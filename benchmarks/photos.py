"""Render MNIST digits as photos of handwriting, and score a model on them through `read_picture` and `prepare`.

python benchmarks/photos.py [--mnist FOLDER] [--clutter]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw
from scipy import ndimage

from tui_vision.data import load_dataset, prepare, read_picture
from tui_vision.models import trained

PENS = [(20, 20, 25), (25, 45, 150), (185, 35, 40), (25, 110, 60), (105, 50, 140), (105, 105, 110)]
CLUTTER = ("ruling", "specks", "shadow", "table")
STORED_AS = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270}


def pen_strokes(digit, side, random):
    """The digit enlarged to `side` pixels, as written with a pen from a ballpoint to a marker: ink from 0 to 1."""
    inside = np.asarray(Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC)) > 100
    depth = ndimage.distance_transform_edt(inside)
    match random.choice(["thin", "as it is", "thick"]):
        case "thin":  # along the ridges of the strokes
            middle = ndimage.gaussian_laplace(depth, 1.5) < -0.15
            inside = ndimage.binary_dilation(middle & inside, iterations=max(1, side // 250))
        case "thick":
            inside = ndimage.distance_transform_edt(~inside) < side * random.uniform(0.005, 0.02)
    return ndimage.gaussian_filter(inside.astype(np.float32), random.uniform(0.6, 1.4))


def tilted_axes(height, width, angle):
    """Each pixel's distance from the middle, along and across a direction, with the longer side as 1."""
    y, x = (np.indices((height, width), np.float32) - np.float32([[[height / 2]], [[width / 2]]])) / max(height, width)
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def save_photo(digit, path, random, clutter=()):
    """Off centre on tinted paper under uneven light, noisy, as a JPEG, and now and then turned by EXIF."""
    height, width = random.permutation([600, 800])
    side = random.integers(170, 440)
    margin = 80 if "table" in clutter else 0
    top, left = (random.integers(margin, length - side - margin) for length in (height, width))
    ink = np.zeros((height, width), np.float32)
    ink[top : top + side, left : left + side] = pen_strokes(digit, side, random)

    photo = np.ones((height, width, 3), np.float32) * random.uniform(205, 250, 3).astype(np.float32)
    along, across = tilted_axes(height, width, random.uniform(-0.12, 0.12))
    if "ruling" in clutter:
        spacing = random.uniform(0.05, 0.14)
        for axis in (across * (1 + 0.15 * along), along)[: random.integers(1, 3)]:  # lined, or squared
            photo *= 1 - np.exp(-(((axis % spacing - spacing / 2) / 0.0015) ** 2))[..., None] * [0.4, 0.3, 0.15]
    if "specks" in clutter:
        specks = Image.new("F", (width, height))
        for _ in range(random.integers(3, 25)):
            ImageDraw.Draw(specks).circle(tuple(random.uniform(0, (width, height))), random.uniform(1, 4), 1)
        photo *= 1 - 0.8 * np.asarray(specks)[..., None]
    photo += ink[..., None] * (PENS[random.integers(len(PENS))] - photo)
    if "table" in clutter:
        axis = (along, across, -along, -across)[random.integers(4)]
        photo[axis > axis.max() - random.uniform(0.02, 0.1)] = random.uniform(25, 110, 3)

    slope, edge = tilted_axes(height, width, random.uniform(0, 2 * np.pi))
    light = 0.8 + random.uniform(0.1, 0.35) * slope - random.uniform(0, 0.5) * (slope**2 + edge**2)
    if "shadow" in clutter:  # of a hand or a phone
        beyond = random.uniform(0.08, 0.5) - np.abs(edge - random.uniform(-0.4, 0.4))
        light *= 1 - random.uniform(0.1, 0.25) * (1 + np.tanh(beyond / random.uniform(0.004, 0.04)))
    photo = photo * light[..., None] + random.uniform(2, 9) * random.standard_normal(photo.shape, np.float32)

    image, exif = Image.fromarray(photo.clip(0, 255).astype(np.uint8)), Image.Exif()
    if (orientation := int(random.choice([1, 1, 3, 6, 8]))) != 1:
        image, exif[ExifTags.Base.Orientation] = image.transpose(STORED_AS[orientation]), orientation
    image.save(path, quality=int(random.integers(55, 92)), exif=exif)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mnist", default="mnist", help="a folder of IDX files, in place of the download")
    parser.add_argument("--model", default="robust")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--clutter", action="store_true", help=f"add, each to half the photos: {', '.join(CLUTTER)}")
    parser.add_argument("--training", action="store_true", help="render training images, as tuning must")
    arguments = parser.parse_args()

    mnist = load_dataset(arguments.mnist)
    random = np.random.default_rng(0)
    chosen = random.choice(mnist.train if arguments.training else mnist.held_out, arguments.count, replace=False)
    datasets = {"mnist": mnist, "digits": load_dataset("digits")}
    prepared = {name: [] for name in datasets}
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "photo.jpg"
        for index in chosen:
            clutter = [kind for kind in CLUTTER if arguments.clutter and random.random() < 0.5]
            save_photo(mnist.images[index], path, random, clutter)
            for name, dataset in datasets.items():
                start = time.perf_counter()
                prepared[name].append(prepare(read_picture(str(path)).pixels, dataset).image)
                seconds.append(time.perf_counter() - start)

    print(f"{len(chosen)} photos of 600×800, read and prepared in {1000 * np.median(seconds):.0f} ms each")
    for name, dataset in datasets.items():
        answers = trained(arguments.model, dataset).probabilities(np.stack(prepared[name])).argmax(axis=1)
        print(f"{arguments.model}, trained on {name}: {(answers == mnist.labels[chosen]).mean():.1%} read correctly")


if __name__ == "__main__":
    main()
