"""Recognising text that Whisper made up, and speech that it skipped."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from kaldi_stage.types import Floats
from sat.transcript import Word

LOOP_TOKENS = 16  # People repeat themselves, but not for this long...
LOOP_REPEATS = 4  # ...and this often.
CRAMMED_SECONDS = 0.05
CRAMMED_WORDS = 4
REACH = 0.2  # How far from a word its sound may lie.
SHORTEST_MISSED = 0.3


def before_loop(tokens: list[int]) -> list[int]:
    """The tokens up to the end of the first round of a loop, or all of them."""
    ids, stop = np.array(tokens), len(tokens)
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        needed = max(LOOP_TOKENS, LOOP_REPEATS * period) - period
        echoes = (ids[period:] == ids[:-period]).tobytes()
        if (first := echoes.find(b"\1" * needed)) >= 0:
            stop = min(stop, first + period)
    return tokens[:stop]


def without_crammed(words: Sequence[Word]) -> list[Word]:
    """Drop runs of words that take no time: there was no sound to align them with."""
    runs = groupby(words, key=lambda word: word.end - word.start < CRAMMED_SECONDS)
    listed = ((crammed, list(run)) for crammed, run in runs)
    return [w for crammed, run in listed if not crammed or len(run) < CRAMMED_WORDS for w in run]


def missed_speech(speech: Floats, words: Sequence[Word]) -> Floats:
    """[n, 2]: the stretches of speech that have no word. Both inputs are in order."""
    starts = np.array([word.start for word in words])
    missed = []
    for start, end in speech:
        inside = words[slice(*np.searchsorted(starts, [start - 1e-3, end + 1e-3]))]
        edges = [start, *(t for w in inside for t in (w.start - REACH, w.end + REACH)), end]
        missed += [gap for gap in np.reshape(edges, (-1, 2)) if gap[1] - gap[0] >= SHORTEST_MISSED]
    return np.reshape(missed, (-1, 2))
