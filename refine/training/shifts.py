"""Synthetic speaker errors, for references that come without a hypothesis."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from refine.transfer import MAX_RUN

Speaker = TypeVar("Speaker")

# Far more errors than a diarizer makes, so that every prompt teaches something.
SHIFTED_SHARE = 0.2  # Of the changes of speaker.
SWALLOWED_SHARE = 0.35  # Of the short turns.
STRAYED_SHARE = 0.2  # Of the short sentences in longer turns.
TALKED_OVER_SHARE = 0.08  # Of the longer sentences.
MAX_SHIFT = 3  # Words.
SENTENCE_ENDS = tuple(".?!。？！")


def degrade(words: Sequence[str], speakers: Sequence[Speaker], rng: random.Random) -> list[Speaker]:
    """The speakers with a diarizer's kinds of error.

    Edges are shifted, a short reply is swallowed by a neighbour's turn, a short sentence strays
    to a neighbour, and a few words of a long one go to someone who talks over it.
    """
    wrong, edges = shift_boundaries(speakers, rng), [*_turn_starts(speakers), len(speakers)]
    for first, stop in pairwise(edges):
        before, after = speakers[max(first - 1, 0) : first], speakers[stop : stop + 1]
        if not (neighbours := [*before, *after]):
            break
        ends = [at + 1 for at in range(first, stop - 1) if words[at].endswith(SENTENCE_ENDS)]
        for start, end in pairwise([first, *ends, stop]):
            whole_turn = (start, end) == (first, stop)
            share = SWALLOWED_SHARE if whole_turn else STRAYED_SHARE
            other = rng.choice(neighbours)
            if not whole_turn and start == first:
                other = neighbours[0]
            elif not whole_turn and end == stop:
                other = neighbours[-1]
            if end - start > MAX_RUN:
                share, size = TALKED_OVER_SHARE, rng.randint(1, MAX_RUN)
                start = rng.randint(start, end - size)
                end = start + size
            if rng.random() < share:
                wrong[start:end] = [other] * (end - start)
    return wrong


def _turn_starts(speakers: Sequence[Speaker]) -> list[int]:
    return [at for at in range(len(speakers)) if at == 0 or speakers[at] != speakers[at - 1]]


def shift_boundaries(speakers: Sequence[Speaker], rng: random.Random) -> list[Speaker]:
    """Move some of the speaker changes by 1 to 3 words either way. Each turn keeps a word."""
    starts = _turn_starts(speakers)
    edges = [*starts, len(speakers)]
    for turn in range(1, len(starts)):
        if rng.random() < SHIFTED_SHARE:
            moved = edges[turn] + rng.choice((-1, 1)) * rng.randint(1, MAX_SHIFT)
            edges[turn] = min(max(moved, edges[turn - 1] + 1), edges[turn + 1] - 1)
    return [
        speakers[start]
        for start, (first, stop) in zip(starts, pairwise(edges), strict=True)
        for _ in range(first, stop)
    ]
