"""Who spoke when, in two steps, so that the recogniser can start as soon as speech is known."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from kaldi_stage.diarizer import assign
from kaldi_stage.intervals import merge_intervals
from kaldi_stage.kaldi import vad
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.recipes import cluster_windows, embed_windows
from kaldi_stage.recipes.speech import keep_to
from kaldi_stage.segmentation import Segmentation, Segmenter, segment
from kaldi_stage.types import RATE, Diarization, Floats, Runner, Samples
from sat.speakers.channels import Assign
from sat.speakers.networks import SpeakerModels
from sat.transcript import Turn


@dataclass(frozen=True)
class Channel:
    """A signal that is diarized and transcribed by itself: one channel, or the whole mix."""

    samples: Samples
    speech: Floats  # [regions, 2]: seconds
    segmentation: Segmentation | None = None  # The classic recipes have none.
    key: int | None = None  # Tells a channel's stored results from the mix's.
    diarization: Diarization | None = None  # Known already, from given x-vectors.

    @property
    def seconds(self) -> float:
        return float(np.diff(self.speech).sum())


def find_speech(
    samples: Samples, segmenter: Segmenter | None, run: Runner, given: Floats | None = None
) -> Channel:
    """By the network or, with none, by energy. Where regions are `given`, only those count."""
    if segmenter is None:
        return Channel(samples, vad.find_speech(samples) if given is None else given)
    found = segment(samples, segmenter, run)
    found = found if given is None else keep_to(found, given)
    return Channel(samples, found.speech, found)


def embed(channel: Channel, models: SpeakerModels, recipe: str, run: Runner) -> Assign:
    """The costly half of diarizing a channel. What it returns does the rest, for any count."""
    if channel.segmentation is None:
        windows = embed_windows(channel.samples, channel.speech, models.embedder, run)
        return partial(cluster_windows, windows, models.backend, recipe)
    pieces = embed_pieces(channel.samples, channel.segmentation, models.embedder, run)
    return partial(assign, channel.segmentation, pieces, models.backend)


def to_turns(diarization: Diarization) -> tuple[Turn, ...]:
    return tuple(Turn(start, end, str(who + 1)) for start, end, who in diarization.turns)


def covered(spans: ArrayLike, samples: Samples) -> Floats:
    """[regions, 2]: the disjoint stretches of the audio that the spans cover."""
    regions = np.clip(np.asarray(spans, float).reshape(-1, 2), 0, len(samples) / RATE)
    return np.reshape(merge_intervals(regions[regions[:, 1] > regions[:, 0]]), (-1, 2))
