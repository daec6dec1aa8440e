"""One worker's job: a batch of chunks in, timed words out."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from kaldi_stage.types import Floats, Samples
from sat.transcript import Word
from sat.words.chunks import Chunk
from sat.words.whisper import guards
from sat.words.whisper.engines import Decoded, Engine, Search
from sat.words.whisper.features import STEP_SECONDS, log_mel
from sat.words.whisper.timing import time_words
from sat.words.whisper.tokens import spaced_for_opening

BEAMS = 3
MOST_TOKENS = 224  # half of the decoder's context
TOKENS_PER_SECOND = 25  # enough for the scripts that take a token for each byte
MOST_HINT_TOKENS = 170
# Whisper carries on in the manner of the text before. After dialogue like this it keeps its
# punctuation, and writes down the short replies and restarts that it would otherwise tidy away.
STYLE = {
    "en": " So, how did it go? Well, I, I think it went fine. Yeah? Yeah. Right, and then what?"
}


@dataclass(frozen=True)
class Batch:
    """Chunks that are decoded together, and all that their words depend on but the model."""

    chunks: tuple[Chunk, ...]
    language: str
    vocabulary: str
    again: bool  # A first hearing found no words in these regions.


@dataclass(frozen=True)
class Decoder:
    """An engine at work on one recording."""

    samples: Samples
    engine: Engine
    _encoded: dict[Chunk, Floats] = field(default_factory=dict)

    def languages(self, chunk: Chunk, keep: bool = False) -> Floats:
        """The chance of each language. With `keep`, `words` won't encode the chunk again."""
        encoded = self._encode(chunk)
        if keep:
            self._encoded[chunk] = encoded
        return self.engine.languages(encoded)

    def words(self, batch: Batch) -> NDArray[np.uint8]:
        """The batch's words as an array that can be stored; `unpack` reads it."""
        encoded = np.stack([self._encode(chunk) for chunk in batch.chunks])
        decoded = self.engine.generate(encoded, self._search(batch))
        rows = [
            (word.text, word.start, word.end, word.confidence, batch.language)
            for parts in zip(batch.chunks, encoded, decoded, strict=True)
            for word in self._time(*parts, batch)
        ]
        return np.frombuffer(json.dumps(rows).encode(), np.uint8)

    def _search(self, batch: Batch) -> Search:
        encode = self.engine.tokens.encode
        terms = " ".join(batch.vocabulary.split()).rstrip(".")
        prompt = encode(f" {terms}.")[:MOST_HINT_TOKENS] if terms else []
        seconds = max(chunk.seconds for chunk in batch.chunks)
        most = min(MOST_TOKENS, round(TOKENS_PER_SECOND * (seconds + 1)))
        if batch.again:  # Ask another way, or the answer would be the same.
            return Search(batch.language, prompt, BEAMS, timestamps=True, most_tokens=most)
        prompt += encode(STYLE.get(batch.language, ""))
        return Search(batch.language, prompt, BEAMS, timestamps=False, most_tokens=most)

    def _encode(self, chunk: Chunk) -> Floats:
        if (encoded := self._encoded.pop(chunk, None)) is not None:
            return encoded
        return self.engine.encode(log_mel(chunk.read(self.samples), self.engine.mel_bins))

    def _time(self, chunk: Chunk, encoded: Floats, decoded: Decoded, batch: Batch) -> list[Word]:
        tokens = self.engine.tokens
        text = guards.before_loop([token for token in decoded.tokens if token < tokens.end])
        spellings = tokens.spell(text)
        if not spellings:
            return []
        steps = max(8, round(chunk.seconds / STEP_SECONDS))  # more than the median filter spans
        aligned = self.engine.align(encoded, batch.language, text, steps)
        words = guards.without_crammed(time_words(spellings, aligned, chunk))
        if batch.again or guards.is_doubtful(words, decoded.silence):
            words = guards.only_sure(words, decoded.silence)
        return [replace(word, text=spaced_for_opening(word.text)) for word in words[:1]] + words[1:]


def unpack(stored: NDArray[np.uint8]) -> list[Word]:
    rows = json.loads(stored.tobytes())
    return [
        Word(text, start, end, confidence=confidence, language=language)
        for text, start, end, confidence, language in rows
    ]
