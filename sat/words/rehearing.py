"""The second hearing: which passages to hear again, and which of their words are new.

A recogniser follows one voice at a time, and sometimes none. The diarizer's turns say who else
spoke, and a turn that is heard by itself has that person as its main voice.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean

import numpy as np
from rapidfuzz.fuzz import ratio

from kaldi_stage.intervals import merge_intervals
from kaldi_stage.types import RATE, Floats, Samples
from sat.transcript import Turn, Word, spans_by_speaker
from sat.words.chunks import MARGIN, Region, find_regions

REACH = 0.2  # seconds: how far from a word its sound may lie
SHORTEST_REPLY = 0.25  # Speech with no word at all is heard again if it is this long...
SHORTEST_SKIP = 0.8  # ...and a stretch between words, if it is this long.
SHORTEST_OVERLAP = 0.3
CONTEXT = 2.0  # seconds of the same turn that are heard on either side
SAME_TIME = 0.3  # Two hearings time one word within this...
SAME_LETTERS = 65  # ...and spell it this much alike, in percent.
LONGEST_WORD = 3.0
SURE_IN_GAP = 0.6  # the confidence that a new word needs where there was none...
SURE_IN_OVERLAP = 0.8  # ...and beside somebody else's


@dataclass(frozen=True)
class Passage:
    region: Region
    speaker: str | None  # None where no turn covers it.


def choose(
    samples: Samples,
    regions: Sequence[Region],
    words: Sequence[Word],
    turns: Sequence[Turn],
    sparing: bool,
) -> list[Passage]:
    """Speech that got no words, and speech in overlap. `sparing` leaves out the context."""
    speech = np.array(merge_intervals((region.start, region.end) for region in regions))
    spans = {speaker: np.array(own) for speaker, own in spans_by_speaker(turns).items()}
    missed, crowded = _without_words(speech, words), _common(_overlaps(turns), speech)
    wanted = np.reshape(merge_intervals([*missed, *crowded]), (-1, 2))
    chosen: dict[str | None, Floats] = {}
    for speaker, own in spans.items():
        needy = _longer(_common(own, wanted), SHORTEST_REPLY)
        context = 0 if sparing else CONTEXT
        chosen[speaker] = _common(
            own, np.reshape(merge_intervals(needy + np.array([-context, context])), (-1, 2))
        )
    anyone = np.reshape(merge_intervals((turn.start, turn.end) for turn in turns), (-1, 2))
    nobody = np.r_[0, anyone.ravel(), len(samples) / RATE].reshape(-1, 2)
    chosen[None] = _longer(_common(missed, nobody), SHORTEST_REPLY)
    return [
        Passage(region, speaker)
        for speaker, own in chosen.items()
        for region in find_regions(samples, own, REACH / 2 if sparing else MARGIN)
    ]


def join(
    first: Sequence[Word], second: Sequence[tuple[Passage, Sequence[Word]]], turns: Sequence[Turn]
) -> list[Word]:
    """The first hearing's words, and those of the second that it lacks. None is written twice."""
    crowded = _overlaps(turns)
    known = sorted(first, key=_middle)
    claims: dict[int, set[str | None]] = {id(word): set() for word in first}

    def in_overlap(word: Word) -> bool:
        return bool(np.searchsorted(crowded.ravel(), _middle(word)) % 2)

    for passage, words in sorted(second, key=lambda pair: -_confidence(pair[1])):
        twins = [[other for other in _near(known, word) if _same(word, other)] for word in words]
        for twin in (twin for own in twins for twin in own if id(twin) in claims):
            claims[id(twin)].add(passage.speaker)
        new = []
        for seen, pairs in groupby(zip(twins, words, strict=True), key=lambda pair: bool(pair[0])):
            run = [] if seen else [word for _, word in pairs]
            for word in run:
                sure = (_confidence(run) + (word.confidence or 0)) / 2
                if not any(_collide(word, other) for other in _near(known, word)):
                    new += [word] * (sure > SURE_IN_GAP)
                elif in_overlap(word) and len(run) > 1:
                    new += [word] * (sure > SURE_IN_OVERLAP)
        for word in new:
            insort(known, replace(word, speaker=passage.speaker), key=_middle)
    return [
        replace(word, speaker=min(claims[id(word)], key=str))
        if len(claims.get(id(word), ())) == 1 and in_overlap(word)
        else word
        for word in known
    ]


def _without_words(speech: Floats, words: Sequence[Word]) -> Floats:
    """[n, 2]: the stretches of speech that have no word."""
    taken = merge_intervals((word.start - REACH, word.end + REACH) for word in words)
    free = _common(speech, np.r_[-np.inf, np.ravel(taken), np.inf].reshape(-1, 2))
    whole = np.isin(free[:, 0], speech[:, 0]) & np.isin(free[:, 1], speech[:, 1])
    return free[np.diff(free)[:, 0] >= np.where(whole, SHORTEST_REPLY, SHORTEST_SKIP)]


def _overlaps(turns: Sequence[Turn]) -> Floats:
    """[n, 2]: where two turns or more are under way."""
    found, reach = [], 0.0
    for turn in sorted(turns, key=lambda turn: turn.start):
        if turn.start < reach:
            found.append((turn.start, min(turn.end, reach)))
        reach = max(reach, turn.end)
    return _longer(np.reshape(merge_intervals(found), (-1, 2)), SHORTEST_OVERLAP)


def _common(ones: Floats, others: Floats) -> Floats:
    """What two lists of ordered, disjoint spans share."""
    firsts = np.searchsorted(others[:, 1], ones[:, 0], "right")
    stops = np.searchsorted(others[:, 0], ones[:, 1])
    parts = [others[a:b].clip(*span) for span, a, b in zip(ones, firsts, stops, strict=True)]
    return np.concatenate([np.zeros((0, 2)), *parts])


def _longer(spans: Floats, seconds: float) -> Floats:
    return spans[np.diff(spans)[:, 0] >= seconds]


def _near(known: Sequence[Word], word: Word) -> Sequence[Word]:
    edges = word.start - LONGEST_WORD / 2, word.end + LONGEST_WORD / 2
    return known[slice(*(bisect_left(known, edge, key=_middle) for edge in edges))]


def _same(one: Word, other: Word) -> bool:
    close = abs(_middle(one) - _middle(other)) < SAME_TIME or _collide(one, other)
    return close and ratio(_letters(one), _letters(other)) >= SAME_LETTERS


def _collide(word: Word, other: Word) -> bool:
    return min(word.end, other.end) - max(word.start, other.start) > 0.4 * (word.end - word.start)


def _letters(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text)).casefold()


def _middle(word: Word) -> float:
    return (word.start + word.end) / 2


def _confidence(words: Sequence[Word]) -> float:
    return fmean([word.confidence or 0 for word in words] or [0])
