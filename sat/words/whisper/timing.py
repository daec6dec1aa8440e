"""From aligned tokens to words on the recording's timeline, each inside one speech region."""

from collections.abc import Sequence

import numpy as np

from kaldi_stage.types import Floats
from sat.transcript import Word
from sat.words.chunks import Chunk
from sat.words.whisper.engines import Aligned
from sat.words.whisper.features import STEP_SECONDS
from sat.words.whisper.tokens import Spelling

LONGEST_WORD = 0.7  # seconds, for one token; attention holds a word through whatever precedes it
PER_TOKEN = 0.3  # for each further token


def time_words(spellings: Sequence[Spelling], aligned: Aligned, chunk: Chunk) -> list[Word]:
    spans = np.array([(region.start, region.end) for region in chunk.regions])
    packed = spans - chunk.shifts[:, None]
    times = aligned.steps * STEP_SECONDS
    words, floor = [], 0.0
    for spelling in spellings:
        start, end = times[spelling.first], times[spelling.stop]
        start = max(start, end - LONGEST_WORD - PER_TOKEN * (spelling.stop - spelling.first - 1))
        home = _home(packed, start, end)
        placed = np.clip(chunk.shifts[home] + np.array([start, end]), *spans[home])
        start, end = (round(float(time), 3) for time in placed.clip(min=floor))
        confidence = round(float(aligned.chances[spelling.first : spelling.stop].mean()), 3)
        words.append(Word(spelling.text, start, end, confidence=confidence))
        floor = end
    return words


def _home(regions: Floats, start: float, end: float) -> int:
    """The region that a span overlaps most or, the overlap being negative, is nearest to."""
    return int((np.minimum(regions[:, 1], end) - np.maximum(regions[:, 0], start)).argmax())
