"""WER, WDER (El Shafey et al., 2019) and cpWER (Watanabe et al., 2020)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

from metrics.alignment import GAP, align, number
from metrics.counts import Ratio, WordErrors
from metrics.mapping import best_map

SHORT_TURN = 3  # words


@dataclass(frozen=True)
class Labelled:
    """Words in spoken order, and who said each."""

    words: Sequence[str]
    speakers: Sequence[Hashable]

    def __post_init__(self) -> None:
        if len(self.words) != len(self.speakers):
            raise ValueError(f"{len(self.words)} words but {len(self.speakers)} speaker labels")


def score_words(
    ref: Labelled, hyp: Labelled, pairs: NDArray[np.intp] | None = None
) -> tuple[WordErrors, Ratio]:
    """The counts of WER and of WDER. Pass `pairs` if the words are already aligned."""
    paired = _paired(align(ref.words, hyp.words) if pairs is None else pairs).tolist()
    wer = WordErrors(
        reference_words=len(ref.words),
        substitutions=sum(ref.words[i] != hyp.words[j] for i, j in paired),
        deletions=len(ref.words) - len(paired),
        insertions=len(hyp.words) - len(paired),
    )
    return wer, Ratio(sum(misattributed(ref, hyp, paired)), len(paired))


def short_turn_wder(ref: Labelled, hyp: Labelled, pairs: NDArray[np.intp] | None = None) -> Ratio:
    """WDER among the words of reference turns no longer than `SHORT_TURN`.

    A turn is a run of one speaker's words. Speakers are mapped on all the words, as for WDER.
    """
    paired = _paired(align(ref.words, hyp.words) if pairs is None else pairs).tolist()
    lengths = [len(list(run)) for _, run in groupby(ref.speakers)]
    short = [length <= SHORT_TURN for length in lengths for _ in range(length)]
    judged = zip(paired, misattributed(ref, hyp, paired), strict=True)
    wrong = [is_wrong for (i, _), is_wrong in judged if short[i]]
    return Ratio(sum(wrong), len(wrong))


def misattributed(ref: Labelled, hyp: Labelled, paired: Sequence[Sequence[int]]) -> list[bool]:
    """For each pair of aligned words, whether its speakers differ under the best map."""
    truth, guesses = [ref.speakers[i] for i, _ in paired], [hyp.speakers[j] for _, j in paired]
    agreeing = {(true, guess) for guess, true in best_map(truth, guesses).items()}
    return [pair not in agreeing for pair in zip(truth, guesses, strict=True)]


def cpwer(ref: Labelled, hyp: Labelled) -> Ratio:
    """Word errors within each speaker's own words, under the map that makes them fewest.

    Every word of a speaker who is left without a partner is an error.
    """
    ref_words, hyp_words = number(ref.words, hyp.words)
    refs, hyps = _by_speaker(ref_words, ref.speakers), _by_speaker(hyp_words, hyp.speakers)
    # Counting what each pairing saves needs no square table padded with empty speakers.
    apart = np.add.outer([len(words) for words in refs], [len(words) for words in hyps])
    saved = apart - cdist(refs, hyps, scorer=Levenshtein.distance, dtype=np.int64)
    best = int(saved[linear_sum_assignment(saved, maximize=True)].sum())
    return Ratio(len(ref_words) + len(hyp_words) - best, len(ref_words))


def oracle(ref: Labelled, hyp: Labelled, pairs: NDArray[np.intp] | None = None) -> Labelled:
    """The hypothesis words with the reference's speakers.

    An inserted word takes the speaker of the aligned word before it, or at the start, after it.
    """
    paired = _paired(align(ref.words, hyp.words) if pairs is None else pairs)
    if not len(paired):
        return hyp
    before = np.maximum(paired[:, 1].searchsorted(np.arange(len(hyp.words)), "right") - 1, 0)
    return Labelled(hyp.words, [ref.speakers[i] for i in paired[before, 0].tolist()])


def _paired(pairs: NDArray[np.intp]) -> NDArray[np.intp]:
    return pairs[(pairs != GAP).all(axis=1)]


def _by_speaker(words: list[int], speakers: Sequence[Hashable]) -> list[list[int]]:
    said: dict[Hashable, list[int]] = {}
    for word, speaker in zip(words, speakers, strict=True):
        said.setdefault(speaker, []).append(word)
    return list(said.values())
