"""Weighing a model's odds for a change against the audio's odds for leaving the words alone.

By Bayes' rule the two multiply. A model's odds already allow for how often a label is wrong in
general, so the audio counts only by how far it is from that. All odds here are natural logs.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

EVEN = 0.8  # The confidence at which the audio neither helps a change nor hinders it.
ROUNDING = 0.0005  # Confidences are stored to three places, so none is quite 0 or 1.

Proposal = list[tuple[int, float]]  # Each word's speaker, and the odds against the input's.


def bar(confidence: float | None, sure: float = 1.0) -> float:
    """The odds that a model needs to change a word's speaker. None will do above `sure`."""
    if confidence is None:
        return 0.0
    return math.inf if confidence > sure else _odds(confidence) - _odds(EVEN)


def _odds(chance: float) -> float:
    chance = min(max(chance, ROUNDING), 1 - ROUNDING)
    return math.log(chance / (1 - chance))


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
