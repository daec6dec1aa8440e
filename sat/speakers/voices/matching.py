"""Give enrolled names to a recording's speakers. A wrong name is worse than none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.types import Diarization, Floats
from sat import progress
from sat.files import StrPath
from sat.layout.guesses import guess_notice
from sat.speakers.voices import store
from sat.speakers.voices.calibration import Calibration, Generic, calibration_for, threshold

MARGIN = 0.5  # standard deviations by which a name must beat the next best
ALIKE = 1.5  # the score above which two voices may well be one person's
NEAR_MISS = 1.0  # standard deviations below the bar, within which a name is offered as a guess
MOST_RELIEF = 0.6  # The bar falls no further, since two people may be alike among unlike others.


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
    """From label to name, for each speaker who is recognised."""
    heard = labelled(diarization)
    names = name_voices(voices, heard)
    mention_guesses(voices, heard, names)
    return names


def labelled(diarization: Diarization) -> dict[str, Floats]:
    heard = np.flatnonzero(diarization.voice_seconds > 0)
    return {str(who + 1): diarization.voices[who] for who in heard}


def mention_guesses(
    voices: Voices, heard: Mapping[str, Floats], names: Mapping[str, str], lead: str = ""
) -> None:
    """Give a notice for each speaker who nearly has a name that nobody else has won."""
    for label, name in name_voices(voices, heard, NEAR_MISS).items():
        if label not in names and name not in names.values() and label.isdecimal():
            progress.notice(lead + guess_notice(label, name))


def name_voices(voices: Voices, heard: Mapping[str, Floats], slack: float = 0) -> dict[str, str]:
    """From label to name, given each label's mean x-vector. `slack` lowers the bar.

    A speaker takes only their best name and a name only its best speaker. An assignment that
    maximised the total would hand a second-best name to half of a speaker who was split in two.
    """
    if not voices.names or not heard:
        return {}
    scores = voices.calibration.scores(np.array(list(heard.values())), voices.vectors)
    bars = threshold(len(voices.names)) + _usual(scores) - slack
    labels: dict[str, str] = {}
    for speaker in np.argsort(-scores.max(axis=1), kind="stable"):
        row = scores[speaker]
        if row.max() > bars[speaker, row.argmax()] and (row > row.max() - MARGIN).sum() == 1:
            labels.setdefault(voices.names[row.argmax()], list(heard)[speaker])
    return {label: name for name, label in labels.items()}


def _usual(scores: Floats) -> Floats:
    """[speakers, names]: what strangers score here, as far as the other pairs show it.

    The calibration assumes the worst, a group of people who sound alike, and so 0. A name's scores
    with the other speakers tell otherwise, and so do a speaker's with the other names. The more
    cautious of the two means counts, each with that 0 as one more score.
    """
    strangers = (scores < scores.max(axis=1, keepdims=True)) | (scores < ALIKE)
    known = scores * strangers
    means = [
        (known.sum(axis, keepdims=True) - known)
        / (strangers.sum(axis, keepdims=True) - strangers + 1)
        for axis in (0, 1)
    ]
    return np.maximum(*means).clip(min=-MOST_RELIEF)
