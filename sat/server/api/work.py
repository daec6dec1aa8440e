"""Transcribing for the API: a bounded queue, and work that stops when its client goes."""

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from io import BytesIO
from typing import Any

import numpy as np

from kaldi_stage.types import Floats
from sat import progress
from sat.errors import SatError
from sat.options import Options
from sat.pipeline import offline, stages
from sat.pipeline.entry import Pipeline
from sat.server.api.errors import ApiError, about
from sat.server.api.request import REFERENCES, TranscriptionRequest, Upload
from sat.server.api.response import Answer
from sat.speakers.voices import Voices, name_speakers
from sat.speakers.voices.calibration import calibration_for

PLACES = 32  # requests that are uploading, waiting or being worked on
LONGEST_RETRY = 60  # seconds; clients give up on a much longer one


class HungUp(BaseException):
    """Unwinds a request's work as Ctrl-C would."""


class Ticket(progress.Watcher):
    """One request in the queue."""

    answer: Future[Answer]
    _wanted = True

    def cancel(self) -> None:
        self._wanted = False
        self.answer.cancel()

    @contextmanager
    def task(
        self, label: str, total: float | None, unit: progress.Unit
    ) -> Iterator[progress.Advance]:
        def check(amount: float) -> None:
            if not self._wanted:
                raise HungUp

        check(0)
        yield check

    def notice(self, text: str) -> None:
        """They go to the client, with the transcript."""


class Queue:
    """As many requests are worked on as the pipeline has threads, since short clips use one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._places = threading.BoundedSemaphore(PLACES)
        self._executor = ThreadPoolExecutor(pipeline.models.threads, "sat api")
        self._latest_seconds = 1.0

    def enter(self) -> ExitStack:
        """A place, which is given up when the stack is closed."""
        if not self._places.acquire(blocking=False):
            wait = min(math.ceil(self._latest_seconds), LONGEST_RETRY)
            message = f"{PLACES} requests are in hand already. Try again in {wait} s."
            raise ApiError(429, message, None, "rate_limit_exceeded", {"Retry-After": str(wait)})
        place = ExitStack()
        place.callback(self._places.release)
        return place

    def submit(self, request: TranscriptionRequest, place: ExitStack) -> Ticket:
        """The place is held until the work has really stopped."""
        ticket, held = Ticket(), place.pop_all()
        ticket.answer = self._executor.submit(self._work, request, ticket)
        ticket.answer.add_done_callback(lambda _: held.close())
        return ticket

    def _work(self, request: TranscriptionRequest, ticket: Ticket) -> Answer:
        start = time.monotonic()
        with progress.watching(ticket):
            answer = transcribe(self._pipeline, request)
        self._latest_seconds = time.monotonic() - start
        return answer


def transcribe(pipeline: Pipeline, request: TranscriptionRequest) -> Answer:
    with about(REFERENCES):
        vectors = [_voice(pipeline, name, clip) for name, clip in request.references.items()]
    audio: Any = request.audio
    with ExitStack() as stack:
        with about("file"):
            job = stack.enter_context(pipeline.open(audio, request.options))
        result = offline.transcribe(job)
    if not vectors or result.diarization is None:
        return Answer(request, result.transcript, {})
    calibration = calibration_for(pipeline.models.embedder)
    known = Voices(tuple(request.references), np.array(vectors), calibration)
    return Answer(request, result.transcript, name_speakers(known, result.diarization))


def _voice(pipeline: Pipeline, name: str, clip: bytes) -> Floats:
    audio: Any = Upload(f"The reference for {name}", BytesIO(clip))
    with pipeline.open(audio, Options(speakers=1, state=False)) as job:
        found = stages.analyse(job).diarization
    if not found.voice_seconds.sum():
        raise SatError(f"{audio.name}: holds no speech")
    return found.voices[0]
