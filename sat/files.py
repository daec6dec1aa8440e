"""Writing files so that a reader, or a crash, sees the old content or the new, never a part."""

import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sat.errors import SatError

StrPath = str | os.PathLike[str]


def write_atomic(path: StrPath, data: bytes | str, *, private: bool = False) -> None:
    with replacing(path, private=private) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


@contextmanager
def replacing(path: StrPath, *, private: bool = False) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` if the block ends without an error.

    A file that exists keeps its permissions and a new one follows the umask, unless `private`
    leaves it to its owner alone. A symbolic link is written through.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # A pipe or device must not be renamed over.
            with path.open("wb") as stream:
                yield stream
        else:
            with _swapping(Path(os.path.realpath(path)), private) as stream:
                yield stream
    except OSError as error:
        raise SatError(f"{path}: can't be written: {error.strerror or error}") from error


@contextmanager
def _swapping(target: Path, private: bool) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".sat-{secrets.token_hex(6)}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if not private:
                with suppress(OSError):  # No such file yet, or a file system without modes.
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: StrPath) -> None:
    """Make `folder` and prove that files can be written in it."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise SatError(f"{folder}: is a file, not a folder") from error
    except OSError as error:
        raise SatError(f"{folder}: can't be written to: {error.strerror}") from error
