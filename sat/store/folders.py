"""The transcripts in a folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sat import progress
from sat.errors import SatError
from sat.formats import format_of, schema
from sat.runtime import state
from sat.store.transactions import recover

PSEUDONYMISED = "pseudonymised"  # This setting is true in the run of a pseudonymised copy.
_PEEK = 1 << 16  # bytes, at each end of a file, in which a transcript says what it is


@dataclass(frozen=True)
class Stored:
    path: Path
    folder: Path | None = None  # the one that was named, if the file wasn't

    @property
    def place(self) -> Path:
        """Where it lies under that folder."""
        return self.path.relative_to(self.folder or self.path.parent)


def in_folder(folder: Path, without: Path | None = None, read_only: bool = False) -> list[Stored]:
    """By name, with those in subfolders other than `without`.

    No real name may get into a pseudonymised copy. So copies are listed only if the folder has
    nothing else, and for a command that may write, only if some lie directly in it.
    """
    found = dict(_walk(folder, without))
    copies = [path for path, is_copy in found.items() if is_copy]
    if len(copies) == len(found) and (read_only or folder in (path.parent for path in copies)):
        copies = []
    for home in sorted({path.parent for path in copies}):
        progress.notice(f"Skipped the pseudonymised copies in {home}; name them to include them")
    return [Stored(path, folder) for path in found if not (copies and found[path])]


def is_transcript(path: Path) -> bool:
    """One that is damaged, emptied or can't be read counts, so that opening it names the cause."""
    return _is_transcript(_ends(path))


def copies_record(folder: Path) -> Path:
    """The file in the working state that lists what `sat pseudonymise` wrote in this folder."""
    return state.folder() / "copies" / state.digest(os.path.realpath(folder))


def _walk(
    folder: Path, without: Path | None, above: tuple[Path, ...] = (), shared: bool = False
) -> Iterator[tuple[Path, bool]]:
    """Each transcript, and whether it is a pseudonymised copy."""
    real = Path(os.path.realpath(folder))
    if not folder.is_dir() or real in above or (above and without and real == without.resolve()):
        return
    recover(folder)
    try:
        children = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise SatError(f"{folder}: {error.strerror}") from None
    for path in children:
        if path.is_dir():
            yield from _walk(path, without, (*above, real), shared or copies_record(path).exists())
        elif path.suffix.lower() == ".json" and path.is_file():
            if _is_transcript(ends := _ends(path)):
                yield path, shared or bool(re.search(rf'"{PSEUDONYMISED}":\s*true'.encode(), ends))
            elif format_of(path) == "json":
                progress.notice(f"Skipped {path}: not a sat transcript")


def _ends(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            ends = stream.read(_PEEK)
            stream.seek(max(stream.tell(), path.stat().st_size - _PEEK))
            return (ends + stream.read()).replace(b"\0", b"")  # UTF-16 has the zeros.
    except OSError:
        return b""


def _is_transcript(ends: bytes) -> bool:
    return f'"{schema.FORMAT}"'.encode() in ends or not ends.strip(b" \t\r\n\xef\xbb\xbf\xfe\xff")
