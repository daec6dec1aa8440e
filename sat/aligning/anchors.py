"""Anchors: runs of words that the text and the recogniser agree on, in the same order.

They are the longest common subsequence of word trigrams, by Hunt and Szymanski's method (1977).
Trigrams seldom match by chance, so minutes that one side lacks attract no words of the other.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

GRAM = 3
REACH = 8  # A repeated trigram is tried at this many occurrences each way, to keep the time linear.
SURE_LENGTH = 6  # words; a shorter run must be in step with another nearby
NEAR = 40  # words between such runs
DRIFT = 10  # words by which they may be out of step


class Run(NamedTuple):
    typed: int  # the index of its first word on each side
    heard: int
    length: int


def find_anchors(typed: Sequence[str], heard: Sequence[str]) -> list[Run]:
    """Runs of equal words that rise on both sides and don't overlap."""
    if typed == heard:  # Too few words for a trigram may be all that there is.
        return [Run(0, 0, len(typed))]
    runs = _runs(_longest_chain(_candidates(typed, heard)))
    anchors = [Run(0, 0, 0)]
    for index, run in enumerate(runs):
        neighbours = runs[max(index - 1, 0) : index] + runs[index + 1 : index + 2]
        if run.length >= SURE_LENGTH or any(_in_step(run, other) for other in neighbours):
            anchors[-1:] = _parted(anchors[-1], run, typed, heard)
    return [anchor for anchor in anchors if anchor.length > 0]


def _parted(first: Run, second: Run, typed: Sequence[str], heard: Sequence[str]) -> list[Run]:
    """Two runs without the words that could belong to either, as when a sentence is begun twice."""
    back, apart = 0, min(second.typed - first.typed, second.heard - first.heard)
    while back < apart and typed[second.typed - back - 1] == heard[second.heard - back - 1]:
        back += 1
    used = max(first.length - apart, 0)
    shortened = first._replace(length=min(first.length, apart - back))
    return [shortened, Run(second.typed + used, second.heard + used, second.length - used)]


def _candidates(typed: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
    """Each trigram of the text, with the places at which it was heard."""
    places = defaultdict(list)
    for place, gram in enumerate(_grams(heard)):
        places[gram].append(place)
    total, seen = Counter(_grams(typed)), Counter[tuple[str, ...]]()
    for index, gram in enumerate(_grams(typed)):
        if own := places.get(gram):
            expected = seen[gram] * len(own) // total[gram]
            seen[gram] += 1
            yield index, own[max(expected - REACH, 0) : expected + REACH + 1]


def _grams(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[shift:] for shift in range(GRAM)), strict=False)


def _longest_chain(candidates: Iterator[tuple[int, list[int]]]) -> list[tuple[int, int]]:
    ends: list[int] = []  # The least place at which a chain of each length can end,
    chains: list[tuple] = []  # and that chain, as (index, place, the chain before).
    for index, places in candidates:
        for place in reversed(places):
            length = bisect_left(ends, place)
            if length == len(ends) or place < ends[length]:
                ends[length : length + 1] = [place]
                chains[length : length + 1] = [(index, place, chains[length - 1] if length else ())]
    pairs, link = [], chains[-1] if chains else ()
    while link:
        pairs.append(link[:2])
        link = link[2]
    return pairs[::-1]


def _runs(grams: Sequence[tuple[int, int]]) -> list[Run]:
    runs: list[Run] = []
    for typed, heard in grams:
        last = runs[-1] if runs else None
        if last and typed - last.typed == heard - last.heard <= last.length:
            runs[-1] = last._replace(length=typed - last.typed + GRAM)
        else:
            runs.append(Run(typed, heard, GRAM))
    return runs


def _in_step(one: Run, other: Run) -> bool:
    first, second = sorted((one, other))
    typed, heard = second.typed - first.typed, second.heard - first.heard
    return typed - first.length <= NEAR and abs(typed - heard) <= DRIFT
