"""From an upload to its transcript. A job is on disk from the moment that it is accepted."""

import secrets
import shutil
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
from sat.audio.finder import remember_recording
from sat.errors import SatError, SetupError
from sat.files import write_atomic
from sat.formats import native
from sat.formats.imports.transcripts import is_captions
from sat.models.catalogue import kind_of
from sat.pipeline.aligning import read_text, timed
from sat.pipeline.entry import Pipeline
from sat.server import settings as page_settings
from sat.server.jobs import Job, Queue
from sat.server.library.folder import Library, free
from sat.server.library.sounds import Sounds
from sat.server.meter import CAREFUL, RECORDING
from sat.store.writer import editing, export
from sat.transcript import Transcript

VERSION = 2  # It adds `text`, and a job without one is still written as version 1.
EXPORTS = ("srt", "rttm")  # as `sat transcribe` writes
MOST_STARTS = 5  # A recording that brings the server down must not do so at every start.


@dataclass(frozen=True)
class Order:
    """What was asked for. It is kept in `.sat/jobs` until the transcript has been written."""

    recording: str  # its place in the library
    settings: dict[str, str] = field(default_factory=dict)
    added: float = 0.0
    starts: int = 0  # that the server did not survive
    error: str = ""
    again: bool = False  # It had a transcript already, and is to get another.
    text: str = ""  # the name of a typed text or captions, kept in a folder named for the job
    version: int = 1


class Transcriptions:
    def __init__(self, library: Library, pipeline: Pipeline, queue: Queue, sounds: Sounds) -> None:
        self._library, self._pipeline, self._sounds = library, pipeline, sounds
        self._queue = queue
        self._jobs: dict[str, tuple[Order, Job]] = {}

    def add(self, file: Path, name: str, settings: Mapping[str, str] | None = None) -> str:
        """Move `file` into the library as `name`, and have it transcribed. Returns the job's id."""
        with self._library.lock:
            self._library.take(file, recording := free(self._library.path_for(name)))
            return self.order(recording, settings or {})

    def order(self, recording: Path, settings: Mapping[str, str]) -> str:
        """Have a recording in the library transcribed. It has one job at most: the latest."""
        place, again = self._library.place(recording), recording.with_suffix(".json").exists()
        order = Order(place, page_settings.chosen(settings), time.time(), again=again)
        with self._library.lock:
            id = self.ids().get(recording) or secrets.token_hex(8)
            if id in self._jobs:
                earlier, job = self._jobs[id]
                if earlier.settings == order.settings and not job.done():
                    return id
                order = replace(order, text=earlier.text, version=earlier.version)
            self._restart(id, order)
        return id

    def add_text(self, id: str, file: Path, name: str) -> None:
        """Move a typed text or captions into a job, which starts again with it."""
        with self._library.lock:
            order = replace(self.get(id)[0], text=name, version=VERSION)
            self._text(id, order).parent.mkdir(exist_ok=True)
            file.replace(self._text(id, order))
            self._restart(id, order)

    def ids(self) -> dict[Path, str]:
        """Each job's, by its recording."""
        jobs = self._jobs.copy()
        return {self._library.folder / order.recording: id for id, (order, _) in jobs.items()}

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
            self.order(self._library.folder / order.recording, settings)

    def cancel(self, id: str) -> None:
        with self._library.lock:
            self.get(id)[1].cancel()
            self._drop(id)

    def stop(self) -> None:
        """Leave the jobs for the next start, without counting this one against them."""
        with self._library.lock, suppress(SatError):
            for id, (order, job) in reversed(self._jobs.items()):  # Or each would start the next.
                if job.cancel() and job.started:
                    self._store(id, order)

    def get(self, id: str) -> tuple[Order, Job]:
        if (found := self._jobs.get(id)) is None:
            raise HTTPException(404, "This job has finished or been cancelled.")
        return found

    def statuses(self) -> list[dict[str, Any]]:
        return [
            {"id": id, "place": order.recording, "date": order.added, "settings": order.settings}
            | {"text": order.text}
            | job.status()
            for id, (order, job) in list(self._jobs.items())
        ]

    def _restart(self, id: str, order: Order) -> None:
        self._store(id, order)
        if id in self._jobs:
            self._jobs.pop(id)[1].cancel()
        self._start(id, order)

    def _start(self, id: str, order: Order) -> None:
        stages = CAREFUL if kind_of(self._pipeline.options.model) == "careful" else RECORDING
        job = Job("library", partial(self._run, id, order), stages)
        self._jobs[id] = order, job
        if order.error:
            job.set_exception(SatError(order.error))
        else:
            self._queue.add(job)

    def _run(self, id: str, order: Order, job: Job) -> None:
        recording = self._library.folder / order.recording
        self._update(id, replace(order, starts=order.starts + 1), job)
        try:
            transcript = self._transcribe(recording, order, self._text(id, order))
            with self._library.lock:
                job.check()
                file = _write(transcript, recording, order.again)
                self._drop(id)
        except Exception as error:
            cause = str(error).replace(str(recording), recording.name)
            self._update(id, replace(order, error=cause or type(error).__name__), job)
            if isinstance(error, SatError):
                raise SatError(cause) from error
            raise
        with suppress(SatError, OSError):  # The page will ask for it again.
            self._sounds.of(file)

    def _transcribe(self, recording: Path, order: Order, text: Path) -> Transcript:
        """Captions with names only name our speakers. Any other text keeps its own words."""
        pipeline, keywords = self._pipeline, page_settings.checked(order.settings)
        if not order.text:
            return pipeline.transcribe(recording, **keywords)
        passages = read_text(text)
        if is_captions(text) and any(passage.speaker for passage in passages):
            keywords["captions"] = text
            return pipeline.transcribe(recording, **keywords)
        try:
            return timed(passages, text.name, recording, pipeline, pipeline.options.but(**keywords))
        except SetupError:
            raise
        except SatError as error:  # If the recording is at fault and not the text, this fails too.
            own = pipeline.transcribe(recording, **keywords)
            notices = (f"{error}, so it was not used", *own.run.notices)
            return replace(own, run=replace(own.run, notices=notices))

    def _update(self, id: str, order: Order, job: Job) -> None:
        with self._library.lock:
            job.check()
            self._store(id, order)

    def _store(self, id: str, order: Order) -> None:
        write_atomic(self._path(id), msgspec.json.encode(order), private=True)

    def _drop(self, id: str) -> None:
        self._path(id).unlink(missing_ok=True)
        shutil.rmtree(self._path(id).with_suffix(""), ignore_errors=True)
        del self._jobs[id]

    def _path(self, id: str) -> Path:
        return self._library.private("jobs") / f"{id}.json"

    def _text(self, id: str, order: Order) -> Path:
        return self._library.private("jobs") / id / order.text


def _write(transcript: Transcript, recording: Path, again: bool) -> Path:
    """Beside the recording, and over no file: one that is there may have been corrected."""
    file = recording.with_suffix(".json")
    with editing([file]) as edit:
        if again or not _is_of(file, transcript):
            edit.save(file := free(file) if file.exists() else file, transcript)
    if transcript.source:
        remember_recording(file.parent, [recording], transcript.source.sha256)
    export(file, [format for format in EXPORTS if not file.with_suffix(f".{format}").exists()])
    return file


def _is_of(file: Path, transcript: Transcript) -> bool:
    """Whether this very job wrote the file, and was stopped before it could say so."""
    with suppress(SatError):
        stored = native.load(file)
        return (stored.source, stored.run.settings) == (transcript.source, transcript.run.settings)
    return False
