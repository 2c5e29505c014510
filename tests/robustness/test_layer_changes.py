"""The staircase on digits, the definition of a change, and the sentence about each kind of result."""

import json
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from tui_vision.cli import main
from tui_vision.core import Alteration
from tui_vision.data import dataset_of_arrays, load_dataset
from tui_vision.data.framing import Framing
from tui_vision.errors import InputError
from tui_vision.models import trained
from tui_vision.models.model import LayerOutput
from tui_vision.progress import completed
from tui_vision.robustness.layer_changes import layer_changes


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def changes_of(model, dataset, alteration, count=40):
    return completed(layer_changes(model, dataset, dataset.held_out[:count], Alteration.parse(alteration)))


@dataclass
class Thinning:
    """Keeps every pixel, every second and every fourth, and then adds them up. It has no padding."""

    framing: Framing = Framing()
    white = 1.0
    learned_here = recentres = False

    @property
    def layers(self):
        return self

    def outputs(self, images):
        maps = [
            LayerOutput(f"every {step}", images[:, None, ::step, ::step], step, 1, block="thin" if step > 1 else "")
            for step in (1, 2, 4)
        ]
        return [*maps, LayerOutput("global sum", maps[-1].values.sum(axis=(2, 3)))]


def noise(count=8, side=16):
    return dataset_of_arrays(np.random.default_rng(0).random((count, side, side), np.float32), None, "noise")


@pytest.mark.parametrize(("right", "down"), [(1, 0), (2, 0), (0, -2), (3, 2)])
def test_the_figures_follow_their_definition(digits, right, down):
    model = trained("strided", digits)
    found = changes_of(model, digits, f"right={right},down={down}", count=70)
    images = digits.images[digits.held_out[:70]].astype(np.float32)
    before, after = model.layers.outputs(images), model.layers.outputs(np.roll(images, (down, right), (1, 2)))

    def mean_change(originals, others):
        return np.mean([np.linalg.norm(b - a) / np.linalg.norm(a) for a, b in zip(originals, others, strict=True)])

    assert found.images == 70
    for layer, original, altered in zip(found.layers, before, after, strict=True):
        assert layer.change == pytest.approx(mean_change(original.values, altered.values), abs=1e-5)
        if original.stride:
            moved = np.roll(original.values, (round(down / original.stride), round(right / original.stride)), (2, 3))
            middle = slice(moved.shape[2] // 4, moved.shape[2] - moved.shape[2] // 4)
            aligned = mean_change(moved[..., middle, middle], altered.values[..., middle, middle])
            assert layer.aligned_change == pytest.approx(aligned, abs=1e-5)


@pytest.mark.parametrize(("alteration", "stride"), [("right=0.5", 1), ("right=1", 2), ("right=2", 4), ("down=2", 4)])
def test_strided_loses_a_shift_at_the_first_stride_that_does_not_divide_it(digits, alteration, stride):
    found = changes_of(trained("strided", digits), digits, alteration)
    assert found.lost_at == [layer.stride for layer in found.layers].index(stride)
    assert found.layers[found.lost_at].aligned_change > 0.1
    assert f"is lost at {found.layers[found.lost_at].name}, which steps {stride} pixel" in found.sentence()


def test_padding_on_a_tiny_map_is_not_taken_for_the_loss(digits):
    model = trained("strided", digits)
    one, two = changes_of(model, digits, "right=1"), changes_of(model, digits, "down=2")
    assert one.layers[0].aligned_change < 1e-6 < one.layers[0].change
    assert "edge" not in one.sentence()
    assert two.layers[0].aligned_change > 0.1
    assert two.from_border(0)
    assert "border" in two.sentence()


def test_a_shift_that_fits_every_stride_is_lost_at_the_dense_layer(digits):
    assert (
        "lost at dense, which has different weights"
        in changes_of(trained("strided", digits), digits, "right=4").sentence()
    )


@pytest.mark.parametrize("alteration", ["right=1", "right=3,down=-2"])
def test_convnet_does_not_change_because_it_recentres(digits, alteration):
    found = changes_of(trained("convnet", digits), digits, alteration)
    assert max(max(layer.change, layer.aligned_change) for layer in found.layers) < 1e-5
    assert found.lost_at is None
    assert "recentres each image" in found.sentence()


@pytest.mark.parametrize(
    ("alteration", "words"),
    [
        ("none", "not altered"),
        ("brightness=0.5", "by 50%"),
        ("right=1,brightness=0.5", "Only a shift alone"),
        ("right=4", "never lost"),
    ],
)
def test_no_layer_is_blamed_unless_a_shift_alone_is_lost(alteration, words):
    found = changes_of(Thinning(), noise(), alteration)
    assert found.lost_at is None
    assert words in found.sentence()


def test_the_sentence_names_the_row_that_is_shown():
    found = changes_of(Thinning(), noise(), "left=2")
    assert [row.name for row in found.rows()] == ["every 1", "thin", "global sum"]
    assert found.sentence() == "A shift of 2 is lost at thin, which steps 4 pixels at a time."
    assert found.sentence(["thin"]) == "A shift of 2 is lost at every 4, which steps 4 pixels at a time."


def test_a_shift_is_counted_in_the_pixels_that_a_resized_network_gets():
    found = changes_of(Thinning(Framing(resize=32, filter="bilinear")), noise(), "right=1")
    assert [layer.aligned_change < 1e-5 for layer in found.layers[:3]] == [True, True, False]
    assert found.sentence(["thin"]).startswith("A shift of 1, or 2 once resized, is lost at every 4")


def test_a_layer_that_sees_the_whole_image_is_not_excused_as_the_edge():
    class Positioned(Thinning):
        def outputs(self, images):
            first, second, *rest = super().outputs(images)
            return [first, second._replace(values=second.values + np.arange(8), reach=None, block=""), *rest]

    found = changes_of(Positioned(), noise(), "right=2")
    assert found.sentence() == "A shift of 2 is lost at every 2, where each cell sees the whole image."


def test_values_that_are_not_numbers_are_refused():
    class Broken(Thinning):
        def outputs(self, images):
            return super().outputs(images * np.nan)

    with pytest.raises(InputError, match="every 1 holds values that are not finite"):
        changes_of(Broken(), noise(), "right=1")


def test_memory_does_not_grow_with_the_images():
    def peak(count):
        dataset = noise(count, side=64)
        tracemalloc.start()
        changes_of(Thinning(), dataset, "right=1", count)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1200) < 1.3 * peak(200)


