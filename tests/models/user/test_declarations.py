import json
from dataclasses import replace

import numpy as np
import onnx
import pytest

from tests.models.user.feeding import BIASES, DIGITS, EXPECTED, IMAGES, WEIGHTS, WORDS, accuracy, choice, load
from tests.onnx_export import export_linear
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.models.user import guessed
from tui_vision.models.user.feeding.declarations import from_config

PREPROCESSOR = {"image_mean": [0.5], "image_std": [0.5], "size": {"height": 8, "width": 8}}
CONFIG = {"model_type": "resnet", "num_channels": 1, "id2label": dict(enumerate(WORDS))}
IN_WORDS = replace(DIGITS, classes=WORDS[::-1], labels=9 - DIGITS.labels)


@pytest.fixture
def signed(tmp_path):
    """Writes a model that was trained on -1..1, with files beside it or metadata in it."""

    def write(metadata=None, **files):
        path = export_linear(tmp_path / "net.onnx", 8 * WEIGHTS, BIASES + 8 * WEIGHTS.sum(axis=0))
        model = onnx.load(path)
        onnx.helper.set_model_props(model, metadata or {})
        onnx.save(model, path)
        for name, content in files.items():
            (tmp_path / f"{name}.json").write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


@pytest.mark.parametrize(
    "declarations",
    [
        {"preprocessor_config": PREPROCESSOR, "config": CONFIG},
        {"metadata": {"mean": "[0.5]", "std": "0.5", "labels": ",".join(WORDS)}},
        {"metadata": {"image_mean": "127.5", "image_std": "127.5", "id2label": json.dumps(dict(enumerate(WORDS)))}},
        {"metadata": {"Image.NominalPixelRange": "Normalized_1_1", "names": str(dict(enumerate(WORDS)))}},
        {"metadata": {"input_scale": "-1..1", "classes": "\n".join(WORDS)}},
        {
            "config": {
                "num_classes": 10,
                "label_names": WORDS,
                "pretrained_cfg": {"input_size": [1, 8, 8], "crop_pct": 1, "mean": [0.5], "std": [0.5]},
            }
        },
    ],
)
def test_a_model_that_declares_itself_needs_no_data_and_no_trial(signed, declarations):
    path = signed(**declarations)
    alone = load(path, None)
    assert alone.classes == WORDS
    np.testing.assert_allclose(alone.probabilities(IMAGES * (255 / 16)), EXPECTED, atol=1e-4)
    model = load(path, IN_WORDS)
    np.testing.assert_allclose(model.probabilities(IMAGES), EXPECTED[:, ::-1], atol=1e-4)
    assert {each.decided_by for each in model.feeding} == {"model"}


def test_options_come_before_declarations(signed):
    path = signed(preprocessor_config=PREPROCESSOR, config=CONFIG)
    model = load(path, None, input_scale="0..1", resize="10", classes=",".join("abcdefghij"))
    assert {each.decided_by for each in model.feeding} == {"option"}
    assert (model.framing, model.classes[0]) == (Framing(10, (8, 8), "bilinear"), "a")


@pytest.mark.parametrize(
    "files",
    [
        {"config": {"learning_rate": 0.1, "mean": 3, "size": 64, "classes": ["a", "b"]}},
        {"config": "[1, 2"},
        {"config": {"model_type": "bert", "vocab_size": 99, "id2label": dict(enumerate(WORDS[::-1]))}},
        {"config": CONFIG | {"id2label": {0: "cat", 1: "dog"}}, "preprocessor_config": {"do_normalize": False}},
        {"config": CONFIG | {"num_channels": 3}, "preprocessor_config": {"do_normalize": False}},
        {"preprocessor_config": {"do_normalize": False, "size": 224}},
        {"preprocessor_config": {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.2, 0.2]}},
        {"preprocessor_config": {"image_mean": [0.4], "image_std": [0]}},
        {
            "preprocessor_config": {
                "feature_extractor_type": "WhisperFeatureExtractor",
                "do_normalize": False,
                "sampling_rate": 16000,
            }
        },
        {"preprocessor_config": {"size": "large"}},
        {"preprocessor_config": "not JSON"},
    ],
    ids=str,
)
def test_settings_that_belong_to_something_else_do_not_mislead(signed, files):
    model = load(path := signed(**files))
    assert model.classes == DIGITS.classes
    assert choice(model, "values").decided_by == "trial"
    np.testing.assert_allclose(model.probabilities(IMAGES), EXPECTED, atol=1e-4)
    with pytest.raises(InputError, match="give --input-scale"):
        load(path, None)


def test_what_is_ignored_is_reported(signed):
    model = load(signed(config=CONFIG | {"id2label": {0: "cat", 1: "dog"}}))
    assert choice(model, "ignored").value == "config.json: for 2 classes, not 10"


def test_made_up_names_say_nothing(signed):
    config = CONFIG | {"id2label": {number: f"LABEL_{number}" for number in range(10)}}
    model = load(signed(preprocessor_config=PREPROCESSOR, config=config), replace(DIGITS, classes=WORDS))
    assert model.classes == WORDS and model.knows_data and not guessed(model.feeding)


def test_names_that_are_not_the_datas_must_be_borne_out_by_right_answers(signed):
    path = signed(preprocessor_config=PREPROCESSOR, config=CONFIG)
    numbered = load(path)
    assert numbered.classes == WORDS and not guessed(numbered.feeding)
    assert accuracy(numbered, DIGITS) > 0.9
    assert choice(load(path, replace(DIGITS, classes=tuple("abcdefghij"))), "classes").decided_by == "trial"
    stranger = load(path, replace(DIGITS, labels=(DIGITS.labels + 1) % 10))
    assert not stranger.knows_data and not stranger.reads_figures
    assert "--classes" in choice(stranger, "classes").value


def test_a_function_beside_weights_takes_their_names_but_not_their_preprocessing(signed, python_model):
    signed(preprocessor_config=PREPROCESSOR, config=CONFIG)
    model = python_model("model = lambda x: np.ones((len(x), 10))", IN_WORDS)
    assert [choice(model, what).decided_by for what in ("values", "classes")] == ["default", "model"]


def test_timms_settings():
    settings = {"input_size": [3, 224, 224], "interpolation": "bicubic", "crop_pct": 0.95}
    settings |= {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    declared = from_config("config.json", {"num_classes": 1000, "pretrained_cfg": settings})
    assert (str(declared.values), declared.framing) == ("imagenet", Framing(235, (224, 224)))
