import hashlib
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from scipy.signal import correlate

from tests.models.user.feeding import (
    BIASES,
    DIGITS,
    EXPECTED,
    IMAGES,
    UNLABELLED,
    WEIGHTS,
    accuracy,
    choice,
    colours,
    load,
)
from tests.onnx_export import export_linear
from tui_vision.data.framing import framed
from tui_vision.errors import InputError
from tui_vision.models.catalogue import fingerprint_of
from tui_vision.models.user import guessed


@pytest.fixture
def linear_file(tmp_path):
    return lambda weights=WEIGHTS, biases=BIASES, **layout: export_linear(
        tmp_path / "net.onnx", weights, biases, **layout
    )


@pytest.mark.parametrize(
    "layout",
    [
        {"shape": ("n", 1, 8, 8)},
        {"shape": ("n", 8, 8, 1)},
        {"shape": ("n", "c", "h", "w")},
        {"shape": (None, 8, 8)},
        {"shape": ("n", 64)},
        {"shape": (1, 1, 8, 8)},
        {"shape": (7, 64)},
        {"rows": 1},
        {"dtype": np.uint8},
        {"dtype": np.float64},
        {"dtype": np.float16},
        {"output": "probabilities"},
        {"output": "zipmap"},
    ],
    ids=str,
)
def test_every_layout_gives_the_same_probabilities(linear_file, layout, capfd):
    model = load(linear_file(**layout))
    np.testing.assert_allclose(model.probabilities(np.tile(IMAGES, (3, 1, 1))), np.tile(EXPECTED, (3, 1)), atol=1e-4)
    assert not guessed(model.feeding)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("output", ["zipmap", "label"])
def test_classes_are_matched_by_name(linear_file, output):
    model = load(linear_file(WEIGHTS[:, ::-1], BIASES[::-1], output=output, classes=list(range(9, -1, -1))))
    assert (model.probabilities(IMAGES).argmax(axis=1) == EXPECTED.argmax(axis=1)).all()
    assert model.probabilities(IMAGES[:1]).argmax() == EXPECTED[0].argmax()


def test_a_label_outside_the_data_is_a_wrong_answer(linear_file):
    odd_and_even = replace(
        DIGITS, classes=("0", "1"), labels=DIGITS.labels % 2, train=np.flatnonzero(DIGITS.labels < 2)[:9]
    )
    model = load(linear_file(output="label"), odd_and_even, input_scale="source")
    answers = np.array(model.classes)[model.probabilities(IMAGES).argmax(axis=1)]
    assert answers.tolist() == [str(digit) if digit < 2 else "other" for digit in EXPECTED.argmax(axis=1)]


@pytest.mark.parametrize("axis", [0, 2])
def test_each_colour_channel_gets_its_own_scaling(linear_file, axis):
    square = WEIGHTS.reshape(8, 8, 10)
    weights = np.stack([0 * square, 0 * square, square], axis)
    path = linear_file(weights.reshape(-1, 10), shape=("n", *weights.shape[:3]))
    model = load(path, input_scale="mean=0.5,0.5,0,std=1,1,0.0625")  # the third channel gets 0..16
    np.testing.assert_allclose(model.probabilities(IMAGES), EXPECTED, atol=1e-4)


def test_images_are_resized_to_the_input(linear_file):
    enlarged = replace(DIGITS, images=DIGITS.images.repeat(2, axis=1).repeat(2, axis=2))
    model = load(linear_file(), enlarged)
    images = framed(enlarged.images[DIGITS.held_out], model.framing)
    np.testing.assert_allclose(model.probabilities(images), EXPECTED, atol=1e-4)


def test_a_size_that_the_input_cannot_take_is_refused(linear_file):
    with pytest.raises(InputError, match="takes images of 8×8, but --resize and --crop make 6×6"):
        load(linear_file(), crop="6")


def test_a_grey_input_gets_the_luminance_of_colour_data(linear_file):
    in_green = replace(DIGITS, images=np.stack([0 * DIGITS.images, DIGITS.images, 0 * DIGITS.images], axis=-1))
    model = load(linear_file(WEIGHTS / np.float32(0.587)), in_green, input_scale="source")
    np.testing.assert_allclose(model.probabilities(in_green.images[DIGITS.held_out]), EXPECTED, atol=1e-4)
    assert "grey" in choice(model, "size").value


def test_a_uint8_input_gets_0_to_255_from_fractions(linear_file):
    fractions = replace(DIGITS, images=DIGITS.images / np.float32(16), scale=1.0)
    path = linear_file(WEIGHTS * np.float32(16 / 255), dtype=np.uint8)
    model = load(path, fractions)
    np.testing.assert_allclose(model.probabilities(IMAGES / 16), EXPECTED, atol=0.02)
    assert choice(model, "values")[2:] == ("model", ("--input-scale", "0..255"))
    with pytest.raises(InputError, match="takes whole numbers"):
        load(path, fractions, input_scale="0..1")