def test_the_command_gives_a_row_for_each_layer(capsys):
    assert main(["layers", "--json", "--limit", "30"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert (rows[0]["layer"], rows[0]["shape"][1:], rows[0]["stride"], rows[0]["images"]) == ("conv 1", [8, 8], 1, 30)
    assert rows[0]["aligned_change"] < 1e-6 < rows[0]["change"]
    assert [row["layer"] for row in rows if row["loses_shift"]] == ["pool 1"]
    assert (rows[-1]["shape"], rows[-1]["stride"]) == ([10], None)


def test_the_command_on_a_picture_and_a_model_without_layers(digits, tmp_path, capsys):
    Image.fromarray(np.kron(255 - digits.images[0] * 15, np.ones((8, 8))).astype(np.uint8)).save(tmp_path / "0.png")
    assert main(["layers", str(tmp_path / "0.png"), "--model", "pixels", "--model", "strided"]) == 2
    output = capsys.readouterr()
    assert "answer: 0 (" in output.out
    assert "A shift of 1 is lost at pool 1, which steps 2 pixels at a time." in output.out
    assert "pixels has no layers to look into. These have: convnet" in output.err


@pytest.mark.parametrize(
    "words", ["--limit 0", "flower --limit 3", "flower --subset all", "--skip crop", "missing.png"]
)
def test_options_that_cannot_be_obeyed_are_refused(words, capsys):
    assert main(["layers", *words.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
