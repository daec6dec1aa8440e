"""Which two speakers an overlap's x-vector holds: it lies somewhere between their voices."""

import numpy as np
from scipy.special import logsumexp

from kaldi_stage.backend import Backend
from kaldi_stage.clustering import piece_weights, place
from kaldi_stage.pieces import Pieces
from kaldi_stage.types import Floats

BLENDS = np.array([0.25, 0.5, 0.75])[:, None, None]  # one voice's share of the x-vector
FLOOR = 1e-3  # The least odds of any pair, since a quiet voice can leave no trace.


def pair_odds(pieces: Pieces, chances: Floats, backend: Backend) -> dict[int, Floats]:
    """For each piece of two voices, [speakers, speakers]: each pair's odds against the best."""
    if chances.shape[1] < 2:
        return {}
    psi, weights = backend.plda.psi, piece_weights(pieces.seconds)
    x = place(backend.project(pieces.xvectors), psi, pieces.seconds)
    shares = chances * weights[:, None]
    voices = shares.T @ x * psi / (1 + shares.sum(axis=0)[:, None] * psi)  # [speakers, dim]
    products = voices @ voices.T
    lengths, rest = products.diagonal(), 1 - BLENDS
    squares = BLENDS**2 * lengths[:, None] + rest**2 * lengths + 2 * BLENDS * rest * products
    odds = {}
    for piece in np.flatnonzero(~pieces.solo).tolist():
        along = voices @ x[piece]
        fit = BLENDS * along[:, None] + rest * along - squares / 2  # [blends, speakers, speakers]
        scores = logsumexp(backend.tuning.scale * weights[piece] * fit, axis=0)
        np.fill_diagonal(scores, -np.inf)
        odds[piece] = (np.exp(scores - scores.max()) + FLOOR).astype(np.float32)
    return odds
