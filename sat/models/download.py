"""Requests to the Hugging Face hub. Imported only when the cache lacks something.

The client retries, holds a lock, and moves a file into its cache only once it is whole.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, errors, hf_hub_download
from rich import filesize
from tqdm import tqdm

from sat import progress
from sat.errors import SatError
from sat.models.refusal import Refused

REFUSALS = (401, 403, 404)  # The hub answers 401 for a repository that doesn't exist.

_one_at_a_time = threading.Lock()  # The choice of transport is the whole process's.

# The client logs each of its own retries; the user gets one line, and only if they all fail.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def listing(repo: str) -> list[str]:
    with _asking(repo):
        return [file.rfilename for file in HfApi().model_info(repo).siblings or ()]


def file(repo: str, filename: str, revision: str, announce_from: int, advice: str) -> Path:
    request: Any = partial(hf_hub_download, repo, filename, revision=revision)
    with _asking(f"{repo}/{filename}"):
        size = request(dry_run=True).file_size
        if size and size >= announce_from:
            news = f"Downloading {repo}/{filename} ({filesize.decimal(size)}), once."
            progress.notice(f"{news} {advice}".strip())
        label = f"Downloading {repo.rpartition('/')[2]}/{filename}"
        with progress.task(label, size, "bytes") as advance, _plain_http():
            return Path(request(tqdm_class=_bar_class(advance)))


@contextmanager
def _plain_http() -> Iterator[None]:
    """The client's other transport, Xet, has no public way to stop a download that has begun."""
    with _one_at_a_time:
        before, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET = before


def _bar_class(advance: progress.Advance) -> type[tqdm]:
    class Bar(tqdm):
        """Draws nothing. What `advance` raises ends the download and removes its partial file."""

        monitor_interval = 0  # No thread to redraw it.

        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            advance(n or 0)

    Bar.set_lock(threading.RLock())  # tqdm's own lock would start a helper process.
    return Bar


@contextmanager
def _asking(name: str) -> Iterator[None]:
    """Turn whatever the client raises into one line."""
    try:
        yield
    except errors.HFValidationError:
        raise SatError(f"{name}: not a hub id, which looks like owner/name") from None
    except Exception as error:  # The client lets its transports' own exceptions through.
        if progress.cancels(error):
            raise
        gave_up = isinstance(error, errors.LocalEntryNotFoundError | errors.DryRunError)
        fault = (error.__cause__ or error) if gave_up else error
        if isinstance(fault, errors.HfHubHTTPError) and fault.response.status_code in REFUSALS:
            refusal = Refused(f"{name}: the hub won't serve it (HTTP {fault.response.status_code})")
            refusal.status = fault.response.status_code
            raise refusal from error
        cause = (str(fault).strip() or type(fault).__name__).splitlines()[0]
        raise SatError(f"{name}: not cached, and the download failed: {cause}") from error
