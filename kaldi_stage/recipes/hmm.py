"""The HMM form of VBx. Equation numbers are those of Landini et al. (2022)."""

import numpy as np
from scipy import special

from kaldi_stage.types import Floats, Ints

SMOOTHING = 5.0  # the starting labels' lead, in logits
ITERATIONS = 40
FLOOR = 1e-8  # no transition is quite impossible


def vbx_hmm(y: Floats, psi: Floats, labels: Ints, fa: float, fb: float, loop: float) -> Ints:
    """Relabel a sequence of vectors in a PLDA's diagonal space. Speakers may vanish, not appear."""
    gamma = special.softmax(SMOOTHING * np.eye(labels.max() + 1)[labels], axis=1)
    prior = np.full(gamma.shape[1], 1 / gamma.shape[1])
    rho = y * np.sqrt(psi)  # (18)
    best = -np.inf
    for _ in range(ITERATIONS):
        variance = 1 / (1 + fa / fb * gamma.sum(axis=0)[:, None] * psi)  # (17)
        alpha = fa / fb * variance * (gamma.T @ rho)  # (16)
        scores = fa * (rho @ alpha.T - (variance + alpha**2) @ psi / 2)  # (23), less a constant
        gamma, entries, evidence = forward_backward(scores, prior, loop)
        prior = entries / entries.sum()  # (24)
        bound = evidence + fb / 2 * np.sum(np.log(variance) - variance - alpha**2 + 1)  # (25)
        if bound - best < 1e-4:
            break
        best = bound
    return gamma.argmax(axis=1)


def forward_backward(scores: Floats, prior: Floats, loop: float) -> tuple[Floats, Floats, float]:
    """Posteriors [n, speakers], how often each speaker is drawn from the prior, and log evidence.

    A step either stays or draws afresh (1), so it costs O(speakers) and needs no matrix.
    """
    peaks = scores.max(axis=1, keepdims=True)
    likelihood = np.exp(scores - peaks)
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
    return gamma, entries, float(np.log(scales).sum() + peaks.sum())
