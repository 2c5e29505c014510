"""Time the readers and the preparation of pictures. Each row runs in a fresh process, to give its peak memory too.

python benchmarks/loading.py FOLDER_OF_MNIST [--large]
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tui_vision.data import load_dataset, read_picture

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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mnist", type=Path, help="a folder with MNIST's four gzipped IDX files")
    parser.add_argument("--large", action="store_true", help="also read a CSV file of 600,000 rows (1.1 GB)")
    arguments = parser.parse_args()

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
