"""Weighing a model's odds for a change against the audio's odds for leaving the words alone.

All odds here are natural logs.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

ROUNDING = 0.0005  # Confidences are stored to three places, so a stored 1 is not certainty.
MARGIN, ENOUGH = 0.25, 3.0  # For one run, and for a transcript. Chosen on development text.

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

    A right transcript has a few doubtful places too. So nothing moves unless all the runs
    together clear their bars by `ENOUGH`.
    """
    decided, evidence = list(speakers), 0.0
    for (old, new), group in groupby(range(len(bars)), lambda at: (speakers[at], proposal[at][0])):
        run = list(group)
        if old != new and (gain := fmean(proposal[at][1] - bars[at] for at in run)) > MARGIN:
            decided[run[0] : run[-1] + 1] = [new] * len(run)
            evidence += gain
    return decided if evidence >= ENOUGH else list(speakers)
