"""The process that downloads a model: `python fetch.py REPOSITORY FILE...`.

It prints the size of each piece that arrives and, if it fails, a line that says why.
"""

import os
import signal
import sys
from typing import Any


def fetch(repository: str, files: list[str]) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ["HF_HUB_DISABLE_XET"] = "1"  # Plain HTTP reports its progress steadily, and stops at once.
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *, initial: int = 0, **options: Any) -> None:
            super().__init__(**options)  # type: ignore[no-untyped-call]
            self.update(initial)  # Older clients carry on from a cancelled download.

        def update(self, n: Any = 1) -> None:
            print(max(n, 0), flush=True)

    constants.DOWNLOAD_CHUNK_SIZE = 256 * 1024  # The usual 10 MB would be a fifth of the progress bar.
    # With no network, this question fails at once, where a download would keep trying for half a minute.
    get_hf_file_metadata(hf_hub_url(repository, files[0]), token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    for file in files:
        hf_hub_download(repository, file, token=False, tqdm_class=Reporter)


def cause(error: BaseException) -> str:
    """Why a download failed, in a few words."""
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    for reason in (error, error.__cause__):
        if (response := getattr(reason, "response", None)) is not None:
            return f"{constants.ENDPOINT} answered with error {response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be saved ({error.strerror.lower()})"
    return f"{constants.ENDPOINT} cannot be reached"


if __name__ == "__main__":
    # Leaving by an exception lets the client delete its unfinished file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        fetch(sys.argv[1], sys.argv[2:])
    except Exception as error:
        print(cause(error))
        sys.exit(1)
