"""The one way in, for the library, the command, batches, Ray and the server."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from kaldi_stage.types import ModelError
from sat import progress
from sat.audio import Audio, open_recording
from sat.errors import SatError, as_sat_error
from sat.formats.imports.words import read_words
from sat.formats.rttm import read_rttm
from sat.options import AttributeKeywords, CallKeywords, Keywords, Options, RecordingKeywords
from sat.pipeline import offline, stages
from sat.pipeline.job import Job
from sat.pipeline.models import Models
from sat.pipeline.offline import Result
from sat.runtime.state import Store
from sat.runtime.stopwatch import Stopwatch
from sat.runtime.workers import Pool, Workers
from sat.speakers.attribution import attribute_words
from sat.speakers.voices import Voices
from sat.speakers.voices.calibration import calibration_for
from sat.text.languages import check_language
from sat.transcript import Transcript, Turns, as_turns


class Pipeline:
    """Loads each model on first use and keeps it. Threads may share it, and so share its cores.

    The keywords are the fields of `sat.Options`. Each call may change those that are about a
    recording, such as `speakers` and `language`, but not those that choose the models.
    """

    def __init__(self, options: Options | None = None, /, **changes: Unpack[Keywords]) -> None:
        if not isinstance(options, Options | None):
            raise TypeError(f"options must be a sat.Options, not {options!r:.40}")
        self.options = replace(options or Options(), **changes)
        self.models = Models(self.options)
        self._pool = Pool(self.models.threads)

    def transcribe(self, audio: Audio, **changes: Unpack[RecordingKeywords]) -> Transcript:
        """Who said what in a file, bytes, a binary stream, an array, or a list of tracks."""
        with self.open(audio, self.options.but(**changes)) as job:
            return self.run(job).transcript

    def attribute(self, words: Any, audio: Audio, **changes: Unpack[CallKeywords]) -> Transcript:
        """Give speakers to words made elsewhere. No recogniser is loaded."""
        return self.transcribe(audio, words=read_words(words), **changes)

    def diarize(self, audio: Audio, **changes: Unpack[RecordingKeywords]) -> Transcript:
        """Who spoke when: a transcript with turns and no words. No recogniser is loaded."""
        with self.open(audio, self.options.but(**changes)) as job:
            return self.run(job, with_words=False).transcript

    def analyse(self, audio: Audio, **changes: Unpack[RecordingKeywords]) -> stages.Analysis:
        """The diarizer's own findings: segmentation, pieces with x-vectors, and activity."""
        with self.open(audio, self.options.but(**changes)) as job:
            return stages.analyse(job)

    def voices(self, clips: Mapping[str, Audio]) -> Voices:
        """Voices to name speakers with, from one clip of each person alone. Nothing is stored."""
        vectors = []
        for clip in clips.values():
            with self.open(clip, Options(speakers=1, state=False)) as job:
                found = stages.analyse(job).diarization
            if not found.voice_seconds.sum():
                raise SatError(f"{job.source.name}: holds no speech")
            vectors.append(found.voices[0])
        return Voices(tuple(clips), np.array(vectors), calibration_for(self.models.embedder))

    def run(
        self,
        job: Job,
        with_words: bool = True,
        on_draft: Callable[[Result], object] = lambda draft: None,
    ) -> Result:
        """Transcribe or diarize a job from `open`. `on_draft` gets the result before refinement."""
        return offline.transcribe(job, on_draft) if with_words else offline.diarize(job)

    def workers(self) -> Workers:
        """A share in the pipeline's threads, as a context manager."""
        return Workers(self._pool)

    @contextmanager
    def open(
        self,
        audio: Audio,
        options: Options | None = None,
        id: str | None = None,
        among_others: bool = False,
    ) -> Iterator[Job]:
        """The decoded recording as a job. No model is fetched for a file that can't be read."""
        options = options or self.options
        options = replace(options, language=check_language(options.language))
        decode = partial(open_recording, track=options.track, sample_rate=options.sample_rate)
        with ExitStack() as stack:
            enter, timing = stack.enter_context, Stopwatch()
            enter(as_sat_error(ModelError))
            workers, notices = enter(self.workers()), enter(progress.recording())
            with timing("decoding"):
                recording = enter(workers.submit(decode, audio).result())
            source = recording.source
            if isinstance(audio, str | os.PathLike) and str(audio) != "-" and Path(audio).is_file():
                source = replace(source, path=Path(audio).absolute())
            store = enter(closing(Store(source.sha256))) if options.state else None
            id = id or Path(source.name).stem
            parts = self.models, workers, store, timing, notices
            yield Job(recording, source, options, *parts, id, among_others)


def transcribe(audio: Audio, **options: Unpack[Keywords]) -> Transcript:
    """Who said what. The keywords are the fields of `sat.Options`."""
    return Pipeline(**options).transcribe(audio)


def diarize(audio: Audio, **options: Unpack[Keywords]) -> Transcript:
    """Who spoke when. The keywords are the fields of `sat.Options`."""
    return Pipeline(**options).diarize(audio)


def attribute(
    words: Any,
    turns: Turns | None = None,
    *,
    audio: Audio | None = None,
    **options: Unpack[AttributeKeywords],
) -> Transcript:
    """Give speakers to precomputed words, from known `turns` or by diarizing `audio`.

    `words` is a transcript of ours or what another recogniser gave, as an object or a file.
    `turns` is a transcript, an RTTM file, or turns as tuples or dicts.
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
    return Transcript(turns=as_turns(turns), id=id)
