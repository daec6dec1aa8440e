"""The transcripts in a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sat import progress
from sat.errors import SatError
from sat.files import Stamp, stamp_of
from sat.formats import format_of, schema
from sat.formats.imports.transcripts import is_captions, is_foreign, recording_stem
from sat.runtime import state
from sat.store.receipts import has_receipt
from sat.store.transactions import recover

PSEUDONYMISED = "pseudonymised"  # This setting is true in the run of a pseudonymised copy.
_MARK = re.compile(rf'"{PSEUDONYMISED}":\s*true'.encode())
_RANKS = {".json": 0, ".vtt": 1}
_PEEK = 1 << 16  # bytes, at each end of a file, in which a transcript says what it is


@dataclass(frozen=True)
class Stored:
    path: Path
    folder: Path | None = None  # the one that was named, if the file wasn't

    @property
    def place(self) -> Path:
        """Where it lies under that folder, under the name of its JSON."""
        name = f"{stem_of(self.path)}.json"
        return self.path.with_name(name).relative_to(self.folder or self.path.parent)


def in_folder(folder: Path, without: Path | None = None, read_only: bool = False) -> list[Stored]:
    """By name, with those in subfolders other than `without`.

    No real name may get into a pseudonymised copy. So copies are listed only if the folder has
    nothing else, and for a command that may write, only if some lie directly in it. Subtitles can't
    be marked as copies, so such a command takes other tools' files from no subfolder.
    """
    found = dict(_walk(folder, without, read_only))
    copies = [path for path, is_copy in found.items() if is_copy]
    if len(copies) == len(found) and (read_only or folder in (path.parent for path in copies)):
        copies = []
    for home in sorted({path.parent for path in copies}):
        progress.notice(f"Skipped the pseudonymised copies in {home}; name them to include them")
    return [Stored(path, folder) for path in found if not (copies and found[path])]


def foreign_transcripts(others: Iterable[Path], ours: Iterable[Path]) -> list[Path]:
    """Which of the `others` are other tools' transcripts, and neither exported nor imported by sat.

    A recording gets one: its JSON, or else its WebVTT, or else its SRT.
    """
    taken, found = set(map(_recording, ours)), []
    for path in sorted(others, key=lambda path: (_RANKS.get(path.suffix.lower(), 2), path.name)):
        with suppress(OSError):  # It has just been removed.
            if _recording(path) not in taken and _is_foreign(path, stamp_of(path.stat())):
                taken.add(_recording(path))
                found.append(path)
    return found


def own_file(path: Path) -> Path:
    """Where changes to a transcript are stored. Another tool's file is never written over."""
    if not path.is_file() or is_transcript(path) or not is_foreign(path):
        return path
    own = path.with_name(f"{recording_stem(path)}.json")
    return own if not own.exists() or is_transcript(own) else own.with_suffix(".sat.json")


def stem_of(path: Path) -> str:
    """What a transcript's exports are called, but for their suffixes."""
    stem = recording_stem(path)
    return stem if stem == path.stem or own_file(path) != path else path.stem


def is_transcript(path: Path) -> bool:
    """One that is damaged, emptied or can't be read counts, so that opening it names the cause."""
    return _is_transcript(_ends(path))


def copies_record(folder: Path) -> Path:
    """The file in the working state that lists what `sat pseudonymise` wrote in this folder."""
    return state.folder() / "copies" / state.digest(os.path.realpath(folder))


@lru_cache(1 << 14)
def _recording(path: Path) -> tuple[Path, str]:
    return path.parent, recording_stem(path).removesuffix(".sat").casefold()


@lru_cache(1 << 14)
def _is_foreign(path: Path, stamp: Stamp) -> bool:
    return not has_receipt(path) and is_foreign(path)


def _walk(
    folder: Path, without: Path | None, read_only: bool, above: tuple[Path, ...] = ()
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
    files = [p for p in children if (p.suffix.lower() == ".json" or is_captions(p)) and p.is_file()]
    heads = ((path, _ends(path)) for path in files if not is_captions(path))
    ours = {path: bool(_MARK.search(ends)) for path, ends in heads if _is_transcript(ends)}
    others = set(files) - set(ours)
    found = ours | dict.fromkeys(foreign_transcripts(others, ours), False)
    is_shared = any(copies_record(home).exists() for home in (*above[1:], real) if above)
    for path in children:
        if path.is_dir():
            yield from _walk(path, without, read_only, (*above, real))
        elif path in ours or (path in found and (read_only or not above)):
            yield path, found[path] or is_shared
        elif path in others and path.suffix.lower() == ".json" and not _is_known(path):
            progress.notice(f"Skipped {path}: not a transcript")


def _is_known(path: Path) -> bool:
    return format_of(path) != "json" or is_foreign(path)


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
