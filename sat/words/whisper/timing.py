"""From aligned tokens to timed words."""

from collections.abc import Sequence

from sat.transcript import Word
from sat.words.whisper.engines import Aligned
from sat.words.whisper.features import STEP_SECONDS
from sat.words.whisper.tokens import Spelling

LONGEST_WORD = 0.7  # seconds, for one token; attention holds a word through whatever precedes it
PER_TOKEN = 0.3  # for each further token


def time_words(spellings: Sequence[Spelling], aligned: Aligned) -> list[Word]:
    times, words = (aligned.steps * STEP_SECONDS).tolist(), []
    for spelling in spellings:
        start, end = times[spelling.first], times[spelling.stop]
        start = max(start, end - LONGEST_WORD - PER_TOKEN * (spelling.stop - spelling.first - 1))
        confidence = float(aligned.chances[spelling.first : spelling.stop].mean())
        words.append(Word(spelling.text, start, end, confidence=confidence))
    return words
