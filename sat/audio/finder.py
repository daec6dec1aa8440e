"""Finding a transcript's recording, for the server, exports and voiceprints.

A transcript knows its recording's name and hash, but no path. The `.sat` folder beside it remembers
where the recording was: as a hash of each name on the way, so that a shared folder gives away no
path. The way is followed from any folder above the transcript, so a project can be moved.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

import msgspec

from sat.errors import SatError
from sat.files import file_hash, write_atomic
from sat.transcript import Transcript


class Location(msgspec.Struct):
    """Kept in `.sat/locations`, under the hash of the file's content."""

    way: list[str]  # the hash of each name in its absolute path
    drive: str  # on Windows
    stamp: tuple[int, int]  # A file there with this size and date needn't be hashed again.
    version: int = 1


def tracks(transcript: Transcript) -> list[tuple[str, str]]:
    """Each track's file name and hash. A file's settings are free in form, so they are checked."""
    match transcript.run.settings.get("tracks"):
        case [*listed] if all(isinstance(track, dict) for track in listed):
            return [(str(track.get("name")), str(track.get("sha256"))) for track in listed]
    return []


def sound_files(transcript: Transcript) -> list[tuple[str, str]]:
    """The same for its tracks, or else for its one file, if the transcript knows it."""
    source = transcript.source
    return tracks(transcript) or ([(source.name, source.sha256)] if source else [])


def find_recording(transcript: Transcript, hint: Path | None = None) -> tuple[Path, ...]:
    """The very file that was transcribed, or each of its tracks. Empty unless all are found.

    It may be `hint` or beside that, where it was last seen, beside the transcript, one folder up
    or in the current folder.
    """
    here = transcript.source and transcript.source.path
    homes = [here.absolute().parent] if here else []
    named = [path for path in (hint, *transcript.inputs) if path]
    folders = [*(path.parent for path in named), *homes, *(home.parent for home in homes), Path()]
    found = []
    for name, sha256 in sound_files(transcript):
        given = (path for path in [hint] if path and _hash(path) == sha256)
        seen = (path for home in homes for path in _remembered(home, sha256))
        nearby = [*transcript.inputs, *(folder / Path(name).name for folder in folders)]
        if not (file := next(chain(given, seen, (p for p in nearby if _hash(p) == sha256)), None)):
            return ()
        found.append(file)
    return tuple(found)


def remember_recording(folder: Path, files: Iterable[Path], sha256: str | None = None) -> None:
    """Let the transcripts in `folder` find these files. Give the hash of one, if it is known."""
    for file in files:
        with suppress(OSError, SatError):  # They can do without.
            path = file.parent.resolve() / file.name
            location = Location([_step(name) for name in path.parts[1:]], path.drive, _stamp(path))
            note, content = (
                _note(folder, sha256 or _hash(path) or ""),
                msgspec.json.encode(location),
            )
            if not note.exists() or note.read_bytes() != content:
                write_atomic(note, content, sources=[file])


def _remembered(folder: Path, sha256: str) -> Iterator[Path]:
    with suppress(OSError, msgspec.DecodeError):
        location = msgspec.json.decode(_note(folder, sha256).read_bytes(), type=Location)
        real, way = folder.resolve(), location.way
        for start in (real, *real.parents, Path(location.drive + os.sep)):
            children = _children(start)
            for depth in (depth for depth, step in enumerate(way) if step in children):
                path = _follow(children[way[depth]], way[depth + 1 :])
                if path and (_stamp(path) == location.stamp or _hash(path) == sha256):
                    yield path


def _follow(path: Path, way: Sequence[str]) -> Path | None:
    if not way:
        return path if path.is_file() else None
    child = _children(path).get(way[0])
    return child and _follow(child, way[1:])


def _children(folder: Path) -> dict[str, Path]:
    with suppress(OSError):
        return {_step(child.name): child for child in folder.iterdir()}
    return {}


def _step(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _note(folder: Path, sha256: str) -> Path:
    return folder / ".sat" / "locations" / _step(sha256)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _hash(path: Path) -> str | None:
    with suppress(OSError, ValueError):  # A place that can't be read doesn't hold the recording.
        if path.is_file():
            return _content_hash(path.resolve(), _stamp(path), path.stat().st_ctime_ns)
    return None


@lru_cache(256)
def _content_hash(path: Path, *version: object) -> str:
    return file_hash(path)
