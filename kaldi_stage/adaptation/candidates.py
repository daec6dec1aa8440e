"""The ways to move a back-end towards new recordings, from the most cautious to the boldest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kaldi_stage.adaptation.examples import Example
from kaldi_stage.backend import Backend
from kaldi_stage.plda import Plda, adapt_plda, interpolate_plda, train_plda
from kaldi_stage.types import Floats

FEWEST_PIECES = 20
FEWEST_SPEAKERS = 4
FEWEST_FOR_LDA = 12  # speakers
LDA_SHARE = 0.5  # of the dimensions, at most
HALF_TRUST = 4  # With this many recordings, unlabelled data moves the model half of the way.
SHRINKAGE = 0.5
EASING = 0.5  # of the threshold, for a move of the mean as long as a centred x-vector


def fit_candidates(stock: Backend, examples: Sequence[Example]) -> dict[str, Backend]:
    """Those that the examples are enough for, by name. Only the first two are safe untuned."""
    candidates = {"stock": stock}
    clean = np.concatenate([example.pieces.xvectors[example.clean] for example in examples])
    if len(clean) < FEWEST_PIECES:
        return candidates
    # The mean of a few recordings is mostly that of their few voices, not of their channel.
    trust = len(examples) / (len(examples) + HALF_TRUST)
    front = _recentre(stock, clean, trust)
    adapted = interpolate_plda(stock.plda, adapt_plda(stock.plda, front.normalise(clean)), trust)
    candidates |= {"re-centred": front, "adapted": replace(front, plda=adapted)}

    vectors, names = zip(*(example.labelled() for example in examples), strict=True)
    x, speakers = np.concatenate(vectors), np.concatenate(names)
    count = len(set(speakers))
    if count < FEWEST_SPEAKERS or len(x) - count < FEWEST_PIECES:
        return candidates
    own = train_plda(front.normalise(x), speakers)
    candidates["interpolated"] = replace(front, plda=interpolate_plda(stock.plda, own, 0.5))
    candidates["trained"] = trained = replace(front, plda=_shrink(own))
    if count >= FEWEST_FOR_LDA:
        # A PLDA's leading directions are LDA's.
        lda = trained.plda.transform[: min(count - 1, round(LDA_SHARE * len(own.psi)))]
        front = replace(front, transform=lda @ front.transform)
        plda = _shrink(train_plda(front.normalise(x), speakers))
        candidates["trained with LDA"] = replace(front, plda=plda)
    return candidates


def _recentre(stock: Backend, x: Floats, trust: float) -> Backend:
    """Without what they all share, x-vectors look less alike, so the threshold comes down too."""
    centred = x - stock.mean
    move = trust * centred.mean(axis=0)
    easing = EASING * float(np.linalg.norm(move) / np.linalg.norm(centred, axis=1).mean())
    tuning = replace(stock.tuning, threshold=round(stock.tuning.threshold - easing, 2))
    return replace(stock, mean=stock.mean + move, tuning=tuning)


def _shrink(plda: Plda) -> Plda:
    """Draw both covariances towards spheres: new voices differ in ways that these few don't."""

    def rounder(covariance: Floats) -> Floats:
        sphere = np.diag(covariance).mean() * np.eye(len(covariance))
        return (1 - SHRINKAGE) * covariance + SHRINKAGE * sphere

    return Plda.from_covariances(plda.mean, *map(rounder, plda.covariances()))
