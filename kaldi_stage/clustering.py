"""Group pieces by speaker: start with too many clusters, then let VBx and merging take turns.

The constants are heuristics, set by `tools/calibrate.py`'s conversations and real recordings.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.special import softmax

from kaldi_stage.backend import Tuning
from kaldi_stage.embedding import unit
from kaldi_stage.links import Links
from kaldi_stage.types import Floats, SpeakerCount
from kaldi_stage.vbx import log_likelihoods

HALF_WEIGHT = 2.0  # seconds at which a piece has half the weight of an endless one
MOST_SEEDS = 2500  # pieces; AHC's memory grows with their square
MOST_CLUSTERS = 96
CROWDED = 0.5  # If more of the seeds than this are each like no other, there were too few.
SMOOTH = 0.3  # The share of a linked piece in the vector that AHC sees.
ROUNDS = 3
PULL = 1.5  # Log-odds towards the speaker of a piece that the segmentation heard as the same...
PUSH = 3.0  # ...and away from that of one it heard as another.
POPULARITY = 0.25  # The power of a speaker's talk time in the prior.

NOISE = 3.0  # The weight at which a cluster's mean is half voice and half chance.
LINK_WORTH = 0.17  # on the scale of a cosine, as are the next two
SMALL = 0.085
LAST = 0.5  # A monologue has few repelling links, so they count for more against the last merge.
USUAL_TALK = 30.0  # seconds for each cluster
LINK_DOUBT = 3.0  # links
STUB = 0.3  # seconds; pieces this short are often breaths, laughs and clicks


@dataclass(frozen=True)
class Evidence:
    """All that is known of the pieces in which one person speaks."""

    x: Floats  # [pieces, dim], as `place` gives them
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
    """Kaldi's length normalisation, in the PLDA's space: a short piece has more noise in it."""
    expected = psi + 1.2 / piece_weights(seconds)[:, None]
    return x / np.sqrt(np.mean(x**2 / expected, axis=1, keepdims=True) + 1e-12)


def directions(x: Floats, psi: Floats) -> Floats:
    """Unit vectors for comparing voices, in which the widest directions count for less.

    Those hold sex and channel, which different speakers often share.
    """
    return unit(x / np.sqrt(psi + 0.5))


def cluster(evidence: Evidence, tuning: Tuning, count: SpeakerCount) -> Floats:
    """[pieces, speakers]: the chance of each speaker for each piece.

    Bounds on the count only choose where the merging stops, so a true one can do no harm.
    """
    seeds, chances = _too_many(evidence, tuning)
    if chances.shape[1] < count.least:
        chances = _settle(evidence, _seed(evidence, max(seeds, count.least)), tuning, count.least)
    while chances.shape[1] > count.least:
        scores = merge_scores(evidence, chances, tuning.drift)
        keep, drop = np.unravel_index(scores.argmax(), scores.shape)
        if scores.max() < tuning.threshold and chances.shape[1] <= (count.most or np.inf):
            break
        chances[:, keep] += chances[:, drop]
        chances = _settle(evidence, np.delete(chances, drop, axis=1), tuning, count.least)
    return chances


def _too_many(evidence: Evidence, tuning: Tuning) -> tuple[int, Floats]:
    """More clusters than there are people, and the number of seeds that it took."""
    seeds = int(3 + 1.2 * evidence.seconds.sum() ** 0.5)
    while True:
        seeds = min(seeds, MOST_CLUSTERS)
        chances = _settle(evidence, _seed(evidence, seeds), tuning)
        nearest = merge_scores(evidence, chances, tuning.drift).max(axis=1)
        if np.sum(nearest < tuning.threshold) <= CROWDED * seeds or seeds == MOST_CLUSTERS:
            return seeds, chances
        seeds *= 2


def _seed(evidence: Evidence, seeds: int) -> Floats:
    """Ward's AHC, on the longest pieces, each averaged with those heard as the same voice."""
    x, weights, same = evidence.x, evidence.weights[:, None], SMOOTH * evidence.links.same
    chosen = np.argsort(-evidence.seconds, kind="stable")[:MOST_SEEDS]
    clusters = min(len(chosen), seeds)
    chances = np.zeros((len(x), clusters))
    if clusters == 1:
        return chances + 1
    smooth = (weights * x + same @ (weights * x)) / (weights + same @ weights + SMOOTH)
    chances[
        chosen, hierarchy.fcluster(hierarchy.ward(smooth[chosen]), clusters, "maxclust") - 1
    ] = 1
    return chances[:, chances.any(axis=0)]


def _settle(evidence: Evidence, chances: Floats, tuning: Tuning, least: int = 1) -> Floats:
    """VB updates, with the links in the place of VBx's HMM. Clusters that win no piece go."""
    weights = evidence.weights[:, None]
    field = PULL * evidence.links.same - PUSH * evidence.links.differ
    for _ in range(ROUNDS):
        shares = chances * weights
        heard = tuning.scale * weights * log_likelihoods(evidence.x, evidence.psi, shares)
        scores = heard + POPULARITY * np.log(shares.sum(axis=0) + 1e-9) + field @ chances
        alive = np.unique(scores.argmax(axis=1))
        if len(alive) < min(least, chances.shape[1]):
            break
        chances = softmax(scores[:, alive], axis=1)
    return chances


def merge_scores(evidence: Evidence, chances: Floats, drift: float) -> Floats:
    """[clusters, clusters]: about 1 for two clusters of one voice, however large they are.

    A likelihood ratio would do worse: it merges two similar voices before it absorbs a stray
    cluster of short words, and its best threshold moves with the length of the recording.
    """
    shares = chances * evidence.weights[:, None]
    sizes = shares.sum(axis=0) + 1e-9
    centres = directions(shares.T @ evidence.x, evidence.psi)
    reliability = np.sqrt(sizes / (sizes + NOISE))
    scores = centres @ centres.T / np.outer(reliability, reliability)  # the cosine, less its noise

    same = chances.T @ (evidence.links.same @ chances)
    differ = chances.T @ (evidence.links.differ @ chances)
    against = LINK_WORTH + LAST * (len(sizes) == 2)
    scores += (LINK_WORTH * same - against * differ) / (same + differ + LINK_DOUBT)

    # The longer a recording, the more odd moments it has that could pass for a speaker.
    # Someone who says little has few of them, however long the others talk.
    talk = np.maximum(evidence.seconds - STUB, 0.01) @ chances + 1e-9
    sources = np.minimum(talk.sum(), 2 * (np.maximum.outer(talk, talk) + USUAL_TALK))
    scores += SMALL * np.sqrt(sources) / np.minimum.outer(talk, talk)
    # And the longer people talk, the further their voices and microphones wander.
    scores += drift * np.log(np.clip(talk.mean() / USUAL_TALK, 0.3, 5))
    np.fill_diagonal(scores, -np.inf)
    return scores
