"""Working state: the results of finished steps, kept so that a stopped job can go on.

There is one SQLite file for each recording, named for its content. It holds words and
voiceprints, so the folder is private to the user and bounded in size and age.
"""

import hashlib
import io
import os
import pickle
import sqlite3
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from sat import progress

MAX_BYTES = 2 * 10**9
MAX_AGE = 14 * 24 * 3600  # seconds since a recording was last worked on
PRUNING_INTERVAL = 60.0  # seconds
# Faults of the disk, or of another process. Any other means that the file itself is bad.
NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN"))
# The code that makes stored results.
CODE = ("kaldi_stage", "refine", "sat/audio", "sat/speakers", "sat/words")


def folder() -> Path:
    return Path(os.environ.get("SAT_STATE") or user_cache_path("sat") / "state")


def digest(*values: object) -> str:
    """A name for plain data: numbers, strings, arrays, and tuples and dataclasses of them."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, protocol=5)  # Only ever hashed, never loaded.
    pickler.fast = True  # Without it, equal values differ by which of their parts are shared.
    pickler.dump(values)
    return hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with the code, even between two commits of one release."""
    root = Path(str(files("sat"))).parent
    return digest(
        [path.read_bytes() for part in CODE for path in sorted((root / part).rglob("*.py"))]
    )


class Store:
    """Arrays by key, for one recording. Thread-safe.

    A store that fails, as on a full disk, says so once and keeps nothing more: the job goes on.
    """

    _next_pruning = 0.0

    def __init__(self, recording: str) -> None:
        self._recording, self._path = recording, folder() / f"{digest(recording)}.state"
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        with self._forgiving():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            # A write-ahead log survives a kill or a power cut without a sync for every result.
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, npy BLOB);"
            )

    def keys(self) -> set[str]:
        return {key for (key,) in self._execute("SELECT key FROM results")}

    def get(self, key: str) -> NDArray[Any] | None:
        """None for a result that is missing or damaged: SQLite doesn't check what a row holds."""
        rows = self._execute("SELECT CAST(npy AS BLOB) FROM results WHERE key = ?", key)
        stored = rows[0][0] if rows and rows[0][0] else b""
        npy, checksum = stored[:-4], stored[-4:]
        intact = npy and checksum == _checksum(key, npy)
        return np.load(io.BytesIO(npy), allow_pickle=False) if intact else None

    def put(self, key: str, result: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        np.save(buffer, result, allow_pickle=False)
        npy = buffer.getvalue()
        self._execute(
            "INSERT OR REPLACE INTO results VALUES (?, ?)", key, npy + _checksum(key, npy)
        )

    def close(self) -> None:
        with self._lock:
            self._close()
        if time.monotonic() > Store._next_pruning:
            Store._next_pruning = time.monotonic() + PRUNING_INTERVAL
            prune()

    def _close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._forgiving():
            if self._db is not None:
                return self._db.execute(statement, values).fetchall()
        return []

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (OSError, sqlite3.DatabaseError, UnicodeError, MemoryError) as error:
                self._close()
                code = getattr(error, "sqlite_errorname", "")
                cause = f"can't keep progress here ({error})"
                if not (isinstance(error, OSError) or code.startswith(NOT_DAMAGE)):
                    forget(self._recording)
                    cause = "a recording's working state was damaged, so its steps are done again"
                with progress.recording():  # It has no bearing on the transcript.
                    progress.notice(f"{self._path.parent}: {cause}")


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)


def _recordings() -> list[tuple[float, int, list[Path]]]:
    """When each recording's state was last used, its size and its files; newest first."""
    found = defaultdict(list)
    for path in folder().glob(f"{'[0-9a-f]' * 32}.state*"):
        with suppress(OSError):  # Another job may be pruning too.
            stat = path.stat()
            found[path.stem].append((stat.st_mtime, stat.st_size, path))
    columns = (zip(*own, strict=True) for own in found.values())
    return sorted(((max(t), sum(s), list(p)) for t, s, p in columns), reverse=True)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def forget(recording: str) -> None:
    """Delete the state of the recording that has this hash."""
    _remove(list(folder().glob(f"{digest(recording)}.state*")))


def usage() -> tuple[int, int]:
    """How many recordings have state, and its size in bytes."""
    recordings = _recordings()
    return len(recordings), sum(size for _, size, _ in recordings)


def prune(max_bytes: int = MAX_BYTES, max_age: float = MAX_AGE) -> None:
    """Drop what is too old, then the least recently used until the rest fits."""
    total = 0
    for used, size, paths in _recordings():
        total += size
        if total > max_bytes or time.time() - used > max_age:
            _remove(paths)


def clear() -> None:
    prune(max_bytes=-1)
