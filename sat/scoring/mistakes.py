"""The words of both sides, aligned, and what goes wrong most often."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from metrics.alignment import GAP, align
from metrics.normalise import tokenise
from metrics.words import misattributed
from sat.scoring.pairing import Pair

Kind = Literal["substitution", "deletion", "insertion", "speaker"]


class AlignedWord(NamedTuple):
    """A word as it was scored. One side is None for a deletion or an insertion."""

    reference: str | None
    hypothesis: str | None
    reference_speaker: str | None
    hypothesis_speaker: str | None
    wrong_speaker: bool


class Mistake(NamedTuple):
    kind: Kind
    reference: str | None
    hypothesis: str | None
    times: int


def aligned(pair: Pair, normaliser: str) -> list[AlignedWord]:
    if not pair.text:
        return []
    ref, hyp = (tokenise(*text, normaliser) for text in pair.text)
    pairs = [(i, j) for i, j in align(ref.words, hyp.words).tolist()]
    both = [each for each in pairs if GAP not in each] if pair.attributed else []
    wrong = dict(zip(both, misattributed(ref, hyp, both), strict=True))
    # GAP is -1, so it picks the None at the end.
    words = [*ref.words, None], [*hyp.words, None]
    who = [*map(str, ref.speakers), None], [*map(str, hyp.speakers), None]
    return [
        AlignedWord(words[0][i], words[1][j], who[0][i], who[1][j], wrong.get((i, j), False))
        for i, j in pairs
    ]


def commonest(words: Iterable[AlignedWord], most: int | None) -> list[Mistake]:
    """Up to `most` of each kind. A wrong speaker goes by the reference's word."""
    counts: dict[Kind, Counter[tuple[str | None, str | None]]] = {
        kind: Counter() for kind in ("substitution", "deletion", "insertion", "speaker")
    }
    for ref, hyp, _, _, wrong_speaker in words:
        if ref != hyp:
            kind: Kind = "substitution" if ref and hyp else "deletion" if ref else "insertion"
            counts[kind][ref, hyp] += 1
        if wrong_speaker:
            counts["speaker"][ref, None] += 1
    return [
        Mistake(kind, *sides, times)
        for kind, own in counts.items()
        for sides, times in own.most_common(most)
    ]
