import gzip

import numpy as np
import pytest

from tui_vision.data import ReadOptions, load_dataset, reading
from tui_vision.data.readers.tables import pixels as table
from tui_vision.errors import InputError

DIGITS = load_dataset("digits")
IMAGES, LABELS = DIGITS.images[:150], DIGITS.labels[:150]
PIXELS = [",".join(map(str, image.ravel())) for image in IMAGES]
NAMES = ",".join(f"pixel{place}" for place in range(64))


def rows(pattern):
    return "".join(pattern.format(at=at, label=LABELS[at], pixels=row) + "\n" for at, row in enumerate(PIXELS))


KAGGLE = f"label,{NAMES}\n" + rows("{label},{pixels}")
UCI = rows("{pixels},{label}")
FORMS = {
    "Kaggle": KAGGLE,
    "UCI": UCI,
    "label first, no header": rows("{label},{pixels}"),
    "an unusual label name": f"{NAMES},Ziffer\n" + UCI,
    "pandas": f",{','.join(map(str, range(64)))},target\n" + rows("{at},{pixels},{label}"),
    "pandas, no names": ",".join(map(str, range(65))) + "\n" + UCI,
    "row numbers": rows("{at},{label},{pixels}"),
    "R": f"label,{NAMES}\n" + rows('"{at}",{label},{pixels}'),
    "a column of text": f"file,{NAMES},class\n" + rows("{at}.png,{pixels},{label}"),
    "spreadsheet": ("\ufeffMy digits" + "," * 64 + "\n,,,\n" + KAGGLE + "\n,,,\n")
    .replace(",", ";")
    .replace("\n", "\r\n"),
    "decimal commas": UCI.replace(",", ",0;"),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in KAGGLE.splitlines()),
    "columns in another order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in KAGGLE.splitlines()),
    "exponents": rows("{label}.00E+00,{pixels}e0"),
    "tabs": KAGGLE.replace(",", "\t"),
    "padded": KAGGLE.replace(",", ", "),
    "spaces": UCI.replace(",", "  "),
    "margins": rows(",{pixels},{label},"),
    "a repeated header": KAGGLE.replace(f"{PIXELS[9]}\n", f"{PIXELS[9]}\nlabel,{NAMES}\n"),
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 17_000)  # so that each file takes more than one block

    def load(text, name="set.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return load_dataset(str(tmp_path / name), ReadOptions(**options))

    return load


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(load, form):
    dataset = load(FORMS[form])
    assert (dataset.images == IMAGES).all()
    assert (dataset.labels == LABELS).all()
    assert (dataset.classes, dataset.scale) == (DIGITS.classes, 16)


def test_gzip(load):
    assert load(gzip.compress(UCI.encode()), "set.csv.gz").fingerprint == load(UCI).fingerprint


def test_class_names_are_any_text(load):
    assert load(rows('"[b]é, #{label}",{pixels}')).classes[:2] == ("[b]é, #0", "[b]é, #1")


@pytest.mark.parametrize("header", ["", NAMES + "\n"])
def test_unlabelled(load, header):
    dataset = load(header + rows("{pixels}"))
    assert (dataset.classes, dataset.images.tolist()) == ((), IMAGES.tolist())


def test_a_late_fraction_is_kept(load):
    assert load(UCI + "0.5" + PIXELS[0][1:] + ",3\n").images[-1, 0, 0] == 0.5


def test_options_settle_what_is_ambiguous(load):
    noise = np.random.default_rng(0).integers(0, 9, (40, 13))
    text = "\n".join(",".join(map(str, row)) for row in noise)
    with pytest.raises(InputError, match="--label-column first or last"):
        load(text, image_shape="3x4")
    with pytest.raises(InputError, match="--image-shape"):
        load(text, label_column="first")
    dataset = load(text, image_shape="3x4", label_column="last")
    assert (dataset.images == noise[:, :-1].reshape(-1, 3, 4)).all()
    assert (dataset.labels == noise[:, -1]).all()


def test_a_label_column_by_name(load):
    text = f"writer,Ziffer,{NAMES}\n" + rows("w{at},{label},{pixels}")
    with pytest.raises(InputError, match="writer, ziffer; choose with --label-column"):
        load(text)
    with pytest.raises(InputError, match="no column 'digit'"):
        load(text, label_column="digit")
    assert (load(text, label_column="Ziffer").labels == LABELS).all()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "empty"),
        ("\n\n", "only blank lines"),
        (f"label,{NAMES}\n", "no rows of pixels"),
        (KAGGLE[:-21], "line 151 has 5. values, not 65"),
        (PIXELS[0][:21] + "\n" + UCI, "line 1 has"),
        (KAGGLE.replace(PIXELS[2], PIXELS[2] + ",0"), "line 4 has 66 values"),
        (KAGGLE.replace(PIXELS[2], "nan" + PIXELS[2][1:]), "line 4, column 2: 'nan' is not a number"),
        (KAGGLE.replace(PIXELS[2], PIXELS[2][1:]), "line 4, column 2: '' is not a number"),
        (KAGGLE.replace("2," + PIXELS[2], "," + PIXELS[2]), "line 4 has no label"),
        (KAGGLE.replace("2," + PIXELS[2], "#N/A," + PIXELS[2]), "image 2 has '#N/A' for a label"),
        (f"label,{NAMES},extra,more\n" + UCI, "header names 67 columns"),
        (KAGGLE.encode("utf-16"), "save it as CSV UTF-8"),
        (gzip.compress(UCI.encode())[:-99], "cut short"),
        ("emotion,pixels,Usage\n" + f"3,{PIXELS[0].replace(',', ' ')},Training\n" * 9, "in one cell, as FER2013"),
    ],
    ids=range(14),
)
def test_faults_are_named(load, text, fault):
    with pytest.raises(InputError, match=f"set.csv: .*{fault}"):
        load(text)


@pytest.mark.parametrize("limit", ["MAX_IMAGES", "MAX_BYTES"])
def test_limits_hold_for_what_a_file_unpacks_to(load, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 1000)
    with pytest.raises(InputError, match="limit"):
        load(gzip.compress(rows("{label},0,0,0,0").encode() * 10), "set.csv.gz")
