"""The folder for what is derived from the hub's files, such as converted models."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sat import progress
from sat.errors import SatError
from sat.files import file_hash

CONTENTS = "sha256.json"  # in each built folder: the hash of every other file


class Unwritable(SatError, OSError):
    """The store is read-only or full."""


def root() -> Path:
    return Path(os.environ.get("SAT_MODELS") or user_cache_path("sat") / "models")


def build_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Make `folder` with `fill`, unless it is there and sound. It appears whole or not at all."""
    if is_built(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_built(folder):
                if (folder / CONTENTS).exists():
                    progress.notice(f"{folder}: is damaged, so it is being made again")
                _build(folder, fill)
    except OSError as error:
        if progress.cancels(error):
            raise
        raise Unwritable(f"{folder}: can't be made: {error.strerror or error}") from error
    return folder


def is_built(folder: Path) -> bool:
    """Whether every file is as `build_once` left it. No file is read unless it has changed."""
    try:
        contents = json.loads((folder / CONTENTS).read_bytes())
        return all(has_hash(folder / name, sha256) for name, sha256 in contents.items())
    except FileNotFoundError:  # A read-only copy could not be made again, so it is taken on trust.
        return folder.is_dir() and not os.access(folder, os.W_OK)
    except (OSError, ValueError, AttributeError):
        return False


def has_hash(path: Path, sha256: str) -> bool:
    """A file that passed is read again only when its size or its time of change is another."""
    try:
        if recall(_stamp(path, sha256)) is None:
            if file_hash(path) != sha256:
                return False
            _vouch(path, sha256)
    except OSError:
        return False
    return True


def recall(key: str) -> str | None:
    try:
        return _memo(key).read_text("utf-8")
    except (OSError, ValueError):
        return None


def remember(key: str, text: str) -> None:
    """Keep an answer that saves time. A read-only store keeps none."""
    with suppress(OSError):
        _memo(key).parent.mkdir(parents=True, exist_ok=True)
        _memo(key).write_text(text, "utf-8")


def _build(folder: Path, fill: Callable[[Path], object]) -> None:
    draft = Path(f"{folder}.partial")
    shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
    draft.mkdir()
    try:
        fill(draft)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        contents = {path.relative_to(draft).as_posix(): file_hash(path) for path in files}
        (draft / CONTENTS).write_text(json.dumps(contents))
        for path in (*files, draft / CONTENTS):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        for name, sha256 in contents.items():
            _vouch(draft / name, sha256)
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _vouch(path: Path, sha256: str) -> None:
    # A time in whole seconds survives tar, so the memo holds for a copy. Any write changes it.
    with suppress(OSError):
        os.utime(path, (second := int(path.stat().st_mtime), second))
    remember(_stamp(path, sha256), "")


def _stamp(path: Path, sha256: str) -> str:
    status = path.stat()
    return f"{sha256} {status.st_size} {status.st_mtime_ns}"


def _memo(key: str) -> Path:
    return root() / "memos" / hashlib.sha256(key.encode()).hexdigest()[:32]
