"""Who spoke when, in two steps, so that Whisper can start as soon as the speech is known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from kaldi_stage.diarizer import assign
from kaldi_stage.kaldi import vad
from kaldi_stage.pieces import Pieces, embed_pieces
from kaldi_stage.recipes import cluster_windows, embed_windows
from kaldi_stage.recipes.speech import keep_to
from kaldi_stage.segmentation import Segmentation, segment
from kaldi_stage.types import RATE, Diarization, Floats, Runner, Samples
from sat.audio.channels import Assign, Mode, choose_sides, share_speakers
from sat.jobs.job import Job, speaker_count
from sat.jobs.loaded import stopping_all
from sat.kaldi import diarize_xvectors, pick
from sat.models.networks import SEGMENTATION
from sat.options import Options
from sat.readers.rttm import read_rttm
from sat.speech import read_speech
from sat.transcript import Source, Turn


@dataclass(frozen=True)
class Side:
    """A signal that is diarized and transcribed by itself: one channel, or the whole mix."""

    samples: Samples
    speech: Floats  # [regions, 2]: seconds
    segmentation: Segmentation | None = None  # The classic recipes have none.
    index: int = 0
    key: int | None = None  # Tells a channel's stored results from the mix's.
    diarization: Diarization | None = None  # Known already, from given x-vectors.

    @property
    def seconds(self) -> float:
        return float(np.diff(self.speech).sum())


@dataclass(frozen=True)
class Analysis:
    """All that the diarizer found in the mix. It holds voiceprints."""

    source: Source
    segmentation: Segmentation
    pieces: Pieces
    diarization: Diarization


def find_speech(job: Job, mixed: bool = False) -> list[Side]:
    """The recording's sides. Words or speech regions that were given are those of the mix."""
    options = job.options
    if options.xvectors:
        return [_side_of_xvectors(job)]
    given = _given_speech(job)
    job.used["embedder"] = job.models.speaker_models.name
    with job.timing("segmentation"):
        mode: Mode = "mix" if mixed or options.speech else options.channels
        signals = choose_sides(job.recording, mode, speaker_count(options))
        sides = []
        for index, samples in enumerate(signals):
            key = index if len(signals) > 1 else None
            speech, segmentation = _speech(job, samples, key, given)
            sides.append(Side(samples, speech, segmentation, index, key))
    return sides


def find_speakers(job: Job, sides: list[Side]) -> list[Diarization]:
    if sides[0].diarization:
        return [sides[0].diarization]
    with job.timing("embedding"):
        assigners = [_embed(job, side) for side in sides]
    with job.timing("clustering"):
        rules = job.options.channels, speaker_count(job.options)
        return job.workers.submit(share_speakers, assigners, *rules).result()


def analyse(job: Job) -> Analysis:
    segmentation = _segment(job, job.samples, None, _given_speech(job))
    pieces = embed_pieces(job.samples, segmentation, job.models.embedder, _embedding(job, None))
    diarization = assign(segmentation, pieces, job.models.backend, speaker_count(job.options))
    return Analysis(job.source, segmentation, pieces, diarization)


def given_turns(job: Job) -> tuple[tuple[Turn, ...], Side]:
    """The turns of `--turns`, and the mix with those as its speech."""
    path = Path(job.options.turns or "")
    turns = pick(read_rttm(path), job.id, path, exact=job.among_others)
    speech = _given_speech(job)
    if speech is None:
        speech = _covered([(turn.start, turn.end) for turn in turns], job.samples)
    return tuple(sorted(turns, key=lambda turn: turn.start)), Side(job.samples, speech)


def to_turns(diarization: Diarization) -> tuple[Turn, ...]:
    return tuple(Turn(start, end, str(who + 1)) for start, end, who in diarization.turns)


def name_reader(job: Job) -> Callable[[Diarization], dict[str, str]]:
    """Gives the enrolled speakers' names. A wrong file of voices is found now, before the work."""
    if not job.options.voices:
        return lambda diarization: {}
    from sat.voices import name_speakers, read_voices

    with stopping_all():
        return partial(name_speakers, read_voices(Path(job.options.voices), job.models.embedder))


def _speech(
    job: Job, samples: Samples, key: int | None, given: Floats | None
) -> tuple[Floats, Segmentation | None]:
    if job.options.recipe != "default":
        return vad.find_speech(samples) if given is None else given, None
    segmentation = _segment(job, samples, key, given)
    return segmentation.speech, segmentation


def _segment(job: Job, samples: Samples, key: int | None, given: Floats | None) -> Segmentation:
    models = job.models
    job.used["segmenter"] = Path(job.options.segmenter or SEGMENTATION.repo).name
    found = segment(samples, models.segmenter, job.runner(key, models.segmenter_hash))
    return found if given is None else keep_to(found, given)


def _embed(job: Job, side: Side) -> Assign:
    """The costly half of diarizing a side. What it returns does the rest, for any count."""
    models, run = job.models, _embedding(job, side.key)
    if side.segmentation is None:
        windows = embed_windows(side.samples, side.speech, models.embedder, run)
        return partial(cluster_windows, windows, models.backend, job.options.recipe)
    pieces = embed_pieces(side.samples, side.segmentation, models.embedder, run)
    return partial(assign, side.segmentation, pieces, models.backend)


def _embedding(job: Job, key: int | None) -> Runner:
    return job.runner(key, job.models.embedder.fingerprint.tobytes())


def _given_speech(job: Job) -> Floats | None:
    if not job.options.speech:
        return None
    return _covered(read_speech(job.options.speech, job.id, exact=job.among_others), job.samples)


def _side_of_xvectors(job: Job) -> Side:
    with job.timing("clustering"):
        found = cluster_xvectors(job.options)
    diarization = pick(found, job.id, job.options.segments or "", exact=job.among_others)
    speech = _covered([turn[:2] for turn in diarization.turns], job.samples)
    return Side(job.samples, speech, diarization=diarization)


def cluster_xvectors(options: Options) -> dict[str, Diarization]:
    """The speakers of each recording that `--xvectors` and `--segments` describe."""
    assert options.xvectors and options.segments
    rules = options.backend, options.recipe, speaker_count(options)
    return diarize_xvectors(options.xvectors, options.segments, *rules)


def _covered(spans: ArrayLike, samples: Samples) -> Floats:
    """[regions, 2]: the disjoint stretches of the audio that the spans cover."""
    regions = np.clip(np.asarray(spans, float).reshape(-1, 2), 0, len(samples) / RATE)
    return vad.merge_regions(regions[regions[:, 1] > regions[:, 0]])
