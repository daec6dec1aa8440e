"""What the home page shows of the transcripts: a row for each, and the hits of a search."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sat.editor.doubts import places_to_check
from sat.errors import SatError
from sat.formats.imports.transcripts import load
from sat.server.library.folder import Entry, Library
from sat.study.searching import matches, pattern
from sat.transcript import Transcript, Word

PAGE = 25  # rows. Only those that are shown are read, so a large library opens as a small one.
SEARCH_SLICE = 0.2  # seconds of searching for each reply, so that hits show as they are found
MOST_HITS = 200  # in one transcript
HIT = ("word", "start", "speaker", "text", "span")


def rows(library: Library, count: int = PAGE) -> dict[str, Any]:
    entries = library.entries()
    shown = [_heading(library, entry) | _details(entry) for entry in entries[:count]]
    return {"transcripts": shown, "total": len(entries), "version": _version(entries)}


def search(library: Library, text: str, after: str = "") -> dict[str, Any]:
    """The next transcripts with `text` in their words or title, `after` a reply's `next`."""
    wanted, found = pattern(text), list[dict[str, Any]]()
    entries = _following(everything := library.entries(), after)
    reply = {"found": found, "version": _version(everything)}
    deadline = time.monotonic() + SEARCH_SLICE
    for done, entry in enumerate(entries, 1):
        with suppress(SatError):  # Its row in the list says what is wrong with it.
            title = Word(library.place(entry.path).rpartition(".")[0], 0, 0)
            if (hits := matches(wanted, entry.path)) or matches(wanted, Transcript((title,))):
                shown = [{key: getattr(hit, key) for key in HIT} for hit in hits[:MOST_HITS]]
                found.append(_heading(library, entry) | {"hits": shown, "count": len(hits)})
        if done < len(entries) and (time.monotonic() > deadline or len(found) == PAGE):
            return reply | {"next": _position(entry)}
    return reply | {"next": None}


def _version(entries: Sequence[Entry]) -> str:
    """It changes whenever any transcript does, which tells the page to search again."""
    return str(hash(tuple(entries)))


def _position(entry: Entry) -> str:
    """Text that rises down the list. Unlike a count, it holds while the list changes."""
    return f"{2**64 - entry.changed:021}{entry.id}"


def _following(entries: Sequence[Entry], after: str) -> list[Entry]:
    return [entry for entry in entries if _position(entry) > after]


def _heading(library: Library, entry: Entry) -> dict[str, Any]:
    return {"id": entry.id, "place": library.place(entry.path), "date": entry.changed / 1e9}


@lru_cache(1 << 14)
def _details(entry: Entry) -> dict[str, Any]:
    try:
        transcript = load(entry.path)
    except SatError as error:
        return {"state": "damaged", "error": str(error).replace(str(entry.path), entry.path.name)}
    return {
        "state": "done",
        "length": transcript.duration,
        "speakers": transcript.speakers,
        "places": places_to_check(transcript),
        "notices": transcript.run.notices,
    }
