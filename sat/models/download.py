"""Requests to the Hugging Face hub. Imported only when the cache lacks something.

The client retries, holds a lock, and moves a file into its cache only once it is whole.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download
from huggingface_hub.utils._xet import abort_xet_session
from rich import filesize
from tqdm import tqdm

from sat import progress
from sat.errors import SatError
from sat.models.refusal import Refused

REFUSALS = (401, 403, 404)  # The hub answers 401 for a repository that doesn't exist.
TICK = 0.1  # seconds between reports of progress
PATIENCE = 2.0  # seconds that a cancelled download gets to remove its partial file

_one_at_a_time = threading.Lock()  # Xet can stop only all of a process's downloads at once.

# The client logs each of its own retries; the user gets one line, and only if they all fail.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def listing(repo: str) -> list[str]:
    with _asking(repo):
        return [file.rfilename for file in HfApi().model_info(repo).siblings or ()]


def file(repo: str, filename: str, revision: str, announce_from: int) -> Path:
    request: Any = partial(hf_hub_download, repo, filename, revision=revision)
    with _asking(f"{repo}/{filename}"):
        size = request(dry_run=True).file_size
        if size and size >= announce_from:
            progress.notice(f"Downloading {repo}/{filename} ({filesize.decimal(size)}), once.")
        label = f"Downloading {repo.rpartition('/')[2]}/{filename}"
        with progress.task(label, size, "bytes") as advance:
            return Path(_Transfer(request).follow(advance, size))


class _Transfer:
    """A download on a thread of its own, which the caller follows.

    Xet reports from its own threads and ignores what is raised there. This way the watcher is
    called by the caller, and can cancel, even while no bytes arrive.
    """

    def __init__(self, request: Callable[..., str]) -> None:
        self._request = request
        self._outcome = Future[str]()
        self._bars: list[tqdm] = []
        self._cancelled = False

    def follow(self, advance: progress.Advance, size: int | None) -> str:
        threading.Thread(target=self._run, name="download", daemon=True).start()
        reported = 0
        try:
            while not wait([self._outcome], TICK).done:
                # Xet has a second bar, for bytes on the wire, which runs ahead of those written.
                arrived = max((bar.n for bar in self._bars), default=0)
                arrived = max(reported, min(arrived, size or arrived))
                advance(arrived - reported)
                reported = arrived
        except BaseException:
            self._cancel()
            raise
        path = self._outcome.result()
        advance((size or reported) - reported)
        return path

    def _run(self) -> None:
        with _one_at_a_time:
            if self._outcome.set_running_or_notify_cancel():
                try:
                    self._outcome.set_result(self._request(tqdm_class=self._bar_class()))
                except BaseException as error:
                    self._outcome.set_exception(error)

    def _cancel(self) -> None:
        self._cancelled = True
        if not self._outcome.cancel() and not self._outcome.done():
            abort_xet_session()
            wait([self._outcome], PATIENCE)

    def _bar_class(transfer) -> type[tqdm]:
        class Bar(tqdm):
            """Counts, and draws nothing."""

            monitor_interval = 0  # No thread to redraw it.

            def __init__(self, **settings: Any) -> None:
                super().__init__(**settings | {"disable": True})
                self._stop_if_cancelled()
                self._thread = threading.current_thread()
                transfer._bars.append(self)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                if threading.current_thread() is self._thread:  # So it is plain HTTP.
                    self._stop_if_cancelled()

            def _stop_if_cancelled(self) -> None:
                if transfer._cancelled:
                    raise CancelledError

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
