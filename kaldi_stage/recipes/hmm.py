"""The HMM form of VBx. Equation numbers are those of Landini et al. (2022)."""

import numpy as np
from scipy import special

from kaldi_stage.types import Floats, Ints
from kaldi_stage.vbx import log_likelihoods

SMOOTHING = 5.0  # the starting labels' lead, in logits
ITERATIONS = 40
FLOOR = 1e-8  # no transition is quite impossible


def vbx_hmm(y: Floats, psi: Floats, labels: Ints, fa: float, fb: float, loop: float) -> Ints:
    """Relabel a sequence of vectors in a PLDA's diagonal space. Speakers may vanish, not appear."""
    gamma: Floats = special.softmax(SMOOTHING * np.eye(labels.max() + 1)[labels], axis=1)
    prior = np.full(gamma.shape[1], 1 / gamma.shape[1])
    for _ in range(ITERATIONS):
        scores = fa * log_likelihoods(y, psi, gamma, fa / fb)
        before, (gamma, entries) = gamma, forward_backward(scores, prior, loop)
        prior = entries / entries.sum()  # (24)
        if np.abs(gamma - before).max() < 1e-4:
            break
    return gamma.argmax(axis=1)


def forward_backward(scores: Floats, prior: Floats, loop: float) -> tuple[Floats, Floats]:
    """Posteriors [n, speakers], and how often each speaker is drawn from the prior.

    A step either stays or draws afresh (1), so it costs O(speakers) and needs no matrix.
    """
    likelihood = special.softmax(scores, axis=1)
    draw = (1 - loop) * prior + FLOOR
    forward, backward = np.empty_like(scores), np.ones_like(scores)
    scales = np.empty(len(scores))
    expected = prior + FLOOR
    for t, row in enumerate(likelihood):
        scales[t] = expected @ row
        forward[t] = expected * row / scales[t]
        expected = loop * forward[t] + draw
    likelihood /= scales[:, None]
    for t in range(len(scores) - 1, 0, -1):
        ahead = likelihood[t] * backward[t]
        backward[t - 1] = loop * ahead + draw @ ahead
    gamma = forward * backward
    entries = gamma[0] + (1 - loop) * prior * (likelihood[1:] * backward[1:]).sum(axis=0)
    return gamma, entries
