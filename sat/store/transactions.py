"""The lock that all writers of a folder share, and changing many files all together or not at all.

A transaction stages its files in each folder's `.sat/change/new`, links the files that they replace
into `.sat/change/old`, writes a note in each folder, and then renames the new files into place. It
is committed by deleting the first folder's note. Whoever takes the lock and finds that note puts
the old files back. That takes only renames, so it works on a full disk.
"""

import json
import os
import secrets
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from filelock import FileLock

from sat import progress
from sat.errors import SatError
from sat.files import (
    Sources,
    check_writable,
    file_hash,
    keep_copy,
    replacing,
    write_atomic,
    writing,
)

HIDDEN = ".sat"
CHANGE = Path(HIDDEN, "change")
NOTE = CHANGE / "note.json"


class Note(msgspec.Struct):
    id: str
    first: str  # The way to the folder whose note decides whether the change is undone.
    others: list[str]  # In that note, the ways to the other folders.
    files: dict[str, str]  # Each file's new hash, which is empty if it is removed.
    version: int = 1


class _Held(threading.local):
    def __init__(self) -> None:
        self.folders: set[Path] = set()


_held = _Held()


def content_hash(content: bytes) -> str:
    return sha256(content).hexdigest()


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Keep other threads and processes from changing these folders, and undo a killed change.

    Name all the folders in one call, which takes them in order. A thread may lock them again.
    """
    wanted = {_real(folder) for folder in folders} - _held.folders
    with ExitStack() as stack:
        while True:
            _allow_open_files(len(wanted))
            for folder in sorted(wanted):
                with writing(folder):
                    (folder / HIDDEN).mkdir(parents=True, exist_ok=True)
                    stack.enter_context(FileLock(folder / HIDDEN / "write.lock"))
            involved = {other for folder in wanted for other in _involved(folder)} - _held.folders
            if involved <= wanted:
                break
            stack.close()
            wanted |= involved
        _held.folders |= wanted
        stack.callback(_held.folders.difference_update, wanted)
        if undone := _undo(sorted(wanted)):
            with progress.recording():  # It has no bearing on a transcript.
                progress.notice(f"{undone}: an earlier change was interrupted, and is now undone.")
        yield


def recover(folder: Path) -> None:
    """Before reading: wait for a change that is being moved into place, or undo a killed one."""
    if os.path.exists(folder / NOTE) and os.access(folder, os.W_OK):  # noqa: PTH110
        with locked([folder]):
            pass


class Transaction:
    """Use it through `transaction`."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._files: dict[Path, tuple[str, str]] = {}  # the hashes before and after
        self._backups: list[Path] = []
        self.folders: dict[Path, dict[str, str]] = {}  # each one's `Note.files`

    def write(
        self,
        path: Path,
        content: bytes | None,
        replaces: str,
        sources: Sources = (),
        backup: bool = False,
    ) -> None:
        """Stage a file, or with None its removal. `replaces` is the hash that it must have now."""
        if os.path.exists(path) and not path.is_file():  # noqa: PTH110
            raise SatError(f"{path}: is {'a folder' if path.is_dir() else 'not a file'}")
        if (new := "" if content is None else content_hash(content)) == replaces:
            return
        target = _real(path.parent) / path.name if content is None else _real(path)
        folder, name = _split(target)
        if folder not in self.folders:
            self._stack.enter_context(locked([folder]))  # It is held already, but for a link's.
            check_writable(folder)
        self.folders.setdefault(folder, {})[name] = new
        self._files[target] = replaces, new
        self._backups += [path] if backup and replaces else []
        with writing(path):
            for kind in ("old", "new"):
                (folder / CHANGE / kind / name).parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            with replacing(folder / CHANGE / "new" / name, sources=sources, like=path) as stream:
                stream.write(content)

    def commit(self) -> None:
        if not self.folders:
            return
        id, (first, *others) = secrets.token_hex(8), self.folders
        for path in self._backups:
            keep_copy(path)
        for folder, files in self.folders.items():
            ways = [_way(other, folder) for other in others] if folder == first else []
            note = Note(id, _way(first, folder), ways, files)
            write_atomic(folder / NOTE, json.dumps(msgspec.to_builtins(note)))
        for path, (before, after) in self._files.items():
            folder, name = _split(path)
            with writing(path):
                if before:
                    _link(path, folder / CHANGE / "old" / name)
                if file_hash(path) != before:  # Other programs don't take our lock.
                    raise SatError(
                        f"{path}: was changed meanwhile by another program; run this again"
                    )
                # Windows refuses either while another program has the file open.
                (folder / CHANGE / "new" / name).replace(path) if after else path.unlink()
        (first / NOTE).unlink()


@contextmanager
def transaction(folders: Iterable[Path]) -> Iterator[Transaction]:
    """Lock the folders. What the block writes takes effect if it ends without an error."""
    with ExitStack() as stack:
        stack.enter_context(locked(folders))
        change = Transaction(stack)
        try:
            yield change
            change.commit()
        finally:
            _undo(list(change.folders))


def _undo(folders: list[Path]) -> Path | None:
    """Clear the staging folders. Returns the first folder of a change that had to be undone."""
    notes = {folder: note for folder in folders if (note := _note(folder))}
    undone = None
    for folder, note in notes.items():
        first = _real(folder / note.first)
        if first in notes and notes[first].id == note.id:
            undone = first
            for name, new in note.files.items():
                _restore(folder, name, new)
    for folder in folders:
        if (folder / CHANGE).exists():
            with writing(folder / CHANGE):
                (folder / NOTE).unlink(missing_ok=True)
                shutil.rmtree(folder / CHANGE)
    return undone


def _restore(folder: Path, name: str, new: str) -> None:
    path, old = folder / name, folder / CHANGE / "old" / name
    was_reached = not os.path.lexists(folder / CHANGE / "new" / name)
    if not was_reached or _real(path.parent) not in (folder, folder / HIDDEN):
        return
    with writing(path):
        if (now := file_hash(path)) == new:
            old.replace(path) if old.exists() else path.unlink(missing_ok=True)
        elif new and old.exists() and now != file_hash(old):
            progress.notice(f"{path}: was edited after an interrupted change, so it stays as it is")


def _note(folder: Path) -> Note | None:
    try:
        return msgspec.convert(json.loads((folder / NOTE).read_bytes()), Note)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise SatError(f"{folder / NOTE}: can't undo an interrupted change: {error}") from None


def _involved(folder: Path) -> list[Path]:
    """The folders that a killed change to this one has left notes in."""
    note = _note(folder)
    others = [_real(folder / way) for way in (note.first, *note.others)] if note else []
    return [other for other in others if (other / NOTE).exists()]


def _split(path: Path) -> tuple[Path, str]:
    """The folder whose lock covers a file, and the file's place in it."""
    folder = path.parent.parent if path.parent.name == HIDDEN else path.parent
    return folder, path.relative_to(folder).as_posix()


def _link(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:  # FAT and some network drives have no hard links.
        shutil.copy2(path, copy)


def _way(path: Path, start: Path) -> str:
    return os.path.relpath(path, start) if path.anchor == start.anchor else str(path)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _allow_open_files(count: int) -> None:
    """Each lock is an open file, and macOS allows a process only 256 unless it asks for more."""
    if count > 64 and sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count + 256), hard))