KERNELS = np.random.default_rng(0).normal(size=(6, 3, 3, 3)).astype(np.float32)


def convolutional_file(path, kernels=KERNELS, channels_last=False):
    """All four axes are free, as Hugging Face exports them. The scores are the mean of each kernel's map."""
    nodes = [
        helper.make_node("Transpose", ["images"], ["planes"], perm=[0, 3, 1, 2] if channels_last else [0, 1, 2, 3]),
        helper.make_node("Conv", ["planes", "kernels"], ["maps"]),
        helper.make_node("GlobalAveragePool", ["maps"], ["logits"]),
    ]
    images = helper.make_tensor_value_info("images", TensorProto.FLOAT, list("abcd"))
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "net", [images], [logits], [numpy_helper.from_array(kernels, "kernels")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("dataset", [UNLABELLED, colours(), None], ids=["grey", "colour", "no data"])
def test_free_axes_take_their_channels_from_the_first_layer(tmp_path, dataset, channels_last):
    model = load(convolutional_file(tmp_path / "net.onnx", channels_last=channels_last), dataset, input_scale="0..1")
    image = (dataset or colours()).images[0]
    planes = np.moveaxis(np.broadcast_to(np.atleast_3d(image), (*image.shape[:2], 3)), -1, 0) / model.white
    scores = np.array([correlate(planes, kernel, "valid").mean() for kernel in KERNELS])
    np.testing.assert_allclose(model.probabilities(image[None])[0], np.exp(scores) / np.exp(scores).sum(), atol=1e-5)


def test_layers_take_the_same_images_and_come_back_upright_with_red_first(tmp_path):
    turned = np.ascontiguousarray(KERNELS[:, ::-1].swapaxes(2, 3))
    model = load(convolutional_file(tmp_path / "net.onnx", turned), colours(), input_scale="0..1,bgr,transposed")
    image = colours().images[0]
    maps = [correlate(np.moveaxis(image, -1, 0) / 255, kernel, "valid")[0] for kernel in KERNELS]
    np.testing.assert_allclose(model.layers.outputs(image[None])[0].values[0], maps, atol=1e-4)
    np.testing.assert_allclose(model.layers.first_kernels, np.moveaxis(KERNELS, 1, -1))


@pytest.mark.parametrize("name", ["pixels", "embedding"])
def test_the_output_that_fits_the_classes_is_taken(linear_file, name):
    model = onnx.load(path := linear_file())
    model.graph.node.append(helper.make_node("Identity", ["pixels"], ["embedding"]))
    model.graph.output.insert(0, helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 64]))
    onnx.save(model, path)
    for dataset in (DIGITS, None):
        probabilities = load(path, dataset, input_scale="source").probabilities(IMAGES)
        np.testing.assert_allclose(probabilities, EXPECTED, atol=1e-4)


@pytest.mark.parametrize("width", [10, 45], ids=["scores that disagree", "a score for each pair"])
def test_a_label_output_has_the_last_word(linear_file, width):
    model = onnx.load(path := linear_file(output="label"))
    other = np.random.default_rng(0).normal(size=(64, width)).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(other, "other"))
    model.graph.node.append(helper.make_node("MatMul", ["pixels", "other"], ["scores"]))
    model.graph.output.append(helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["n", width]))
    onnx.save(model, path)
    assert (load(path, input_scale="source").probabilities(IMAGES).argmax(axis=1) == EXPECTED.argmax(axis=1)).all()


@pytest.mark.parametrize("dataset", [UNLABELLED, None])
def test_with_no_labels_and_nothing_declared_it_says_what_to_give(linear_file, dataset):
    with pytest.raises(InputError, match="give --input-scale"):
        load(linear_file(), dataset)
    model = load(linear_file(), dataset, input_scale="source")
    assert (model.knows_data, model.classes) == (False, tuple("0123456789"))


def test_a_file_that_changes_is_opened_again(linear_file):
    path = linear_file()
    assert accuracy(load(path), DIGITS) > 0.9
    assert fingerprint_of(str(path)) == hashlib.sha256(path.read_bytes()).hexdigest()
    linear_file(0 * WEIGHTS, shape=("n", 64))
    assert accuracy(load(path), DIGITS) < 0.2
    assert fingerprint_of("pixels") is fingerprint_of("missing.onnx") is None


def test_without_its_runtime_it_says_what_to_install(linear_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="pip install onnxruntime"):
        load(linear_file())
