"""The library's front: three functions, and the object that keeps their models loaded."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sat import pipeline, speakers
from sat.attribution import attribute_words
from sat.audio import Audio
from sat.errors import SatError
from sat.formats.precomputed import read_words
from sat.jobs.job import Job, open_job
from sat.jobs.loaded import Models
from sat.jobs.runner import Workers
from sat.options import File, Options
from sat.readers.rttm import read_rttm
from sat.transcript import Transcript, Turn

Turns = Transcript | File | Iterable[Turn | tuple[float, float, Any]]


class Pipeline:
    """Loads each model on first use and keeps it. Safe to share between threads.

    The keywords are the fields of `sat.Options`. Each call may change those that are about a
    recording, such as `speakers` and `language`, but not those that choose the models.
    """

    def __init__(self, options: Options | None = None, /, **changes: Any) -> None:
        self.options = replace(options or Options(), **changes)
        self.models = Models(self.options)

    def transcribe(self, audio: Audio, **changes: Any) -> Transcript:
        """Who said what in a file, a binary stream, an array, or a list of tracks."""
        return self._transcribe(audio, None, changes)

    def attribute(self, words: Any, audio: Audio, **changes: Any) -> Transcript:
        """Give speakers to words made elsewhere. No Whisper is loaded."""
        return self._transcribe(audio, read_words(words), changes)

    def diarize(self, audio: Audio, **changes: Any) -> Transcript:
        """Who spoke when: a transcript with turns and no words. No Whisper is loaded."""
        with self.open(audio, **changes) as job:
            return pipeline.diarize(job).transcript

    def analyse(self, audio: Audio, **changes: Any) -> speakers.Analysis:
        """The diarizer's own findings: segmentation, pieces with x-vectors, and activity."""
        with self.open(audio, **changes) as job:
            return speakers.analyse(job)

    @contextmanager
    def open(self, audio: Audio, **changes: Any) -> Iterator[Job]:
        """The decoded recording, with workers and stored state, for stages of your own."""
        options = self.options.but(**changes)
        with (
            Workers(self.models.threads) as workers,
            open_job(audio, options, self.models, workers) as job,
        ):
            yield job

    def _transcribe(
        self, audio: Audio, words: Transcript | None, changes: dict[str, Any]
    ) -> Transcript:
        with self.open(audio, **changes) as job:
            transcript = pipeline.transcribe(job, words).transcript
            return pipeline.refine(job, transcript) if job.options.refining else transcript


def transcribe(audio: Audio, **options: Any) -> Transcript:
    """Who said what. The keywords are the fields of `sat.Options`."""
    return Pipeline(**options).transcribe(audio)


def diarize(audio: Audio, **options: Any) -> Transcript:
    """Who spoke when. The keywords are the fields of `sat.Options`."""
    return Pipeline(**options).diarize(audio)


def attribute(
    words: Any, turns: Turns | None = None, *, audio: Audio | None = None, **options: Any
) -> Transcript:
    """Give speakers to precomputed words, from known `turns` or by diarizing `audio`.

    `words` is a transcript of ours, or what openai-whisper, faster-whisper, WhisperX or a Hugging
    Face pipeline gave, as an object or a JSON file. `turns` is a transcript, an RTTM file, or
    (start, end, speaker) items.
    """
    if audio is not None and turns is None:
        return Pipeline(**options).attribute(words, audio)
    if turns is None or audio is not None or options:
        raise TypeError("attribute() takes either turns, or audio with options")
    said, known = read_words(words), _as_transcript(turns)
    attributed = attribute_words(said.words, known.turns)
    return replace(known, words=attributed, language=said.language).rounded()


def _as_transcript(turns: Turns) -> Transcript:
    if isinstance(turns, Transcript):
        return turns
    id = None
    if isinstance(turns, str | os.PathLike):
        recordings = read_rttm(Path(turns))
        if len(recordings) > 1:
            raise SatError(f"{turns}: has the turns of {len(recordings)} recordings, not of one")
        id, turns = next(iter(recordings.items()), (None, []))
    return Transcript(turns=tuple(sorted(map(_as_turn, turns), key=lambda t: t.start)), id=id)


def _as_turn(turn: Turn | tuple[float, float, Any]) -> Turn:
    start, end, speaker = (turn.start, turn.end, turn.speaker) if isinstance(turn, Turn) else turn
    if not 0 <= start <= end < float("inf"):
        raise SatError(f"a turn can't run from {start} to {end} seconds")
    return Turn(float(start), float(end), str(speaker))
