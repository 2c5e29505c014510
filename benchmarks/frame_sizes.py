"""The bytes of the largest frames at 80×24 in 256 colours, over many images. Nothing is timed.

python benchmarks/frame_sizes.py DATA
"""

import argparse
import shlex
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.driving import Driver
from tui_vision.ui.terminal.escapes import escape_codes


def report(title, options, key, keys_between, count):
    driver, sizes = Driver(options), []
    for _ in range(count):
        before = driver.frame
        after = driver.press(key).frame
        sizes.append(len(escape_codes(after, after.changes_from(before), "terminal", 256).encode()))
        driver.press(keys_between)
    print(f"{title}, {count} images: median {statistics.median(sizes):,.0f} bytes, largest {max(sizes):,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds cifar10.zip and imagenet/")
    data = parser.parse_args().data
    cifar, imagenet = (f"--model guess --data {shlex.quote(str(data / name))}" for name in ("cifar10.zip", "imagenet"))
    report("digits, opening Bank", "", "tab", "shift+tab right", 100)
    report("digits, all of Bank's stages", "--view bank --panel pooled", "z", "z z z z right", 100)
    report("CIFAR, opening Explore", f"{cifar} --view tour", "tab", "right " * 16 + "shift+tab", 60)
    report("CIFAR, the next image", cifar, "right", "right " * 15, 60)
    report("ImageNet, the next image", imagenet, "right", "", 100)


if __name__ == "__main__":
    main()
