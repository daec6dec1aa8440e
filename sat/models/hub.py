"""Files from the Hugging Face hub, kept in its client's cache, which is always asked first."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeVar

import huggingface_hub as client
from huggingface_hub import errors
from huggingface_hub.utils import tqdm

from sat import progress
from sat.errors import SatError
from sat.models import store

ATTEMPTS = 3
REFUSALS = (401, 403, 404)  # The hub answers 401 for a repository that doesn't exist.

Answer = TypeVar("Answer")

# The client logs each of its own retries; the user gets one line, and only if they all fail.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


class Refused(SatError):
    """The hub was reached and will not serve this."""

    status = 0


def cached(repo: str, filename: str, revision: str = "main") -> Path | None:
    found = _look_up(repo, filename, revision)
    return Path(found) if isinstance(found, str) else None


def known_absent(repo: str, filename: str, revision: str = "main") -> bool:
    """Whether the hub has already said that the repository has no such file."""
    return _look_up(repo, filename, revision) is client._CACHED_NO_EXIST


def fetch(repo: str, filename: str, *, revision: str = "main", sha256: str | None = None) -> Path:
    """The file's path, downloaded unless the cache has it with the right hash."""
    path = cached(repo, filename, revision)
    if path is not None and _keep_if_sound(path, sha256):
        return path
    path = _ask(f"{repo}/{filename}", lambda: _download(repo, filename, revision))
    if not _keep_if_sound(path, sha256):
        raise SatError(f"{repo}/{filename}: the download has the wrong SHA-256 and was discarded")
    return path


def list_files(repo: str) -> list[str]:
    """The repository's files, according to the hub."""
    info = _ask(repo, lambda: client.HfApi().model_info(repo))
    return [file.rfilename for file in info.siblings or ()]


def cached_files(repo: str) -> list[str]:
    """The files of the repository's main branch that are in the cache."""
    home = Path(client.constants.HF_HUB_CACHE, "models--" + repo.replace("/", "--"))
    if not (home / "refs/main").is_file():
        return []
    snapshot = home / "snapshots" / (home / "refs/main").read_text()
    return sorted(p.relative_to(snapshot).as_posix() for p in snapshot.rglob("*") if p.is_file())


def fetch_folder(repo: str, patterns: Sequence[str]) -> Path:
    """The folder that holds the repository's files that match. The hub lists them only once."""
    listing = store.build_once(
        store.root() / "listings" / repo.replace("/", "--"),
        lambda draft: (draft / "files.json").write_text(json.dumps(list_files(repo))),
    )
    names = json.loads((listing / "files.json").read_text())
    wanted = [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
    if not wanted:
        raise SatError(f"{repo}: has no file that matches {', '.join(patterns)}")
    paths = [fetch(repo, name) for name in wanted]
    return paths[0].parents[wanted[0].count("/")]


def _look_up(repo: str, filename: str, revision: str) -> object:
    try:
        return client.try_to_load_from_cache(repo, filename, revision=revision)
    except errors.HFValidationError:
        raise SatError(f"{repo}: not a hub id, which looks like owner/name") from None


def _keep_if_sound(path: Path, sha256: str | None) -> bool:
    if sha256 is None:
        return True
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
            return True
    path.resolve().unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    return False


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

        return Path(client.hf_hub_download(repo, filename, revision=revision, tqdm_class=Bar))


def _ask(name: str, request: Callable[[], Answer], attempt: int = 1) -> Answer:
    """Make a request of the hub, and try again after any fault but a refusal."""
    try:
        return request()
    except SatError:
        raise
    except errors.HFValidationError:
        raise SatError(f"{name}: not a hub id, which looks like owner/name") from None
    except Exception as error:  # The client lets its transports' own exceptions through.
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
