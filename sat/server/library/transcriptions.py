"""From an upload to its transcript. A job is on disk from the moment that it is accepted."""

import filecmp
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from starlette.exceptions import HTTPException

from sat import progress
from sat.errors import SatError
from sat.files import write_atomic
from sat.formats import native
from sat.pipeline.entry import Pipeline
from sat.server import settings as page_settings
from sat.server.jobs import Job, Queue
from sat.server.library.folder import Library, free
from sat.server.library.sounds import Sounds
from sat.store import receipts
from sat.transcript import Transcript

VERSION = 1
EXPORTS = ("srt", "rttm")  # as `sat transcribe` writes
MOST_STARTS = 5  # A recording that brings the server down must not do so at every start.


@dataclass(frozen=True)
class Order:
    """What was asked for. It is kept in `.sat/jobs` until the transcript has been written."""

    recording: str  # its place in the library
    settings: dict[str, str] = field(default_factory=dict)
    added: float = 0.0
    starts: int = 0
    error: str = ""
    version: int = VERSION


class Transcriptions:
    def __init__(self, library: Library, pipeline: Pipeline, queue: Queue, sounds: Sounds) -> None:
        self._library, self._pipeline, self._sounds = library, pipeline, sounds
        self._queue = queue
        self._jobs: dict[str, tuple[Order, Job]] = {}

    def add(self, file: Path, name: str, settings: Mapping[str, str] | None = None) -> str:
        """Move `file` into the library as `name`, and have it transcribed. Returns the job's id.

        A recording that is there already, with no transcript yet, is not kept or queued twice.
        """
        recording = self._library.path_for(name)
        is_there = recording.is_file() and filecmp.cmp(file, recording, shallow=False)
        with self._library.lock:
            if is_there and recording.exists() and not recording.with_suffix(".json").exists():
                file.unlink()
            else:
                self._library.take(file, recording := free(recording))
            place = self._library.place(recording)
            id = next((id for id, (own, _) in self._jobs.items() if own.recording == place), None)
            return self.order(recording, settings or {}, id)

    def order(self, recording: Path, settings: Mapping[str, str], id: str | None = None) -> str:
        """Have a recording in the library transcribed, in place of the job `id` if given."""
        id = id or secrets.token_hex(8)
        order = Order(self._library.place(recording), page_settings.chosen(settings), time.time())
        with self._library.lock:
            self._store(id, order)
            if id in self._jobs:
                self._jobs.pop(id)[1].cancel()
            self._start(id, order)
        return id

    def resume(self) -> None:
        """Take up the jobs that the last server left, in the order in which they came."""
        orders = {}
        for path in self._library.private("jobs").glob("*.json"):
            try:
                orders[path.stem] = order = msgspec.json.decode(path.read_bytes(), type=Order)
            except msgspec.DecodeError as error:
                progress.notice(f"{path}: this job can't be resumed: {error}")
                continue
            if order.version > VERSION:
                raise SatError(f"{path}: written by a newer sat; upgrade")
        for id, order in sorted(orders.items(), key=lambda pair: pair[1].added):
            if order.starts >= MOST_STARTS and not order.error:
                order = replace(order, error=f"The server stopped {order.starts} times during it.")
            self._start(id, order)

    def retry(self, id: str, settings: Mapping[str, str]) -> None:
        with self._library.lock:
            order, job = self.get(id)
            if not job.done():
                raise HTTPException(409, "Only a job that has failed can be tried again.")
            self.order(self._library.folder / order.recording, settings, id)

    def cancel(self, id: str) -> None:
        with self._library.lock:
            self.get(id)[1].cancel()
            self._drop(id)

    def stop(self) -> None:
        """End the work, and leave the jobs for the next start."""
        with self._library.lock:
            for _, job in reversed(self._jobs.values()):  # Otherwise each would start the next.
                job.cancel()

    def get(self, id: str) -> tuple[Order, Job]:
        if (found := self._jobs.get(id)) is None:
            raise HTTPException(404, "This job has finished or been cancelled.")
        return found

    def statuses(self) -> list[dict[str, Any]]:
        return [
            {"id": id, "place": order.recording, "date": order.added, "settings": order.settings}
            | job.status()
            for id, (order, job) in list(self._jobs.items())
        ]

    def _start(self, id: str, order: Order) -> None:
        job = Job("library", partial(self._run, id, order))
        self._jobs[id] = order, job
        if order.error:
            job.set_exception(SatError(order.error))
        else:
            self._queue.add(job)

    def _run(self, id: str, order: Order, job: Job) -> None:
        recording = self._library.folder / order.recording
        self._update(id, replace(order, starts=order.starts + 1), job)
        try:
            keywords = page_settings.checked(order.settings)
            transcript = self._pipeline.transcribe(recording, **keywords)
            with self._library.lock:
                job.check()
                file = _write(transcript, recording)
                self._drop(id)
        except Exception as error:
            cause = str(error).replace(str(recording), recording.name)
            self._update(id, replace(order, error=cause or type(error).__name__), job)
            if isinstance(error, SatError):
                raise SatError(cause) from error
            raise
        with suppress(SatError, OSError):  # The page will ask for it again.
            self._sounds.of(file)

    def _update(self, id: str, order: Order, job: Job) -> None:
        with self._library.lock:
            job.check()
            self._store(id, order)

    def _store(self, id: str, order: Order) -> None:
        write_atomic(self._path(id), msgspec.json.encode(order), private=True)

    def _drop(self, id: str) -> None:
        self._path(id).unlink(missing_ok=True)
        del self._jobs[id]

    def _path(self, id: str) -> Path:
        return self._library.private("jobs") / f"{id}.json"


def _write(transcript: Transcript, recording: Path) -> Path:
    """Beside the recording. A transcript that is there already may have been corrected."""
    file = recording.with_suffix(".json")
    if file.exists() and not _is_of(file, transcript):
        file = free(file)
    if not file.exists():
        write_atomic(file, transcript.render("json"), sources=[recording])
    receipts.export(native.load(file), file, EXPORTS)
    return file


def _is_of(file: Path, transcript: Transcript) -> bool:
    """Whether this very job wrote the file, and was stopped before it could say so."""
    with suppress(SatError):
        stored = native.load(file)
        return (stored.source, stored.run.settings) == (transcript.source, transcript.run.settings)
    return False
