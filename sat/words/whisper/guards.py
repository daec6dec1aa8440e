"""Recognising text that Whisper made up, and speech that it skipped."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from sat.punctuation import SENTENCE_ENDS
from sat.transcript import Word
from sat.words.chunks import Region

LOOP_TOKENS = 16  # People repeat themselves, but not for this long...
LOOP_REPEATS = 4  # ...and this often.
CRAMMED_SECONDS = 0.05
CRAMMED_WORDS = 4
DOUBTFUL_SILENCE = 0.5
DOUBTFUL_CONFIDENCE = 0.2
PHRASE_WORDS = 4
SURE_PHRASE = 0.5
SURE_SENTENCE = 0.3
REACH = 0.2  # How far from a word its sound may lie.
SHORTEST_REPLY = 0.25  # A region with no word is heard again if it is this long...
SHORTEST_SKIP = 0.8  # ...and a stretch between words, if it is this long.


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


def missed_speech(regions: Sequence[Region], words: Sequence[Word]) -> list[Region]:
    """The stretches of speech that have no word. Both inputs are in order."""
    middles = np.array([(word.start + word.end) / 2 for word in words])
    missed = []
    for region in regions:
        inside = words[slice(*np.searchsorted(middles, [region.start - 1e-3, region.end + 1e-3]))]
        taken = [time for word in inside for time in (word.start - REACH, word.end + REACH)]
        for start, end in np.reshape([region.start, *taken, region.end], (-1, 2)).tolist():
            if end - start >= (SHORTEST_SKIP if inside else SHORTEST_REPLY):
                before = region.before if start == region.start else REACH / 2
                after = region.after if end == region.end else REACH / 2
                missed.append(Region(start, end, before, after))
    return missed


def _confidence(words: Sequence[Word]) -> float:
    """The geometric mean, which one impossible word pulls down."""
    return float(np.exp(np.mean([np.log(word.confidence or 1e-3) for word in words])))
