"""Pooled features beside nested loops, an all-images-at-once version and PyTorch at its best.

    python benchmarks/features.py [--data mnist] [--only WORD]

Every row checks that the outputs agree. PyTorch is optional.
"""

import argparse
import time
import tracemalloc
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_info

from tui_vision.core import EDGE_BANK, feature_maps
from tui_vision.data import load_dataset

try:
    import torch
    from torch.nn import functional
except ImportError:
    torch = None

SIZE, STRIDE = 3, 2


def nested_loops(images, kernels):
    """A Python loop for every image, kernel and pooling window, over SciPy's convolution."""
    from scipy.signal import correlate2d

    rows, columns = ((length - SIZE) // STRIDE + 1 for length in images.shape[1:])
    out = np.empty((len(images), len(kernels), rows, columns), np.float32)
    for n, image in enumerate(images):
        for k, kernel in enumerate(kernels):
            edges = np.maximum(correlate2d(image, kernel, "same"), 0)
            for y, x in np.ndindex(rows, columns):
                out[n, k, y, x] = edges[y * STRIDE : y * STRIDE + SIZE, x * STRIDE : x * STRIDE + SIZE].max()
    return out


def all_at_once(images, kernels):
    """The plain way, in numpy's usual float64: a loop over kernels and windows, on all images together."""
    images, side = images.astype(np.float64), kernels.shape[1]
    padded = np.pad(images, ((0, 0), (side // 2,) * 2, (side // 2,) * 2))
    out = np.empty((len(images), len(kernels), *((length - SIZE) // STRIDE + 1 for length in images.shape[1:])))
    for k, kernel in enumerate(kernels):
        edges = np.maximum(np.einsum("nyxij,ij->nyx", sliding_window_view(padded, (side, side), (1, 2)), kernel), 0)
        for y, x in np.ndindex(out.shape[2:]):
            out[:, k, y, x] = edges[:, y * STRIDE : y * STRIDE + SIZE, x * STRIDE : x * STRIDE + SIZE].max(axis=(1, 2))
    return out


def tuned_at_once(images, kernels):
    """The same idea at its best: float32, all kernels in one matrix product, and contiguous pooling."""
    count, height, width = images.shape
    side = kernels.shape[1]
    padded = np.pad(images, ((0, 0), (side // 2,) * 2, (side // 2,) * 2))
    edges = np.empty((height, width, count, len(kernels)), np.float32)
    for y, x in np.ndindex(height, width):
        edges[y, x] = np.tensordot(padded[:, y : y + side, x : x + side], kernels, axes=([1, 2], [1, 2]))
    np.maximum(edges, 0, out=edges)
    rows, columns = (height - SIZE) // STRIDE + 1, (width - SIZE) // STRIDE + 1
    out = np.empty((count, len(kernels), rows, columns), np.float32)
    for y, x in np.ndindex(rows, columns):
        out[:, :, y, x] = edges[y * STRIDE : y * STRIDE + SIZE, x * STRIDE : x * STRIDE + SIZE].max(axis=(0, 1))
    return out


def pytorch(images, kernels, how, batch, layout):
    weights = torch.from_numpy(kernels)[:, None].to(memory_format=layout)
    out = torch.empty(len(images), len(kernels), *((length - SIZE) // STRIDE + 1 for length in images.shape[1:]))
    with torch.inference_mode():
        for start in range(0, len(images), batch):
            block = torch.from_numpy(images[start : start + batch])[:, None].float().to(memory_format=layout)
            edges = functional.conv2d(block, weights, padding=kernels.shape[1] // 2)
            if how == "max":
                out[start : start + batch] = functional.max_pool2d(edges, SIZE, STRIDE).relu_()
            else:
                out[start : start + batch] = functional.avg_pool2d(edges.relu_(), SIZE, STRIDE, divisor_override=1)
    return out.numpy()


def instruction_sets():
    """A race is fair only if both sides may use the same instructions. OPENBLAS_CORETYPE can hold numpy back."""
    kernels = {library.get("architecture", "unknown") for library in threadpool_info() if library["user_api"] == "blas"}
    capability = torch.backends.cpu.get_cpu_capability() if torch else "not installed"
    return f"BLAS kernels: {', '.join(sorted(kernels))}; PyTorch: {capability}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(*contestants, budget=1.5):
    """Each one's best time over three turns, so that a noisy moment hurts no one in particular."""
    best = [float("inf")] * len(contestants)
    for _ in range(3):
        for place, work in enumerate(contestants):
            time.sleep(0.1)  # The last contestant's threads spin for a while before they sleep.
            deadline = time.perf_counter() + budget / 3
            while time.perf_counter() < deadline:
                best[place] = min(best[place], seconds(work))
    return best


def best_pytorch(images, kernels, how):
    sample = images[:10_000]
    batches = {min(batch, len(sample)) for batch in (1, 4, 16, 64, 128, 256, 512, 2048)}
    sensible = [batch for batch in batches if len(sample) / batch <= 1000]
    settings = [(batch, layout) for batch in sensible for layout in (torch.channels_last, torch.contiguous_format)]
    batch, layout = min(
        settings, key=lambda setting: min(seconds(partial(pytorch, sample, kernels, how, *setting)) for _ in range(3))
    )
    return partial(pytorch, images, kernels, how, batch, layout)


def compare(name, images, kernels, how="max", rival=None):
    ours = partial(feature_maps, images, kernels, SIZE, STRIDE, how)
    if rival is None and torch is None:
        print(f"{name:44}{race(ours)[0] * 1000:10.3f} ms")
        return
    theirs = partial(rival, images, kernels) if rival else best_pytorch(images, kernels, how)
    expected = theirs()
    np.testing.assert_allclose(ours()[::7], expected[::7], atol=1e-4 * float(np.abs(expected).max()))
    mine, other = race(ours, theirs)
    label = rival.__name__ if rival else "pytorch"
    print(f"{name:44}{mine * 1000:10.3f} ms  {label:13}{other * 1000:10.3f} ms {other / mine:7.1f}×", flush=True)


def transformer(images):
    from tui_vision.models import PooledEdges

    fitted = PooledEdges().fit(images)
    wrapped, direct = race(partial(fitted.transform, images), partial(feature_maps, images, EDGE_BANK))
    print(f"PooledEdges.transform takes {wrapped / direct:.2f} of feature_maps' time")


def memory(images):
    for copies in (1, 10):
        stack = np.tile(images, (copies, 1, 1))
        tracemalloc.start()
        output = feature_maps(stack).nbytes
        extra = tracemalloc.get_traced_memory()[1] - output
        tracemalloc.stop()
        elapsed = min(seconds(partial(feature_maps, stack)) for _ in range(2))
        print(f"{len(stack):,} images: {elapsed:.2f} s, {extra / 1e6:.1f} MB allocated beyond input and output")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="mnist", help="mnist, or a folder of its IDX files")
    parser.add_argument("--only", default="", help="run the rows whose name holds this")
    options = parser.parse_args()
    print(instruction_sets())
    random = np.random.default_rng(0)
    raw = load_dataset(options.data).images[:60_000]
    mnist = raw.astype(np.float32)
    digits = load_dataset("digits").images.astype(np.float32)

    def kernels(count=8, side=3):
        return random.standard_normal((count, side, side), np.float32)

    rows = {
        "10,000 of 28×28": (mnist[:10_000], kernels()),
        "1,797 of 8×8": (digits, kernels()),
        "60,000 of 28×28": (mnist, kernels()),
        "500 of 96×128": (random.random((500, 96, 128), np.float32), kernels()),
        "one of 1024×1024": (random.random((1, 1024, 1024), np.float32), kernels()),
        "one of 8×8": (digits[:1], kernels()),
        "10,000, 5×5 kernels": (mnist[:10_000], kernels(side=5)),
        "10,000, 7×7 kernels": (mnist[:10_000], kernels(side=7)),
        "10,000, 32 kernels": (mnist[:10_000], kernels(count=32)),
        "10,000, sum pooling": (mnist[:10_000], kernels(), "sum"),
        "10,000, uint8": (raw[:10_000], kernels()),
        "10,000 against all at once": (mnist[:10_000], kernels(), "max", all_at_once),
        "10,000 against it, tuned": (mnist[:10_000], kernels(), "max", tuned_at_once),
        "200 against nested loops": (mnist[:200], kernels(), "max", nested_loops),
    }
    work = {name: partial(compare, name, *arguments) for name, arguments in rows.items()}
    # Memory goes first, so that it counts the scratch arrays that later calls reuse.
    work = {"memory": partial(memory, raw), **work, "transformer": partial(transformer, mnist[:10_000])}
    for name, run in work.items():
        if options.only in name:
            run()


if __name__ == "__main__":
    main()
