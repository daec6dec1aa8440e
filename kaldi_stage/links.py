"""What the segmentation says about pairs of pieces: one voice, or two."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kaldi_stage.segmentation import Segmentation
from kaldi_stage.types import Floats, Ints


@dataclass(frozen=True)
class Links:
    """[pieces, pieces]. The two sum to about 1 for neighbours, and to 0 beyond a window."""

    same: sparse.csr_array
    differ: sparse.csr_array


def link_pieces(segmentation: Segmentation, frames: Ints) -> Links:
    """`frames` holds the start and stop of each piece in which one person speaks."""
    rows, windows, values = [], [], []
    for index, (span, chances, share) in enumerate(segmentation.windows()):
        inside, sums = sum_over_pieces(frames, span, chances[:, 1:4] * np.sqrt(share)[:, None])
        rows.append(inside)
        windows.append(np.full(len(inside), index))
        values.append(sums / np.diff(frames[inside]))
    places, heard = (np.concatenate(rows), np.concatenate(windows)), np.concatenate(values)

    def together(weights: Floats) -> sparse.csr_array:
        member = sparse.csr_array((weights, places), (len(frames), len(segmentation.starts)))
        pairs = member @ member.T
        return pairs - sparse.diags_array(pairs.diagonal())

    same = together(heard[:, 0]) + together(heard[:, 1]) + together(heard[:, 2])
    return Links(same, together(heard.sum(axis=1)) - same)


def sum_over_pieces(frames: Ints, span: slice, values: Floats) -> tuple[Ints, Floats]:
    """The pieces that reach into a window, and its `values` [frames, k] summed over each."""
    first = np.searchsorted(frames[:, 1], span.start, "right")
    inside = np.arange(first, np.searchsorted(frames[:, 0], span.stop))
    edges = np.clip(frames[inside] - span.start, 0, len(values))
    totals = np.vstack((np.zeros_like(values[:1]), values.cumsum(axis=0)))
    return inside, totals[edges[:, 1]] - totals[edges[:, 0]]
