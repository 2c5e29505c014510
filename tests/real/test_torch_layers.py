"""Layers of PyTorch modules, against forward hooks, gradients, transformers' hidden states and ONNX exports."""

import copy

import numpy as np
import pytest
import torch
import transformers
from torch import nn
from torch.nn import functional

from tui_vision.errors import InputError
from tui_vision.models.user.onnx_layers import OnnxLayers
from tui_vision.models.user.torch_layers import TorchLayers

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch's exporter has much to say
IMAGES = np.random.default_rng(0).random((2, 3, 64, 64), np.float32)
SMALL = {"image_size": 64, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


class Student(nn.Module):
    """Its pooling and activations are functions, which no hook would see."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, 4, 3, padding=1, padding_mode="circular")
        self.norm = nn.BatchNorm2d(4)
        self.second = nn.Conv2d(4, 8, 3, padding=2, dilation=2)
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(8 * 16 * 16, 20), nn.ReLU(), nn.Dropout(), nn.Linear(20, 10))

    def forward(self, images):
        maps = functional.max_pool2d(functional.relu(self.norm(self.first(images)), inplace=True), 2)
        return functional.log_softmax(self.head(functional.avg_pool2d(self.second(maps).tanh(), kernel_size=2)), 1)


def from_transformers(family, **settings):
    config = getattr(transformers, f"{family}Config")(**settings)
    return getattr(transformers, f"{family}ForImageClassification")(config).eval()


NETWORKS = {
    "student": Student,
    "resnet": lambda: from_transformers("ResNet", embedding_size=8, hidden_sizes=[8, 16, 32, 32], depths=[1, 2, 1, 1]),
    "convnext": lambda: from_transformers("ConvNext", hidden_sizes=[16, 8, 16, 16], depths=[1, 2, 1, 1]),
    "regnet": lambda: from_transformers("RegNet", hidden_sizes=[16, 16, 32, 32], depths=[1] * 4, groups_width=8),
    "vit": lambda: from_transformers("ViT", **SMALL),
    "deit": lambda: from_transformers("DeiT", **SMALL),
    "swin": lambda: from_transformers(
        "Swin", image_size=64, embed_dim=16, depths=[2, 2], num_heads=[2, 2], window_size=4
    ),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_same(found, expected):
    assert [output._replace(values=None) for output in found] == [output._replace(values=None) for output in expected]
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one.values, other.values, rtol=1e-3, atol=1e-4)


def test_functions_in_forward_are_layers_too():
    module = Student().eval()
    outputs = TorchLayers(module).outputs(IMAGES)
    assert [(output.name, output.stride, output.reach) for output in outputs] == [
        ("conv 1", 1, 3),
        ("pool 1", 2, 4),
        ("conv 2", 2, 12),
        ("pool 2", 4, 14),
        ("dense", None, None),
        ("scores", None, None),
    ]
    with torch.no_grad():
        np.testing.assert_allclose(outputs[0].values, module.norm(module.first(torch.tensor(IMAGES))).relu(), atol=1e-5)
        np.testing.assert_allclose(torch.tensor(outputs[-1].values).log_softmax(1), module(torch.tensor(IMAGES)), 1e-4)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_module_and_its_onnx_export_have_the_same_layers(name, tmp_path):
    module = NETWORKS[name]().eval()
    torch.onnx.export(module, (torch.tensor(IMAGES[:1]),), tmp_path / "model.onnx", dynamo=False)
    outputs = TorchLayers(module).outputs(IMAGES)
    assert all(output.stride for output in outputs[:-2])
    assert_same(OnnxLayers(tmp_path / "model.onnx").outputs(IMAGES), outputs)


def test_torchscript_has_the_same_layers():
    module = Student().eval()
    assert_same(TorchLayers(torch.jit.script(module)).outputs(IMAGES), TorchLayers(module).outputs(IMAGES))


@pytest.mark.parametrize("name", ["resnet", "convnext"])
def test_stages_end_at_the_hidden_states_and_reach_as_far_as_the_gradient(name):
    module = NETWORKS[name]().double()
    images = torch.rand(1, 3, 512, 512, dtype=torch.float64, requires_grad=True)
    stages = {output.block: output for output in TorchLayers(module).outputs(images.detach().numpy()) if output.block}
    for output, state in zip(stages.values(), module(images, output_hidden_states=True).hidden_states[1:], strict=True):
        np.testing.assert_allclose(output.values, state.detach(), rtol=1e-4, atol=1e-6)
        cell = state.shape[2] // 2
        (gradient,) = torch.autograd.grad(state[0, :, cell].square().sum(), images, retain_graph=True)
        rows = gradient.abs().sum((0, 1, 3)).nonzero()
        assert int(rows[-1] - rows[0]) + 1 == output.reach
        assert int(rows[-1] + rows[0]) / 2 == output.first_centre + cell * output.stride


@pytest.mark.parametrize(("name", "extra"), [("vit", 1), ("deit", 2)])
def test_tokens_are_laid_out_as_their_grid(name, extra):
    module = NETWORKS[name]()
    patches, first_block, *_ = TorchLayers(module).outputs(IMAGES)
    with torch.no_grad():
        tokens = module(torch.tensor(IMAGES), output_hidden_states=True).hidden_states[1]
    assert (patches.name, patches.stride, patches.reach, first_block.reach) == ("patches", 16, 16, None)
    np.testing.assert_allclose(first_block.values[:, :, 1, 2], tokens[:, extra + 4 + 2], atol=1e-5)


def test_a_module_is_left_as_it_was_even_in_training():
    module = Student()
    module.head.eval()
    before, modes = copy.deepcopy(module.state_dict()), [part.training for part in module.modules()]
    layers = TorchLayers(module)
    assert_same(layers.outputs(IMAGES), TorchLayers(copy.deepcopy(module).eval()).outputs(IMAGES))
    with pytest.raises(RuntimeError):
        layers.outputs(IMAGES[:, :, :32])
    assert [part.training for part in module.modules()] == modes
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert not any(part._forward_hooks or part._forward_pre_hooks for part in module.modules())


def test_a_module_that_chooses_its_steps_is_refused():
    class Fickle(Student):
        def forward(self, images):
            return super().forward(images * 2 if images.sum() > 0 else images)

    with pytest.raises(InputError, match="different steps"):
        TorchLayers(Fickle()).outputs(IMAGES * np.float32([1, 0]).reshape(2, 1, 1, 1))
