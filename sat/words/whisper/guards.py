"""Recognising text that Whisper made up."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from sat.text.fillers import is_filler
from sat.text.punctuation import SENTENCE_ENDS
from sat.transcript import Word

LOOP_TOKENS = 16  # People repeat themselves, but not for this long...
LOOP_REPEATS = 4  # ...and this often.
CRAMMED_SECONDS = 0.05
CRAMMED_WORDS = 4
DOUBTFUL_SILENCE = 0.5
DOUBTFUL_CONFIDENCE = 0.2
AIRY_CONFIDENCE = 0.1
PHRASE_WORDS = 4
SURE_PHRASE = 0.5
SURE_SENTENCE = 0.3


def before_loop(tokens: list[int]) -> list[int]:
    """The tokens up to the end of the first round of a loop, or all of them."""
    ids, stop = np.array(tokens), len(tokens)
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        needed = max(LOOP_TOKENS, LOOP_REPEATS * period) - period
        echoes = (ids[period:] == ids[:-period]).tobytes()
        if (first := echoes.find(b"\1" * needed)) >= 0:
            stop = min(stop, first + period)
    return tokens[:stop]


def are_crammed(words: Sequence[Word]) -> bool:
    """Whether so many take no time that they can't all have been said."""
    return sum(word.end - word.start < CRAMMED_SECONDS for word in words) > len(words) / 4


def without_crammed(words: Sequence[Word]) -> list[Word]:
    """Drop runs of words that take no time: there was no sound to align them with."""
    runs = groupby(words, key=lambda word: word.end - word.start < CRAMMED_SECONDS)
    listed = ((crammed, list(run)) for crammed, run in runs)
    return [w for crammed, run in listed if not crammed or len(run) < CRAMMED_WORDS for w in run]


def without_made_up_fillers(words: Sequence[Word], language: str) -> list[Word]:
    """The style of its prompt leads Whisper to write fillers where it has no sound for them."""
    runs = groupby(words, key=lambda word: _is_airy(word, language))
    kept: list[Word] = []
    for airy, group in runs:
        run = list(group)
        if not (airy and any(is_filler(word.text, language) for word in run)):
            kept += run
    return kept


def _is_airy(word: Word, language: str) -> bool:
    unsure = (word.confidence or 0) < AIRY_CONFIDENCE
    return unsure or (word.end - word.start < CRAMMED_SECONDS and is_filler(word.text, language))


def is_doubtful(words: Sequence[Word], silence: float) -> bool:
    """Whether a chunk may hold no speech, given the model's own chance of that."""
    if not words or silence > DOUBTFUL_SILENCE:
        return True
    return _confidence(words) < max(DOUBTFUL_CONFIDENCE, silence)


def only_sure(words: Sequence[Word], silence: float) -> list[Word]:
    """The sentences to believe where there may be no speech. Inventions are short and unsure."""
    stops = [i + 1 for i, word in enumerate(words[:-1]) if word.text.endswith(SENTENCE_ENDS)]
    kept: list[Word] = []
    for first, stop in pairwise([0, *stops, len(words)] if words else []):
        sentence = words[first:stop]
        bar = max(SURE_PHRASE, silence) if len(sentence) <= PHRASE_WORDS else SURE_SENTENCE
        if _confidence(sentence) >= bar:
            kept += sentence
    return kept


def _confidence(words: Sequence[Word]) -> float:
    """The geometric mean, which one impossible word pulls down."""
    return float(np.exp(np.mean([np.log(word.confidence or 1e-3) for word in words])))
