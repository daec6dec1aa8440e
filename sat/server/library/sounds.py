"""Each transcript's sound: its recording, and a small copy that any browser plays and seeks in."""

import threading
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sat.audio import open_recording
from sat.audio.finder import find_recording, remember_recording, tracks
from sat.editor import sound
from sat.errors import SatError
from sat.files import Stamp, file_hash, stamp_of, write_atomic
from sat.formats.imports.transcripts import load
from sat.server.library.folder import Library, free
from sat.store.transactions import content_hash
from sat.transcript import Transcript


class Sounds:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._locks: dict[Path, threading.Lock] = defaultdict(threading.Lock)

    def of(self, file: Path) -> Path:
        """The small copy, made on first use from the transcript's exported page or recording."""
        transcript, page = _outline(file), file.with_suffix(".html")
        with self._locks[file]:
            if not (path := self._path(file)).exists():
                found = [page] if sound.has_sound(page, transcript) else find_recording(transcript)
                if not found:
                    name = transcript.source.name if transcript.source else f"of {file.stem}"
                    raise SatError(f"The recording {name} is missing.")
                self._keep(file, sound.packed(found[0], transcript))
        return path

    def recording(self, file: Path) -> Path:
        """The recording itself, if it is one file that a browser would play as it was heard."""
        transcript = _outline(file)
        is_whole = not tracks(transcript) and not transcript.run.settings.get("track")
        if not (transcript.source and is_whole and (found := find_recording(transcript))):
            raise SatError(f"{file.name}: has no recording to play as it is")
        remember_recording(file.parent, found, transcript.source.sha256)
        return found[0]

    def choose(self, file: Path, upload: Path, name: str) -> None:
        """Keep the recording that the user chose. Of a converted one, only a small copy is kept."""
        transcript = _outline(file)
        if (source := transcript.source) and file_hash(upload) == source.sha256:
            with self._library.lock:
                if not find_recording(transcript):
                    path = file.with_name(self._library.path_for(name or source.name).name)
                    self._library.take(upload, path := free(path) if path.exists() else path)
                    remember_recording(file.parent, [path], source.sha256)
            return
        try:
            with open_recording(upload) as recording:
                sound.check_length(upload, recording.source.duration, transcript)
                self._keep(file, sound.encode(recording.samples))
        except SatError as error:
            raise SatError(str(error).replace(str(upload), name)) from error

    def forget(self, id: str) -> None:
        for path in self._library.private("sound").glob(f"{id}-*"):
            path.unlink(missing_ok=True)

    def tidy(self) -> None:
        """Delete the sound of transcripts that have left the folder."""
        kept = {entry.id for entry in self._library.entries()}
        packed = {path.name.partition("-")[0] for path in self._library.private("sound").iterdir()}
        for id in packed - kept:
            self.forget(id)

    def _path(self, file: Path) -> Path:
        transcript = _outline(file)
        source, track = transcript.source, transcript.run.settings.get("track")
        identity = content_hash(f"{source and source.sha256} {track}".encode())
        return self._library.private("sound") / f"{self._library.id_of(file)}-{identity[:16]}.webm"

    def _keep(self, file: Path, packed: bytes) -> None:
        with self._library.lock:  # Should it have gone to the bin meanwhile, nothing is kept.
            path = self._path(file)
            self.forget(self._library.id_of(file))
            write_atomic(path, packed, private=True)


def _outline(file: Path) -> Transcript:
    try:
        return _cached_outline(file, stamp_of(file.stat()))
    except FileNotFoundError:
        raise SatError(f"{file.name}: has been moved or removed") from None


@lru_cache(64)  # A player asks again at every seek.
def _cached_outline(file: Path, stamp: Stamp) -> Transcript:
    """The transcript without its words but the last, which may give its length."""
    transcript = load(file)
    last = sorted(transcript.words, key=lambda word: word.end)[-1:]
    return replace(transcript, words=tuple(last))
