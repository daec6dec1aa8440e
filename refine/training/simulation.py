"""Simulated speaker errors, for references that come without a hypothesis.

The shares are set so that the kinds of error are in about the proportions that real tools give:
`python -m benchmarks.refiner kinds` counts both. Speakers are numbers from 0.
"""

import math
import random
from collections.abc import Sequence
from itertools import pairwise

# At a severity of 1:
SHIFTED = 0.18  # Share of speaker changes that move by a few words...
SHIFTED_BY_PHRASE = 0.25  # ...or by a whole phrase.
SWALLOWED = 0.2  # Chance that a one-word turn goes to a neighbour. It falls with the length.
SWALLOWED_WORDS = 6.0  # This many more words leave 1/e of that chance.
STRAYS = 0.002  # Runs that go to another speaker in mid-turn, for each word.
AT_PAUSES = 0.25  # Share of recordings, such as calm calls, whose turns never cut a phrase.
MARKS = tuple(".?!,。？！，")


def mixed_errors(words: Sequence[str], speakers: Sequence[int], rng: random.Random) -> list[int]:
    """The labels of a tool drawn at random. Some make no errors, and a few make very many."""
    kind = rng.random()
    if kind < 0.17:
        return list(speakers)
    if kind < 0.27:
        return offset(speakers, rng.choice((-1, 1)) * rng.choice((1, 1, 1, 1, 2, 3)))
    if kind < 0.35:
        return shift_boundaries(speakers, rng, rng.choice((1, rng.random())), rng.choice((1, 2)))
    wrong = degrade(words, speakers, rng, math.exp(rng.uniform(-1.8, 1.2)))
    if kind > 0.94:
        wrong = _stray(words, wrong, rng, rng.uniform(0.01, 0.05), rng.uniform(3, 12))
    if rng.random() < 0.2:
        wrong = _fragments(words, speakers, wrong, rng, rng.uniform(0.05, 0.5))
    if rng.random() < 0.08:
        wrong = _split(wrong, rng)
    if rng.random() < 0.1:  # Two people are taken for one.
        lost, kept = rng.choice(wrong), rng.choice(wrong)
        wrong = [kept if speaker == lost else speaker for speaker in wrong]
    return wrong


def with_newcomer(speakers: Sequence[int], rng: random.Random) -> list[int]:
    """Right labels in which someone new takes some of one speaker's turns, as a parent may.

    Without these, a model learns that a third person in a consultation is always spurious.
    """
    right, shared, share = list(speakers), rng.choice(speakers), rng.uniform(0.05, 0.5)
    for first, stop in pairwise([*_turn_starts(speakers), len(speakers)]):
        if speakers[first] == shared and rng.random() < share:
            right[first:stop] = [max(speakers) + 1] * (stop - first)
    return right


def degrade(
    words: Sequence[str], speakers: Sequence[int], rng: random.Random, severity: float = 1.0
) -> list[int]:
    """The errors of giving each word to the diarizer's turn that overlaps it most."""

    def share(usual: float) -> float:  # Tools differ in which errors they make.
        return min(usual * severity * rng.lognormvariate(-0.2, 0.7), 0.9)

    wrong = _swallow(speakers, rng, share(SWALLOWED))
    wrong = _shift_phrases(words, wrong, rng, share(SHIFTED_BY_PHRASE))
    if rng.random() < AT_PAUSES:
        return wrong
    wrong = shift_boundaries(wrong, rng, share(SHIFTED), rng.uniform(1.5, 3.5))
    return _stray(words, wrong, rng, share(STRAYS), 4)


def offset(speakers: Sequence[int], late: int) -> list[int]:
    """Every label `late` words late, as when the words' clock and the turns' differ."""
    return [speakers[min(max(at - late, 0), len(speakers) - 1)] for at in range(len(speakers))]


def shift_boundaries(
    speakers: Sequence[int], rng: random.Random, share: float, mean: float
) -> list[int]:
    """Move a share of the speaker changes either way, by `mean` words. Each turn keeps a word."""
    starts = _turn_starts(speakers)
    edges = [*starts, len(speakers)]
    for turn in range(1, len(starts)):
        if rng.random() < share:
            moved = edges[turn] + rng.choice((-1, 1)) * _length(rng, mean)
            edges[turn] = min(max(moved, edges[turn - 1] + 1), edges[turn + 1] - 1)
    return [
        speakers[start]
        for start, (first, stop) in zip(starts, pairwise(edges), strict=True)
        for _ in range(first, stop)
    ]


