"""One small data set, laid out as people lay them out, must be read as it is or refused."""

import random
import re
import shlex
import zipfile

import numpy as np
import pytest

from tui_vision.data import ReadOptions, png_bytes
from tui_vision.data.source import Source, load_source
from tui_vision.errors import InputError

CLASSES = ("cat", "great_dane", "owl")
IMAGES = np.random.default_rng(0).integers(0, 256, (24, 4, 4), np.uint8)
FILES = [png_bytes(image) for image in IMAGES]
TRAIN, TEST, OTHER = range(12), range(12, 18), range(18, 24)


def files_at(pattern, numbers, rename=str):
    return {pattern.format(c=rename(CLASSES[number % 3]), n=number): FILES[number] for number in numbers}


def split(train, test, other=None):
    return files_at(train, TRAIN) | files_at(test, TEST) | (files_at(other, OTHER) if other else {})


def write(path, files, zipped=False):
    if zipped:
        with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return str(path.with_suffix(".zip"))
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return str(path)


def pairs(dataset, indices):
    return sorted((dataset.images[index].tobytes(), dataset.classes[dataset.labels[index]]) for index in indices)


def expected(numbers):
    return sorted((IMAGES[number].tobytes(), CLASSES[number % 3]) for number in numbers)


def assert_plain(dataset):
    assert dataset.classes == CLASSES
    assert (pairs(dataset, dataset.train), pairs(dataset, dataset.held_out)) == (expected(TRAIN), expected(TEST))


def table(numbers, row="{n}.png,{c}", header="file,label\n"):
    return (header + "".join(row.format(n=n, c=CLASSES[n % 3]) + "\n" for n in reversed(numbers))).encode()


LAYOUTS = {  # and words that a note must hold
    "plain": (split("train/{c}/{n}.png", "test/{c}/{n}.png"), None),
    "extra": (split("train/{c}/{n}.png", "val/{c}/{n}.png", "samples/{c}/{n}.png"), "left out samples"),
    "eval": (split("train/{c}/{n}.png", "eval/{c}/{n}.png"), None),
    "nested": (split("seg_train/seg_train/{c}/{n}.png", "seg_test/seg_test/{c}/{n}.png"), None),
    "unlabelled test": (split("train/{c}/{n}.png", "val/{c}/{n}.png", "test/images/{n}.png"), "test, as it has no lab"),
    "a made-up class": (split("train/{c}/{n}.png", "val/{c}/{n}.png", "test/cat/{n}.png"), "test, as it has no lab"),
    "two tests": (split("train/{c}/{n}.png", "test/{c}/{n}.png", "web_test/{c}/{n}.png"), "left out web_test"),
    "three parts": (split("TrainingSet/{c}/{n}.png", "Test Data/{c}/{n}.png", "val2017/{c}/{n}.png"), "val2017"),
    "case": (files_at("train/{c}/{n}.png", TRAIN) | files_at("test/{c}/{n}.png", TEST, str.title), None),
    "images below each class": (split("train/{c}/images/{n}.png", "val/{c}/images/{n}.png"), None),
    "parts below each class": (split("{c}/train/{n}.png", "{c}/test/{n}.png"), None),
    "a test part beside the classes": (split("{c}/{n}.png", "test/{c}/{n}.png"), None),
    "macOS": (split("set/train/{c}/{n}.png", "set/test/{c}/{n}.png", "__MACOSX/set/test/{c}/._{n}.png"), None),
    "samples among the classes": (
        split("train/{c}/{n}.png", "test/{c}/{n}.png", "train/few/{c}/{n}.png"),
        "train/few/",
    ),
    "a copy within": (split("train/{c}/{n}.png", "test/{c}/{n}.png", "set/train/{c}/{n}.png"), "left out set"),
}


