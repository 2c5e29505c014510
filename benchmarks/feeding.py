"""What feeding a model costs beside running it, and how long the trial takes.

    python benchmarks/feeding.py [--onnx FILE] [--module] [--trial MODEL DATA [--classes FILE]]

--onnx races the bare runtime, and --module a hand-written PyTorch loop. Each rival gets tensors that are already made,
at the batch size and threads that suit it best. vision-tui starts from bytes, and ends with probabilities.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from features import race, seconds

from tui_vision.core import Dials
from tui_vision.core.workers import thread_count
from tui_vision.data import load_dataset
from tui_vision.data.given import dataset_of_arrays
from tui_vision.models.catalogue import adopt, load_model
from tui_vision.models.model import FeedingOptions
from tui_vision.models.user import describe_feeding
from tui_vision.models.user.runtime import open_session

IMAGENET = FeedingOptions("imagenet")


def pictures(side):
    """Bytes, the same as normalised tensors, and batch sizes that are worth trying."""
    count, batches = (512, (16, 64, 256)) if side < 100 else (16, (1, 4, 16))
    images = np.random.default_rng(0).integers(0, 256, (count, side, side, 3), np.uint8)
    normalised = (images / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return images, np.ascontiguousarray(normalised.transpose(0, 3, 1, 2), np.float32), batches


def report(name, model, images, rivals):
    ours = partial(adopt(model, dataset_of_arrays(images, None, "noise"), -1, feeding=IMAGENET).probabilities, images)
    best = min(rivals, key=lambda work: min(seconds(work), seconds(work)))
    assert (ours().argmax(axis=1) == best().argmax(axis=1)).all()
    mine, other = (1000 * time / len(images) for time in race(ours, best))
    print(f"{name}: {mine:.3f} ms an image, rival {other:.3f} ms, {other / mine:.0%} of its rate", flush=True)


def against_the_runtime(path):
    def bare(session, callers, batch):
        parts = np.split(tensors, len(tensors) // batch)
        return np.concatenate(list(callers.map(lambda part: session.run(None, {source.name: part})[0], parts)))

    narrow, wide = open_session(path, 1), open_session(path, thread_count())
    (source,) = narrow.get_inputs()
    images, tensors, batches = pictures(source.shape[2] if isinstance(source.shape[2], int) else 224)
    ways = [(narrow, ThreadPoolExecutor(thread_count())), (wide, ThreadPoolExecutor(1))]
    report(path.name, path, images, [partial(bare, *way, batch) for way in ways for batch in batches])


def against_a_loop(name, module, side):
    import torch

    def loop(batch):
        with torch.inference_mode():
            return torch.cat([module(part).logits for part in torch.from_numpy(tensors).split(batch)]).numpy()

    images, tensors, batches = pictures(side)
    report(name, module.eval(), images, [partial(loop, batch) for batch in batches])


def modules():
    from transformers import ResNetConfig, ResNetForImageClassification

    small = ResNetConfig(embedding_size=32, hidden_sizes=[32, 64, 128], depths=[3, 3, 3], layer_type="basic")
    against_a_loop("a small ResNet at 32×32", ResNetForImageClassification(small), 32)
    against_a_loop("ResNet-18", ResNetForImageClassification.from_pretrained("microsoft/resnet-18"), 224)


def trial(name, data, classes):
    dataset, models = load_dataset(data), []
    elapsed = seconds(lambda: models.append(load_model(name, dataset, Dials(), FeedingOptions(classes=classes))))
    print(f"{Path(name).name}, opening and trial: {elapsed:.1f} s; {describe_feeding(models[0].feeding)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--onnx", type=Path, action="append", default=[], help="a colour model, channels first")
    parser.add_argument("--module", action="store_true", help="needs torch and transformers")
    parser.add_argument("--trial", nargs=2, metavar=("MODEL", "DATA"))
    parser.add_argument("--classes")
    options = parser.parse_args()
    for path in options.onnx:
        against_the_runtime(path)
    if options.module:
        modules()
    if options.trial:
        trial(*options.trial, options.classes)


if __name__ == "__main__":
    main()
