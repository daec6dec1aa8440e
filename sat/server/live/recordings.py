"""Recordings that pages are making. Each outlives its page and the server, and ends in the library.

`.sat/recordings/ID.sound` has the browser's bytes so far, and `ID.json` the rest. The page keeps
its own copy until the library has it all, so it can send again whatever the server lacks.
"""

import os
import threading
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from kaldi_stage.types import RATE
from sat import progress
from sat.audio import open_recording
from sat.audio.mixing import BLOCK
from sat.audio.spool import HEADER_BYTES, Spool
from sat.errors import SatError
from sat.files import write_atomic
from sat.server import settings
from sat.server.live.captions import Captions
from sat.server.site import Site

VERSION = 1
INTERRUPTED_SECONDS = 5.0  # without a part, after which the page may be gone
ABANDONED_SECONDS = 90.0  # without a part, after which the library gets what there is
RETRY_SECONDS = 20.0  # between tries at the library, as when its disk is full
MOST_CAPTIONED = 4  # Further recordings are made without live words.
MOST_BEHIND = 500_000  # bytes that live words catch up on: half a minute
HEADER_ONLY = 1000  # bytes. A browser's recording of this size has no sound.
SHORTEST_REST = RATE  # samples. A page that closes holds a fraction of a second that it never sent.


@dataclass(frozen=True)
class Part:
    sound: bytes
    offset: int  # bytes
    live: int | None  # the bytes recorded so far, if live words are wanted
    last: bool


@dataclass(frozen=True)
class Details:
    started: int  # seconds since 1970
    settings: dict[str, str]
    delivered: int = 0  # samples that went to the library while the page was away
    version: int = VERSION


class Recording:
    def __init__(self, site: Site, id: str, details: Details) -> None:
        self._site, self.details = site, details
        self._sound = site.library.private("recordings") / f"{id}.sound"
        self._lock = threading.Lock()
        self.state = "open"  # then ending, and ended
        self.complete = False  # The page has sent its last part.
        self.empty = False  # It has ended with no sound.
        self.asked, self.error = time.monotonic(), ""
        self.captions: Captions | None = None
        self._store()
        self._sound.touch()
        self._wake, self._retry_at = threading.Event(), 0.0
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def wants_more(self) -> bool:
        """Whether it ended without all of its sound reaching the library, and may begin again."""
        if self.error:
            return self.state == "ended" and time.monotonic() > self._retry_at
        return self.state == "ended" and not self.complete

    def take(self, part: Part) -> int:
        """Add what is new in a part, and return the size so far. A part after a gap is ignored."""
        with self._lock:
            self.asked = time.monotonic()
            if self.state != "open":
                return part.offset + len(part.sound) if self.complete else 0
            with self._sound.open("ab") as file:
                if part.offset > file.tell():
                    return file.tell()
                file.write(new := part.sound[file.tell() - part.offset :])
                file.flush()
                os.fsync(file.fileno())
                size = file.tell()
            if self.captions:
                self.captions.hear(new)
            if part.last:
                self.complete, self.state = True, "ending"
                self._wake.set()
            return size

    def start_captions(self, recorded: int) -> None:
        """After an interruption, the words go on from the present."""
        with self._lock:
            if self.state == "open" and not self.captions:
                earlier = self._sound.read_bytes()
                skipped = recorded if earlier or recorded > MOST_BEHIND else 0
                keywords = settings.checked(self.details.settings)
                self.captions = Captions(self._site.pipeline, keywords, skipped)
                self.captions.hear(earlier)

    def end(self) -> None:
        self._wake.set()

    def _run(self) -> None:
        while not self._wake.wait(self.asked + ABANDONED_SECONDS - time.monotonic()):
            if time.monotonic() - self.asked >= ABANDONED_SECONDS:
                break
        with self._lock:
            self.state = "ending"
            if self.captions:
                self.captions.end()
        try:
            self._deliver()
        except (SatError, OSError) as error:
            self.error = f"The recording could not be added to the library: {error}."
            self._retry_at = time.monotonic() + RETRY_SECONDS
            progress.notice(self.error)
        finally:
            self.state = "ended"

    def _deliver(self) -> None:
        """Give the library, as a WAV file, whatever it hasn't had yet."""
        started, before = self.details.started, self.details.delivered
        name = time.strftime("Recording %Y-%m-%d %H.%M.%S", time.localtime(started))
        name, length = name + " continued" * bool(before), 0
        with self._site.library.incoming() as file:
            if self._sound.stat().st_size > HEADER_ONLY:
                length = _decode(self._sound, file, before)
            if length >= (SHORTEST_REST if before else 1):
                self._site.transcriptions.add(file, f"{name}.wav", self.details.settings)
        self.empty = not before + length
        self.details = replace(self.details, delivered=before + length)
        self._store()
        self._sound.unlink()
        if self.complete:
            self._sound.with_suffix(".json").unlink()

    def _store(self) -> None:
        path = self._sound.with_suffix(".json")
        write_atomic(path, msgspec.json.encode(self.details), private=True)


