"""Open whatever the user calls a recording: a file, a stream, an array or a set of tracks."""

import errno
import hashlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from io import BytesIO, TextIOBase
from pathlib import Path
from typing import IO, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import RATE, Samples
from sat import progress
from sat.audio import arrays
from sat.audio.limits import check_limits
from sat.audio.media import decode, estimate_seconds, track_titles
from sat.audio.mixing import at_usual_level, channel_weights, mix
from sat.audio.tape import Tape, scratch_file
from sat.audio.timeline import Recorder
from sat.audio.track_names import from_files, from_titles
from sat.errors import SatError
from sat.transcript import Source

Stream = str | os.PathLike[str] | IO[bytes]
File = Stream | bytes
Audio = File | NDArray[Any] | Sequence[File]
Track = int | Literal["all"] | None

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True, eq=False)
class Recording:
    """Audio at 16 kHz on the player's timeline. Its samples are on disk until it is closed."""

    samples: Samples  # the channels mixed
    channels: tuple[Samples, ...]
    source: Source
    tapes: tuple[Tape, ...]
    tracks: tuple[Source, ...] = ()  # each channel's own file, where several were given
    track_names: tuple[str, ...] = ()  # for each channel's speaker, where it is a named track

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for tape in self.tapes:
            tape.close()


def open_recording(audio: Audio, *, track: Track = None, sample_rate: float = RATE) -> Recording:
    """Decode a path, "-" for standard input, a binary file, or an array at `sample_rate`.

    A list of files is the tracks of one recording, a channel each. `track` counts from 1, and
    "all" makes a channel of each audio track of one file.
    """
    if hasattr(audio, "__array__") and not isinstance(audio, str):
        with _disk_errors(arrays.NAME):
            return _assemble(*arrays.record_array(np.asarray(audio), sample_rate))
    files: Sequence[Any] = audio if isinstance(audio, list | tuple) else [audio]
    files = [BytesIO(f) if isinstance(f, bytes | bytearray | memoryview) else f for f in files]
    if any(isinstance(file, TextIOBase) for file in files):
        raise SatError("audio is open as text; open it with 'rb'")
    if not files or not all(isinstance(f, str | os.PathLike) or hasattr(f, "read") for f in files):
        raise SatError(
            "audio must be a path, bytes, a binary file, a NumPy array or a list of paths"
        )
    check_limits(_name(files[0]), channels=len(files))
    recordings = [_open_file(file, track) for file in files]
    if len(recordings) == 1:
        return recordings[0]
    sources = tuple(each.source for each in recordings)
    sha256 = hashlib.sha256("".join(source.sha256 for source in sources).encode()).hexdigest()
    names = from_files([source.path or Path(source.name) for source in sources])
    joined = _joined(recordings, replace(sources[0], sha256=sha256, path=None), names)
    return replace(joined, tracks=sources)


def probe(path: str | os.PathLike[str], track: Track = None) -> float | None:
    """About how many seconds a file lasts, from its header alone; None for a pipe."""
    if os.fspath(path) == "-" or Path(path).is_fifo():
        return None
    with _disk_errors(os.fspath(path)), _open_path(path) as file:
        return estimate_seconds(file, os.fspath(path), None if track == "all" else track)


def _open_file(file: Stream, track: Track) -> Recording:
    name = _name(file)
    with _disk_errors(name), _seekable(file, name) as stream:
        titles = track_titles(stream, name) if track == "all" else []
        check_limits(name, channels=len(titles))
        numbers = range(1, max(1, len(titles)) + 1) if track == "all" else [track]
        decoded = [decode(stream, name, number) for number in numbers]
        for notice in dict.fromkeys(notice for _, notices in decoded for notice in notices):
            progress.notice(f"{Path(name).name}: {notice}")
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256")  # type: ignore[call-overload]
        on_disk = isinstance(file, str | os.PathLike) and name == os.fspath(file)
        path = Path(name).absolute() if on_disk and Path(name).is_file() else None
        tracks = [_assemble(recorder, digest.hexdigest(), path) for recorder, _ in decoded]
    return tracks[0] if len(tracks) == 1 else _joined(tracks, tracks[0].source, from_titles(titles))


def _name(file: Stream) -> str:
    if isinstance(file, str | os.PathLike):
        return "stdin" if file == "-" or file == Path("-") else os.fspath(file)
    name = getattr(file, "name", None)
    return name if isinstance(name, str) else "stream"


@contextmanager
def _seekable(file: Stream, name: str) -> Iterator[IO[bytes]]:
    """A regular file itself, or a copy of a stream: MP4 keeps its index at the end."""
    with ExitStack() as stack:
        if not isinstance(file, str | os.PathLike):
            stream = file
        elif os.fspath(file) == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise SatError(f"{name}: nothing is piped in")
            stream = sys.stdin.buffer
        else:
            stream = stack.enter_context(_open_path(file))
            if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                yield stream
                return
        copy = stack.enter_context(scratch_file())
        while block := stream.read(1 << 20):
            copy.write(block)
            check_limits(name, size=copy.tell())
        yield copy


def _open_path(path: str | os.PathLike[str]) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        cause = "is an address; download it first" if "://" in str(path) else error.strerror
        raise SatError(f"{path}: {cause}") from error


@contextmanager
def _disk_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = "; TMPDIR sets where audio is decoded to" if error.errno in NO_ROOM else ""
        raise SatError(f"{name}: {error.strerror or error}{hint}") from error


def _assemble(recorder: Recorder, sha256: str, path: Path | None = None) -> Recording:
    assert recorder.layout is not None
    tapes = tuple(recorder.tapes)
    samples = at_usual_level(mix(tapes, channel_weights(recorder.layout)))
    source = Source(Path(recorder.name).name, sha256, len(samples) / RATE, path)
    return Recording(samples, tapes, source, tapes)


def _joined(tracks: Sequence[Recording], source: Source, names: tuple[str, ...]) -> Recording:
    channels = tuple(track.samples for track in tracks)
    samples = at_usual_level(mix(channels))
    tapes = tuple(tape for track in tracks for tape in track.tapes)
    source = replace(source, duration=len(samples) / RATE)
    return Recording(samples, channels, source, tapes, track_names=names)
