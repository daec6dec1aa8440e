"""Every metric of one recording."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics.alignment import align
from metrics.counts import Counts, SpeakerCounts
from metrics.der import der, jer
from metrics.normalise import tokenise
from metrics.timed import COLLAR, tcpwer, word_times
from metrics.words import Labelled, cpwer, oracle, score_words, short_turn_wder
from sat.scoring.annotations import Regions, Text, Turns
from sat.scoring.omissions import remaining
from sat.scoring.pairing import Pair

Scores = dict[str, Counts]  # by metric; a DER goes by the name of its convention

SPEAKERS = "speaker_count_mae"
WORD_METRICS = ("wer", "wder", "short_turn_wder", "cpwer", "oracle_cpwer", "tcpwer")


class Convention(NamedTuple):
    collar: float  # seconds on each side of a reference boundary
    skip_overlap: bool


CONVENTIONS = {
    "full": Convention(0.0, False),
    "collar": Convention(0.25, False),
    "kaldi": Convention(0.25, True),
}


def score(
    pair: Pair, normaliser: str, conventions: Mapping[str, Convention], word_collar: float = COLLAR
) -> Scores:
    scores: Scores = {}
    if pair.text:
        ref, hyp = (tokenise(*text, normaliser) for text in pair.text)
        scores |= _word_scores(ref, hyp) if pair.attributed else {"wer": score_words(ref, hyp)[0]}
        if pair.spans and pair.attributed:
            ref_times = _times(pair.text[0], pair.spans[0], normaliser)
            hyp_times = _times(pair.text[1], pair.spans[1], normaliser)
            scores["tcpwer"] = tcpwer(ref, hyp, ref_times, hyp_times, word_collar)
    if pair.turns:
        uem = _regions(pair, pair.turns[0])
        scores |= {name: der(*pair.turns, uem, *rule) for name, rule in conventions.items()}
        scores["jer"] = jer(*pair.turns, _regions(pair, [*pair.turns[0], *pair.turns[1]]))
    if pair.turns or pair.attributed:
        true, found = _speaker_counts(pair)
        scores[SPEAKERS] = SpeakerCounts(true, found, abs(found - true), 1)
    return scores


def _word_scores(ref: Labelled, hyp: Labelled) -> Scores:
    pairs = align(ref.words, hyp.words)
    wer, wder = score_words(ref, hyp, pairs)
    return {
        "wer": wer,
        "wder": wder,
        "short_turn_wder": short_turn_wder(ref, hyp, pairs),
        "cpwer": cpwer(ref, hyp),
        "oracle_cpwer": cpwer(ref, oracle(ref, hyp, pairs)),
    }


def _times(text: Text, spans: Regions, normaliser: str) -> NDArray[np.float64]:
    """Tokens never depend on their labels, so these can be the numbers of their segments."""
    tokens = tokenise(text[0], range(len(spans)), normaliser)
    return word_times(
        tokens.words, [n if isinstance(n, int) else 0 for n in tokens.speakers], spans
    )


def _regions(pair: Pair, turns: Turns) -> Regions | None:
    """The UEM, or else the extent of `turns`, without what the reference ignores."""
    if not pair.ignored or not turns:
        return pair.uem
    extent = [(min(turn[0] for turn in turns), max(turn[1] for turn in turns))]
    return remaining(extent if pair.uem is None else pair.uem, pair.ignored)


def _speaker_counts(pair: Pair) -> list[int]:
    def count(turns: Turns) -> int:
        ignored = pair.ignored
        return len({who for a, b, who in turns if not ignored or remaining([(a, b)], ignored)})

    if pair.turns:
        return [count(turns) for turns in pair.turns]
    return [len(set(speakers)) for _, speakers in pair.text or ()]
