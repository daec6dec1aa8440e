"""Parts of a trained layer that cost time and do no work, found from its weights alone.

A layer here is `rows`, [outputs, inputs + 1], as `folded` gives them.
"""

import numpy as np
from scipy.cluster.vq import kmeans, vq

from kaldi_stage.types import Floats, Ints

RADIUS = 0.1  # A neuron's copies lie within this share of its length.
GROUPS = 32  # The neurons that stand in for a layer's copies, to within 0.5% of its output.
FAINTEST_SCORE = 0.001  # Dropping singular values under this moves attention's output by 1%.


def folded(weight: Floats, bias: Floats | float, gain: Floats, shift: Floats) -> Floats:
    """A linear layer with the layer norm before it folded in. The last column is the bias."""
    scaled = weight * gain
    return np.column_stack([scaled - scaled.mean(axis=1, keepdims=True), weight @ shift + bias])


def copied_neurons(rows: Floats, multiple: int) -> tuple[Ints, Floats]:
    """The neurons that have many near copies, and [copies, groups]: 1 for each one's group.

    A third of Whisper turbo's are copies. Their count is a `multiple`.
    """
    # A normalised input has a length of the root of its size, against 1 for the bias.
    points = np.column_stack([rows[:, :-1], rows[:, -1] / rows.shape[1] ** 0.5])
    squares, sample = np.square(points).sum(axis=1), np.s_[::10]
    distances = squares[sample, None] + squares - 2 * points[sample] @ points.T
    near = distances < RADIUS**2 * squares[sample, None]
    copies = np.flatnonzero(near[near.sum(axis=1) > GROUPS].any(axis=0))
    copies = copies[len(copies) % multiple :]
    if len(copies) <= GROUPS:
        return copies[:0], np.zeros((0, 0), np.float32)
    seeds = points[copies[:: len(copies) // GROUPS][:GROUPS]]
    groups = vq(points[copies], kmeans(points[copies], seeds)[0])[0]
    return copies, (groups[:, None] == np.unique(groups)).astype(np.float32)


def narrowed_head(queries: Floats, keys: Floats) -> tuple[Floats, Floats]:
    """Two [rank, head width] maps after which a head's queries and keys give the same scores.

    The product of the two layers has few singular values of any size: in Whisper turbo's first
    20 layers, a head uses about 15 of its 64 dimensions.
    """
    of_queries, of_keys = (np.linalg.qr(rows.T.astype(float)).R for rows in (queries, keys))
    left, values, right = np.linalg.svd(of_queries @ of_keys.T)
    kept = values > FAINTEST_SCORE
    scale = values[kept, None] ** -0.5
    return (
        (scale * right[kept] @ of_keys).astype(np.float32),
        (scale * left.T[kept] @ of_queries).astype(np.float32),
    )
