"""From a chunk's own times to the recording's. Each word ends up inside speech, with a length."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from kaldi_stage.types import Floats
from sat.text.punctuation import ends_clause, ends_sentence
from sat.transcript import Word
from sat.words.chunks import Chunk

SHORTEST_WORD = 0.08  # seconds
LONG_PAUSE = 0.6  # People seldom stop this long after a sentence's first word, or before its last.
SLIP = 0.35  # How far a recogniser's time for a word may be from the truth.


def place(words: Sequence[Word], chunk: Chunk) -> list[list[Word]]:
    """The words of each of the chunk's regions."""
    spans = np.array([(region.start, region.end) for region in chunk.regions])
    homes = _homes(words, spans - chunk.shifts[:, None], spans)
    placed: list[list[Word]] = [[] for _ in spans]
    for home, pairs in groupby(zip(homes, words, strict=True), key=lambda pair: pair[0]):
        own = [word for _, word in pairs]
        times = np.array([(word.start, word.end) for word in own]) + chunk.shifts[home]
        placed[home] = [
            replace(word, start=round(start, 3), end=round(end, 3))
            for word, (start, end) in zip(own, _fitted(times, *spans[home]).tolist(), strict=True)
        ]
    return placed


def _homes(words: Sequence[Word], packed: Floats, spans: Floats) -> list[int]:
    """Each word's region: the one that it overlaps most, unless that strands it from its sentence.

    Packing takes pauses out, so a slip of a tenth of a second there is seconds in the recording.
    """
    times = np.reshape([(word.start, word.end) for word in words], (-1, 2))
    overlap = np.minimum(packed[:, 1], times[:, 1:]) - np.maximum(packed[:, 0], times[:, :1])
    homes = np.maximum.accumulate(overlap.argmax(axis=1)).tolist()
    for index in range(len(words) - 1):
        here, there = homes[index : index + 2]
        if here == there or abs(spans[there, 0] - spans[here, 1]) < LONG_PAUSE:
            continue
        if ends_sentence(words[index].text):
            continue
        if index and homes[index - 1] == here and opens_sentence(words, index):
            if times[index, 1] > packed[here, 1] - (0 if ends_clause(words[index].text) else SLIP):
                homes[index] = there
        elif ends_sentence(words[index + 1].text) and times[index + 1, 1] < packed[there, 0] + 0.1:
            homes[index + 1] = here
    return homes


def opens_sentence(words: Sequence[Word], index: int) -> bool:
    """After a full stop, or with a capital after a comma, as when the speaker changes."""
    before, text = words[index - 1].text if index else ".", words[index].text.strip()
    return ends_sentence(before) or (ends_clause(before) and len(text) > 1 and text.istitle())


def _fitted(times: Floats, start: float, end: float) -> Floats:
    """[words, 2] inside a region, in order, and moved just enough for each to have a length."""
    least = min(SHORTEST_WORD, (end - start) / len(times))
    times = np.maximum.accumulate(times.clip(start, end).ravel())
    needed = (np.arange(len(times)) + 1) // 2 * least  # by the words up to each time
    return (np.maximum.accumulate(times - needed).clip(max=end - needed[-1]) + needed).reshape(
        -1, 2
    )
