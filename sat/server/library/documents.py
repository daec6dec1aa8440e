"""Saving edits to a transcript's JSON, never over a change unseen, and having exports follow."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.exceptions import HTTPException

from sat import progress
from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import native
from sat.server.library.folder import Library
from sat.store.transactions import content_hash, locked, recover, transaction
from sat.store.writer import editing
from sat.transcript import Transcript

DELAY = 1.0  # seconds from an edit to its exports, so that a run of edits is exported once


@dataclass(frozen=True)
class Stored:
    revision: str
    transcript: Transcript


def revision_of(path: Path) -> str:
    recover(path.parent)
    return content_hash(path.read_bytes())


def read(path: Path) -> Stored:
    """The revision is taken first: a change in between then shows as a conflict, and is kept."""
    return Stored(revision_of(path), native.load(path))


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
        self._due: set[str] = set()
        self._notices = _EachOnce()

    def save(self, id: str, transcript: Transcript, based_on: str) -> str | None:
        """The new revision, or None if the file has changed since the revision `based_on`."""
        content, path = transcript.render("json"), self._library.find(id)
        with transaction([path.parent, path.resolve().parent]) as change:
            earlier = self._library.find(id).read_bytes()  # It may have gone while we waited.
            if earlier != content:  # Or else this is a save made again after its reply was lost.
                if content_hash(earlier) != based_on:
                    return None
                if not self._note(id).exists():
                    write_atomic(self._note(id), earlier, private=True)
                self._refresh_soon(id)
                change.write(path, content, based_on)
        return content_hash(content)

    def refresh(self, id: str) -> None:
        """Bring a transcript's exports up to date, if they lag."""
        with self._library.lock, progress.watching(self._notices):
            self._due.discard(id)
            if not (note := self._note(id)).exists():
                return
            try:
                with suppress(HTTPException):  # The transcript has gone.
                    with editing([path := self._library.find(id)]) as edit:
                        edit.refresh(path, native.load(note))
                        revision = revision_of(path)
                    with locked([path.parent]):
                        if revision_of(path) == revision:
                            note.unlink()
                    return
                note.unlink()
            except (SatError, OSError) as error:  # Word may have the DOCX open, for one.
                progress.notice(f"{error}; the exports will follow at the next edit or start.")

    def refresh_all(self) -> None:
        for folder in {entry.path.parent for entry in self._library.entries()}:
            recover(folder)
        for note in self._library.private("lagging").glob("*.json"):
            self.refresh(note.stem)

    def _refresh_soon(self, id: str) -> None:
        if id not in self._due:
            self._due.add(id)
            timer = threading.Timer(DELAY, self.refresh, [id])
            timer.daemon = True
            timer.start()

    def _note(self, id: str) -> Path:
        return self._library.private("lagging") / f"{id}.json"
