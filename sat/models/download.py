"""Requests to the Hugging Face hub. Imported only when the cache lacks something."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import HfApi, errors, hf_hub_download
from huggingface_hub.utils import tqdm

from sat import progress
from sat.errors import SatError
from sat.models.hub import Refused

ATTEMPTS = 3
REFUSALS = (401, 403, 404)  # The hub answers 401 for a repository that doesn't exist.

Answer = TypeVar("Answer")

# The client logs each of its own retries; the user gets one line, and only if they all fail.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def listing(repo: str) -> list[str]:
    info = _ask(repo, lambda: HfApi().model_info(repo))
    return [file.rfilename for file in info.siblings or ()]


def file(repo: str, filename: str, revision: str) -> Path:
    """The client holds a lock, and moves the file into its cache only once it is whole."""
    return _ask(f"{repo}/{filename}", lambda: _download(repo, filename, revision))


def _download(repo: str, filename: str, revision: str) -> Path:
    label = f"Downloading {repo.rpartition('/')[2]}/{filename}"
    with ExitStack() as stack:

        class Bar(tqdm):
            """Passes the client's progress on to ours."""

            def __init__(self, *, total: int | None = None, **_: Any) -> None:
                super().__init__(total=total, disable=True)
                self.advance = stack.enter_context(progress.task(label, total, "bytes"))

            def update(self, n: float | None = 1) -> None:
                self.advance(n or 0)

            def update_transfer(self, n: float) -> None:
                """Without this method the client opens a second bar, for bytes on the wire."""

        return Path(hf_hub_download(repo, filename, revision=revision, tqdm_class=Bar))


def _ask(name: str, request: Callable[[], Answer], attempt: int = 1) -> Answer:
    """Make a request of the hub, and try again after any fault but a refusal."""
    try:
        return request()
    except errors.HFValidationError:
        raise SatError(f"{name}: not a hub id, which looks like owner/name") from None
    except Exception as error:  # The client lets its transports' own exceptions through.
        if progress.cancels(error):
            raise
        # It raises this one only after its own retries, with the real fault as the cause.
        gave_up = isinstance(error, errors.LocalEntryNotFoundError)
        fault = (error.__cause__ or error) if gave_up else error
        if isinstance(fault, errors.HfHubHTTPError) and fault.response.status_code in REFUSALS:
            refusal = Refused(f"{name}: the hub won't serve it (HTTP {fault.response.status_code})")
            refusal.status = fault.response.status_code
            raise refusal from error
        if gave_up or attempt == ATTEMPTS:
            cause = (str(fault).strip() or type(fault).__name__).splitlines()[0]
            raise SatError(f"{name}: not cached, and the download failed: {cause}") from error
    time.sleep(2**attempt)
    return _ask(name, request, attempt + 1)
