"""Group pieces by speaker: start with too many clusters, then let VBx and merging take turns."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.special import softmax

from kaldi_stage.backend import Tuning
from kaldi_stage.embedding import unit
from kaldi_stage.links import Links
from kaldi_stage.types import Floats, SpeakerCount
from kaldi_stage.vbx import log_likelihoods

MOST_SEEDS = 2500  # pieces; AHC's memory grows with their square
SECONDS_PER_SEED = 8.0
PULL = 1.5  # Log-odds towards the speaker of a piece that the segmentation heard as the same...
PUSH = 3.0  # ...and away from that of one it heard as another.
HALF_WEIGHT = 2.0
NOISE = 3.0
LINK_WORTH = 0.2
LINK_DOUBT = 3.0
SEEDS = 1.2
SMOOTH = 0.3
POPULARITY = 0.25
NORM = 1.2
WHITEN = 0.5
STUB = 0.3
SMALL = 0.06
GROWTH = 0.5


@dataclass(frozen=True)
class Evidence:
    """All that is known of the pieces in which one person speaks."""

    x: Floats  # [pieces, dim], in the PLDA's diagonal space
    psi: Floats  # [dim]
    seconds: Floats  # [pieces]
    links: Links

    @property
    def weights(self) -> Floats:
        return piece_weights(self.seconds)


def piece_weights(seconds: Floats) -> Floats:
    """The precision of an x-vector grows with its length, ever more slowly; 1 at a second."""
    return seconds * (1 + HALF_WEIGHT) / (seconds + HALF_WEIGHT)


def place(x: Floats, psi: Floats, seconds: Floats) -> Floats:
    """Kaldi's length normalisation: a short piece's vector is mostly noise, so it is longer."""
    expected = psi + NORM / piece_weights(seconds)[:, None]
    return x / np.sqrt(np.mean(x**2 / expected, axis=1, keepdims=True) + 1e-12)


def cluster(evidence: Evidence, tuning: Tuning, count: SpeakerCount) -> Floats:
    """[pieces, speakers]: the chance of each speaker for each piece."""
    chances = _settle(evidence, _seed(evidence), tuning)
    if chances.shape[1] < count.least:
        chances = _seed(evidence, count.least)
    while chances.shape[1] > count.least:
        scores = merge_scores(evidence, chances)
        keep, drop = np.unravel_index(scores.argmax(), scores.shape)
        if scores.max() < tuning.threshold and chances.shape[1] <= (count.most or np.inf):
            break
        chances[:, keep] += chances[:, drop]
        chances = _settle(evidence, np.delete(chances, drop, axis=1), tuning, count.least)
    return chances


def _seed(evidence: Evidence, least: int = 1) -> Floats:
    """Ward's AHC, on the longest pieces, each averaged with those heard as the same voice."""
    x, weights, same = evidence.x, evidence.weights[:, None], evidence.links.same
    chosen = np.argsort(-evidence.seconds, kind="stable")[:MOST_SEEDS]
    clusters = min(len(chosen), max(least, int(3 + SEEDS * evidence.seconds.sum() ** 0.5 / 1.0)), 96)
    chances = np.zeros((len(x), clusters))
    if clusters == 1:
        return chances + 1
    smooth = (weights * x + SMOOTH * same @ (weights * x)) / (weights + SMOOTH * same @ weights + 0.3)
    tree = hierarchy.ward(smooth[chosen])
    chances[chosen, hierarchy.fcluster(tree, clusters, "maxclust") - 1] = 1
    return chances[:, chances.any(axis=0)]


def _settle(
    evidence: Evidence, chances: Floats, tuning: Tuning, least: int = 1, rounds: int = 3
) -> Floats:
    """VB updates, with the links in the place of VBx's HMM. Clusters that win no piece go."""
    weights = evidence.weights[:, None]
    field = PULL * evidence.links.same - PUSH * evidence.links.differ
    for _ in range(rounds):
        shares = chances * weights
        heard = tuning.scale * weights * log_likelihoods(evidence.x, evidence.psi, shares)
        prior = POPULARITY * np.log(shares.sum(axis=0) + 1e-9)
        updated = softmax(heard + prior + field @ chances, axis=1)
        alive = np.unique(updated.argmax(axis=1))
        if len(alive) < min(least, chances.shape[1]):
            break
        chances = updated[:, alive] / updated[:, alive].sum(axis=1, keepdims=True)
    return chances


def merge_scores(evidence: Evidence, chances: Floats) -> Floats:
    """[clusters, clusters]: how alike each pair is."""
    shares = chances * evidence.weights[:, None]
    sizes = shares.sum(axis=0) + 1e-9
    centres = unit(shares.T @ evidence.x * (evidence.psi + 0.5) ** -WHITEN)
    reliability = np.sqrt(sizes / (sizes + NOISE))
    cosine = centres @ centres.T / np.outer(reliability, reliability)
    same = chances.T @ (evidence.links.same @ chances)
    differ = chances.T @ (evidence.links.differ @ chances)
    scores = cosine + LINK_WORTH * (same - differ) / (same + differ + LINK_DOUBT)
    talk = np.maximum(evidence.seconds - STUB, 0.01) @ chances + 1e-9
    scores += SMALL * talk.sum() ** GROWTH / np.minimum.outer(talk, talk)
    np.fill_diagonal(scores, -np.inf)
    return scores
