"""The diarizer: segment, embed the pieces, cluster them, and return to frames."""

import numpy as np
from scipy.special import softmax

from kaldi_stage.backend import Backend
from kaldi_stage.clustering import Evidence, cluster, piece_weights, place
from kaldi_stage.embedding import unit
from kaldi_stage.links import link_pieces
from kaldi_stage.pieces import Pieces
from kaldi_stage.resegmentation import find_turns, speaker_activity
from kaldi_stage.segmentation import FRAME_SECONDS, Segmentation
from kaldi_stage.types import ANY_COUNT, Diarization, Floats, SpeakerCount
from kaldi_stage.vbx import log_likelihoods

OVERLAP_WORTH = 0.3  # The x-vector of two voices at once is only a hint of who they are.


def assign(
    segmentation: Segmentation, pieces: Pieces, backend: Backend, count: SpeakerCount = ANY_COUNT
) -> Diarization:
    """Give speakers to what `segment` and `embed_pieces` found. This step runs no network."""
    chances = piece_speakers(segmentation, pieces, backend, count)
    return to_diarization(segmentation, pieces, chances)


def piece_speakers(
    segmentation: Segmentation, pieces: Pieces, backend: Backend, count: SpeakerCount = ANY_COUNT
) -> Floats:
    """[pieces, speakers]: the chance of each speaker for each piece."""
    solo = pieces.solo
    if not solo.any():
        return np.ones((len(solo), 1))
    psi = backend.plda.psi
    x = place(backend.project(pieces.xvectors), psi, pieces.seconds)
    links = link_pieces(segmentation, pieces.frames[solo])
    found = cluster(Evidence(x[solo], psi, pieces.seconds[solo], links), backend.tuning, count)
    chances = np.zeros((len(solo), found.shape[1]))
    chances[solo] = found
    weights = piece_weights(pieces.seconds)[:, None]
    heard = backend.tuning.scale * weights * log_likelihoods(x, psi, chances * weights)
    chances[~solo] = softmax(OVERLAP_WORTH * heard[~solo], axis=1) + 3e-3
    return chances


def to_diarization(segmentation: Segmentation, pieces: Pieces, chances: Floats) -> Diarization:
    activity = speaker_activity(segmentation, pieces, chances)
    turns = find_turns(activity, segmentation)
    order = list(dict.fromkeys(speaker for _, _, speaker in turns))
    end = segmentation.duration
    seconds = (chances * (pieces.seconds * pieces.solo)[:, None])[:, order]
    return Diarization(
        turns=tuple((round(a, 3), round(min(b, end), 3), order.index(s)) for a, b, s in turns),
        activity=activity[:, order],
        step=FRAME_SECONDS,
        voices=seconds.T @ unit(pieces.xvectors) / (seconds.sum(axis=0)[:, None] + 1e-12),
        voice_seconds=seconds.sum(axis=0),
    )
