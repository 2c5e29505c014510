"""The audit beside Foolbox, the bare runtime and a hand-written loop, and how it grows.

    python benchmarks/audit.py DATA [--resnet18 FILE.onnx] [--only WORD]

DATA holds cifar10.zip, models/cifar-resnet20.onnx, imagenet/ and imagenet-classes.txt. It needs onnx, onnxruntime and
PyTorch. Foolbox is optional. The audit's four standard conditions are extra work, which counts against it in every row.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from tui_vision import audit
from tui_vision.core.workers import thread_count
from tui_vision.models.user.runtime import import_onnxruntime, open_session

IMAGES, POSES = 500, 45
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def best(work, repeats):
    return min((timed(work) for _ in range(repeats)), key=lambda run: run[0])


def quickest(choices, work):
    """The choice with which a small sample of the work is done soonest."""
    return min(choices, key=lambda choice: best(partial(work, choice), 2)[0])


def command(*options):
    words = [sys.executable, "-m", "tui_vision", "audit", "--json", "--subset", "all", *map(str, options)]
    [report] = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return report


def cifar(data, folder):
    """Fifty test images of each class: written to `folder`, and returned as (n, 3, h, w) from 0 to 1."""
    with zipfile.ZipFile(data / "cifar10.zip") as archive:
        names = sorted(name for name in archive.namelist() if "test/" in name and name.endswith(".jpg"))
        names = [name for place, name in enumerate(names) if place % (len(names) // 10) < IMAGES // 10]
        for name in names:
            (path := folder.joinpath(*name.split("/")[-2:])).parent.mkdir(exist_ok=True)
            path.write_bytes(archive.read(name))
    pixels = np.array([Image.open(path) for path in sorted(folder.glob("*/*"))]) / np.float32(255)
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2)), np.arange(IMAGES) // (IMAGES // 10)


def normalised(images):
    return (images - MEAN[:, None, None]) / DEVIATION[:, None, None]


def bare_runtime(path, images, calls, batch_sizes):
    """Seconds for `calls` times these images, on all threads at once or one call on each, whichever is quicker."""
    threads = thread_count()
    sessions = {1: open_session(path, threads), threads: open_session(path, 1)}
    name = sessions[1].get_inputs()[0].name

    def run(way, times=1):
        workers, size = way
        batches = [{name: images[start : start + size]} for start in range(0, len(images), size)] * times
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(partial(sessions[workers].run, None), batches))

    return timed(partial(run, quickest(list(product(sessions, batch_sizes)), run), calls))[0]


def resnet20(path):
    """The same network as a module, with its batch normalisation folded in as the file has it."""
    import onnx
    import torch
    from onnx.numpy_helper import to_array
    from torch.nn import functional

    graph = onnx.load(path).graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    tensors |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}

    def layer_of(node):
        weight, bias = (torch.tensor(to_array(tensors[name])) for name in node.input[1:])
        if node.op_type == "Gemm":
            layer = torch.nn.Linear(*weight.shape[::-1])
        else:
            stride = next(attribute.ints[0] for attribute in node.attribute if attribute.name == "strides")
            layer = torch.nn.Conv2d(weight.shape[1], weight.shape[0], 3, stride, padding=1)
        layer.load_state_dict({"weight": weight, "bias": bias})
        return layer

    class ResNet20(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.ModuleList(layer_of(node) for node in graph.node if node.op_type in ("Conv", "Gemm"))

        def forward(self, images):
            stem, *blocks, head = self.layers
            maps = stem(images).relu_()
            for first, second in zip(blocks[::2], blocks[1::2], strict=True):
                changes = second(first(maps).relu_())
                if added := changes.shape[1] - maps.shape[1]:
                    maps = functional.pad(maps[:, :, ::2, ::2], (0, 0, 0, 0, added // 2, added // 2))
                maps = changes.add_(maps).relu_()
            return head(maps.mean((2, 3)))

    return ResNet20().eval().requires_grad_(False)


def foolbox_attacks(path, images, labels):
    """Seconds and worst-case accuracy at the quickest batch size, for each way to give Foolbox the model."""
    import foolbox
    import torch

    class Runtime(torch.nn.Module):
        def __init__(self, session):
            super().__init__()
            self.session, self.input = session, session.get_inputs()[0].name

        def forward(self, batch):
            return torch.from_numpy(self.session.run(None, {self.input: batch.contiguous().numpy()})[0])

    modules = {
        "the file, with onnxruntime's defaults": lambda: Runtime(import_onnxruntime().InferenceSession(path)),
        "the file, with idle threads kept from spinning": lambda: Runtime(open_session(path, thread_count())),
        "a module with its normalisation folded in": lambda: resnet20(path),
    }
    preprocessing = {"mean": MEAN.tolist(), "std": DEVIATION.tolist(), "axis": -3}
    images, labels = torch.from_numpy(images), torch.from_numpy(labels)

    def run(model, size, shifts=1, rotations=1):
        attack = foolbox.attacks.SpatialAttack(1, 10, num_translations=shifts, num_rotations=rotations)
        fooled = [attack(model, *batch)[2] for batch in zip(images.split(size), labels.split(size), strict=True)]
        return 1 - torch.cat(fooled).float().mean().item()

    for title, make in modules.items():
        attack = partial(run, foolbox.PyTorchModel(make().eval(), (0, 1), "cpu", preprocessing))
        yield title, *timed(partial(attack, quickest((25, 50, 125, 500), attack), shifts=3, rotations=5))


def against_runtime(title, report, seconds, bare_seconds):
    off_grid = sum(row["alteration"] not in ("none", "right=1") for row in report["standard"])
    on_all = bare_seconds * (POSES + off_grid) / POSES / seconds
    print(f"{title}: command {seconds:.2f} s, bare runtime {bare_seconds:.2f} s for the {POSES} poses")
    print(f"  {bare_seconds / seconds:.0%} of its rate, or {on_all:.0%} counting the {off_grid} standard conditions")


def onnx_on_cifar(options, folder):
    path, (images, labels) = options.data / "models" / "cifar-resnet20.onnx", cifar(options.data, folder)
    seconds, report = best(
        partial(command, "--data", folder, "--model", path, "--input-scale", "imagenet"), options.repeats
    )
    bare_seconds = bare_runtime(path, normalised(images), POSES, (4, 8, 16, 32, 125))
    against_runtime(f"ResNet-20 as ONNX, {IMAGES} images", report, seconds, bare_seconds)
    print(f"  worst case {report['worst_case_accuracy']:.1%}")
    if importlib.util.find_spec("foolbox"):
        for title, rival_seconds, worst_case in foolbox_attacks(path, images, labels):
            ratio = rival_seconds / seconds
            print(
                f"  Foolbox on {title}: {rival_seconds:.2f} s, {ratio:.2f} times as long; worst case {worst_case:.1%}"
            )


def onnx_on_photographs(options, folder):
    if not options.resnet18:
        print("ResNet-18 on photographs: give --resnet18 FILE.onnx")
        return
    data = ["--data", options.data / "imagenet", "--classes", options.data / "imagenet-classes.txt"]
    feeding = ["--input-scale", "imagenet", "--resize", 256, "--crop", 224]
    seconds, report = timed(
        partial(command, *data, *feeding, "--model", options.resnet18, "--limit", options.photographs)
    )
    images = np.random.default_rng(0).standard_normal((options.photographs, 3, 224, 224), np.float32)
    bare_seconds = bare_runtime(options.resnet18, images, POSES, (1, 4))
    against_runtime(f"ResNet-18 as ONNX, {options.photographs} photographs", report, seconds, bare_seconds)


def hand_written_loop(module, images, labels, size, layout, angles=(-10, -5, 0, 5, 10), shifts=(-1, 0, 1)):
    import torch
    from torch.nn import functional

    right = []
    for batch, truth in zip(images.split(size), labels.split(size), strict=True):
        always = torch.ones(len(batch), dtype=torch.bool)
        for angle in np.radians(angles):
            turn = torch.tensor([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0]]).float()
            grid = functional.affine_grid(turn.expand(len(batch), 2, 3), batch.shape, align_corners=False)
            turned = functional.grid_sample(batch, grid, align_corners=False)
            for shift in product(shifts, shifts):
                always &= module(turned.roll(shift, (2, 3)).contiguous(memory_format=layout)).argmax(1) == truth
        right.append(always)
    return torch.cat(right).float().mean().item()


def module_on_cifar(options, folder):
    import torch

    module, (images, labels) = resnet20(options.data / "models" / "cifar-resnet20.onnx"), cifar(options.data, folder)
    images, labels = torch.from_numpy(normalised(images)), torch.from_numpy(labels)
    loop = partial(hand_written_loop, module, images, labels)

    def time_loop(title, layout):
        size = quickest((32, 64, 125, 250), partial(loop, layout=layout, angles=[5], shifts=[1]))
        seconds, worst_case = best(partial(loop, size, layout), options.repeats)
        print(f"  loop, {title}, {size} at a time: {seconds:.2f} s, worst case {worst_case:.1%}")

    print(f"ResNet-20 as a module, {IMAGES} images")
    time_loop("as usually written", torch.contiguous_format)
    time_loop("channels last", torch.channels_last)
    seconds, report = best(partial(audit, module, images, labels, border="wrap"), options.repeats)
    print(f"  audit(): {seconds:.2f} s, worst case {report.worst_case_accuracy:.1%}")
    # The audit has the allocator keep freed memory, which speeds up whatever runs after it too.
    time_loop("channels last, after the audit", torch.channels_last)


def growth(options, folder):
    """With a model so cheap that the audit's own work is all that shows."""
    random = np.random.default_rng(0)
    weights = random.standard_normal((28 * 28, 10), np.float32)

    def model(batch):
        return batch.reshape(len(batch), -1) @ weights

    print("growth: images, poses, seconds, microseconds an answer, peak MB, MB of answers")
    for count, shift, rotate in [(2_000, 1, 10), (20_000, 1, 10), (2_000, 3, 20)]:
        images = np.pad(random.random((count, 16, 16), np.float32), ((0, 0), (6, 6), (6, 6)))
        work = partial(audit, model, images, random.integers(10, size=count), shift=shift, rotate=rotate)
        seconds, report = best(work, options.repeats)
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        answers, kept = report.survey.answers.size, report.survey.answers.nbytes + report.survey.sureness.nbytes
        times = f"{seconds:6.2f} {1e6 * seconds / answers:6.2f}"
        print(f"{count:8,} {report.poses:5} {times} {peak / 1e6:6.1f} {kept / 1e6:6.1f}")


ROWS = {"cifar": onnx_on_cifar, "photographs": onnx_on_photographs, "module": module_on_cifar, "growth": growth}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--resnet18", type=Path, help="microsoft/resnet-18, exported as ONNX")
    parser.add_argument("--photographs", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--only", choices=ROWS)
    options = parser.parse_args()
    for name, row in ROWS.items():
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                row(options, Path(folder))
