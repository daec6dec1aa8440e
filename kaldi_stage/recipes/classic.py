"""Average-linkage clustering of pairwise scores, refined by VBx."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from kaldi_stage.embedding import unit
from kaldi_stage.plda import Plda
from kaldi_stage.recipes.hmm import vbx_hmm
from kaldi_stage.recipes.windows import extend_labels, spread_rows
from kaldi_stage.types import Floats, Ints, SpeakerCount

MOST_ROWS = 3000  # scored in pairs
MOST_CLUSTERS = 100  # handed to VBx, unless more speakers are asked for
TUNED_HOP = 0.24  # seconds between the windows for which Fb and the loop are stated


def pca_scores(x: Floats, plda: Plda, energy: float = 0.3) -> Floats:
    """PLDA scores in the directions where this recording varies most, as in Kaldi's
    `ivector-plda-scoring-dense`, which keeps one more than it takes to pass `energy`."""
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(x.T)))
    kept = 2 + np.sum(np.cumsum(variances[::-1]) <= energy * variances.sum())
    pca = directions.T[::-1][:kept]
    return plda.mapped(pca).score(x @ pca.T, x @ pca.T)


def cosine_scores(x: Floats, plda: Plda) -> Floats:
    return unit(x) @ unit(x).T


@dataclass(frozen=True)
class Classic:
    """Fa, Fb and the loop are BUT's for AMI."""

    score: Callable[[Floats, Plda], Floats] = pca_scores
    bias: float = 0.0  # added to the threshold that the scores themselves suggest
    fa: float = 0.3
    fb: float = 17.0
    loop: float = 0.99

    def __call__(self, x: Floats, plda: Plda, hop: float, count: SpeakerCount) -> Ints:
        rows = spread_rows(len(x), MOST_ROWS)
        scores = self.score(x[rows], plda)
        top = scores.max()
        tree = hierarchy.linkage(squareform(top - scores, checks=False), "average")
        apart = np.sum(top - tree[:, 2] < crossing_point(scores.ravel()) + self.bias)
        # With fewer windows per second there is less evidence to set against a speaker's cost.
        fb, loop = self.fb * TUNED_HOP / hop, self.loop ** (hop / TUNED_HOP)

        def cut(clusters: int) -> Ints:
            return extend_labels(x, rows, hierarchy.fcluster(tree, clusters, "maxclust") - 1)

        def refine(labels: Ints) -> Ints:
            return vbx_hmm(plda.project(x), plda.psi, labels, self.fa, fb, loop)

        labels = refine(cut(min(apart + 1, MOST_CLUSTERS)))
        found = len(np.unique(labels))
        wanted = min(max(found, count.least), count.most or len(x))
        if found == wanted:
            return labels
        labels = refine(start := cut(wanted))
        return labels if len(np.unique(labels)) >= count.least else start


def crossing_point(scores: Floats, iterations: int = 20) -> float:
    """Fit two Gaussians of one variance to the scores; where are they equally likely?"""
    mean, variance = scores.mean(), scores.var()
    if variance < 1e-12:
        return -np.inf
    share, high, low, spread = 0.5, mean + variance**0.5, mean - variance**0.5, variance
    for _ in range(iterations + 1):
        slope = (high - low) / spread
        crossing = (high + low) / 2 - special.logit(share) / slope
        upper = special.expit(slope * (scores - crossing))
        share = upper.mean()
        high = upper @ scores / upper.sum()
        low = (mean - share * high) / (1 - share)
        spread = max(variance - share * (1 - share) * (high - low) ** 2, 1e-6 * variance)
    return float(crossing)
