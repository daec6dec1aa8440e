"""How sat reads a user's text, and writes any file.

A file is written whole or not at all, and no more readable than what it was made from. One that sat
can't make again is never replaced without a copy that a notice names, and no copy replaces an
earlier one. Callers say which files those are, with `backup`.
"""

import hashlib
import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import BinaryIO

import webencodings

from sat import progress
from sat.errors import SatError

StrPath = str | os.PathLike[str]
Sources = Collection[StrPath | None]  # What the content was made from. Only files that exist count.
Stamp = tuple[int, ...]  # Differs once a file does.

OPENING = 4096  # bytes, by which the wrong kind of file is known before the rest is read
LARGE = 10**7  # bytes; a smaller file is read whatever its opening, for the better message
MAX_BYTES = 500 * 10**6  # several times the transcript of the longest recording
HOW_TO_SAVE = 'save it as UTF-8 (in Excel, as "CSV UTF-8"; in Notepad, under Save As, Encoding)'


def as_path(given: StrPath, argument: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"{argument} must be a path, not {given!r:.40}")
    return Path(given)


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def read_text(path: Path, opening: str = "") -> str:
    """UTF-8, or UTF-16 with a byte-order mark: without the mark, and with newlines as line ends.

    A large file is read only if the pattern `opening` is found near its start.
    """
    try:
        with path.open("rb") as stream:
            data, size = stream.read(OPENING), path.stat().st_size
            start = webencodings.decode(data, "utf-8")[0]
            if "\0" in start:
                raise SatError(f"{path}: is not text; if it should be, {HOW_TO_SAVE}")
            if size > (MAX_BYTES if re.search(opening, start) else LARGE):
                raise SatError(f"{path}: is the wrong kind of file, and too large to look through")
            text: str = webencodings.decode(data + stream.read(), "utf-8", "strict")[0]
    except UnicodeDecodeError:
        raise SatError(f"{path}: not UTF-8 text; {HOW_TO_SAVE}") from None
    except OSError as error:
        raise SatError(f"{path}: {error.strerror}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def file_hash(path: Path) -> str:
    """Empty if there is no such file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises if the name is too long)
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_atomic(
    path: StrPath,
    data: bytes | str,
    *,
    private: bool = False,
    sources: Sources = (),
    backup: bool = False,
) -> None:
    """As `replacing`. With `backup`, a file that holds something else is copied first."""
    content = data.encode() if isinstance(data, str) else data
    with replacing(path, private=private, sources=sources) as stream:
        stream.write(content)
        if backup and Path(path).is_file() and Path(path).read_bytes() != content:
            keep_copy(Path(path))


@contextmanager
def replacing(
    path: StrPath, *, private: bool = False, sources: Sources = (), like: Path | None = None
) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` if the block ends without an error.

    A file that exists keeps its permissions and a new one follows the umask, but whoever can't
    read one of `sources` gets none. `private` leaves it to its owner. Links are written through.
    A file that will be moved over another has the permissions, and in messages the name, of `like`.
    """
    path = Path(path)
    with writing(like or path):
        if path.exists() and not path.is_file():  # A pipe or device must not be renamed over.
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        mode = 0o600 if private else _audience(sources, None)
        with _temporary(target.parent, mode) as (name, hidden):
            if not private:
                with suppress(OSError):  # No such file yet, or a file system without modes.
                    shutil.copymode(like or target, name)
                restrict([name], sources)
            yield hidden
            hidden.flush()
            os.fsync(hidden.fileno())
            if sys.platform == "win32":  # It renames no open file.
                hidden.close()
            name.replace(target)


def keep_copy(path: Path) -> Path:
    """Copy a file or a folder to the first free name of NAME.bak, NAME.bak1 and on, and say so."""
    is_folder = path.is_dir()
    for number in count():
        copy = path.with_name(f"{path.name}.bak{number or ''}")
        with writing(copy), suppress(FileExistsError):
            # This claims the name, even against another process.
            copy.mkdir(0o700) if is_folder else copy.touch(exist_ok=False)
            break
    with ExitStack() as undo, writing(copy):
        undo.callback(shutil.rmtree if is_folder else os.unlink, copy)
        if is_folder:
            shutil.copytree(path, copy, symlinks=True, dirs_exist_ok=True)
        else:
            write_atomic(copy, path.read_bytes(), sources=[path])
        undo.pop_all()
    with progress.recording():  # It has no bearing on a transcript.
        progress.notice(f"The earlier {path.name} is kept as {copy}.")
    return copy


def restrict(paths: Iterable[Path], sources: Sources) -> None:
    """Give files or folders that others wrote no more readers than `sources` have."""
    for path in paths:
        with suppress(OSError):  # A file system without modes.
            own = path.stat()
            path.chmod(stat.S_IMODE(own.st_mode) & _audience(sources, own.st_gid))


def check_writable(folder: StrPath) -> None:
    """Make `folder` and prove that files can be written in it."""
    try:
        # Not with `tempfile`, which on Windows takes a refusal for a clash of names and goes on.
        with _temporary(Path(folder), 0o600):
            pass
    except FileExistsError as error:
        raise SatError(f"{folder}: is a file, not a folder") from error
    except OSError as error:
        raise SatError(f"{folder}: can't be written to: {error.strerror}") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's errors into one line that names `path`."""
    try:
        yield
    except OSError as error:
        raise SatError(f"{path}: can't be written: {error.strerror or error}") from error


@contextmanager
def _temporary(folder: Path, mode: int) -> Iterator[tuple[Path, BinaryIO]]:
    """A hidden file. It is locked while in use, so that one left by a killed run is known."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep(folder)
    path = folder / f".sat-{secrets.token_hex(6)}.tmp"
    stream = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode & 0o666))  # noqa: SIM115
    try:
        with suppress(OSError):  # A file system without locks.
            _lock(stream)
        yield path, stream
    finally:
        with suppress(OSError):  # What is unwritten by now has been reported, or isn't wanted.
            stream.close()
        path.unlink(missing_ok=True)


def _audience(sources: Iterable[StrPath | None], group: int | None) -> int:
    """The permission bits of those who can read every source, for a file of `group`, if known."""
    allowed = 0o7777
    for source in (Path(each).stat() for each in sources if each and Path(each).is_file()):
        if not source.st_mode & stat.S_IROTH:
            shared = source.st_mode & stat.S_IRGRP and group in (None, source.st_gid)
            allowed &= 0o7770 if shared else 0o7700
    return allowed


def _lock(stream: BinaryIO) -> None:
    """On Windows there is no need: a file that is open can't be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


@cache
def _sweep(folder: Path) -> None:
    """Delete the hidden files that killed runs left. A new, empty one may be about to be locked."""
    for path in folder.glob(f".sat-{'[0-9a-f]' * 12}.tmp"):
        with suppress(OSError):
            own = path.lstat()
            if stat.S_ISREG(own.st_mode) and (own.st_size or time.time() - own.st_mtime > 60):
                with path.open("r+b") as stream:
                    _lock(stream)
                path.unlink()
