"""PyTorch modules as they are, hf:NAME, and preprocessor settings against transformers' own processors."""

import json
import sys

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from sklearn.datasets import load_sample_image

from tests.models.user.feeding import colours, load
from tests.real.commands import score_photographs
from tui_vision.data import dataset_of_arrays
from tui_vision.data.framing import framed
from tui_vision.errors import InputError
from tui_vision.models.catalogue import adopt
from tui_vision.models.user.feeding.declarations import from_preprocessor
from tui_vision.models.user.feeding.intake import Feeder, Intake

PHOTOS, KINDS = colours().images[:50], colours().labels[:50]
TENSORS = torch.from_numpy(PHOTOS).permute(0, 3, 1, 2).contiguous() / 255


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


def test_resnet50_as_a_module(public_data, capsys, tmp_path):
    (tmp_path / "net.py").write_text(
        "from transformers import AutoModelForImageClassification\n"
        "net = AutoModelForImageClassification.from_pretrained('microsoft/resnet-50').train()\n"
    )
    assert score_photographs(capsys, public_data, f"{tmp_path}/net.py:net") == (pytest.approx(194, abs=1), {"model"})


class Net(torch.nn.Module):
    """With the things that go wrong in training mode, a `view`, and an embedding before the logits."""

    def __init__(self, channels=3):
        super().__init__()
        torch.manual_seed(0)
        self.maps = torch.nn.Sequential(torch.nn.Conv2d(channels, 4, 3), torch.nn.BatchNorm2d(4), torch.nn.Dropout())
        self.scores = torch.nn.Linear(64, 6)

    def forward(self, images):
        assert not torch.is_grad_enabled()
        embedding = self.maps(images).view(len(images), -1)
        return embedding, self.scores(embedding)


@pytest.mark.parametrize("precision", [torch.float32, torch.float64])
@pytest.mark.parametrize(
    ("images", "channel_axis", "channels"),
    [(TENSORS, 1, 3), (TENSORS.permute(0, 2, 3, 1), -1, 3), (TENSORS[:, 0], None, 1)],
    ids=["channels first", "channels last", "grey"],
)
def test_a_module_is_run_for_evaluation_and_left_as_it_was(images, channel_axis, channels, precision):
    net = Net(channels).to(precision)
    dataset = dataset_of_arrays(images.numpy(), KINDS, "tensors")
    model = adopt(net, dataset, channel_axis, tensors=True)
    probabilities = model.probabilities(dataset.images)
    assert all(part.training for part in net.modules())
    with torch.no_grad():
        expected = net.eval()(TENSORS[:, :channels].to(precision))[1].softmax(1)
    np.testing.assert_allclose(probabilities, expected, atol=1e-5)
    assert model.layers.outputs(dataset.images[:2])[0].values.shape == (2, 4, 4, 4)


def test_a_function_gets_tensors_if_the_caller_had_them():
    dataset = dataset_of_arrays(TENSORS.numpy(), KINDS, "tensors")
    model = adopt(lambda images: images.flatten(1)[:, :6], dataset, 1, tensors=True)
    np.testing.assert_allclose(model.probabilities(dataset.images), TENSORS.flatten(1)[:, :6].softmax(1), atol=1e-6)


def test_a_module_says_how_it_is_fed_or_is_refused(tmp_path):
    (tmp_path / "net.py").write_text(
        "from copy import deepcopy\nfrom torch import nn\n"
        "plain = nn.Sequential(nn.Conv2d(3, 6, 3), nn.AdaptiveAvgPool2d(1))\ntimm = deepcopy(plain)\n"
        "timm.pretrained_cfg = dict(input_size=(3, 28, 28), crop_pct=0.875, mean=(0.5,) * 3, std=(0.5,) * 3)\n"
    )
    with pytest.raises(InputError, match="give --input-scale"):
        load(f"{tmp_path}/net.py:plain", None)
    values, size, _ = load(f"{tmp_path}/net.py:timm", None).feeding
    assert values.options + size.options == ("--input-scale=-1..1", "--resize", "32,bilinear", "--crop", "28")


TINY = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[4], depths=[1], id2label=dict(enumerate("fedcba")))


def test_hf_takes_a_folder_and_its_names(tmp_path):
    net = transformers.ResNetForImageClassification(TINY).eval()
    net.save_pretrained(tmp_path)
    model = load(f"hf:{tmp_path}", colours(), input_scale="0..1")
    with torch.no_grad():
        np.testing.assert_allclose(model.probabilities(PHOTOS), net(TENSORS).logits.softmax(1).flip(1), atol=1e-5)


def test_hf_refuses_a_network_without_a_trained_head(tmp_path):
    transformers.ResNetModel(TINY).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no weights for classifier"):
        load(f"hf:{tmp_path}", colours())


def test_hf_never_loads_a_pickle(tmp_path):
    TINY.save_pretrained(tmp_path)
    torch.save(transformers.ResNetForImageClassification(TINY).state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickles, which are never loaded"):
        load(f"hf:{tmp_path}", colours())


def test_hf_never_runs_a_repositorys_code(tmp_path):
    transformers.ResNetForImageClassification(TINY).save_pretrained(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"auto_map": {"AutoModelForImageClassification": "own.Net"}})
    )
    with pytest.raises(InputError, match="never run"):
        load(f"hf:{tmp_path}", colours())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in ["ViT", "ConvNext", "DeiT", "Beit", "Bit", "CLIP", "Levit", "PoolFormer"]),
        *((kind, {}) for kind in ["MobileNetV2", "EfficientNet", "Siglip"]),
        ("ConvNext", {"size": 224}),
        ("CLIP", {"size": 224, "crop_size": 224}),
        ("MobileViT", {"size": 288, "crop_size": 256}),
        ("EfficientNet", {"rescale_offset": True, "rescale_factor": 1 / 127.5}),
        ("ViT", {"do_rescale": False, "do_normalize": False, "size": 64}),
    ],
    ids=str,
)
def test_settings_give_the_pixels_that_transformers_makes(kind, settings):
    processor = getattr(transformers, f"{kind}ImageProcessorPil")(**settings)
    picture = load_sample_image("china.jpg")
    declared = from_preprocessor("settings", json.loads(processor.to_json_string()) | settings)
    feeder = Feeder(Intake(None, "channels first", 3, 1), declared.values, 255, 0)
    expected = processor(Image.fromarray(picture), return_tensors="np").pixel_values
    np.testing.assert_allclose(feeder(framed(picture[None], declared.framing)), expected, atol=1e-4)
