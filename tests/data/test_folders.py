import pickle
import zipfile

import numpy as np
import pytest
from PIL import Image

from tui_vision.data import ReadOptions, load_dataset, png_bytes, reading
from tui_vision.data import labels as labels_module
from tui_vision.data.experiments import EXPERIMENTS
from tui_vision.data.framing import Framing, framed
from tui_vision.data.pictures import lazy, places, stacking
from tui_vision.errors import InputError

RANDOM = np.random.default_rng(0)
NAMES = [f"{name}/{number}.png" for name in ("10", "9", "[red]cat") for number in range(3)]
GREY = RANDOM.integers(0, 256, (9, 6, 8), np.uint8)
COLOUR = RANDOM.integers(0, 256, (9, 6, 8, 3), np.uint8)
ORDER = [3, 4, 5, 0, 1, 2, 6, 7, 8]  # 9 is read before 10


@pytest.fixture
def load(tmp_path):
    def load(images=GREY, others=None, suffix=".png", **options):
        for name, image in zip(NAMES, images, strict=False):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            Image.fromarray(image).save((tmp_path / name).with_suffix(suffix))
        for name, content in (others or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return load_dataset(str(tmp_path), ReadOptions(**options))

    return load


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photographs")
    for number, name in enumerate(NAMES):
        (folder / name).parent.mkdir(exist_ok=True)
        photo = Image.fromarray(COLOUR[number]).resize((260 + 23 * number, 400 - 17 * number))
        photo.convert("L" if number == 4 else "RGB").save((folder / name).with_suffix(".jpg"))
    return folder


def by_pillow(path, shorter=256, crop=224):
    image = Image.open(path).convert("RGB")
    width, height = (side * shorter // min(image.size) for side in image.size)
    left, top = (width - crop) // 2, (height - crop) // 2
    return np.asarray(
        image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + crop, top + crop))
    )


def test_one_subfolder_a_class(load):
    strays = dict.fromkeys([".DS_Store", "9/.DS_Store", "9/._0.png", "__MACOSX/9/0.png", "9/Thumbs.db"], b"x")
    dataset = load(GREY, strays)
    assert (dataset.classes, dataset.notes) == (("10", "9", "[red]cat"), ())
    assert all(dataset.classes[label] in file for label, file in zip(dataset.labels, dataset.files, strict=True))
    assert (dataset.images == GREY[ORDER]).all()
    assert sorted(dataset.labels[dataset.held_out]) == [0, 1, 2]


def test_every_file_is_used_or_reported(load, tmp_path):
    (tmp_path / "emu").mkdir()
    dataset = load(GREY, {"9/cut.png": png_bytes(GREY[0])[:60], "9/notes.doc": b"x", "cover.png": png_bytes(GREY[0])})
    assert len(dataset.images) == 9
    for words in ("9/cut.png: damaged or cut short", "9/notes.doc", "cover.png", "empty: emu/"):
        assert words in "\n".join(dataset.notes)


def test_colour_is_kept_unless_grey_is_asked_for(load):
    assert (load(COLOUR).images == COLOUR[ORDER]).all()
    grey = [np.asarray(Image.fromarray(image).convert("L")) for image in COLOUR[ORDER]]
    np.testing.assert_allclose(load(COLOUR, grey=True).images.astype(int), grey, atol=1)


def test_equal_channels_are_grey(load):
    assert np.array_equal(load(GREY[..., None].repeat(3, axis=-1)).images, GREY[ORDER])


def test_one_colour_picture_that_the_sample_misses_is_kept(load, monkeypatch):
    monkeypatch.setattr(stacking, "_SAMPLE", 2)
    dataset = load([GREY[0], COLOUR[1], *GREY[2:]])
    assert (dataset.images[4] == COLOUR[1]).all()
    assert (dataset.images[3] == GREY[0][..., None]).all()


def test_twelve_bits_are_kept(load):
    deep = RANDOM.integers(0, 4000, GREY.shape, np.uint16)
    dataset = load(deep)
    assert (dataset.images == deep[ORDER]).all()
    assert dataset.scale == 4095
    assert "took 4,095 for white" in dataset.notes[0]


def test_one_deep_picture_among_bytes_leaves_white_at_255(load):
    dataset = load([GREY[0].astype(np.uint16) * 257, *GREY[1:]])
    assert dataset.scale == 255
    np.testing.assert_allclose(dataset.images, GREY[ORDER], atol=1e-3)


def test_float_tiffs_share_one_range(load):
    values = np.float32(GREY * np.arange(1, 10)[:, None, None] / 7 - 20)
    dataset = load(values, suffix=".tif")
    np.testing.assert_allclose(dataset.images + dataset.offset, values[ORDER], atol=1e-4)
    assert dataset.scale == pytest.approx(np.ptp(values))


def test_an_odd_size_is_brought_to_the_usual_one(load):
    dataset = load(GREY, {"9/large.png": png_bytes(GREY[0].repeat(3, axis=0).repeat(3, axis=1))})
    assert (dataset.images[3] == GREY[0]).all()
    assert "resized 1 picture to 6×8" in dataset.notes[0]
    assert load(image_shape="3x4").shape == (3, 4)


