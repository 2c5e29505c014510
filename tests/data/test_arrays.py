import zipfile

import numpy as np
import pytest
from PIL import Image

from tui_vision.data import ReadOptions, load_dataset, read_picture, reading
from tui_vision.errors import InputError

X = np.random.default_rng(0).integers(0, 256, (30, 6, 6), np.uint8)
Y = np.arange(30) % 3
COLOUR = np.stack([X, X[::-1], X[:, ::-1]], axis=-1)


@pytest.fixture
def npz(tmp_path):
    def load(shape=None, grey=False, **arrays):
        np.savez_compressed(tmp_path / "set.npz", **arrays)
        return load_dataset(str(tmp_path / "set.npz"), ReadOptions(image_shape=shape, grey=grey))

    return load


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": X, "y": Y},
        {"images": X[..., None], "labels": Y[:, None], "note": np.zeros(3)},
        {"data": X.reshape(30, 36).astype(float), "target": Y.astype(float)},
        {"X": X[:, None].astype(">i8"), "Y": np.eye(3)[Y]},
        {"x": X[..., None].repeat(3, axis=-1), "y": Y},
        {"arr_0": Y.astype("S1"), "arr_1": np.asfortranarray(X)},
    ],
    ids=" ".join,
)
def test_layouts_give_one_data_set(npz, arrays):
    dataset = npz(**arrays)
    assert (dataset.images == X).all()
    assert (dataset.labels == Y).all()
    assert (dataset.classes, dataset.scale, dataset.images.dtype) == (("0", "1", "2"), 255, np.uint8)


def test_keras_keeps_its_split(npz):
    dataset = npz(x_test=X[20:], y_test=Y[20:], x_train=X[:20], y_train=Y[:20])
    assert (dataset.images[dataset.held_out] == X[20:]).all()


def test_medmnist_holds_out_its_test_part(npz):
    parts = {"train": slice(15), "val": slice(15, 20), "test": slice(20, 30)}
    dataset = npz(
        **{
            f"{part}_{kind}": values[at]
            for part, at in parts.items()
            for kind, values in [("images", X), ("labels", Y[:, None])]
        }
    )
    assert (dataset.images[dataset.train] == X[:15]).all()
    assert (dataset.images[dataset.held_out] == X[20:]).all()
    assert "left out val_images" in dataset.notes[0]


@pytest.mark.parametrize("images", [COLOUR, np.moveaxis(COLOUR, -1, 1)])
def test_colour_is_kept_or_becomes_pillows_grey(npz, images):
    assert (npz(x=images).images == COLOUR).all()
    grey = [np.asarray(Image.fromarray(image).convert("L")) for image in COLOUR]
    np.testing.assert_allclose(npz(grey=True, x=images).images.astype(int), grey, atol=1)


@pytest.mark.parametrize("axis", [1, 3])
def test_flat_colour_rows_in_either_order(npz, axis):
    ramps = np.arange(36).reshape(6, 6) + np.arange(30)[:, None, None]
    rows = np.stack([ramps + 100, ramps, ramps + 50], axis).reshape(30, -1)
    assert (npz("6x6x3", x=rows).images == np.stack([ramps + 100, ramps, ramps + 50], -1)).all()


@pytest.mark.parametrize(
    ("low", "high", "scale"), [(0, 1, 1), (-1, 1, 2), (0, 15, 16), (0, 4000, 4095), (-1000, 400, 1400)]
)
def test_any_value_range(npz, low, high, scale):
    values = np.linspace(low, high, X.size).reshape(X.shape)
    dataset = npz(x=values)
    assert (dataset.scale, dataset.images.min()) == (scale, 0)
    np.testing.assert_allclose(dataset.images + dataset.offset, values, atol=1e-3)


