"""Files from the Hugging Face hub, kept in its client's cache, which is always asked first."""

import hashlib
import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub  # Its names load on first use.
from huggingface_hub import constants

from sat.errors import SatError
from sat.models import store
from sat.models.refusal import Refused

LARGE = 200_000_000  # bytes; a download of this size is announced before it starts
REFUSAL_MEMORY = 24 * 3600.0  # seconds for which the hub's no is taken without asking again
FILE_TYPES = (".bin", ".ckpt", ".gguf", ".json", ".nemo", ".onnx", ".pt", ".pth", ".safetensors")


@dataclass(frozen=True)
class Pinned:
    """One exact file on the hub."""

    repo: str
    filename: str
    revision: str
    sha256: str

    def cached(self) -> Path | None:
        return cached(self.repo, self.filename, self.revision)

    def fetch(self, advice: str = "") -> Path:
        """`advice` is added to the notice of a download, which is then given at any size."""
        return fetch(
            self.repo, self.filename, revision=self.revision, sha256=self.sha256, advice=advice
        )

    def fetch_unless_refused(self, advice: str = "") -> Path | None:
        """A refusal is remembered for a day, so that runs with cached models need no network."""
        if self.refused_lately():
            return None
        try:
            return self.fetch(advice)
        except Refused as refusal:
            if refusal.status not in (403, 404):
                raise
        with suppress(OSError):  # With a read-only store, every job asks.
            self._refusal.parent.mkdir(parents=True, exist_ok=True)
            self._refusal.touch()
        return None

    def refused_lately(self) -> bool:
        mark = self._refusal
        recent = mark.exists() and time.time() - mark.stat().st_mtime < REFUSAL_MEMORY
        return recent and not self.cached()

    @property
    def _refusal(self) -> Path:
        name = hashlib.sha256(f"{constants.ENDPOINT}/{self.repo}".encode()).hexdigest()
        return store.root() / "refusals" / name[:16]


def is_id(name: str) -> bool:
    """Whether `owner/name` means a repository, and isn't more likely a mistyped path."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return False
    owner, title = name.split("/")
    holders = [path.parent.name for path in Path().glob(f"*/{title}")]
    like_a_path = (
        title.lower().endswith(FILE_TYPES)
        or Path(owner).exists()
        or get_close_matches(owner, holders, cutoff=0.7)
    )
    return not like_a_path or bool(cached_files(name))


def cached(repo: str, filename: str, revision: str = "main") -> Path | None:
    """A commit's files never move, so the client, slow to import, is asked only once for each."""
    home, key = Path(constants.HF_HUB_CACHE), f"{repo}/{filename}@{revision}"
    if (place := store.recall(key)) and place.endswith(filename) and (home / place).is_file():
        return home / place
    found = _look_up(repo, filename, revision)
    if not isinstance(found, str):
        return None
    if re.fullmatch("[0-9a-f]{40}", revision):
        store.remember(key, Path(found).relative_to(home).as_posix())
    return Path(found)


def known_absent(repo: str, filename: str, revision: str = "main") -> bool:
    """Whether the hub has already said that the repository has no such file."""
    # The client gives a path, None if it doesn't know, or else a marker that means absent.
    return not isinstance(_look_up(repo, filename, revision), str | None)


def fetch(
    repo: str,
    filename: str,
    *,
    revision: str = "main",
    sha256: str | None = None,
    announce_from: int = LARGE,
    advice: str = "",
) -> Path:
    """The file's path, downloaded unless the cache has it with the right hash."""
    path = cached(repo, filename, revision)
    if path is not None and _keep_if_sound(path, sha256):
        return path
    from sat.models import download

    path = download.file(repo, filename, revision, 0 if advice else announce_from, advice)
    if not _keep_if_sound(path, sha256):
        raise SatError(f"{repo}/{filename}: the download has the wrong SHA-256 and was discarded")
    return cached(repo, filename, revision) or path


def list_files(repo: str) -> list[str]:
    """The repository's files, according to the hub."""
    from sat.models import download

    return download.listing(repo)


def cached_files(repo: str) -> list[str]:
    """The files of the repository's main branch that are in the cache."""
    from huggingface_hub import errors

    try:
        snapshot = Path(huggingface_hub.snapshot_download(repo, local_files_only=True))
    except errors.IncompleteSnapshotError as error:
        snapshot = Path(error.snapshot_path)
    except (errors.LocalEntryNotFoundError, errors.HFValidationError):
        return []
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
        return huggingface_hub.try_to_load_from_cache(repo, filename, revision=revision)
    except ValueError:
        raise SatError(f"{repo}/{filename}: not a hub id, which looks like owner/name") from None


def _keep_if_sound(path: Path, sha256: str | None) -> bool:
    if sha256 is None or store.has_hash(path, sha256):
        return True
    try:
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SatError(f"{path}: is damaged, and can't be replaced: {error.strerror}") from error
    return False
