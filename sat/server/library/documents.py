"""Saving edits to a transcript's JSON, never over a change unseen, and having exports follow."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.exceptions import HTTPException

from sat import progress
from sat.errors import SatError
from sat.files import stamp_of, write_atomic
from sat.formats.imports.transcripts import load
from sat.server.library.folder import Library
from sat.store.folders import own_file
from sat.store.transactions import content_hash, recover
from sat.store.writer import editing
from sat.transcript import Transcript

DELAY = 1.0  # seconds without an edit before the exports follow, so a run of edits exports once


@dataclass(frozen=True)
class Stored:
    revision: str
    transcript: Transcript


def revision_of(path: Path) -> str:
    recover(path.parent)
    return content_hash(path.read_bytes())


def read(path: Path) -> Stored:
    while True:  # The revision must be that of this very content.
        stamp, stored = stamp_of(path.stat()), Stored(revision_of(path), load(path))
        if stamp == stamp_of(path.stat()):
            return stored


class _EachOnce(progress.Watcher):
    """Every edit would repeat that an export has been edited by hand."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            super().notice(text)


class Documents:
    """While a transcript's exports lag, `.sat/lagging` holds the JSON that they were made from."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._timers: dict[str, threading.Timer] = {}
        self._notices = _EachOnce()

    def save(self, id: str, transcript: Transcript, based_on: str) -> str | None:
        """The new revision, or None if the file has changed since the revision `based_on`."""
        with self._library.lock, editing([path := self._library.find(id)]) as edit:
            if edit.hash(path) != based_on:  # A save that is made again after a lost reply passes.
                return edit.hash(path) if path.read_bytes() == transcript.render("json") else None
            if is_ours := own_file(path) == path:
                if not self._note(id).exists():
                    write_atomic(self._note(id), path.read_bytes(), private=True)
                self._refresh_soon(id)
            return edit.save(path, transcript, exports=not is_ours)

    def refresh(self, id: str) -> None:
        """Bring a transcript's exports up to date, if they lag."""
        with self._library.lock, progress.watching(self._notices):
            if not (note := self._note(id)).exists():
                return
            try:
                with suppress(HTTPException), editing([path := self._library.find(id)]) as edit:
                    edit.refresh(path, load(note))  # unless the transcript has gone
                note.unlink()
            except (SatError, OSError) as error:  # Word may have the DOCX open, for one.
                progress.notice(f"{error}; the exports will follow at the next edit or start.")

    def refresh_all(self) -> None:
        for folder in {entry.path.parent for entry in self._library.entries()}:
            recover(folder)
        for note in self._library.private("lagging").glob("*.json"):
            self.refresh(note.stem)

    def _refresh_soon(self, id: str) -> None:
        if id in self._timers:
            self._timers[id].cancel()
        timer = self._timers[id] = threading.Timer(DELAY, self.refresh, [id])
        timer.daemon = True
        timer.start()

    def _note(self, id: str) -> Path:
        return self._library.private("lagging") / f"{id}.json"
