"""Files from the Hugging Face hub, kept in its client's cache, which is always asked first."""

import hashlib
import json
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import constants

from sat.errors import SatError
from sat.models import store


class Refused(SatError):
    """The hub was reached and will not serve this."""

    status = 0


def cached(repo: str, filename: str, revision: str = "main") -> Path | None:
    path = _in_cache(repo, "snapshots", revision) / filename
    return path if path.is_file() else None


def known_absent(repo: str, filename: str, revision: str = "main") -> bool:
    """Whether the hub has already said that the repository has no such file."""
    return (_in_cache(repo, ".no_exist", revision) / filename).is_file()


def fetch(repo: str, filename: str, *, revision: str = "main", sha256: str | None = None) -> Path:
    """The file's path, downloaded unless the cache has it with the right hash."""
    path = cached(repo, filename, revision)
    if path is not None and _keep_if_sound(path, sha256):
        return path
    from sat.models import download

    path = download.file(repo, filename, revision)
    if not _keep_if_sound(path, sha256):
        raise SatError(f"{repo}/{filename}: the download has the wrong SHA-256 and was discarded")
    return path


def list_files(repo: str) -> list[str]:
    """The repository's files, according to the hub."""
    from sat.models import download

    return download.listing(repo)


def cached_files(repo: str) -> list[str]:
    """The files of the repository's main branch that are in the cache."""
    snapshot = _in_cache(repo, "snapshots", "main")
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


def _in_cache(repo: str, section: str, revision: str) -> Path:
    """The client's documented layout. Importing its own look-up would slow every run by 0.2 s."""
    home = Path(constants.HF_HUB_CACHE, "models--" + repo.replace("/", "--")).expanduser().resolve()
    branch = home / "refs" / revision
    return home / section / (branch.read_text() if branch.is_file() else revision)


def _keep_if_sound(path: Path, sha256: str | None) -> bool:
    if sha256 is None:
        return True
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
            return True
    path.resolve().unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    return False
