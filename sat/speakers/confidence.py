"""From a word's chance under the chain to how often such a word's speaker is right.

The chain takes the diarizer's speakers as given. One with little speech behind it is often part
of somebody else, or two people in one. `tools/calibrate_confidence.py` fits the weights.
"""

import numpy as np
from scipy.special import expit, logit

from kaldi_stage.types import Floats

WEIGHTS = (-3.62, 0.82, 1.2)
LOG_ODDS = (-2, 6)  # Beyond these, the chain's odds tell no more.
SECONDS = (1, 60)  # Nor does a speaker's talk.


def features(chances: Floats, voice_seconds: Floats) -> Floats:
    """[words, 3], from each word's chance and the seconds that its speaker talks alone."""
    log_odds = logit(chances).clip(*LOG_ODDS)
    return np.c_[np.ones_like(chances), log_odds, np.log(voice_seconds.clip(*SECONDS))]


def calibrated(chances: Floats, voice_seconds: Floats) -> Floats:
    return np.asarray(expit(features(chances, voice_seconds) @ WEIGHTS))
