"""The numpy networks beside the same networks in PyTorch at its best: an epoch of training, and batch inference.

    python benchmarks/networks.py [--data mnist] [--model NAME]...

Both sides start from the same weights and prepared inputs, and their outputs and gradients are checked to agree.
The numpy epoch includes preparing each batch and its Muon optimiser; PyTorch's has ready inputs and fused Adam, which
costs less. Neither makes altered copies. A long epoch is timed over its first steps and scaled up.
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tui_vision.core import Dials
from tui_vision.data import load_dataset
from tui_vision.models import RECIPES, build
from tui_vision.models.network.graph import forward
from tui_vision.models.network.layers import cross_entropy
from tui_vision.models.network.spatial import ZERO_PADDED
from tui_vision.models.network.trainer import Trainer

LAYOUTS = (torch.channels_last, torch.contiguous_format)
NETWORKS = ("strided", "convnet", "robust")
TIMED_STEPS = 40


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def wrap(x):
    """Faster than padding_mode="circular", which loses the channels-last layout."""
    x = torch.cat([x[:, :, -1:], x, x[:, :, :1]], dim=2)
    return torch.cat([x[..., -1:], x, x[..., :1]], dim=3)


WEIGHTLESS = {
    "relu": lambda x: x.relu_(),
    "max_pool": lambda x: functional.max_pool2d(x, 2),
    "global_max": lambda x: functional.max_pool2d(x, x.shape[2:]).flatten(1),
    "flatten": lambda x: x.transpose(1, 2).flatten(1),
}


def twin_layer(ours, own):
    kind = getattr(ours, "func", ours).__name__
    if kind in WEIGHTLESS:
        return Apply(WEIGHTLESS[kind])
    if kind == "convolution":
        kernels = own["kernels"].unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2)
        zeros = ours.keywords.get("window") == ZERO_PADDED
        layer = nn.Conv2d(kernels.shape[1], len(kernels), 3, padding=1 if zeros else 0, bias=False)
        layer.weight.data = kernels.contiguous()
        return nn.Sequential(nn.Identity() if zeros else Apply(wrap), layer)
    if kind == "normalise":
        layer = nn.BatchNorm2d(len(own["bias"]))
        layer.running_mean, layer.running_var = own["moments"][..., 0]
    else:
        matrix = own.get("hidden", own.get("readout"))
        layer = nn.Linear(*matrix.T.shape)
        layer.weight.data = matrix
    layer.bias.data = own["bias"][:, 0]
    return layer


def twin(layers, weights, layout):
    """The same network in PyTorch."""
    modules = []
    for index, layer in enumerate(layers):
        own = {key.split(".")[1]: torch.tensor(array) for key, array in weights.items() if key.startswith(f"{index}.")}
        modules.append(twin_layer(layer, own))
    return nn.Sequential(*modules).to(memory_format=layout)


def images_first(inputs, layout):
    return torch.tensor(inputs).permute(3, 1, 0, 2).clone(memory_format=layout)


def check_gradients(layers, weights, inputs, labels):
    scores, backpropagate = forward(layers, weights, inputs, learning=True)
    ours = backpropagate(cross_entropy(scores, labels)[1])["0.kernels"]
    module = twin(layers, weights, LAYOUTS[0])
    functional.cross_entropy(module(images_first(inputs, LAYOUTS[0])), torch.tensor(labels)).backward()
    np.testing.assert_allclose(ours, module[0][1].weight.grad.flatten(1), atol=0.01 * np.abs(ours).max())


def torch_steps(module, inputs, labels, batch):
    optimiser = torch.optim.AdamW(module.parameters(), fused=True)
    for step in range(TIMED_STEPS):
        first = step * batch % (len(inputs) - batch)
        optimiser.zero_grad()
        functional.cross_entropy(module(inputs[first : first + batch]), labels[first : first + batch]).backward()
        optimiser.step()


def torch_probabilities(module, inputs, batch):
    with torch.inference_mode():
        return torch.cat([module(block).softmax(1) for block in inputs.split(batch)]).numpy()


def best_seconds(works):
    def seconds(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    time.sleep(0.2)  # The last contestant's threads spin for a while before they sleep.
    return min(seconds(work) for work in works for _ in range(3))


def show(title, ours, theirs):
    print(f"{title:44}numpy {ours:7.3f} s   PyTorch {theirs:7.3f} s   {ours / theirs:.2f}× its time", flush=True)


def compare(name, dataset, cores):
    method = RECIPES[name].method(dataset, Dials())
    schedule, layers = replace(method.schedule(), steps=TIMED_STEPS, variety=None, mirrored=0), method.network.layers
    trainer = Trainer(method.network, schedule, dataset, dataset.train, method.settings(dataset))
    list(trainer.steps())
    weights, images, labels = trainer.weights, dataset.images[:5000], dataset.labels[:5000]
    inputs = method.network.inputs(weights, images)
    check_gradients(layers, weights, inputs[..., :64], labels[:64])

    def twins():
        return [(twin(layers, weights, layout), images_first(inputs, layout)) for layout in LAYOUTS]

    torch.set_num_threads(cores)
    ours = partial(build(name, weights, dataset).probabilities, images)
    theirs = [
        partial(torch_probabilities, module.eval(), ready, batch)
        for (module, ready), batch in product(twins(), (64, 256, 1024))
    ]
    np.testing.assert_allclose(ours(), theirs[0](), atol=1e-4)
    show(f"{name}, inference on {len(images):,} images", best_seconds([ours]), best_seconds(theirs))

    torch.set_num_threads(min(cores, schedule.shards))
    batch = schedule.batch * schedule.shards
    to_epoch = len(dataset.train) / (batch * TIMED_STEPS)
    ours = best_seconds([lambda: list(trainer.steps())])
    theirs = best_seconds([partial(torch_steps, *pair, torch.tensor(labels), batch) for pair in twins()])
    show(f"{name}, an epoch, threads: {torch.get_num_threads()}", ours * to_epoch, theirs * to_epoch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="mnist")
    parser.add_argument("--model", action="append", choices=NETWORKS)
    options = parser.parse_args()
    dataset, cores = load_dataset(options.data), torch.get_num_threads()
    for name in options.model or NETWORKS:
        compare(name, dataset, cores)


if __name__ == "__main__":
    main()
