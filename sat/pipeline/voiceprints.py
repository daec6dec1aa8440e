"""The voices of a finished transcript's speakers, heard again in its recording."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kaldi_stage.embedding import SpeakerNetwork, unit
from kaldi_stage.segmentation import runs
from kaldi_stage.types import RATE, Floats, ModelError, Runner, Samples, run_in_turn
from sat.audio import Audio, Recording, open_recording
from sat.audio.finder import find_recording
from sat.errors import SatError, as_sat_error
from sat.transcript import Transcript, Turn, Word

MOST_SECONDS = 120.0  # taken of one speaker
PIECE_SECONDS = (0.4, 2.5)  # about the range of the diarizer's own pieces
STEP = 0.02  # seconds


class Voice(NamedTuple):
    vector: Floats  # the mean of their unit x-vectors
    seconds: float
    source: str  # the recording's SHA-256


def voices_in(
    transcript: Transcript,
    speakers: Iterable[str],
    embedder: SpeakerNetwork,
    run: Runner,
    audio: Sequence[Audio] = (),
    sample_rate: float = RATE,
    most: float = MOST_SECONDS,
) -> dict[str, Voice]:
    """Each of these speakers who ever talks alone. Without `audio`, the recording is looked for."""
    if not (files := audio or find_recording(transcript)):
        name = f" {transcript.source.name}" if transcript.source else ""
        raise SatError(f"its recording{name} was not found, and voices are taken from it")
    spans = {speaker: solo_spans(transcript, speaker, most) for speaker in speakers}
    with _recording_of(transcript, files, sample_rate) as recording, as_sat_error(ModelError):
        return {
            speaker: Voice(
                mean_voice(recording.samples, own, embedder, run),
                float(np.diff(own).sum()),
                recording.source.sha256,
            )
            for speaker, own in spans.items()
            if len(own)
        }


@contextmanager
def _recording_of(
    transcript: Transcript, files: Sequence[Any], sample_rate: float
) -> Iterator[Recording]:
    """`files` opened as the transcript's job opened them, if they are what it heard."""
    track = transcript.run.settings.get("track")
    with open_recording(
        files if len(files) > 1 else files[0], track=track, sample_rate=sample_rate
    ) as recording:
        heard = recording.source
        if transcript.source and transcript.source.sha256 != heard.sha256:
            raise SatError(f"{heard.name}: not the recording that the transcript was made from")
        if replace(transcript, source=None).duration > heard.duration + 1:
            raise SatError(f"{heard.name}: ends before the transcript does")
        yield recording


def solo_spans(transcript: Transcript, speaker: str, most: float = MOST_SECONDS) -> Floats:
    """[pieces, 2]: up to `most` seconds in which no turn or word is anyone else's."""
    timed: list[Turn | Word] = [*transcript.turns, *transcript.words]
    frames = round(max(span.end for span in timed) / STEP) + 1

    def covered(spans: Iterable[Turn | Word]) -> Any:
        mask = np.zeros(frames, bool)
        for span in spans:
            mask[round(span.start / STEP) : round(span.end / STEP)] = True
        return mask

    own = covered(span for span in transcript.turns or timed if span.speaker == speaker)
    alone = own & ~covered(span for span in timed if span.speaker != speaker)
    pieces = []
    for start, end in runs(alone) * STEP:
        edges = np.linspace(start, end, int(np.ceil((end - start) / PIECE_SECONDS[1])) + 1)
        pieces += list(pairwise(edges)) if end - start >= PIECE_SECONDS[0] else []
    spans = np.array(pieces).reshape(-1, 2)
    spans = spans[np.argsort(spans[:, 0] - spans[:, 1], kind="stable")]  # The longest are surest.
    return spans[np.cumsum(np.diff(spans)) <= most]


def mean_voice(
    samples: Samples, spans: Floats, embedder: SpeakerNetwork, run: Runner = run_in_turn
) -> Floats:
    """As the diarizer describes a speaker: the duration-weighted mean of unit x-vectors."""
    bounds = np.rint(spans * RATE).astype(int).tolist()
    vectors = list(run("embedding", lambda span: embedder(samples[span[0] : span[1]]), bounds))
    return np.asarray(np.average(unit(np.array(vectors)), axis=0, weights=np.diff(spans)[:, 0]))
