"""How words are put to a tagger: a model that reads a window whole and names each word's speaker.

A generative model must copy a chunk to move a tag in it. A tagger's attention runs both ways, so
one pass gives every word a distribution over the speakers. A window is written as a dialogue,
"\\nA: Any fever?\\nB: No.", and a word's answer is the logits of the letters at its last token.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from refine.evidence import Proposal
from refine.model import LanguageModel, Map
from refine.prompts import Tokenizer, number_speakers

# A GGUF is a tagger if its metadata has this key. The version names the way of writing windows.
FORMAT_KEY, VERSION = "sat.tagger", "1"
LETTERS = "ABCDEFGHIJ"  # One for each speaker in a window.
WIDTH = 320  # Tokens in a window.
WORD_TOKENS = 12  # A longer word is shown by its last tokens.
OVERLAP = 40  # Words that neighbouring windows share, so that each has context on both sides.


@dataclass(frozen=True, slots=True)
class Window:
    span: slice  # Of the words.
    tokens: list[int]
    places: list[int]  # Each word's last token.
    speakers: list[int]  # Each word's letter, from 0, in order of appearance.


class Encoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.letters = [tokenizer.tokenize(letter)[0] for letter in LETTERS]
        self._tags = [tokenizer.tokenize(f"\n{letter}:") for letter in LETTERS]
        self._word = lru_cache(2**16)(lambda word: tokenizer.tokenize(word)[-WORD_TOKENS:])

    def window(self, words: Sequence[str], speakers: Sequence[int], start: int = 0) -> Window:
        """As many words from `start` as fit. Words keep their leading space."""
        numbers = [number - 1 for number in number_speakers(speakers[start : start + WIDTH])]
        tokens: list[int] = []
        places: list[int] = []
        for at, number in enumerate(numbers):
            if number == len(LETTERS):
                break
            tag = self._tags[number] if at == 0 or number != numbers[at - 1] else []
            more = tag + self._word(words[start + at])
            if len(tokens) + len(more) > WIDTH:
                break
            tokens += more
            places.append(len(tokens) - 1)
        return Window(slice(start, start + len(places)), tokens, places, numbers[: len(places)])

    def windows(self, words: Sequence[str], speakers: Sequence[int]) -> Iterator[Window]:
        """Overlapping windows that cover the words."""
        start = 0
        while start < len(words):
            yield (window := self.window(words, speakers, start))
            if window.span.stop == len(words):
                return
            start = window.span.stop - min(OVERLAP, len(window.places) // 3)


def propose(
    model: LanguageModel,
    bars: Sequence[float],
    run: Map,
    words: Sequence[str],
    speakers: Sequence[int],
) -> Proposal:
    """Each word's likeliest speaker, and the odds for that one against the given one.

    A window with one speaker, or whose words all have an infinite bar, isn't read.
    """
    encoder = Encoder(model)
    windows = [
        window
        for window in encoder.windows(words, speakers)
        if any(window.speakers) and min(bars[window.span]) < math.inf
    ]
    proposal, reached = [(speaker, 0.0) for speaker in speakers], 0
    for window, logits in zip(windows, run(partial(_read, model, encoder), windows), strict=True):
        start, present = window.span.start, list(dict.fromkeys(speakers[window.span]))
        for at in range(max(reached - start, 0) // 2, len(logits)):  # From the overlap's middle.
            best = int(logits[at].argmax())
            odds = float(logits[at, best] - logits[at, window.speakers[at]])
            proposal[start + at] = present[best], odds
        reached = window.span.stop
    return proposal


def _read(model: LanguageModel, encoder: Encoder, window: Window) -> NDArray[np.float32]:
    """[words, the window's speakers]: logits."""
    letters = encoder.letters[: max(window.speakers) + 1]
    return model.read(0, window.tokens, window.places)[:, letters]
