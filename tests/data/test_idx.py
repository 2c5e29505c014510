import gzip
import hashlib
import struct
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from tui_vision.data import load_dataset
from tui_vision.data.built_in import mnist
from tui_vision.errors import InputError

IMAGES = np.random.default_rng(0).integers(0, 256, (30, 5, 7), np.uint8)
LABELS = np.arange(30, dtype=np.uint8) % 3


def idx(values):
    return (
        struct.pack(f">3xB{values.ndim}I", values.ndim, *values.shape).replace(b"\0\0\0", b"\0\0\x08", 1)
        + values.tobytes()
    )


FILES = dict(zip(mnist.CHECKSUMS, map(idx, [IMAGES[:20], LABELS[:20], IMAGES[20:], LABELS[20:]]), strict=True))


def write(folder, rename=str, pack=bytes):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in FILES.items():
        (folder / rename(name)).write_bytes(pack(content))
    return str(folder)


@pytest.fixture
def serve(monkeypatch, empty_cache):
    """Point the mirror at a loopback server over a folder."""
    servers = []

    def start(folder):
        server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(mnist.MIRROR_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        servers.append(server)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def small_mnist(monkeypatch):
    monkeypatch.setattr(mnist, "CHECKSUMS", {name: hashlib.md5(content).hexdigest() for name, content in FILES.items()})


@pytest.mark.parametrize(
    ("rename", "pack"),
    [
        (str, bytes),
        ("{}.gz".format, gzip.compress),
        ("{}.gz".format, bytes),
        (lambda name: name.replace("-idx", ".idx"), bytes),
        (lambda name: "k49-" + name.replace("t10k", "test"), bytes),
    ],
)
def test_a_folder_keeps_its_split(tmp_path, rename, pack):
    dataset = load_dataset(write(tmp_path, rename, pack))
    assert (dataset.images == IMAGES).all()
    assert (dataset.labels == LABELS).all()
    assert (dataset.train.tolist(), dataset.held_out.tolist()) == (list(range(20)), list(range(20, 30)))


def test_emnist_is_turned_upright(tmp_path):
    dataset = load_dataset(write(tmp_path, "emnist-digits-{}".format))
    assert (dataset.images == IMAGES.swapaxes(1, 2)).all()
    assert dataset.may_be_transposed


def test_torchvisions_folder(tmp_path):
    write(tmp_path / "MNIST" / "raw")
    write(tmp_path / "MNIST" / "raw", "{}.gz".format, gzip.compress)
    assert (load_dataset(str(tmp_path / "MNIST")).images == IMAGES).all()


def test_qmnists_labels_are_refused_by_name(tmp_path):
    (tmp_path / "qmnist-test-images-idx3-ubyte").write_bytes(idx(IMAGES))
    (tmp_path / "qmnist-test-labels-idx2-int").write_bytes(idx(LABELS[:, None].repeat(8, axis=1)))
    with pytest.raises(InputError, match="QMNIST's extended labels"):
        load_dataset(str(tmp_path))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "empty"),
        (b"<html>", "not an IDX file"),
        (idx(IMAGES)[:9], "within its header"),
        (idx(IMAGES)[:-1], "claims 1,050 bytes, but it holds only 1,049"),
        (idx(IMAGES) + b"\0", "holds more"),
        (gzip.compress(idx(IMAGES))[:-40], "cut short"),
        (struct.pack(">4I", 0x803, 1_000_000, 28, 28), "holds only 0"),
        (struct.pack(">4I", 0x803, 10, 2**31, 2**31), "limit"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named(tmp_path, content, fault):
    write(tmp_path)
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(InputError, match=f"train-images-idx3-ubyte.*{fault}"):
        load_dataset(str(tmp_path))


def test_a_missing_file_is_named(tmp_path):
    write(tmp_path)
    (tmp_path / "t10k-labels-idx1-ubyte").unlink()
    with pytest.raises(InputError, match="t10k labels is missing"):
        load_dataset(str(tmp_path))


def test_mnist_is_downloaded_once(serve, public_data):
    serve(public_data / "mnist")
    reports = []
    first = load_dataset("mnist", on_progress=lambda *report: reports.append(report))
    assert (first.images.shape, len(first.held_out)) == ((70_000, 28, 28), 10_000)
    assert first.labels[:5].tolist() == [5, 0, 4, 1, 9]
    assert any(0 < share < 1 for _, share in reports)
    serve(public_data / "exif")
    assert (load_dataset("mnist").images == first.images).all()


def test_a_wrong_download_is_not_kept(serve, tmp_path, empty_cache):
    serve(write(tmp_path / "mirror", "{}.gz".format, gzip.compress))
    with pytest.raises(InputError, match="checksum"):
        load_dataset("mnist")
    assert not list(empty_cache.rglob("*ubyte*"))


def test_without_a_mirror_the_advice_works(serve, small_mnist, tmp_path, empty_cache):
    serve(tmp_path)
    folder = empty_cache / "vision-tui" / "mnist"
    with pytest.raises(InputError, match=f"put train-images-idx3-ubyte.gz, .* in {folder}"):
        load_dataset("mnist")
    write(folder, "{}.gz".format, gzip.compress)
    assert (load_dataset("mnist").images == IMAGES).all()