def _swallow(speakers: Sequence[int], rng: random.Random, share: float) -> list[int]:
    """Give short turns to a neighbour, or now and then to anyone, even a spurious speaker."""
    wrong, spurious = list(speakers), rng.random() < 0.25
    for first, stop in pairwise([*_turn_starts(speakers), len(speakers)]):
        others = [*wrong[max(first - 1, 0) : first], *speakers[stop : stop + 1]]
        if others and rng.random() < share * math.exp((first + 1 - stop) / SWALLOWED_WORDS):
            if rng.random() < (0.5 if spurious else 0.1):
                others = [max(speakers) + 1] if spurious else list(speakers)
            wrong[first:stop] = [rng.choice(others)] * (stop - first)
    return wrong


def _shift_phrases(
    words: Sequence[str], speakers: Sequence[int], rng: random.Random, share: float
) -> list[int]:
    """Move changes to the next mark either way. Diarizers cut at pauses, and so do marks."""
    wrong = list(speakers)
    for edge in _turn_starts(speakers)[1:]:
        if rng.random() < share:
            step = rng.choice((-1, 1))
            limit = min(max(edge + step * (1 + _length(rng, 4)), 0), len(words))
            reach = range(edge + step, limit, step)
            if moved := next((at for at in reach if words[at - 1].endswith(MARKS)), None):
                first, stop = sorted((edge, moved))
                wrong[first:stop] = [speakers[edge - (step > 0)]] * (stop - first)
    return wrong


def _stray(
    words: Sequence[str], speakers: Sequence[int], rng: random.Random, rate: float, mean: float
) -> list[int]:
    """Give runs of words to someone else, as overlap and spurious speakers do."""
    wrong, others = list(speakers), sorted(set(speakers))
    others += [max(others, default=0) + 1 + extra for extra in range(rng.choice((0, 0, 0, 1, 3)))]
    for first in range(len(words)):
        after_mark = words[first - 1].endswith(MARKS)
        if rng.random() < rate * (3 if after_mark else 0.6):
            stop = min(first + _length(rng, mean), len(words))
            if rng.random() < 0.5:
                reach = enumerate(words[first : stop + 3], first + 1)
                stop = next((end for end, word in reach if word.endswith(MARKS)), stop)
            wrong[first:stop] = [rng.choice(others)] * (stop - first)
    return wrong


def _fragments(
    words: Sequence[str], right: Sequence[int], given: list[int], rng: random.Random, share: float
) -> list[int]:
    """Give the edges of turns to spurious speakers, as clusters of windows with two voices do."""
    wrong, spurious = list(given), range(max(given) + 1, max(given) + rng.choice((2, 2, 3, 4)))
    for edge in _turn_starts(right)[1:]:
        if rng.random() < share:
            first = max(edge - _length(rng, 1.5) * (rng.random() < 0.25), 0)
            brief = words[edge].endswith(MARKS) and rng.random() < 0.6
            stop = min(edge + (1 if brief else _length(rng, 2)), len(words))
            wrong[first:stop] = [rng.choice(spurious)] * (stop - first)
    return wrong


def _split(speakers: Sequence[int], rng: random.Random) -> list[int]:
    """Give stretches to new speakers, as a diarizer that finds too many does."""
    wrong = list(speakers)
    for first in rng.choices(range(len(wrong)), k=1 + len(wrong) // rng.choice((60, 200))):
        stop = min(first + _length(rng, 15), len(wrong))
        wrong[first:stop] = [max(speakers) + rng.randint(1, 6)] * (stop - first)
    return wrong


def _length(rng: random.Random, mean: float) -> int:
    """Geometric, from 1."""
    return 1 if mean <= 1 else 1 + int(rng.expovariate(-math.log(1 - 1 / mean)))


def _turn_starts(speakers: Sequence[int]) -> list[int]:
    return [at for at in range(len(speakers)) if at == 0 or speakers[at] != speakers[at - 1]]
