"""Refinement with no model: attribution's chain, with the given labels as its only evidence."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from refine.evidence import ROUNDING, Proposal
from sat.speakers.attribution import Chain
from sat.text.punctuation import ends_sentence
from sat.transcript import Word

GIVEN = 2.5  # nats for each word's given speaker
LONGEST_SENTENCE = 60  # Words, on average. Text with fewer full stops has no punctuation to go by.


def propose(words: Sequence[str], speakers: Sequence[int]) -> Proposal:
    """Each word's likeliest speaker, where changes of speaker tend to fall at sentence ends.

    People do interrupt, so nothing moves unless most of the changes fall inside a sentence.
    """
    ends = list(map(ends_sentence, words))
    at_end = [ends[at] for at, (one, other) in enumerate(pairwise(speakers)) if one != other]
    if sum(ends) * LONGEST_SENTENCE <= len(words) or 2 * sum(at_end) >= len(at_end):
        return [(speaker, 0.0) for speaker in speakers]
    count = max(speakers) + 1
    fit, names = GIVEN * np.eye(count)[list(speakers)], list(map(str, range(count)))
    chain = Chain([Word(text, 0, 0) for text in words], names, [range(len(words))], fit, None)
    return [(int(str(word.speaker)), _odds(word.speaker_confidence)) for word in chain.attribute()]


def _odds(confidence: float | None) -> float:
    chance = min(confidence or 0.5, 1 - ROUNDING)
    return math.log(chance / (1 - chance))
