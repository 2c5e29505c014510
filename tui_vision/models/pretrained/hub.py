"""Where the weights come from: the Hugging Face Hub, by way of the cache that its other clients share."""

import sys
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from tui_vision.errors import InputError
from tui_vision.progress import SoFar

FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
SECONDS_PER_STEP = 0.05
SECONDS_TO_TIDY_UP = 0.5  # for a cancelled download, before it is killed


class Pretrained(NamedTuple):
    note: str
    repository: str
    size: int  # of the download, in bytes


PRETRAINED = {
    "resnet18": Pretrained("18 layers, trained on ImageNet", "microsoft/resnet-18", 46_882_138),
    "resnet50": Pretrained("50 layers, trained on ImageNet", "microsoft/resnet-50", 102_552_676),
}


def hub_cache_folder(name: str) -> Path:
    """Where the Hub's clients keep this model. Its layout is documented, and reading it spares a slow import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) / f"models--{PRETRAINED[name].repository.replace('/', '--')}"


def downloaded_folder(name: str) -> Path | None:
    """The newest folder that holds all of this model's files. Never uses the network."""
    snapshots = hub_cache_folder(name).glob("snapshots/*")
    whole = [folder for folder in snapshots if all((folder / file).is_file() for file in FILES)]
    return max(whole, key=lambda folder: folder.stat().st_mtime, default=None)


def download(name: str) -> Generator[SoFar[Path], None, None]:
    """Fetch the model unless it is here already. Closing the generator cancels the download."""
    folder = downloaded_folder(name)
    if folder is None:
        yield from _fetch(name)
        folder = downloaded_folder(name)
    yield SoFar(1.0, folder)


def _fetch(name: str) -> Generator[SoFar[Path], None, None]:
    """Run fetch.py. A process can be stopped while it waits for the network, and its warnings stay off the screen."""
    import subprocess
    import threading

    model = PRETRAINED[name]
    command = [sys.executable, "-P", str(Path(__file__).with_name("fetch.py")), model.repository, *FILES]
    received, failure = 0, "the download was stopped"

    def listen() -> None:
        nonlocal received, failure
        for line in process.stdout or ():
            if line.strip().isdecimal():
                received += int(line)
            else:
                failure = line.strip()

    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            while listener.is_alive():
                yield SoFar(min(received / model.size, 0.99))
                listener.join(SECONDS_PER_STEP)
            process.wait()
        finally:
            process.terminate()
            listener.join(SECONDS_TO_TIDY_UP)
            process.kill()
            listener.join()
    if process.returncode or downloaded_folder(name) is None:
        raise InputError(
            f"{name} needs one download of {model.size / 1e6:.0f} MB, but {failure}; "
            f"try again online, or copy {hub_cache_folder(name)} from a machine that has run it"
        )