class Recordings:
    def __init__(self, site: Site) -> None:
        """What the last server left waits for its page, as any interrupted recording does."""
        self._site, self._folder = site, site.library.private("recordings")
        self._lock = threading.Lock()
        self._recordings: dict[str, Recording] = {}
        for file in sorted(self._folder.glob("*.sound")):
            details = self._stored(file.stem) or Details(int(file.stat().st_mtime), {})
            self._recordings[file.stem] = recording = Recording(site, file.stem, details)
            recording.asked -= INTERRUPTED_SECONDS
        for file in sorted(self._folder.glob("*.wav")):  # as the first release left them
            if file.stat().st_size > HEADER_BYTES:
                site.transcriptions.add(file, file.name)
            else:
                file.unlink()

    def take(self, id: str, started: int, chosen: dict[str, str], part: Part) -> dict[str, Any]:
        """The page's news. It goes on from `size`, and is `done` once the library has it all."""
        with self._lock:
            recording = self._recordings.get(id)
            if recording is None or recording.wants_more:
                details = self._stored(id) or Details(started, chosen)
                recording = self._recordings[id] = Recording(self._site, id, details)
            captioned = sum(bool(r.captions and _is_active(r)) for r in self._recordings.values())
        if part.live is not None and captioned < MOST_CAPTIONED:
            recording.start_captions(part.live)
        size, captions = recording.take(part), recording.captions
        # This is read before the events, so that none can come after it.
        ended = recording.complete and recording.state == "ended"
        done = ended and not recording.error and not (captions and captions.busy)
        crowded = f"There are no live words, as {MOST_CAPTIONED} other recordings have them."
        return {
            "size": size,
            "events": captions.new_events() if captions else [],
            "notice": captions.message if captions else crowded * (part.live is not None),
            "problem": recording.error,
            "empty": recording.empty,
            "done": done,
        }

    def end(self, id: str) -> None:
        """Stop waiting for an interrupted recording's page."""
        if (recording := self._recordings.get(id)) and not _is_active(recording):
            recording.end()

    def under_way(self) -> list[dict[str, Any]]:
        return [
            {"id": id, "started": recording.details.started, "active": _is_active(recording)}
            for id, recording in list(self._recordings.items())
            if recording.state == "open"
        ]

    def _stored(self, id: str) -> Details | None:
        path = self._folder / f"{id}.json"
        try:
            details = msgspec.json.decode(path.read_bytes(), type=Details)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        if details.version > VERSION:
            raise SatError(f"{path}: written by a newer sat; upgrade")
        return details


def _is_active(recording: Recording) -> bool:
    return recording.state == "open" and time.monotonic() - recording.asked < INTERRUPTED_SECONDS


def _decode(sound: Path, wav: Path, skipped: int) -> int:
    """Write the sound after its first `skipped` samples, and return how many samples that is."""
    with open_recording(sound) as recording, closing(Spool(wav)) as spool:
        for start in range(skipped, len(recording.samples), BLOCK):
            spool.append(recording.samples[start : start + BLOCK])
        return len(spool)
