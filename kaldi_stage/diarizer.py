"""The diarizer: segment, embed the pieces, cluster them, and return to frames."""

import numpy as np

from kaldi_stage.backend import Backend
from kaldi_stage.clustering import Evidence, cluster, place
from kaldi_stage.embedding import unit
from kaldi_stage.links import link_pieces
from kaldi_stage.overlap import pair_odds
from kaldi_stage.pieces import Pieces
from kaldi_stage.resegmentation import find_turns, speaker_activity
from kaldi_stage.segmentation import FRAME_SECONDS, Segmentation
from kaldi_stage.types import ANY_COUNT, Diarization, Floats, SpeakerCount


def assign(
    segmentation: Segmentation, pieces: Pieces, backend: Backend, count: SpeakerCount = ANY_COUNT
) -> Diarization:
    """Give speakers to what `segment` and `embed_pieces` found. This step runs no network."""
    chances = piece_speakers(segmentation, pieces, backend, count)
    activity = speaker_activity(segmentation, pieces, chances, pair_odds(pieces, chances, backend))
    return _to_diarization(segmentation, pieces, chances, activity)


def piece_speakers(
    segmentation: Segmentation, pieces: Pieces, backend: Backend, count: SpeakerCount = ANY_COUNT
) -> Floats:
    """[pieces, speakers]: the chance of each speaker for each piece of one voice; else 0."""
    solo = pieces.solo
    if not solo.any():
        return np.zeros((len(solo), 1))
    psi, seconds = backend.plda.psi, pieces.seconds[solo]
    x = place(backend.project(pieces.xvectors[solo]), psi, seconds)
    links = link_pieces(segmentation, pieces.frames[solo])
    found = cluster(Evidence(x, psi, seconds, links), backend.tuning, count)
    chances = np.zeros((len(solo), found.shape[1]))
    chances[solo] = found
    return chances


def _to_diarization(
    segmentation: Segmentation, pieces: Pieces, chances: Floats, activity: Floats
) -> Diarization:
    turns = find_turns(activity, segmentation)
    order = list(dict.fromkeys(speaker for _, _, speaker in turns))
    end = segmentation.duration
    seconds = (chances * pieces.seconds[:, None])[:, order]
    return Diarization(
        turns=tuple((round(a, 3), round(min(b, end), 3), order.index(s)) for a, b, s in turns),
        activity=activity[:, order],
        step=FRAME_SECONDS,
        voices=seconds.T @ unit(pieces.xvectors) / (seconds.sum(axis=0)[:, None] + 1e-12),
        voice_seconds=seconds.sum(axis=0),
    )
