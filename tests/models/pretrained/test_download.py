"""Downloading, from a stand-in for the Hub on this machine."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import pytest

from tui_vision.errors import InputError
from tui_vision.models.pretrained import PRETRAINED, download, downloaded_folder
from tui_vision.progress import completed

FILES = {"config.json": b"{}", "preprocessor_config.json": b"{ }", "model.safetensors": bytes(range(256)) * 8192}


class Hub(BaseHTTPRequestHandler):
    """Sends half of the weights, and the rest once the test allows it."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = FILES[self.path.removeprefix("/microsoft/resnet-18/resolve/main/")]
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        self.send_response(206 if start else self.server.status)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return content[start:]

    def do_GET(self):
        content = self.do_HEAD()
        self.wfile.write(content[: len(content) // 2])
        if self.path.endswith("safetensors") and not self.server.may_finish.wait(60):
            return
        self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.status, server.may_finish = [], 200, threading.Event()
    server.handle_error = lambda *_: None  # A cancelled download hangs up.
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for variable in "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE":
        monkeypatch.delenv(variable, raising=False)
    size = sum(map(len, FILES.values()))
    monkeypatch.setitem(PRETRAINED, "resnet18", PRETRAINED["resnet18"]._replace(size=size))
    yield server
    server.may_finish.set()
    server.shutdown()
    server.server_close()


def part_of_the_way(work):
    return next(step for step in work if step.share > 0.3)


def test_a_download_shows_progress_can_be_cancelled_and_happens_once(hub, tmp_path, capfd):
    work = download("resnet18")
    assert downloaded_folder("resnet18") is None
    assert hub.requests == []

    step = part_of_the_way(work)
    assert step.share < 0.6
    assert step.value is None
    work.close()
    assert downloaded_folder("resnet18") is None
    if not version("huggingface-hub").startswith("1."):  # Earlier clients keep the part, to carry on from it.
        assert not list(tmp_path.rglob("*.incomplete"))

    hub.may_finish.set()
    folder = completed(download("resnet18"))
    assert {name: (folder / name).read_bytes() for name in FILES} == FILES

    hub.requests.clear()
    assert list(download("resnet18")) == [(1.0, folder)]
    assert hub.requests == []
    assert capfd.readouterr() == ("", "")


def test_the_folder_is_the_one_that_the_standard_client_finds(hub, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    hub.may_finish.set()
    folder = completed(download("resnet18"))
    assert try_to_load_from_cache("microsoft/resnet-18", "config.json", tmp_path) == str(folder / "config.json")


@pytest.mark.parametrize("cause", ["cannot be reached", "HF_HUB_OFFLINE is set", "answered with error 403"])
def test_a_failure_says_why_and_what_to_do(hub, cause, tmp_path, monkeypatch):
    if "reached" in cause:
        monkeypatch.setattr(Hub, "do_HEAD", lambda _: None)  # It hangs up.
    elif "OFFLINE" in cause:
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    else:
        hub.status = 403
    with pytest.raises(InputError) as raised:
        completed(download("resnet18"))
    message = str(raised.value)
    assert "\n" not in message
    assert all(part in message for part in (cause, "2 MB", "online", str(tmp_path / "models--microsoft--resnet-18")))
