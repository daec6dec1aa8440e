"""From a recogniser's own score for a word to how often such a word is right.

It is a logistic regression on the score's log-odds and on whether the word has a capital, since
the recogniser splits such a word's probability between two spellings.
`tools/calibrate_confidence.py` fits the weights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from kaldi_stage.types import Floats
from sat.transcript import Word

WEIGHTS = {"parakeet": (-0.03, 0.74, 0.51), "whisper": (1.13, 0.59, 0.28)}
SCORES = (0.001, 0.999)  # as far as three places can tell


def features(words: Sequence[Word]) -> Floats:
    """[words, 3]"""
    scores = np.clip([word.confidence or 0 for word in words], *SCORES)
    capitals = [word.text != word.text.lower() for word in words]
    return np.c_[np.ones(len(words)), logit(scores), capitals]


def calibrated(words: Sequence[Word], family: str) -> list[Word]:
    """`family` is that of the recogniser whose scores the words have."""
    chances = expit(features(words) @ WEIGHTS[family]).round(3).tolist()
    return [replace(word, confidence=c) for word, c in zip(words, chances, strict=True)]
