"""Each transcript's sound, packed once into a file that any browser plays and seeks in."""

import threading
from collections import defaultdict
from pathlib import Path

from sat.audio.finder import find_recording
from sat.editor import sound
from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import native
from sat.server.library.folder import Library
from sat.store.transactions import content_hash


class Sounds:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._known: dict[Path, tuple[int, Path]] = {}  # A player asks again at every seek.

    def of(self, file: Path) -> Path:
        """The sound of the transcript in `file`, from its recording or its exported page."""
        id, changed = self._library.id_of(file), file.stat().st_mtime_ns
        with self._locks[id]:
            when, path = self._known.get(file, (None, None))
            if when != changed or path is None or not path.exists():
                path = self._packed(id, file)
                self._known[file] = changed, path
            return path

    def forget(self, id: str) -> None:
        for path in self._library.private("sound").glob(f"{id}-*"):
            path.unlink(missing_ok=True)

    def tidy(self) -> None:
        """Delete the sound of transcripts that have left the folder."""
        kept = {entry.id for entry in self._library.entries()}
        packed = {path.name.partition("-")[0] for path in self._library.private("sound").iterdir()}
        for id in packed - kept:
            self.forget(id)

    def _packed(self, id: str, file: Path) -> Path:
        transcript = native.load(file)
        source, track = transcript.source, transcript.run.settings.get("track")
        identity = content_hash(f"{source and source.sha256} {track}".encode())
        path = self._library.private("sound") / f"{id}-{identity[:16]}.webm"
        if not path.exists():
            page = file.with_suffix(".html")
            found = [page] if sound.has_sound(page, transcript) else find_recording(transcript)
            if not found:
                raise SatError(f"{file.name}: its recording is missing")
            self.forget(id)
            write_atomic(path, sound.packed(found[0], transcript), private=True)
            if not file.exists():  # It went to the bin meanwhile.
                self.forget(id)
        return path
