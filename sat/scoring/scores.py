"""Every metric of one recording."""

from collections.abc import Mapping
from typing import NamedTuple

from metrics.alignment import align
from metrics.counts import Counts, SpeakerCounts
from metrics.der import der
from metrics.normalise import tokenise
from metrics.words import Labelled, cpwer, oracle, score_words, short_turn_wder
from sat.scoring.pairing import Pair

Scores = dict[str, Counts]  # by metric; a DER goes by the name of its convention

SPEAKERS = "speaker_count_mae"
WORD_METRICS = ("wer", "wder", "short_turn_wder", "cpwer", "oracle_cpwer")


class Convention(NamedTuple):
    collar: float  # seconds on each side of a reference boundary
    skip_overlap: bool


CONVENTIONS = {
    "full": Convention(0.0, False),
    "collar": Convention(0.25, False),
    "kaldi": Convention(0.25, True),
}


def score(pair: Pair, normaliser: str, conventions: Mapping[str, Convention]) -> Scores:
    scores: Scores = {}
    if pair.text:
        scores |= _word_scores(*(tokenise(*text, normaliser) for text in pair.text))
    if pair.turns:
        scores |= {name: der(*pair.turns, pair.uem, *rule) for name, rule in conventions.items()}
    true, found = _speaker_counts(pair)
    return scores | {SPEAKERS: SpeakerCounts(true, found, abs(found - true), 1)}


def _word_scores(ref: Labelled, hyp: Labelled) -> Scores:
    pairs = align(ref.words, hyp.words)
    counts = (
        *score_words(ref, hyp, pairs),
        short_turn_wder(ref, hyp, pairs),
        cpwer(ref, hyp),
        cpwer(ref, oracle(ref, hyp, pairs)),
    )
    return dict(zip(WORD_METRICS, counts, strict=True))


def _speaker_counts(pair: Pair) -> list[int]:
    if pair.turns:
        return [len({speaker for _, _, speaker in turns}) for turns in pair.turns]
    return [len(set(speakers)) for _, speakers in pair.text or ()]
