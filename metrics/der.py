"""Diarization error rate, as NIST's md-eval computes it, and the Jaccard error rate."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from metrics.alignment import number
from metrics.counts import JaccardErrors, TurnErrors

Turns = Sequence[tuple[float, float, Hashable]]  # start, end, speaker
Regions = Sequence[tuple[float, float]]
_Times = NDArray[np.float64]
_Rows = NDArray[np.intp]


def der(
    ref: Turns,
    hyp: Turns,
    uem: Regions | None = None,
    collar: float = 0.0,
    skip_overlap: bool = False,
) -> TurnErrors:
    """Score the regions of `uem`, or else from the reference's first start to its last end.

    `collar` seconds are left out on each side of every reference start and end. Speakers are
    mapped before collars and overlap are removed. A speaker who overlaps themself counts once,
    although `skip_overlap` skips that stretch too.
    """
    ref_spans = _spans(ref)
    collars = ref_spans.reshape(-1, 1) + np.array([-collar, collar])
    edges, seconds, ref_on, hyp_on = _slices(ref, hyp, uem, collars)
    ref_rows, hyp_rows = _partners(ref_on, hyp_on, seconds)
    right = ref_on[ref_rows].multiply(hyp_on[hyp_rows]).sum(axis=0)  # [slices]
    speaking, found = ref_on.sum(axis=0), hyp_on.sum(axis=0)

    seconds *= _depth(collars, edges) == 0
    if skip_overlap:
        seconds *= _depth(ref_spans, edges) < 2
    both = np.minimum(speaking, found)
    parts = speaking, speaking - both, found - both, both - right
    return TurnErrors(*(float((seconds * part).sum()) for part in parts))


def jer(ref: Turns, hyp: Turns, uem: Regions | None = None) -> JaccardErrors:
    """Each reference speaker's 1 - intersection / union with their partner (Ryant et al., 2019).

    As in dscore, there is no collar, overlap counts, and without `uem` all the time is scored.
    """
    everything = [(0.0, max((turn[1] for turn in (*ref, *hyp)), default=0.0))]
    _, seconds, ref_on, hyp_on = _slices(ref, hyp, everything if uem is None else uem, _spans([]))
    ref_time, hyp_time = ref_on @ seconds, hyp_on @ seconds
    heard = ref_time > 0
    together = (ref_on.multiply(seconds) @ hyp_on.T).toarray()[heard]
    index = together / (ref_time[heard, None] + hyp_time - together)  # [ref speakers, hyp speakers]
    best = float(index[linear_sum_assignment(index, maximize=True)].sum())
    return JaccardErrors(max(0.0, len(index) - best), len(index))


def speaker_map(ref: Turns, hyp: Turns, uem: Regions | None = None) -> dict[Hashable, Hashable]:
    """The reference speaker that `der` takes each hypothesis speaker for, if any."""
    _, seconds, ref_on, hyp_on = _slices(ref, hyp, uem, _spans([]))
    ref_names, hyp_names = (list(dict.fromkeys(turn[2] for turn in side)) for side in (ref, hyp))
    partners = zip(*_partners(ref_on, hyp_on, seconds), strict=True)
    return {hyp_names[h]: ref_names[r] for r, h in partners}


def _slices(
    ref: Turns, hyp: Turns, uem: Regions | None, collars: _Times
) -> tuple[_Times, _Times, csr_array, csr_array]:
    """Time cut wherever anything changes: the cuts, each slice's seconds in `uem`, who speaks."""
    ref_spans, hyp_spans = _spans(ref), _spans(hyp)
    extent = [(ref_spans.min(), ref_spans.max())] if len(ref) else []
    regions = _spans(extent if uem is None else uem)
    edges = np.unique(np.concatenate([ref_spans, hyp_spans, regions, collars]))
    seconds = np.diff(edges) * (_depth(regions, edges) > 0)
    return edges, seconds, _activity(ref, ref_spans, edges), _activity(hyp, hyp_spans, edges)


def _partners(ref_on: csr_array, hyp_on: csr_array, seconds: _Times) -> tuple[_Rows, _Rows]:
    """The one-to-one pairs of speakers who share the most time."""
    together = (ref_on.multiply(seconds) @ hyp_on.T).toarray()  # [ref speakers, hyp speakers]
    ref_rows, hyp_rows = linear_sum_assignment(together, maximize=True)
    met = together[ref_rows, hyp_rows] > 0
    return ref_rows[met], hyp_rows[met]


def _spans(turns: Turns | Regions) -> _Times:
    return np.array([(turn[0], turn[1]) for turn in turns], dtype=np.float64).reshape(-1, 2)


def _depth(spans: _Times, edges: _Times) -> NDArray[np.intp]:
    """How many spans cover each slice."""
    opened, closed = (np.bincount(at, minlength=len(edges)) for at in edges.searchsorted(spans.T))
    return np.cumsum(opened - closed)[:-1]


def _activity(turns: Turns, spans: _Times, edges: _Times) -> csr_array:
    """[speakers, slices]: whether each speaks. Sparse, since speakers may number thousands."""
    speakers = np.array(number([turn[2] for turn in turns])[0], dtype=np.intp)
    first, last = edges.searchsorted(spans.T)
    lengths = last - first
    slices = np.arange(lengths.sum()) + np.repeat(last - np.cumsum(lengths), lengths)
    shape = speakers.max(initial=0) + 1, max(0, len(edges) - 1)
    return csr_array((np.ones(len(slices), bool), (np.repeat(speakers, lengths), slices)), shape)
