"""From aligned tokens to timed words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sat.transcript import Word
from sat.words.placing import opens_sentence
from sat.words.whisper.features import STEP_SECONDS
from sat.words.whisper.interface import Aligned
from sat.words.whisper.tokens import Spelling

LONGEST_WORD = 0.7  # seconds, for one token; attention holds a word through whatever precedes it
PER_TOKEN = 0.3  # for each further token
LONGEST_GAP = 0.8  # seconds after the first word of a sentence, with the pauses packed away


def time_words(spellings: Sequence[Spelling], aligned: Aligned) -> list[Word]:
    times, words = (aligned.steps * STEP_SECONDS).tolist(), []
    for spelling in spellings:
        start, end = times[spelling.first], times[spelling.stop]
        start = max(start, end - LONGEST_WORD - PER_TOKEN * (spelling.stop - spelling.first - 1))
        confidence = float(aligned.chances[spelling.first : spelling.stop].mean())
        words.append(Word(spelling.text, start, end, confidence=confidence))
    return _with_their_sentences(words)


def _with_their_sentences(words: list[Word]) -> list[Word]:
    """After speech that Whisper skipped, attention finds the next word too early, inside it."""
    for index, (word, after) in enumerate(pairwise(words)):
        opens = opens_sentence(words, index)
        if opens and word.text[-1].isalnum() and (gap := after.start - word.end) > LONGEST_GAP:
            start = max(word.start + gap, after.start - PER_TOKEN)
            words[index] = replace(word, start=start, end=after.start)
    return words
