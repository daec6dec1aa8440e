"""Weighing a model's odds for a change against the audio's odds for leaving the words alone.

All odds here are natural logs.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

ROUNDING = 0.0005  # Confidences are stored to three places, so a stored 1 is not certainty.
MAX_RUN = 5  # The most words in a row that the locality gate lets a model relabel.
MARGIN, LONG_MARGIN = 0.25, 1.0  # For a run of words, and for one of over MAX_RUN.
ENOUGH, PER_TURN = 2.0, 0.09  # For a transcript: no right one in the development text has more.

Proposal = list[tuple[int, float]]  # Each word's speaker, and the odds against the input's.


def bar(confidence: float | None, sure: float = 1.0) -> float:
    """The odds that a model needs to change a word's speaker. None will do above `sure`.

    They are never under even, since doubt about one speaker is no evidence for a given other.
    """
    if confidence is None:
        return 0.0
    chance = min(max(confidence, 0.5), 1 - ROUNDING)
    return math.inf if confidence > sure else math.log(chance / (1 - chance))


def weigh(speakers: Sequence[int], proposal: Proposal, bars: Sequence[float]) -> list[int]:
    """Take or leave each run of changed words whole, since half of one would split a sentence.

    The model decides at a run's first word, and the rest follows from that. Neighbouring words
    were heard in the same voice, so their bars are averaged, not added.
    """
    weighed = list(speakers)
    for changed, group in groupby(range(len(speakers)), lambda at: proposal[at][0] != speakers[at]):
        run = list(group)
        if changed and proposal[run[0]][1] >= fmean(bars[at] for at in run):
            weighed[run[0] : run[-1] + 1] = [proposal[at][0] for at in run]
    return weighed


def decide(speakers: Sequence[int], proposal: Proposal, bars: Sequence[float]) -> list[int]:
    """As `weigh`, where each word has odds of its own: a run's are their mean.

    A right transcript has doubtful places too, and a long one has many. So nothing moves unless
    all the runs together clear their bars by enough for its length.
    """
    decided, evidence = list(speakers), 0.0
    for (old, new), group in groupby(range(len(bars)), lambda at: (speakers[at], proposal[at][0])):
        run = list(group)
        margin = MARGIN if len(run) <= MAX_RUN else LONG_MARGIN
        if old != new and (gain := fmean(proposal[at][1] - bars[at] for at in run)) > margin:
            decided[run[0] : run[-1] + 1] = [new] * len(run)
            evidence += gain
    turns = len(list(groupby(speakers)))
    return decided if evidence >= ENOUGH + PER_TURN * turns else list(speakers)
