"""Which recordings in the library belong to which transcripts."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from sat.audio.finder import find_recording, remember_recording, sound_files
from sat.errors import SatError
from sat.formats import native
from sat.formats.imports.transcripts import is_captions
from sat.server.library.folder import Entry, Library
from sat.transcript import Transcript


def untranscribed(library: Library) -> list[Path]:
    """A JSON beside a recording of its stem is taken to be its transcript, with neither read."""
    recordings = library.recordings()
    entries = {
        entry.path.with_suffix(""): entry
        for entry in library.entries()
        if not is_captions(entry.path)
    }
    loose = [path for path in recordings if path.with_suffix("") not in entries]
    if not loose:
        return []
    by_name = defaultdict(list)
    for path in loose:
        by_name[path.name].append(path)
    transcribed: set[Path] = set()
    for stem in entries.keys() - {path.with_suffix("") for path in recordings}:
        names = [name for name, _ in sound_files(header(entries[stem]))]
        transcribed.update(_find(entries[stem], *(path for n in names for path in by_name[n])))
    return [path for path in loose if path not in transcribed]


def transcripts_of(library: Library, sha256: str) -> list[Entry]:
    """Those that were made from the recording, or the track, with this hash."""
    return [
        entry
        for entry in library.entries()
        if any(own == sha256 for _, own in sound_files(header(entry)))
    ]


def identical(file: Path, among: Iterable[Path]) -> Path | None:
    """Only files of the same size are read."""
    for path in among:
        with suppress(OSError):  # It has just been removed.
            if filecmp.cmp(file, path, shallow=False):
                return path
    return None


@lru_cache(1 << 14)
def header(entry: Entry) -> Transcript:
    """The transcript without words or turns, which is much faster to read. Empty if damaged."""
    with suppress(OSError, SatError, ValueError, RecursionError, msgspec.MsgspecError):
        parts = msgspec.json.decode(entry.path.read_bytes(), type=dict[str, msgspec.Raw])
        short = {**parts, "words": b"[]", "turns": b"[]"}
        document = {key: msgspec.json.decode(value) for key, value in short.items()}
        return native.from_document(document, entry.path.name, entry.path.parent)
    with suppress(SatError):  # The full reader takes more encodings.
        return native.load(entry.path)
    return Transcript()


@lru_cache(1 << 14)
def _find(entry: Entry, *namesakes: Path) -> tuple[Path, ...]:
    """What is found is remembered: it is hashed only once, and the transcript gains its sound."""
    for hint in namesakes or [None]:
        if found := find_recording(header(entry), hint):
            remember_recording(entry.path.parent, found)
            return found
    return ()
