"""Time the readers and the preparation of pictures. Each row runs in a fresh process, to give its peak memory too.

python benchmarks/loading.py FOLDER_OF_MNIST [--large]
python benchmarks/loading.py --photographs FOLDER_OF_JPEGS [--only decoding|launch|grey|memory]
"""

import argparse
import gzip
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from stopwatch import Stopwatch, peak_megabytes

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.terminal import APP, Terminal
from tui_vision.data import load_dataset, pictures_as_data, read_picture
from tui_vision.data.framing import PHOTOGRAPH_FRAMING

PROGRAM = """
import time
import numpy as np
from tui_vision.data import *
{setup}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
print(seconds, next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def write_inputs(mnist_folder, folder, large):
    mnist = load_dataset(str(mnist_folder))
    unpacked = folder / "vision-tui" / "mnist"
    unpacked.mkdir(parents=True)
    for path in mnist_folder.glob("*.gz"):
        (unpacked / path.stem).write_bytes(gzip.decompress(path.read_bytes()))

    table = np.c_[mnist.labels[:60_000].astype(np.uint8), mnist.images[:60_000].reshape(-1, 784)]
    words = [str(value) for value in range(256)]
    rows = "".join(",".join(map(words.__getitem__, row.tolist())) + "\n" for row in table)
    for copies in (1, 10) if large else (1,):
        with (folder / f"{60_000 * copies}.csv").open("w") as file:
            file.writelines([",".join(["label", *(f"pixel{place}" for place in range(784))]) + "\n", *[rows] * copies])

    scene = np.asarray(Image.fromarray(255 * read_picture("china").grey).resize((4032, 3024)))
    grain = np.random.default_rng(0).integers(-8, 9, (*scene.shape, 3), np.int8)
    Image.fromarray((scene[..., None] + grain).clip(0, 255).astype(np.uint8)).save(folder / "photo.jpg", quality=92)


def plain_loop(paths):
    images = []
    for path in paths:
        image = Image.open(path).convert("RGB")
        width, height = (side * 256 // min(image.size) for side in image.size)
        left, top = (width - 224) // 2, (height - 224) // 2
        image = image.resize((width, height), Image.Resampling.BICUBIC)
        images.append(np.asarray(image.crop((left, top, left + 224, top + 224))))
    return images


def time_decoding(paths, _):
    def ours(dataset):
        return dataset.scenes(range(len(paths)), PHOTOGRAPH_FRAMING, cropped=True)

    seconds = {plain_loop: [], ours: []}
    for _ in range(7):
        results = []
        for work, given in ((plain_loop, paths), (ours, pictures_as_data(paths))):  # a new one has cached nothing
            start = time.perf_counter()
            results.append(work(given))
            seconds[work].append(time.perf_counter() - start)
        assert all(np.array_equal(*pair) for pair in zip(*results, strict=True))
    plain, product = (1000 * statistics.median(times) / len(paths) for times in seconds.values())
    print(f"decoding and resizing: {product:.2f} ms each; a plain Pillow loop {plain:.2f} ms; {plain / product:.2f}×")


def linked(paths, folder, count, classes):
    """A folder of so many pictures, which are links to copies of a few."""
    copies = [shutil.copy(path, f"{folder}-{number}.jpg") for number, path in enumerate(paths)]
    for label in range(classes):
        (folder / f"class{label}").mkdir(parents=True)
    for number in range(count):
        os.link(copies[number % len(copies)], folder / f"class{number % classes}" / f"photo_{number}.jpg")
    return str(folder)


def time_launch(paths, folder):
    small = [folder / f"{number}.jpg" for number in range(len(paths))]
    for path, thumbnail in zip(paths, small, strict=True):
        Image.open(path).convert("RGB").resize((32, 32)).save(thumbnail)
    sources = {
        "the digits": "digits",
        "50,000 photographs in 1,000 classes": linked(paths, folder / "large", 50_000, 1000),
        "50,000 pictures of 32×32 in 10 classes": linked(small, folder / "small", 50_000, 10),
    }
    for name, source in sources.items():
        times = []
        for _ in range(3):
            with Terminal([*APP, "--data", source], env={"XDG_CACHE_HOME": str(folder)}) as terminal:
                times.append(terminal.wait_for("convolved"))
        print(f"first frame, {name}: {statistics.median(times):.2f} s")


def time_grey(paths, folder):
    """Every picture of a grey folder is searched for colour. One with three equal channels has to be decoded."""
    os.environ["XDG_CACHE_HOME"] = str(folder)
    for mode in ("L", "RGB"):
        greys = [folder / f"{number}.jpg" for number in range(len(paths))]
        for path, grey in zip(paths, greys, strict=True):
            Image.open(path).convert("L").convert(mode).save(grey)
        source = linked(greys, folder / mode, 50_000, 1000)
        with Stopwatch([*APP, "--data", source, "--model", "guess"]) as terminal:
            frame = terminal.until("convolved")
            key = statistics.median(seconds for seconds, _ in terminal.type(["right"] * 10, 0.05))
        searches = []
        for _ in range(2):
            start = time.perf_counter()
            assert not load_dataset(source).colour
            searches.append(time.perf_counter() - start)
        print(f"50,000 grey photographs in mode {mode}: first frame {frame:.2f} s, then a key {1000 * key:.0f} ms")
        print("  to load them for a command: {:.1f} s, and after that {:.1f} s".format(*searches))


def measure_memory(paths, folder):
    (folder / "tiny.py").write_text("def model(images):\n    return images[:, 0, :10, 0]\n")
    options = ["--model", f"{folder}/tiny.py:model", "--input-scale", "0..1", "--resize", "256", "--crop", "224"]
    for count in (2000, 20_000):
        source = linked(paths, folder / str(count), count, 10)
        command = [*APP, "score", "--data", source, "--subset", "all", *options]
        print(f"score, {count:,} photographs: {peak_megabytes(command):.0f} MB")


def main():
    measures = {"decoding": time_decoding, "launch": time_launch, "grey": time_grey, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("mnist", type=Path, nargs="?", help="a folder with MNIST's four gzipped IDX files")
    source.add_argument("--photographs", type=Path, help="a folder with a few hundred photographs below it")
    parser.add_argument("--large", action="store_true", help="also read a CSV file of 600,000 rows (1.1 GB)")
    parser.add_argument("--only", choices=measures, help="one of the measures of photographs")
    arguments = parser.parse_args()
    if arguments.mnist:
        return time_readers(arguments)
    paths = sorted(str(path) for path in arguments.photographs.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    for name in [arguments.only] if arguments.only else measures:
        with tempfile.TemporaryDirectory() as folder:
            measures[name](paths, Path(folder))
    return None


def time_readers(arguments):
    digits = "digits = load_dataset('digits'); drawing = np.eye(32); prepare(drawing, digits)"
    rows = {
        "digits": ("", "load_dataset('digits')"),
        "shapes": ("", "load_dataset('shapes')"),
        "mnist, once downloaded": ("", "load_dataset('mnist')"),
        "MNIST as gzipped IDX": ("", f"load_dataset({str(arguments.mnist.resolve())!r})"),
        "CSV, 60,000 rows": ("", "load_dataset('60000.csv')"),
        **({"CSV, 600,000 rows": ("", "load_dataset('600000.csv')")} if arguments.large else {}),
        "open a 12-megapixel JPEG": ("", "read_picture('photo.jpg')"),
        "prepare it": (f"{digits}; pixels = read_picture('photo.jpg').pixels", "prepare(pixels, digits)"),
        "prepare a 32×32 drawing": (digits, "prepare(drawing, digits)"),
        "10,000 MNIST images as digits": (f"{digits}; mnist = load_dataset('mnist')", "with_test_data(digits, mnist)"),
    }
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(arguments.mnist, Path(folder), arguments.large)
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        for name, (setup, work) in rows.items():
            command = [sys.executable, "-c", PROGRAM.format(setup=setup, work=work)]
            seconds, kilobytes = subprocess.check_output(command, cwd=folder, env=environment).split()
            print(f"{name:32}{1000 * float(seconds):10,.1f} ms{int(kilobytes) / 1000:8,.0f} MB")


if __name__ == "__main__":
    main()
