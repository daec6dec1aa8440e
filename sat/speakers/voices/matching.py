"""Give enrolled names to a recording's speakers. A wrong name is worse than none."""

from dataclasses import dataclass

import numpy as np

from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.types import Diarization, Floats
from sat import progress
from sat.files import StrPath
from sat.speakers.voices import store
from sat.speakers.voices.calibration import Calibration, Generic, calibration_for, threshold

MARGIN = 0.5  # standard deviations by which a name must beat the next best


@dataclass(frozen=True, eq=False)
class Voices:
    names: tuple[str, ...]
    vectors: Floats  # [names, dim]
    calibration: Calibration


def read_voices(path: StrPath, embedder: SpeakerNetwork) -> Voices:
    """The enrolled voices, which must have been made with this network."""
    stored = store.load(path)
    stored.check_network(embedder, path)
    calibration = calibration_for(embedder)
    if isinstance(calibration, Generic):
        progress.notice(
            "This speaker network has no calibration: only very close voices are named."
        )
    vectors = np.array([store.combine(prints) for prints in stored.voices.values()])
    return Voices(tuple(stored.voices), vectors, calibration)


def name_speakers(voices: Voices, diarization: Diarization) -> dict[str, str]:
    """From label to name, for each speaker who is recognised.

    A speaker takes only their best name and a name only its best speaker. An assignment that
    maximised the total would hand a second-best name to half of a speaker who was split in two.
    """
    heard = np.flatnonzero(diarization.voice_seconds > 0)
    if not voices.names or not len(heard):
        return {}
    scores = voices.calibration.scores(diarization.voices[heard], voices.vectors)
    bar = threshold(len(voices.names))
    labels: dict[str, str] = {}
    for speaker in np.argsort(-scores.max(axis=1), kind="stable"):
        row = scores[speaker]
        if row.max() > bar and (row > row.max() - MARGIN).sum() == 1:
            labels.setdefault(voices.names[row.argmax()], str(heard[speaker] + 1))
    return {label: name for name, label in labels.items()}
