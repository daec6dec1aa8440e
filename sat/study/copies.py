"""The folder that is to be shared. Nothing in it may be left from a run with a shorter list.

So it gets no receipts and no backups. What was written there is remembered in the working state,
as hashes, and a later run takes those files away.
"""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import format_of
from sat.runtime import state
from sat.store.folders import copies_record
from sat.store.transactions import content_hash


class Copies:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise SatError(f"{folder}: is a file, not a folder")
        self.folder = folder
        self._record = copies_record(folder)
        self._sources: dict[str, list[str]] = {}  # each file's content, by its transcript's path
        with suppress(OSError, ValueError, TypeError):
            self._sources = dict(json.loads(self._record.read_bytes()))
        self.present = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        self._hashes = {path: _hash(path) for path in self.present}

    def earlier(self, source: Path) -> list[Path]:
        """The untouched copies of a transcript that an earlier run made."""
        contents = self._sources.get(_key(source), ())
        return [path for path in self.present if self._hashes[path] in contents]

    def write(self, copies: Mapping[Path, Mapping[Path, bytes]]) -> None:
        """Replace the earlier copies of these transcripts with their new files."""
        old = {path for source in copies for path in self.earlier(source)}
        new = {path: content for files in copies.values() for path, content in files.items()}
        for path, content in new.items():
            if path.exists() and path not in old and _hash(path) != content_hash(content):
                cause = "is in the way, and is not as an earlier run left it"
                raise SatError(f"{path}: {cause}; move it, or choose another -o")
        fresh = {_key(s): [*map(content_hash, files.values())] for s, files in copies.items()}
        self._remember({key: self._sources.get(key, []) + own for key, own in fresh.items()})
        for source, files in copies.items():
            for path, content in files.items():
                write_atomic(path, content, sources=[source])
        kept = {_identity(path) for path in new}  # A name may differ from an old one only in case.
        self._remove([path for path in old if _identity(path) not in kept])
        self._remember(fresh)
        self.present = [path for path in self.present if path not in old and path not in new]

    def _remember(self, sources: Mapping[str, list[str]]) -> None:
        self._sources |= sources
        with suppress(SatError):  # Then a later run finds the files in its way, and says so.
            write_atomic(self._record, json.dumps(self._sources), private=True)

    def _remove(self, paths: Collection[Path]) -> None:
        for path in paths:
            path.unlink()
            with suppress(OSError):  # A subfolder's name may be somebody's, too.
                for parent in path.relative_to(self.folder).parents[:-1]:
                    (self.folder / parent).rmdir()


def _key(source: Path) -> str:
    return state.digest(os.path.realpath(source))


def _identity(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_dev, found.st_ino


def _hash(path: Path) -> str | None:
    with suppress(SatError, OSError):
        format_of(path)  # Anything else is not ours, and may be large.
        return content_hash(path.read_bytes())
    return None