@pytest.mark.parametrize("divisor", [3, 20])
def test_white_is_255_for_dark_bytes(npz, divisor):
    assert npz(x=X // divisor).scale == 255


def test_ink_in_the_alpha_channel_is_read_as_from_a_png(npz, tmp_path):
    layers = np.zeros((30, 6, 6, 4), np.uint8)
    layers[..., 3] = X
    Image.fromarray(layers[7]).save(tmp_path / "7.png")
    image = npz(x=layers).images[7]
    assert (image == 255 - X[7]).all()
    np.testing.assert_allclose(image / 255, read_picture(str(tmp_path / "7.png")).pixels, atol=1e-6)


def test_a_held_out_class_that_training_lacks_is_named(npz):
    dataset = npz(x_train=X[:20], y_train=Y[:20], x_test=X[20:], y_test=np.arange(10) % 4)
    assert "no training image has these held-out classes: 3" in dataset.notes[0]


def test_an_unlabelled_test_part_is_left_out(npz):
    dataset = npz(x_train=X[:20], y_train=Y[:20], x_test=X[20:], x_mean=X[0])
    assert len(dataset.images) == 20
    assert [note.split(": ")[1] for note in dataset.notes] == [
        "left out x_test, as it has no labels",
        "left out x_mean",
    ]


def test_a_folder_of_arrays_as_kmnist_has_them(tmp_path):
    for part, rows in (("train", slice(20)), ("test", slice(20, 30))):
        np.savez(tmp_path / f"kmnist-{part}-imgs.npz", X[rows])
        np.savez(tmp_path / f"kmnist-{part}-labels.npz", Y[rows])
    dataset = load_dataset(str(tmp_path))
    assert (dataset.images.tolist(), dataset.labels.tolist(), len(dataset.train)) == (X.tolist(), Y.tolist(), 20)
    options = ReadOptions(labels=str(tmp_path / "kmnist-test-labels.npz"))
    assert (load_dataset(str(tmp_path / "kmnist-test-imgs.npz"), options).labels == Y[20:]).all()


@pytest.fixture
def shuffled_labels(tmp_path):
    def load(header, row):
        np.save(tmp_path / "x.npy", X)
        order = np.random.default_rng(0).permutation(30)
        rows = [row.format(line=line, at=at, next=at + 1, label=Y[at]) for line, at in enumerate(order)]
        (tmp_path / "y.csv").write_text("\n".join([header, *rows]))
        return load_dataset(str(tmp_path / "x.npy"), ReadOptions(labels=str(tmp_path / "y.csv")))

    return load


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,label", "{at},{label}"),
        ("ImageId,Label", "{next},{label}"),
        ("", "{label};{at}"),
        (",file,kind", "{line},img_{at}.png,{label}"),
    ],
)
def test_labels_are_joined_by_id(shuffled_labels, header, row):
    assert (shuffled_labels(header, row).labels == Y).all()


@pytest.mark.parametrize(("header", "row"), [("id,label", "{at}07,{label}"), (",label", "{at},{label}")])
def test_ids_that_may_not_be_the_images_places_are_refused(shuffled_labels, header, row):
    with pytest.raises(InputError, match="out of order"):
        shuffled_labels(header, row)


def test_ids_never_stand_in_for_missing_labels(shuffled_labels):
    with pytest.raises(InputError, match="has '' for a label"):
        shuffled_labels("id,label", "{at},")


def test_numbers_sort_as_numbers_and_names_as_other_libraries_sort_them(npz):
    assert npz(x=X, y=np.array(["10", "9", "-1"] * 10)).classes == ("-1", "9", "10")
    names = np.array(["10", "9", "b2", "B10", "a"] * 6)
    assert npz(x=X, y=names).classes == tuple(np.unique(names))


def test_a_class_of_one_image_is_pointed_out(npz):
    assert npz(x=X, y=["dog"] * 29 + ["DOG"]).notes[0].endswith("may be slips: DOG")
    assert npz(x=X, y=["a", "b", "c", "a b", "b c"] * 6).notes[0].endswith("classes of their own: a b, b c")


def test_unlabelled_images_are_all_held_out(npz):
    dataset = npz("4x9", x=X.reshape(30, 36))
    assert (dataset.shape, dataset.classes, len(dataset.train), len(dataset.held_out)) == ((4, 9), (), 0, 30)


