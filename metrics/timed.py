"""Time-constrained cpWER, or tcpWER (von Neumann et al., 2023), with meeteval's defaults."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from metrics.alignment import number
from metrics.counts import Ratio
from metrics.words import Labelled

COLLAR = 5.0  # seconds, as in CHiME-8


def word_times(
    words: Sequence[str], segments: Sequence[int], spans: Sequence[tuple[float, float]]
) -> NDArray[np.float64]:
    """[words, 2]: each segment's span, shared among its words by their characters.

    `segments` is each word's index into `spans`, and never falls.
    """
    own = np.array(segments, dtype=np.intp)
    start, end = np.array(spans, dtype=np.float64).reshape(-1, 2)[own].T
    lengths = np.array([len(word) for word in words], dtype=np.intp)
    reached = np.cumsum(lengths)
    reached -= (reached - lengths)[own.searchsorted(own)]
    whole = reached[own.searchsorted(own, "right") - 1]
    step = (end - start) / whole
    ends = np.where(lengths == whole, end, start + step * reached)
    return np.stack([start + step * (reached - lengths), ends], axis=1)


def tcpwer(
    ref: Labelled,
    hyp: Labelled,
    ref_times: NDArray[np.float64],
    hyp_times: NDArray[np.float64],
    collar: float = COLLAR,
) -> Ratio:
    """cpWER, where words pair only if the hypothesis's middle is within `collar` of the other.

    Against a deletion and an insertion, a substitution saves one error and a match two. So if
    each word is two symbols, a blank and itself, the saving is a longest common subsequence.
    That is found from the few pairs that time allows (Hunt and Szymanski, 1977).
    """
    ref_words, hyp_words = number(ref.words, hyp.words)
    [ref_who], [hyp_who] = number(ref.speakers), number(hyp.speakers)
    middles = hyp_times.sum(axis=1) / 2
    order = np.argsort(middles, kind="stable")
    firsts = (middles[order] + collar).searchsorted(ref_times[:, 0], "right").tolist()
    lasts = (middles[order] - collar).searchsorted(ref_times[:, 1], "left").tolist()
    by_time = order.tolist()
    # By pair of speakers: the earliest hypothesis symbol that ends a subsequence of each length.
    chains: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for word, who, first, last in zip(ref_words, ref_who, firsts, lasts, strict=True):
        near, own = sorted(by_time[first:last], reverse=True), chains[who]
        for symbol in [2 * j for j in near] + [2 * j + 1 for j in near if hyp_words[j] == word]:
            chain = own[hyp_who[symbol >> 1]]
            at = bisect_left(chain, symbol)
            chain[at : at + 1] = (symbol,)
    saved = np.zeros((len(chains), len(set(hyp_who))), dtype=np.int64)
    for who, own in chains.items():
        saved[who, list(own)] = [len(chain) for chain in own.values()]
    best = int(saved[linear_sum_assignment(saved, maximize=True)].sum())
    return Ratio(len(ref_words) + len(hyp_words) - best, len(ref_words))
