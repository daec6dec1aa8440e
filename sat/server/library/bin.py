"""The bin: what is removed waits in `.sat/bin` until the user restores or deletes it."""

import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from starlette.exceptions import HTTPException

from sat.audio.finder import find_recording
from sat.errors import SatError
from sat.files import file_hash, write_atomic
from sat.formats import native
from sat.runtime import state
from sat.server.library.folder import Library, free
from sat.store.writer import backups, belongings, editing

VERSION = 1


@dataclass(frozen=True)
class Removed:
    place: str  # in the library, of the transcript or of an unfinished job's recording
    date: float
    upload: str | None = None  # the name of the recording that went along
    settings: dict[str, str] | None = None  # of a job
    version: int = VERSION


class Bin:
    """Each item is a folder, with a label and the `files` as they lay."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def items(self) -> dict[str, Removed]:
        """By id, the latest first."""
        found = {}
        for label in self._library.private("bin").glob("*/label.json"):
            with suppress(OSError, msgspec.DecodeError):
                found[label.parent.name] = msgspec.json.decode(label.read_bytes(), type=Removed)
        return dict(sorted(found.items(), key=lambda pair: -pair[1].date))

    def add_transcript(self, file: Path) -> str:
        """With its untouched exports, its backups and its upload. The user's own files stay."""
        along: list[Path] = []
        found: tuple[Path, ...] = ()
        with editing([file]) as edit:
            with suppress(SatError):  # A damaged transcript goes alone.
                along, found = belongings(file), find_recording(edit.load(file))
            recording = next((path for path in found if path.parent == file.parent), None)
            edit.changed[file] = None
            return self._add(file, [file, *along, *backups(file)], recording, None)

    def add_job(self, recording: Path, settings: dict[str, str]) -> str:
        return self._add(recording, [], recording, settings)

    def restore(self, id: str) -> tuple[Path, Removed]:
        """Put an item back or, if its names have been taken since, into a folder there."""
        with self._library.lock:
            removed, item = self._item(id)
            first = self._library.folder / removed.place
            kept = item / "files"
            places = [path.relative_to(kept) for path in kept.rglob("*") if path.is_file()]
            folder = first.parent
            if any((folder / place).exists() for place in places):
                folder = free(folder / "Restored")
            folder.mkdir(parents=True, exist_ok=True)
            with editing([file := folder / first.name]) as edit:
                for place in places:
                    _move(kept / place, folder / place)
                with suppress(SatError):  # It is a job's recording, or is damaged.
                    edit.changed[file] = edit.load(file)
            if removed.upload and Path(removed.upload) in places:
                self._library.claim(folder / removed.upload)
            shutil.rmtree(item)
        return folder / first.name, removed

    def delete(self, id: str) -> None:
        with self._library.lock:
            removed, item = self._item(id)
            with suppress(SatError, OSError):  # The working state holds its words too.
                state.forget(_recording_hash(item / "files" / Path(removed.place).name, removed))
            shutil.rmtree(item)

    def _add(
        self, first: Path, files: list[Path], upload: Path | None, settings: dict[str, str] | None
    ) -> str:
        """The label goes first, so that what a kill interrupts can still be restored."""
        item = self._library.private("bin") / secrets.token_hex(8)
        if upload and (not self._library.is_upload(upload) or self._is_used(upload, first)):
            upload = None
        name = upload.name if upload else None
        label = Removed(self._library.place(first), time.time(), name, settings)
        write_atomic(item / "label.json", msgspec.json.encode(label), private=True)
        if upload:
            self._library.release(upload)
        for path in dict.fromkeys([*files, *filter(None, [upload])]):
            _move(path, item / "files" / path.relative_to(first.parent))
        return item.name

    def _is_used(self, recording: Path, leaving: Path) -> bool:
        """Whether another transcript, even a damaged one, has its sound from this file."""
        mark = file_hash(recording).encode()
        others = (entry.path for entry in self._library.entries() if entry.path != leaving)
        for other in (other for other in others if mark in other.read_bytes()):
            with suppress(SatError):
                if recording not in find_recording(native.load(other)):
                    continue  # It has a copy of its own.
            return True
        return False

    def _item(self, id: str) -> tuple[Removed, Path]:
        if (removed := self.items().get(id)) is None:
            raise HTTPException(404, "This is no longer in the bin.")
        return removed, self._library.private("bin") / id


def _recording_hash(file: Path, removed: Removed) -> str:
    if removed.settings is None:
        source = native.load(file).source
        return source.sha256 if source else ""
    return file_hash(file)


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)