@pytest.mark.parametrize("name", ["y.npy", "y.txt", "y.csv"])
def test_labels_beside_an_npy(tmp_path, name):
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", Y)
    np.savetxt(tmp_path / "y.txt", Y)
    np.savetxt(tmp_path / "y.csv", np.c_[Y, range(30)], "%d", ";", header="My labels\nlabel;id", comments="")
    dataset = load_dataset(str(tmp_path / "x.npy"), ReadOptions(labels=str(tmp_path / name)))
    assert (dataset.classes, dataset.labels.tolist()) == (("0", "1", "2"), Y.tolist())


@pytest.mark.parametrize(
    ("arrays", "fault"),
    [
        ({"x": X, "y": Y[1:]}, "30 images, but labels of shape"),
        ({"x": X, "y": np.ones((30, 3))}, "several classes"),
        ({"x": X, "y": np.where(Y, Y, np.nan)}, "image 0 has 'nan' for a label"),
        ({"x": X, "y": Y.astype(object)}, "never loaded"),
        ({"x": np.where(X[4, 0, 0] == X, np.inf, X)[4:]}, "image 0 holds NaN or an infinite"),
        ({"x": X.reshape(30, 36)[:, 1:]}, "--image-shape"),
        ({"x": np.zeros((2, 6, 6, 6))}, "volumes"),
        ({"x": np.zeros((40, 30, 3))}, "one colour image"),
        ({"x": np.zeros((6, 6, 30))}, "last axis"),
        ({"x": np.zeros((6, 8, 3, 30)), "y": Y}, "last axis"),
        ({"x": X[:0]}, "no images"),
        ({"x": Y}, r"shape \(n, h, w\)"),
        ({"x_train": X, "y_train": Y, "x_test": X[:, 1:], "y_test": Y}, "different sizes"),
        ({"a": X, "b": X, "c": Y}, "name them x and y"),
    ],
)
def test_bad_arrays(npz, arrays, fault):
    with pytest.raises(InputError, match=f"set.npz: .*{fault}"):
        npz(**arrays)


def test_the_unpacked_size_is_limited(npz, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="limit"):
        npz(x=np.zeros((1000, 8, 8), np.uint8))


def test_a_zip_of_other_things(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.npz", "w") as archive:
        archive.writestr("cat.png", "")
    with pytest.raises(InputError, match="unpack it"):
        load_dataset(str(tmp_path / "set.npz"))


@pytest.mark.parametrize("name", ["set.npy", "set.npz"])
def test_any_cut_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    (np.save if name.endswith("npy") else np.savez)(path, X)
    whole = path.read_bytes()
    for length in [*range(12), *range(12, len(whole), 37)]:
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=name):
            load_dataset(str(path))


@pytest.mark.parametrize(
    ("changed", "fault"),
    [
        ({"y_test": Y + 1}, "training classes are 0, 1, 2, but its held-out ones 1, 2, 3"),
        ({"y_test": np.array(["cat", "dog", "owl"])[Y]}, "label both alike"),
        ({"x_train": X / 255}, "values reach 1 and another's 255"),
        ({"y_train": np.arange(30) % 4 - 1}, "usually means no label"),
        ({"y_train": np.linspace(0.1, 0.9, 30), "y_test": np.linspace(0.2, 0.7, 30)}, "measurements and not classes"),
    ],
)
def test_parts_that_would_give_a_meaningless_score_are_refused(npz, changed, fault):
    with pytest.raises(InputError, match=fault):
        npz(**{"x_train": X, "y_train": Y, "x_test": X, "y_test": Y} | changed)


def test_a_part_whose_labels_are_secret_is_left_out(npz):
    dataset = npz(x_train=X, y_train=Y, x_test=X[:9], y_test=np.full(9, -1))
    assert (len(dataset.images), dataset.classes) == (30, ("0", "1", "2"))
    assert "left out x_test, as it has no labels" in dataset.notes[0]


@pytest.mark.parametrize("classes", [("-1", "0", "1"), ("-2", "-1", "0", "1", "2"), ("0.5", "1.5", "2.5")])
def test_negative_numbers_and_fractions_may_be_classes(npz, classes):
    assert npz(x=X, y=np.resize(np.array(classes, float), 30)).classes == classes
