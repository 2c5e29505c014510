"""Both ResNets beside eager PyTorch at its best, and `predict` beside a transformers script.

    python benchmarks/resnets.py [--photographs FOLDER] [--only WORD]

Needs torch and transformers, and downloads the weights if they are not cached. Every race checks that the answers
agree. The rows that launch a command need --photographs.
"""

import argparse
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from features import instruction_sets, race, seconds

from tui_vision.models.pretrained import PRETRAINED, download
from tui_vision.models.pretrained.resnet import ResNet
from tui_vision.progress import completed

BATCH = 16
RIVALS = ("pytorch", "tuned")
TRANSFORMERS_SCRIPT = """
import sys, torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification
folder, *files = sys.argv[1:]
processor = AutoImageProcessor.from_pretrained(folder)
model = AutoModelForImageClassification.from_pretrained(folder).to(memory_format=torch.channels_last)
with torch.inference_mode():
    for first in range(0, len(files), 4):
        pictures = [Image.open(file).convert("RGB") for file in files[first : first + 4]]
        pixels = processor(pictures, return_tensors="pt").pixel_values.to(memory_format=torch.channels_last)
        for answer in model(pixels).logits.argmax(1).tolist():
            print(model.config.id2label[answer])
"""


def pytorch_settings(folder, images, fold):
    """Ways to run transformers' model on the images: each layout and batch size."""
    import torch
    from torch.nn.utils.fusion import fuse_conv_bn_eval
    from transformers import ResNetForImageClassification

    def logits(model, pixels, batch):
        with torch.inference_mode():
            return torch.cat([model(part).logits for part in pixels.split(batch)]).numpy()

    for layout in torch.channels_last, torch.contiguous_format:
        model = ResNetForImageClassification.from_pretrained(folder).eval()
        for module in list(model.modules()):
            if fold and hasattr(module, "normalization"):
                module.convolution = fuse_conv_bn_eval(module.convolution, module.normalization)
                module.normalization = torch.nn.Identity()
            if fold and isinstance(module, torch.nn.ReLU):
                module.inplace = True
        model = model.to(memory_format=layout)
        pixels = torch.from_numpy(images).permute(0, 3, 1, 2).contiguous(memory_format=layout)
        batches = (1, 2, 4, 8, 16) if layout == torch.channels_last else (4,)
        for batch in {min(batch, len(images)) for batch in batches}:
            yield partial(logits, model, pixels, batch)


def against_pytorch(name, count):
    """PyTorch as transformers gives it, and tuned: with batch normalisation folded in and ReLU in place."""
    folder = completed(download(name))
    images = np.random.default_rng(0).standard_normal((count, 224, 224, 3), np.float32)
    ours = partial(ResNet(folder).logits, images)
    plain, tuned = (
        min(pytorch_settings(folder, images, fold), key=lambda work: min(seconds(work), seconds(work)))
        for fold in (False, True)
    )
    np.testing.assert_allclose(ours(), plain(), atol=1e-3)
    mine, *others = (time * 1000 / count for time in race(ours, plain, tuned))
    rivals = "".join(
        f"  {label} {time:5.1f} ms {time / mine:4.2f}×" for label, time in zip(RIVALS, others, strict=True)
    )
    print(f"{name}, {count:2} at once: {mine:5.1f} ms an image{rivals}", flush=True)


def launched(*arguments):
    """The seconds from launch to exit, and what was printed."""
    printed = []
    elapsed = seconds(lambda: printed.append(subprocess.check_output([sys.executable, *arguments], text=True)))
    return elapsed, printed[0]


def predict(name, files):
    return launched("-m", "tui_vision", "predict", "--model", name, "--json", *files)


def first_answer(name, files):
    completed(download(name))
    print(f"{name}, launch to the first answer: {min(predict(name, files[:1])[0] for _ in range(3)):.2f} s")


def against_transformers(name, files):
    other, expected = launched("-c", TRANSFORMERS_SCRIPT, completed(download(name)), *files)
    mine, printed = predict(name, files)
    answers = [row["label"].split(" (")[0] for row in json.loads(printed)]  # Two classes are both called crane.
    assert all(answer in line for answer, line in zip(answers, expected.splitlines(), strict=True))
    print(f"{name}, predict on {len(files)} photographs: {mine:.2f} s  transformers {other:.2f} s {other / mine:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photographs", type=Path, help="a folder of JPEG files, at any depth")
    parser.add_argument("--only", default="", help="run the rows whose name holds this, such as 'resnet18' or 'batch'")
    options = parser.parse_args()
    print(instruction_sets())
    rows = {}
    for name in PRETRAINED:
        rows[f"{name} one"] = partial(against_pytorch, name, 1)
        rows[f"{name} batch"] = partial(against_pytorch, name, BATCH)
        if options.photographs:
            files = sorted(file for file in options.photographs.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
            rows[f"{name} launch"] = partial(first_answer, name, files)
            rows[f"{name} predict"] = partial(against_transformers, name, files)
    for name, run in rows.items():
        if options.only in name:
            run()


if __name__ == "__main__":
    main()