def test_a_link_back_up_is_not_followed(load, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(load().images) == 9


@pytest.mark.parametrize(
    ("others", "fault"),
    [
        ({}, "no pictures"),
        ({"a/b.png": b"x"}, "none of its pictures.*b.png"),
        ({"data_batch_1": b"x", "readme.html": b"x"}, "data_batch_1 is a pickle"),
        ({"train.csv": b"x", "test.csv": b"x"}, r"--data \S+/train.csv --test-data \S+/test.csv"),
    ],
)
def test_nothing_to_read(load, others, fault):
    with pytest.raises(InputError, match=fault):
        load([], others)


def test_too_many_classes_are_refused_before_any_picture_is_opened(load, monkeypatch):
    monkeypatch.setattr(labels_module, "MAX_CLASSES", 2)
    monkeypatch.setattr(Image, "open", lambda *_, **__: pytest.fail("a picture was opened"))
    with pytest.raises(InputError, match="3 different labels are past the limit"):
        load()


def test_photographs_have_pillows_pixels(photographs):
    dataset = load_dataset(str(photographs))
    assert (dataset.lazy, dataset.images.shape, dataset.usual_border) == (True, (9, 224, 224, 3), "scene")
    assert (dataset.images[:] == [by_pillow(photographs / file) for file in dataset.files]).all()
    for scene, file in zip(dataset.scenes(range(9), Framing(40)), dataset.files, strict=True):
        assert (framed(scene[None], Framing(crop=(32, 32)))[0] == by_pillow(photographs / file, 40, 32)).all()
    assert (pickle.loads(pickle.dumps(dataset)).images[-1] == dataset.images[8]).all()


def test_photographs_are_not_all_kept_in_memory(photographs, monkeypatch):
    monkeypatch.setattr(lazy, "_SCENE_CACHE_BYTES", 700_000)
    dataset = load_dataset(str(photographs))
    first = dataset.scenes([0], Framing())[0]
    assert dataset.scenes([0], Framing())[0] is first
    dataset.scenes(range(1, 9), Framing())
    assert dataset.scenes([0], Framing())[0] is not first


def test_experiments_on_photographs_work_or_are_refused(photographs):
    dataset = load_dataset(str(photographs))
    assert (EXPERIMENTS["mislabelled"](dataset).labels != dataset.labels).sum() == 2
    with pytest.raises(InputError, match="--image-shape"):
        EXPERIMENTS["camera"](dataset)


@pytest.mark.parametrize("name", ["marked", "unmarked", "camera"])
def test_experiments_treat_each_channel_as_they_treat_grey(load, name):
    colour = EXPERIMENTS[name](load(COLOUR)).images
    np.testing.assert_allclose(colour[..., 1], EXPERIMENTS[name](load(COLOUR[..., 1])).images, atol=1e-3)


def test_many_small_pictures_are_read_on_demand_with_the_same_result(load, monkeypatch):
    cut = {"9/cut.png": png_bytes(COLOUR[0])[:60]}
    at_once = load(COLOUR, cut)
    monkeypatch.setattr(stacking, "_MOST_QUICK_FILES", 5)
    on_demand = load(COLOUR, cut)
    assert (on_demand.lazy, on_demand.unreadable, len(on_demand.images)) == (False, {}, 10)
    whole = on_demand.in_memory()
    assert (whole.images == at_once.images).all()
    assert whole.files == at_once.files
    assert "9/cut.png: damaged" in on_demand.late_notes()[-1]


def test_a_changed_photograph_changes_the_fingerprint(load, tmp_path):
    large = GREY.repeat(30, axis=1).repeat(30, axis=2)
    before = load(large)
    fingerprint = before.fingerprint
    assert load([]).fingerprint == fingerprint
    Image.fromarray(large[0, :150]).save(tmp_path / before.files[before.train[0]])
    assert load([]).fingerprint != fingerprint


@pytest.mark.parametrize("zoom", [1, 30])
def test_copies_in_both_parts_are_counted(load, zoom):
    files = [png_bytes(image.repeat(zoom, axis=0).repeat(zoom, axis=1)) for image in GREY]
    shares = {"train/a": [0, 1], "train/b": [2, 3], "test/a": [0, 5], "test/b": [3]}
    dataset = load([], {f"{folder}/x{len(folder)}{n}.png": files[n] for folder, some in shares.items() for n in some})
    assert dataset.leaked == 2
    assert "2 of its 3 held-out images are also training images" in (dataset.notes + dataset.late_notes())[0]


def test_classes_missing_from_the_test_part_are_named(load):
    dataset = load([], {f"{name}/0.png": png_bytes(GREY[n]) for n, name in enumerate(["train/a", "train/b", "test/b"])})
    assert dataset.missing_classes == ("a",)
    assert "1 of its 2 classes have no held-out image" in dataset.notes[-1]


@pytest.fixture
def zipped(tmp_path):
    def write(members):
        with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "set.zip"

    return write


def test_a_zip_is_read_in_place_whatever_its_members_are_called(zipped, tmp_path):
    names = ["./a/0.png", "../a/1.png", "b\\0.png", "/b/1.png"]
    path = zipped({name: png_bytes(image) for name, image in zip(names, GREY, strict=False)})
    dataset = load_dataset(str(path))
    assert (dataset.classes, dataset.images.tolist()) == (("a", "b"), GREY[:4].tolist())
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_keeps_to_the_limits(zipped, monkeypatch):
    path = zipped({"a/0.png": png_bytes(GREY[0]), "a/1.png": bytes(50_000)})
    monkeypatch.setattr(places, "MAX_PACKED_PICTURE", 10_000)
    assert "a/1.png: unpacks to more than the limit" in load_dataset(str(path)).notes[0]
    monkeypatch.setattr(reading, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match=r"set\.zip: unpacks to more than the limit"):
        load_dataset(str(path))


def test_a_zip_that_is_cut_short_is_refused(zipped):
    path = zipped({"a/0.png": png_bytes(GREY[0])})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"set\.zip: damaged or cut short"):
        load_dataset(str(path))
