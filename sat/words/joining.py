"""One list of words from two passes, with both people's words in overlap and none twice."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import fmean

import numpy as np
from rapidfuzz.fuzz import ratio

from kaldi_stage.intervals import Span, covers, middle, shared_seconds
from sat.transcript import Turn, Word
from sat.words.comparing import letters
from sat.words.second_pass import Passage, overlaps

SAME_TIME = 0.3  # seconds within which two passes time one word...
SAME_PHRASE_TIME = 0.7  # ...or two words in a row
SAME_LETTERS = 65  # percent
FURTHEST = 2.0  # seconds between the middles of words that can bear on each other
EDGE = 0.2
SURE_IN_GAP = 0.6  # the confidence that a new word needs where there was none...
SURE_IN_OVERLAP = 0.75  # ...and beside somebody else's
SURER = 0.2  # By this much, new words take the place of old ones.


@dataclass(eq=False)
class Placed:
    word: Word
    speakers: set[str | None] = field(default_factory=set)  # whose passages gave it
    new: bool = False


def join(
    first: Sequence[Word], second: Sequence[tuple[Passage, Sequence[Word]]], turns: Sequence[Turn]
) -> list[Word]:
    """A word has a speaker if it is new, or lies in overlap and only one person's turn gave it."""
    crowded = overlaps(turns)
    known = sorted(map(Placed, first), key=_time)
    fresh = []
    for passage, heard in sorted(second, key=lambda pair: -_confidence(pair[1])):
        words = _whole(heard, passage)
        twins = list(_twins(words, known))
        for entry in (entry for own in twins for entry in own):
            entry.speakers.add(passage.speaker)
        fresh.append((passage, words))
    for passage, words in fresh:
        pairs = zip(list(_twins(words, known)), words, strict=True)
        for seen, group in groupby(pairs, key=lambda pair: bool(pair[0])):
            if not seen:
                _add([word for _, word in group], passage.speaker, known, crowded)
    return [
        replace(entry.word, speaker=next(iter(entry.speakers)))
        if len(entry.speakers) == 1 and (entry.new or covers(crowded, _time(entry)))
        else entry.word
        for entry in known
    ]


def _whole(words: Sequence[Word], passage: Passage) -> list[Word]:
    start = passage.region.start + EDGE if passage.cut_before else -np.inf
    end = passage.region.end - EDGE if passage.cut_after else np.inf
    return [word for word in words if start <= word.start and word.end <= end]


def _twins(words: Sequence[Word], known: Sequence[Placed]) -> Iterator[list[Placed]]:
    """For each word, the entries that are that word already."""
    similar = [[entry for entry in _near(known, word) if alike(word, entry.word)] for word in words]
    for index, word in enumerate(words):
        in_phrase = any(similar[max(index - 1, 0) : index] + similar[index + 1 : index + 2])
        reach = SAME_PHRASE_TIME if in_phrase else SAME_TIME
        yield [
            entry
            for entry in similar[index]
            if abs(middle(word) - _time(entry)) < reach or _collide(word, entry.word)
        ]


def _add(run: list[Word], speaker: str | None, known: list[Placed], crowded: list[Span]) -> None:
    """Put in words that the first pass lacks: in a gap, beside another's, or for worse ones."""
    rivals = [[entry for entry in _near(known, word) if _collide(word, entry.word)] for word in run]
    doubted = {
        e
        for own in rivals
        for e in own
        if not e.speakers and (e.word.confidence or 0) < _confidence(run) - SURER
    }
    for word, own in zip(run, rivals, strict=True):
        sure = (_confidence(run) + (word.confidence or 0)) / 2
        if doubted.issuperset(own):
            taken = sure > SURE_IN_GAP
        else:
            others = all(speaker not in entry.speakers for entry in own)
            overlapped = covers(crowded, middle(word))
            taken = sure > SURE_IN_OVERLAP and len(run) > 1 and others and overlapped
        if taken:
            for entry in doubted.intersection(own).intersection(_near(known, word)):
                known.remove(entry)
            insort(known, Placed(word, {speaker}, new=True), key=_time)


def _near(known: Sequence[Placed], word: Word) -> Sequence[Placed]:
    edges = middle(word) - FURTHEST, middle(word) + FURTHEST
    return known[slice(*(bisect_left(known, edge, key=_time) for edge in edges))]


def alike(one: Word, other: Word) -> bool:
    near = abs(middle(one) - middle(other)) < SAME_PHRASE_TIME or _collide(one, other)
    return near and ratio(letters(one), letters(other)) >= SAME_LETTERS


def _time(entry: Placed) -> float:
    return middle(entry.word)


def _collide(word: Word, other: Word) -> bool:
    return shared_seconds(word, other) > 0.4 * (word.end - word.start)


def _confidence(words: Sequence[Word]) -> float:
    return fmean([word.confidence or 0 for word in words] or [0])
