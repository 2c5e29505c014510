import numpy as np
import pytest

from tui_vision.data import ReadOptions, load_dataset, png_bytes
from tui_vision.errors import InputError

IMAGE = np.random.default_rng(0).integers(0, 256, (6, 8), np.uint8)
CLASSES = [f"{name}/{number}.png" for name in ("10", "9", "[red]cat") for number in range(3)]


@pytest.fixture
def load(tmp_path):
    def load(pictures, others=None, **options):
        for name, content in (dict.fromkeys(pictures, png_bytes(IMAGE)) | (others or {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return load_dataset(str(tmp_path), ReadOptions(**options))

    return load


@pytest.mark.parametrize("above", ["", "train/", "archive/"])
def test_one_subfolder_a_class(load, above):
    strays = dict.fromkeys([".DS_Store", "9/.DS_Store", "9/._0.png", "__MACOSX/9/0.png", "9/Thumbs.db", "README"], b"x")
    dataset = load([above + name for name in CLASSES], strays)
    assert (dataset.classes, dataset.notes) == (("10", "9", "[red]cat"), ())
    assert all(dataset.classes[label] in file for label, file in zip(dataset.labels, dataset.files, strict=True))
    assert (dataset.images == IMAGE).all()
    assert sorted(dataset.labels[dataset.held_out]) == [0, 1, 2]


@pytest.mark.parametrize("parts", [("train", "test"), ("Training", "valid"), ("seg_train", "val", "seg_test")])
def test_split_folders_are_kept(load, parts):
    dataset = load([f"{part}/{name}" for part in parts for name in CLASSES])
    assert (len(dataset.classes), dataset.held_out.tolist()) == (3, list(range(9, 18)))


def test_loose_pictures_are_unlabelled(load):
    dataset = load(["a.png", "b.PNG"])
    assert (dataset.classes, len(dataset.held_out)) == ((), 2)


def test_mixed_sizes_take_the_commonest(load):
    larger = {"9/large.png": png_bytes(IMAGE.repeat(3, axis=0).repeat(3, axis=1))}
    dataset = load(CLASSES, larger)
    assert (dataset.images == IMAGE).all()
    assert "resized 1 pictures to 6×8" in dataset.notes[0]
    assert load(CLASSES, image_shape="3x4").shape == (3, 4)


def test_a_bad_picture_is_named_and_the_rest_are_kept(load):
    dataset = load(CLASSES, {"9/cut.png": png_bytes(IMAGE)[:60]})
    assert len(dataset.images) == 9
    assert "9/cut.png: damaged or cut short" in dataset.notes[0]


def test_a_link_back_up_is_not_followed(load, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(load(CLASSES).images) == 9


@pytest.mark.parametrize(("others", "fault"), [({}, "no pictures"), ({"a/b.png": b"x"}, "none of its pictures.*b.png")])
def test_nothing_to_read(load, others, fault):
    with pytest.raises(InputError, match=fault):
        load([], others)
