"""Stages done elsewhere: the words, turns, speech regions or x-vectors that the options name."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from kaldi_stage.types import Diarization, Floats
from sat import progress
from sat.errors import SatError
from sat.formats.ids import pick
from sat.formats.imports.words import read_words
from sat.formats.rttm import read_rttm
from sat.formats.speech import read_speech
from sat.options import Options
from sat.pipeline.job import Job, speaker_count
from sat.speakers.diarizing import Channel, covered
from sat.speakers.xvectors import diarize_xvectors
from sat.transcript import Source, Transcript, Turn, as_turns

SLACK = 2.0  # seconds by which two tools may differ on a recording's length
MOST_TIMES = 5  # the recording's length; times in other units run a hundred times further or more
FAR = 30.0  # seconds past the end; not even Whisper, filling its last window, writes further


def words(job: Job) -> Transcript | None:
    if job.options.words is None:
        return None
    said = read_words(job.options.words, job.id, exact=job.among_others)
    where, own = _name(job.options.words, "words"), job.source
    if (source := said.source) and source.sha256 != own.sha256:
        if abs(source.duration - own.duration) > SLACK:
            lengths = f"of {source.duration:.0f} s, but {own.name} lasts {own.duration:.0f} s"
            raise SatError(f"{where}: made from a recording {lengths}")
        progress.notice(
            f"{Path(where).name}: made from {source.name}, whose hash is not that of {own.name};"
            " the words are right only if both hold the same sound"
        )
    check_times([(word.start, word.end) for word in said.words], own, where)
    return said


def captions(job: Job) -> Callable[[Transcript], Transcript]:
    """Gives speakers the names in the captions. A wrong file is found now, before the work."""
    path = Path(job.options.captions) if job.options.captions else None
    if not path:
        return lambda transcript: transcript
    from sat.aligning.captions import read_named_captions, with_caption_names

    if not (passages := read_named_captions(path, Path(job.source.name).stem)):
        return lambda transcript: transcript
    return partial(with_caption_names, passages=passages, name=path.name)


def turns(job: Job) -> tuple[tuple[Turn, ...], Channel]:
    """The turns, and the mix with those as its speech."""
    known = job.options.turns
    if isinstance(known, str | os.PathLike):
        known = pick(read_rttm(Path(known)), job.id, known, exact=job.among_others)
    known = as_turns(known)
    end = job.source.duration
    if check_times(
        [(t.start, t.end) for t in known], job.source, _name(job.options.turns, "turns")
    ):
        known = tuple(replace(t, end=min(t.end, end)) for t in known if t.start < end)
    regions = speech(job)
    if regions is None:
        regions = covered([(turn.start, turn.end) for turn in known], job.samples)
    return known, Channel(job.samples, regions)


def speech(job: Job) -> Floats | None:
    if not job.options.speech:
        return None
    regions = read_speech(job.options.speech, job.id, exact=job.among_others)
    check_times(regions, job.source, os.fspath(job.options.speech))
    return covered(regions, job.samples)


def xvectors(job: Job) -> Channel:
    """The mix, with the speakers that its x-vectors have."""
    with job.timing("clustering"):
        found = cluster_xvectors(job.options)
    diarization = pick(found, job.id, Path(job.options.segments or ""), exact=job.among_others)
    spans = [turn[:2] for turn in diarization.turns]
    check_times(spans, job.source, _name(job.options.segments, "segments"))
    return Channel(job.samples, covered(spans, job.samples), diarization=diarization)


def check_times(spans: ArrayLike, source: Source, where: str) -> bool:
    """Refuse [n, 2] times that can't be this recording's. If some outlast it, say so."""
    starts, ends = np.asarray(spans, float).reshape(-1, 2).T
    if not len(ends) or ends.max() <= source.duration + SLACK:
        return False
    misfit = f"its times run to {ends.max():.0f} s, but {source.name} lasts {source.duration:.0f} s"
    if starts.max() > MOST_TIMES * source.duration + FAR or starts.min() >= source.duration:
        raise SatError(f"{where}: {misfit}; are they in seconds, and of this recording?")
    progress.notice(f"{Path(where).name}: {misfit}")
    return True


def _name(given: object, option: str) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else option


def cluster_xvectors(options: Options) -> dict[str, Diarization]:
    """The speakers of each recording that `--xvectors` and `--segments` describe."""
    assert options.xvectors and options.segments
    rules = options.backend, options.recipe, speaker_count(options)
    return diarize_xvectors(options.xvectors, options.segments, *rules)
