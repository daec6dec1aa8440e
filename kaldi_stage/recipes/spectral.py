"""Spectral clustering, with the count at the normalised maximum eigengap (Park et al. 2019)."""

import numpy as np
from scipy import linalg
from scipy.cluster import hierarchy
from scipy.sparse import csgraph

from kaldi_stage.embedding import unit
from kaldi_stage.plda import Plda
from kaldi_stage.recipes.windows import extend_labels, spread_rows
from kaldi_stage.types import Floats, Ints, SpeakerCount

MOST_ROWS = 1000
MOST_SPEAKERS = 20  # unless more are asked for
FEWEST_NEIGHBOURS = 6  # With fewer, windows only find those that they overlap.


def spectral(x: Floats, plda: Plda, hop: float, count: SpeakerCount) -> Ints:
    rows = spread_rows(len(x), MOST_ROWS)
    x, n = unit(x), len(rows)
    ranks = np.argsort(-x[rows] @ x[rows].T, axis=1).argsort(axis=1)
    least = min(count.least, n)
    most = count.most or max(least, min(MOST_SPEAKERS, n // FEWEST_NEIGHBOURS))

    def laplacian(neighbours: int) -> Floats:
        linked = (ranks < neighbours).astype(float)
        return np.asarray(csgraph.laplacian((linked + linked.T) / 2))

    def eigengap(neighbours: int) -> tuple[float, int, int]:
        values = linalg.eigvalsh(laplacian(neighbours))
        gaps = np.diff(values, append=values[-1])[least - 1 : most]
        return gaps.max() / values[-1] / neighbours, neighbours, least + int(gaps.argmax())

    trials = np.linspace(FEWEST_NEIGHBOURS, max(FEWEST_NEIGHBOURS, n // 4), 10).astype(int)
    _, neighbours, speakers = max(map(eigengap, set(trials.tolist())))
    _, embedding = linalg.eigh(laplacian(neighbours), subset_by_index=(0, speakers - 1))
    # Ward's method lowers the same sum as k-means, and needs no random start.
    labels = hierarchy.fcluster(hierarchy.linkage(embedding, "ward"), speakers, "maxclust")
    return extend_labels(x, rows, labels - 1)
