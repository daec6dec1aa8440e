"""One list of words from the first pass and from each speaker's own, with none written twice."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from kaldi_stage.intervals import Span, covers, merge_intervals, middle, shared_seconds
from sat.transcript import Word
from sat.words.joining import FURTHEST, SAME_TIME, alike

MARGIN = 0.6  # seconds around an overlap in which a speaker's own words are taken
SURE_NEW = 0.4  # the confidence that a word needs if the first pass lacks it...
SURE_OLD = 0.9  # ...and that a word of the first pass needs if nobody's own words have it
NEIGHBOURS = 2  # words on each side that count towards a word's confidence


class Heard(NamedTuple):
    """A speaker's words in one clip."""

    speaker: str
    overlapped: Sequence[Span]
    words: Sequence[Word]


def join(first: Sequence[Word], heard: Sequence[Heard]) -> list[Word]:
    """In time order. A word from `heard` has its speaker, as a hint for attribution."""
    earlier = sorted(first, key=middle)
    offers = [(*offer, own) for own in heard for offer in _offers(own, earlier)]
    taken: list[Word] = []
    sources: dict[Word, Heard] = {}
    for _, word, own in sorted(offers, key=lambda offer: -offer[0]):
        if all(sources[twin] is own for twin in _twins(word, taken)):
            insort(taken, word, key=middle)
            sources[word] = own
    crowded = merge_intervals(span for own in heard for span in own.overlapped)
    kept = [
        word
        for word in first
        if not _twins(word, taken)
        and ((word.confidence or 0) >= SURE_OLD or not covers(crowded, middle(word)))
    ]
    return sorted(kept + taken, key=middle)


def _offers(heard: Heard, earlier: Sequence[Word]) -> Iterator[tuple[float, Word]]:
    """The words in and around overlap that are sure enough, each with how sure it is."""
    wanted = merge_intervals((start - MARGIN, end + MARGIN) for start, end in heard.overlapped)
    chances = [word.confidence or 0 for word in heard.words]
    for at, word in enumerate(heard.words):
        sure = (chances[at] + fmean(chances[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1])) / 2
        if covers(wanted, middle(word)) and (sure > SURE_NEW or _twins(word, earlier)):
            yield sure, replace(word, speaker=heard.speaker)


def _twins(word: Word, others: Sequence[Word]) -> list[Word]:
    """Those of `others`, which are in time order, that are this word as another pass wrote it."""
    at = middle(word)
    near = slice(*(bisect_left(others, at + side, key=middle) for side in (-FURTHEST, FURTHEST)))
    return [
        other
        for other in others[near]
        if abs(middle(other) - at) < SAME_TIME or shared_seconds(word, other) > 0
        if alike(word, other)
    ]