@pytest.mark.parametrize("zipped", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_usual_layouts_are_read(tmp_path, layout, zipped):
    files, words = LAYOUTS[layout]
    dataset = load_source(Source(write(tmp_path / "data", files, zipped)))
    assert_plain(dataset)
    assert words in dataset.notes[0] if words else dataset.notes == ()


@pytest.mark.parametrize("zipped", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("names", [("a", "b"), ("train", "new camera"), ("2019", "test")])
def test_where_names_do_not_tell_the_advice_works(tmp_path, names, zipped):
    source = write(tmp_path / "data", split(*(name + "/{c}/{n}.png" for name in names)), zipped)
    with pytest.raises(InputError) as refusal:
        load_source(Source(source))
    _, data, _, test_data = shlex.split(re.search("--data [^;]+", str(refusal.value))[0])
    assert_plain(load_source(Source(data, test_data=test_data)))


@pytest.mark.parametrize(
    "names",
    [("invalid", "valid"), ("blood test", "eye test"), ("__other", "car", "train"), ("a", "b", "c", "test", "train")],
)
def test_folders_of_pictures_are_classes_whatever_their_names(tmp_path, names):
    files = {f"{names[number % len(names)]}/{number}.png": FILES[number] for number in range(20)}
    assert load_source(Source(write(tmp_path, files))).classes == names


def test_a_zipped_folder_of_loose_pictures_is_unlabelled(tmp_path):
    dataset = load_source(Source(write(tmp_path / "data", files_at("holiday/{n}.png", TRAIN), zipped=True)))
    assert (dataset.classes, len(dataset.held_out)) == ((), 12)


def test_a_folder_of_classes_beside_a_stray_is_no_class(tmp_path):
    source = write(tmp_path, files_at("sorted/{c}/{n}.png", TEST) | files_at("new/{n}.png", TRAIN))
    with pytest.raises(InputError, match=f"--data {source}/sorted,"):
        load_source(Source(source))


def test_a_held_out_class_that_training_lacks_is_refused(tmp_path):
    files = LAYOUTS["plain"][0] | {"test/cats/0.png": FILES[20]}
    with pytest.raises(InputError, match="its classes cats are not among those of train"):
        load_source(Source(write(tmp_path, files)))


LISTED = {
    "file names": {"labels.csv": table(range(18))},
    "ids": {"labels.csv": table(range(18), "{c};{n:03}", "My pets\nbreed;id\n")},
    "no header": {"labels.csv": table(range(18), "{n}.png\t{c}\t0\t63", "")},
    "spaces": {"labels.csv": table(range(18), "{n}.png {c}", "")},
    "a row number too": {"labels.csv": table(range(18), "1{n},.\\{n}.PNG,{c}", ",path,class\n")},
}


@pytest.mark.parametrize("form", LISTED)
def test_labels_are_joined_to_pictures_by_name(tmp_path, form):
    source = write(tmp_path, split("train/{n}.png", "test/{n}.png") | LISTED[form])
    assert_plain(load_source(Source(source, ReadOptions(labels=f"{source}/labels.csv"))))


def test_with_a_file_of_labels_the_folders_may_be_anything(tmp_path):
    files = {f"{number % 2}/{number // 2 % 2}/{number}.png": FILES[number] for number in TRAIN}
    source = write(tmp_path, files | {"labels.csv": table(TRAIN)})
    assert pairs(load_source(Source(source, ReadOptions(labels=f"{source}/labels.csv"))), TRAIN) == expected(TRAIN)


def test_kaggle(tmp_path):
    unlabelled = {f"test/{number}.png": FILES[12 + number] for number in range(6)}  # with the training pictures' names
    source = write(tmp_path, files_at("train/{n}.png", TRAIN) | unlabelled | {"train.csv": table(TRAIN)})
    assert f"--labels {source}/train.csv" in load_source(Source(source)).notes[-1]
    with pytest.raises(InputError, match=f"--data FOLDER --labels {source}/train.csv"):
        load_source(Source(f"{source}/train.csv"))
    dataset = load_source(Source(source, ReadOptions(labels=f"{source}/train.csv")))
    assert pairs(dataset, range(len(dataset.images))) == expected(TRAIN)


def test_tiny_imagenet(tmp_path):
    files = split("train/{c}/images/{n}.png", "val/images/{n}.png", "test/images/{n}.png")
    source = write(tmp_path, files | {"val/val_annotations.txt": table(TEST, "{n}.png\t{c}\t0\t9\t44\t62", "")})
    assert_plain(load_source(Source(source, ReadOptions(labels=f"{source}/val/val_annotations.txt"))))


def test_labels_go_to_the_source_that_needs_them(tmp_path):
    source = write(tmp_path, split("old/{c}/{n}.png", "new/{n}.png") | {"labels.csv": table(TEST)})
    assert_plain(load_source(Source(f"{source}/old", ReadOptions(labels=f"{source}/labels.csv"), f"{source}/new")))


@pytest.mark.parametrize(
    ("labels", "fault"),
    [
        (None, "No such file"),
        (b"cat\nowl\n", "has one column"),
        (b"file,label\nx.png,cat\n", "names none of the pictures"),
        (b"file,label\n1.png,cat\n1.png,owl\n", "two labels"),
        (b"file,label\n1.png,cat\n2.png,Cat\n", "spell each class one way"),
        (b"file,label\n1.png,\n2.png,\n", "labels is empty"),
        (b"file,colour,size\n1.png,red,small\n", "--label-column"),
    ],
)
def test_labels_that_cannot_be_obeyed_are_refused(tmp_path, labels, fault):
    source = write(tmp_path, files_at("{n}.png", TRAIN) | ({"labels.csv": labels} if labels else {}))
    with pytest.raises(InputError, match=f"labels.csv: .*{fault}"):
        load_source(Source(source, ReadOptions(labels=f"{source}/labels.csv")))


def random_layout(pick):
    train = pick(["train", "Train", "TRAINING", "seg_train", "train_images", "train2017", "trainSet", "learn", "A"])
    test = pick(["test", "Testing", "val", "VALID", "eval", "dev", "hold-out", "my test set", "test_v2", "exam"])
    top = pick(["", "", "archive/", "pets/pets/", "data/images/"])
    below_class = pick(["", "", "images/"])

    def pattern(part):
        return f"{top}{part}/{pick(['', '', part + '/', 'images/'])}{{c}}/{below_class}{pick(['', 'img_'])}{{n}}.png"

    respell = pick([str, str.upper, str.title, lambda name: name.replace("_", " ")])
    files = files_at(pattern(train), TRAIN) | files_at(pattern(test), TEST, respell)
    strays = [
        {},
        files_at(top + "samples/{c}/{n}.png", OTHER),
        files_at(top + "plots/{n}.png", OTHER),
        files_at(top + "seg_pred/seg_pred/{n}.png", OTHER),
        files_at(top + "unlabelled_test/unknown/{n}.png", OTHER),
        files_at("docs/{n}.png", OTHER),
        files_at("__MACOSX/" + top + train + "/{c}/._{n}.png", OTHER),
        files_at(top + train + "/preview/{c}/{n}.png", OTHER),
        {top + "cover.png": FILES[20], "README.md": b"Pets"},
        {f"{top}{train}/.ipynb_checkpoints/0.png": FILES[20]},
    ]
    return files | pick(strays) | pick(strays)


def test_any_layout_gives_the_plain_result_or_a_refusal(tmp_path):
    read = 0
    for seed in range(300):
        source = write(tmp_path / str(seed), random_layout(random.Random(seed).choice), zipped=seed % 3 > 0)
        try:
            dataset = load_source(Source(source))
        except InputError as error:
            assert "--data" in str(error), seed
        else:
            assert_plain(dataset)
            read += 1
    assert read > 150  # Refusing everything would not do.


def test_a_folder_of_pictures_yet_to_be_labelled_is_no_class(tmp_path):
    files = split("train/{c}/{n}.png", "test/{c}/{n}.png", "train/Unlabeled/{n}.png")
    dataset = load_source(Source(write(tmp_path, files)))
    assert_plain(dataset)
    assert "skipped 6 pictures with no class" in dataset.notes[0]


@pytest.mark.parametrize("mark", ["NA", "null", "-1", "-1.0", "Unlabeled"])
def test_a_mark_for_no_label_is_no_class(tmp_path, mark):
    rows = "".join(f"{n}.png,{n % 3 if n in TRAIN else mark}\n" for n in range(18))
    folder = write(tmp_path, files_at("{n}.png", range(18)) | {"labels.csv": rows.encode()})
    dataset = load_source(Source(folder, options=ReadOptions(labels=f"{folder}/labels.csv")))
    assert (len(dataset.images), dataset.classes) == (12, ("0", "1", "2"))
    assert "skipped 6 pictures with no class" in dataset.notes[0]


def one_hot(numbers):
    rows = (f"{n}.png, {', '.join(str(int(n % 3 == place)) for place in range(3))}\n" for n in numbers)
    return f"filename, {', '.join(CLASSES)}\n{''.join(rows)}".encode()


OWN_FILES = {
    "metadata.csv": table,
    "metadata.jsonl": lambda numbers: table(numbers, '{{"file_name": "{n}.png", "label": "{c}"}}', header=""),
    "_classes.csv": one_hot,
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", OWN_FILES)
def test_each_part_may_have_its_own_file_of_labels(tmp_path, name, zipped):
    tables = {f"train/{name}": OWN_FILES[name](TRAIN), f"test/{name}": OWN_FILES[name](TEST)}
    source = write(tmp_path / "set", split("train/{n}.png", "test/{n}.png") | tables, zipped)
    advised = shlex.split(load_source(Source(source)).notes[-1])[-1]
    assert_plain(load_source(Source(source, options=ReadOptions(labels=advised))))


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("tags.csv", b"file,cat,dog\n0.png,1,1\n1.png,0,1\n", "cannot tell which of its columns"),
        ("tags.jsonl", b'{"file_name": "0.png", "label": ["cat", "dog"]}', "one label on each line"),
        ("list.jsonl", b'["0.png", "cat"]', "each line should be like"),
        ("labels.xlsx", b"PK\0", "not read from this format"),
    ],
)
def test_files_that_do_not_give_one_label_each_are_refused(tmp_path, name, content, fault):
    folder = write(tmp_path, files_at("{n}.png", TRAIN) | {name: content})
    with pytest.raises(InputError, match=fault):
        load_source(Source(folder, options=ReadOptions(labels=f"{folder}/{name}")))


def test_a_part_whose_own_file_has_no_labels_is_left_out(tmp_path):
    names_only = table(OTHER, "{n}.png", header="file\n")
    tables = {"train/metadata.csv": table(TRAIN), "val/metadata.csv": table(TEST), "test/metadata.csv": names_only}
    folder = write(tmp_path, split("train/{n}.png", "val/{n}.png", "test/{n}.png") | tables)
    dataset = load_source(Source(folder, options=ReadOptions(labels=f"{folder}/train/metadata.csv")))
    assert_plain(dataset)
    assert "test/metadata.csv: has one column" in dataset.notes[0]


SPLITS = {"split": ("train", "test", "val"), "set": ("Training", "Valid", "unused"), "is_valid": ("False", "True")}


def with_a_split_column(tmp_path, kind, heading, words):
    """The rows are in no order, and the third word is for the images that should be left out."""
    numbers = random.Random(0).sample(range(6 + 6 * len(words)), 6 + 6 * len(words))
    ends = {n: f"{CLASSES[n % 3]},{words[max(0, n // 6 - 1)]}\n" for n in numbers}
    file = tmp_path / "rows.csv"
    if kind == "pixels":
        rows = "".join(f"{','.join(map(str, IMAGES[n].ravel()))},{end}" for n, end in ends.items())
        file.write_text(f"{','.join(f'p{place}' for place in range(16))},label,{heading}\n{rows}")
        return load_source(Source(str(file)))
    file.write_text(f"id,animal,{heading}\n" + "".join(f"{n},{end}" for n, end in ends.items()))
    np.save(tmp_path / "x.npy", IMAGES[: len(numbers)])
    kaggle = files_at("train/{n}.png", numbers) | {"test/unknown.png": FILES[0]}
    folder = write(tmp_path / "set", kaggle if kind == "kaggle" else files_at("{n}.png", numbers))
    source = str(tmp_path / "x.npy") if kind == "array" else folder
    return load_source(Source(source, options=ReadOptions(labels=str(file))))


@pytest.mark.parametrize("kind", ["pictures", "kaggle", "array", "pixels"])
@pytest.mark.parametrize("heading", SPLITS)
def test_a_column_of_parts_decides_what_is_held_out(tmp_path, kind, heading):
    dataset = with_a_split_column(tmp_path, kind, heading, SPLITS[heading])
    assert_plain(dataset)
    assert any(f"column {heading!r} decides" in note for note in dataset.notes)


@pytest.mark.parametrize("kind", ["pictures", "array", "pixels"])
@pytest.mark.parametrize("words", [("a", "b"), ("train", "test1", "test2")])
def test_a_column_of_parts_that_does_not_tell_is_refused(tmp_path, kind, words):
    with pytest.raises(InputError, match="write train and test"):
        with_a_split_column(tmp_path, kind, "split", words)
