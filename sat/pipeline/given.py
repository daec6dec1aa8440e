"""Stages done elsewhere: the words, turns, speech regions or x-vectors that the options name."""

import os
from pathlib import Path

from kaldi_stage.types import Diarization, Floats
from sat.formats.ids import pick
from sat.formats.precomputed import read_words
from sat.formats.rttm import read_rttm
from sat.formats.speech import read_speech
from sat.options import Options
from sat.pipeline.job import Job, speaker_count
from sat.speakers.diarizing import Channel, covered
from sat.speakers.xvectors import diarize_xvectors
from sat.transcript import Transcript, Turn, as_turns


def words(job: Job) -> Transcript | None:
    return None if job.options.words is None else read_words(job.options.words)


def turns(job: Job) -> tuple[tuple[Turn, ...], Channel]:
    """The turns, and the mix with those as its speech."""
    known = job.options.turns
    if isinstance(known, str | os.PathLike):
        known = pick(read_rttm(Path(known)), job.id, known, exact=job.among_others)
    known = as_turns(known)
    regions = speech(job)
    if regions is None:
        regions = covered([(turn.start, turn.end) for turn in known], job.samples)
    return known, Channel(job.samples, regions)


def speech(job: Job) -> Floats | None:
    if not job.options.speech:
        return None
    return covered(read_speech(job.options.speech, job.id, exact=job.among_others), job.samples)


def xvectors(job: Job) -> Channel:
    """The mix, with the speakers that its x-vectors have."""
    with job.timing("clustering"):
        found = cluster_xvectors(job.options)
    diarization = pick(found, job.id, Path(job.options.segments or ""), exact=job.among_others)
    regions = covered([turn[:2] for turn in diarization.turns], job.samples)
    return Channel(job.samples, regions, diarization=diarization)


def cluster_xvectors(options: Options) -> dict[str, Diarization]:
    """The speakers of each recording that `--xvectors` and `--segments` describe."""
    assert options.xvectors and options.segments
    rules = options.backend, options.recipe, speaker_count(options)
    return diarize_xvectors(options.xvectors, options.segments, *rules)
